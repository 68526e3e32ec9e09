type: AWS::EC2::EIP
accepted:
  replaces domain, replaces public_ipv4_pool: Only AllocateAddress takes it.
