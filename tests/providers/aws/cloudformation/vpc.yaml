type: AWS::EC2::VPC
names: {assign_generated_ipv6_cidr_block: null}
