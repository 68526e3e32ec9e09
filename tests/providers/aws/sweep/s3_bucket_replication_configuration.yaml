given:
  bucket: {type: aws.s3_bucket, key: {name: shop-away-123456789012}, properties: {versioning: true, region: eu-west-1}}
  target: {type: aws.s3_bucket, key: {name: shop-copies-123456789012}, properties: {versioning: true}}
key: {bucket: "${{ resources.bucket.id }}"}
emulators: [moto, ministack]
base:
  role: arn:aws:iam::123456789012:role/shop
  rule: [{id: all, status: Enabled, destination: {bucket: "${{ resources.target.arn }}", storage_class: STANDARD_IA}}]
reads:
  it: [get_bucket_replication, {Bucket: shop-away-123456789012}]
  back: [get_bucket_replication, {Bucket: shop-copies-123456789012}]
exists: it.ReplicationConfiguration
steps:
  - set:
      role: arn:aws:iam::123456789012:role/other
      rule:
        - {id: all, status: Disabled, destination: {bucket: "${{ resources.target.arn }}"}}
    see: {"it.ReplicationConfiguration.Rules[].[Status, Destination.StorageClass]": [[Disabled, null]]}
variants:
  - key: {bucket: "${{ resources.target.id }}"}
    properties:
      role: arn:aws:iam::123456789012:role/shop
      rule:
        - {id: a, status: Enabled, filter: {prefix: a/}, destination: &back {bucket: "${{ resources.bucket.arn }}"}}
        - {id: b, status: Enabled, priority: 0, filter: {and: {prefix: b/, tags: {kind: log}}}, destination: *back}
    see: {"back.error || back.ReplicationConfiguration.Rules[].[ID, Priority]": [[a, 1], [b, 0]]}
lacks:
  moto: [examples]
