type: AWS::S3::Bucket
names: {rule: ReplicationConfiguration.Rules}
accepted:
  reads rule: GetBucketReplication gives the whole rule.
