type: AWS::EC2::NatGateway
names: {private_ip: PrivateIpAddress}
