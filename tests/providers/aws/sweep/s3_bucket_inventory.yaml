given:
  bucket: {type: aws.s3_bucket, key: {name: shop-it-123456789012}}
key: {bucket: "${{ resources.bucket.id }}", name: it}
base:
  included_object_versions: Current
  schedule: {frequency: Weekly}
  destination: {bucket: {bucket_arn: "${{ resources.bucket.arn }}", format: CSV, prefix: lists}}
reads:
  all: [list_bucket_inventory_configurations, {Bucket: shop-it-123456789012}, s3, layer]
exists: all.InventoryConfigurationList
steps:
  - set:
      enabled: false
      included_object_versions: All
      schedule: {frequency: Daily}
      destination: {bucket: {bucket_arn: "${{ resources.bucket.arn }}", format: Parquet}}
      filter: {prefix: logs/}
      optional_fields: [Size, ETag]
    see:
      "all.InventoryConfigurationList[].[IsEnabled, Filter.Prefix, Destination.S3BucketDestination.Prefix]": [[false, logs/, null]]
dropped:
  "all.InventoryConfigurationList[].[IsEnabled, Filter.Prefix]": [[true, null]]
