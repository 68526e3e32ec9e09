type: AWS::CloudFront::Distribution
names:
  ordered_cache_behavior: DistributionConfig.CacheBehaviors
  is_ipv6_enabled: DistributionConfig.IPV6Enabled
  logging_config: DistributionConfig.Logging
