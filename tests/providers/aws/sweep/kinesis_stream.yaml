key: {name: shop-it}
costs: an hourly charge for each shard
reads:
  it: [describe_stream_summary, &it {StreamName: shop-it}]
  labels: [list_tags_for_stream, *it]
  elastic: [describe_stream_summary, {StreamName: shop-elastic}]
exists: it.StreamDescriptionSummary
tags: labels.Tags
keep: [shard_count]
exclusive: [stream_mode_details]
stubbed: [max_record_size_in_kib]
steps:
  - set:
      shard_count: 3
      retention_period: 48
      encryption_type: KMS
      kms_key_id: alias/aws/kinesis
      shard_level_metrics: [IncomingBytes, OutgoingBytes]
    see: {"it.StreamDescriptionSummary.[OpenShardCount, RetentionPeriodHours, EncryptionType]": [3, 48, KMS]}
dropped:
  "it.StreamDescriptionSummary.[RetentionPeriodHours, EncryptionType]": [24, NONE]
  "it.StreamDescriptionSummary.EnhancedMonitoring[].ShardLevelMetrics[]": []
variants:
  - key: {name: shop-elastic}
    properties: {stream_mode_details: {stream_mode: ON_DEMAND}}
    see: {elastic.StreamDescriptionSummary.StreamModeDetails.StreamMode: ON_DEMAND}
