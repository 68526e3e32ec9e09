type: AWS::EC2::Subnet
accepted:
  updates ipv6_cidr_block: We disassociate the old range, and associate the new one.
