type: AWS::S3::Bucket
names:
  region: null
  public_access_block: PublicAccessBlockConfiguration
  versioning: VersioningConfiguration
  lifecycle_rule: LifecycleConfiguration
  website: WebsiteConfiguration
  logging: LoggingConfiguration
  policy: null
  acl: null
accepted:
  reads lifecycle_rule: Those are CloudFormation's own spellings. GetBucketLifecycleConfiguration gives the whole rule.
