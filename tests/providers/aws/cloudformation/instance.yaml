type: AWS::EC2::Instance
names:
  ami: ImageId
  disable_api_stop: null
  vpc_security_group_ids: SecurityGroupIds
  private_ip: PrivateIpAddress
  root_block_device: BlockDeviceMappings
accepted:
  updates instance_type, updates user_data, updates ebs_optimized:
    We stop the instance to change it. Only one that boots from an instance store can't be stopped, and AWS then refuses.
  updates vpc_security_group_ids: In a VPC, ModifyInstanceAttribute takes them.
