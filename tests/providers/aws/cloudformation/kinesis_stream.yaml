type: AWS::Kinesis::Stream
names:
  retention_period: RetentionPeriodHours
  kms_key_id: StreamEncryption.KeyId
  shard_level_metrics: DesiredShardLevelMetrics
