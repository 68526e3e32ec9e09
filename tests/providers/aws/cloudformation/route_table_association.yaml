type: AWS::EC2::SubnetRouteTableAssociation
accepted:
  updates route_table_id: ReplaceRouteTableAssociation moves the subnet in one call.
