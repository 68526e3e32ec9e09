type: AWS::EC2::SecurityGroupIngress
