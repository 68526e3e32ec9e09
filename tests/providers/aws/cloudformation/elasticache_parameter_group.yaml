type: AWS::ElastiCache::ParameterGroup
names:
  family: CacheParameterGroupFamily
  parameter: Properties
accepted:
  replaces description: ModifyCacheParameterGroup takes only parameters.
