type: AWS::RDS::DBProxy
names:
  connection_pool_config: null
