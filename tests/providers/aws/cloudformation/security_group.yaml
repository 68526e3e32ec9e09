type: AWS::EC2::SecurityGroup
names: {description: GroupDescription, ingress: SecurityGroupIngress, egress: SecurityGroupEgress}
