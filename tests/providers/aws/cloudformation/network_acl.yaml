type: AWS::EC2::NetworkAcl
names: {ingress: null, egress: null, subnet_ids: null}
