type: AWS::ElastiCache::SubnetGroup
