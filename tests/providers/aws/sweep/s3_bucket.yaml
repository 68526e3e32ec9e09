setup:
  - [s3, create_bucket, {Bucket: shop-logs, ACL: log-delivery-write}]
  - [s3, put_bucket_tagging, {Bucket: shop-logs, Tagging: {TagSet: [{Key: "gitstate:owner", Value: logs/default}]}}]
key: {name: shop-it}
reads:
  away: [get_bucket_location, {Bucket: shop-away}]
  versioning: [get_bucket_versioning, &it {Bucket: shop-it}]
  block: [get_public_access_block, *it]
  ownership: [get_bucket_ownership_controls, *it]
  encryption: [get_bucket_encryption, *it]
  lifecycle: [get_bucket_lifecycle_configuration, *it]
  cors: [get_bucket_cors, *it]
  website: [get_bucket_website, *it]
  logging: [get_bucket_logging, *it]
  policy: [get_bucket_policy, *it]
  acl: [get_bucket_acl, *it]
steps:
  - set: {versioning: true}
    see: {versioning.Status: Enabled}
  - set:
      public_access_block: {block_public_policy: false, restrict_public_buckets: false}
      policy:
        Version: "2012-10-17"
        Statement: {Effect: Allow, Principal: "*", Action: ["s3:GetObject"], Resource: "${{ resources.it.arn }}/*"}
    see:
      block.PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, IgnorePublicAcls: true, BlockPublicPolicy: false, RestrictPublicBuckets: false}
      "policy.Policy.Statement[].Resource": ["arn:aws:s3:::shop-it/*"]
  - set: {object_ownership: BucketOwnerPreferred}
    see: {"ownership.OwnershipControls.Rules[].ObjectOwnership": [BucketOwnerPreferred]}
  - set: {acl: log-delivery-write}
    see: {"sort(acl.Grants[].Permission)": [FULL_CONTROL, READ_ACP, WRITE]}
  - set: {server_side_encryption_configuration: {kms_master_key_id: alias/shop, bucket_key_enabled: true}}
    see:
      encryption.ServerSideEncryptionConfiguration.Rules:
        - ApplyServerSideEncryptionByDefault: {SSEAlgorithm: "aws:kms", KMSMasterKeyID: alias/shop}
          BucketKeyEnabled: true
  - set:
      lifecycle_rule:
        - {id: tidy, abort_incomplete_multipart_upload: {days_after_initiation: 7}, expiration: {date: "2031-01-01"}}
        - {id: cold, enabled: false, tags: {heat: cold}, expiration: {days: 9}}
        - id: logs
          prefix: logs/
          tags: {kind: log}
          transition: [{days: 30, storage_class: STANDARD_IA}, {days: 90, storage_class: GLACIER}]
          noncurrent_version_transition: [{noncurrent_days: 5, storage_class: GLACIER}]
          noncurrent_version_expiration: {noncurrent_days: 30}
    see:
      "lifecycle.Rules[].[ID, Status, Filter]":
        - [cold, Disabled, {Tag: {Key: heat, Value: cold}}]
        - [logs, Enabled, {And: {Prefix: logs/, Tags: [{Key: kind, Value: log}]}}]
        - [tidy, Enabled, {Prefix: ""}]
      "lifecycle.Rules[].Transitions[].Days": [90, 30]
  - set:
      cors_rule: [{allowed_methods: [PUT, GET], allowed_origins: ["https://shop.example"], max_age_seconds: 60}]
    see: {cors.CORSRules: [{AllowedMethods: [GET, PUT], AllowedOrigins: ["https://shop.example"], MaxAgeSeconds: 60}]}
  - set: {website: {redirect_all_requests_to: "https://shop.example"}}
    see: {website.RedirectAllRequestsTo: {HostName: shop.example, Protocol: https}}
  - set: {website: {index_document: index.html, error_document: 404.html}}
    see: {website.RedirectAllRequestsTo: null, website.IndexDocument.Suffix: index.html, website.ErrorDocument.Key: 404.html}
  - set: {logging: {target_bucket: shop-logs, target_prefix: it/}}
    see: {"logging.LoggingEnabled.[TargetBucket, TargetPrefix]": [shop-logs, it/]}
dropped:
  "acl.Grants[].Permission": [FULL_CONTROL]
  versioning.Status: Suspended
  "values(block.PublicAccessBlockConfiguration)": [true, true, true, true]
  "ownership.OwnershipControls.Rules[].ObjectOwnership": [BucketOwnerEnforced]
  "encryption.ServerSideEncryptionConfiguration.Rules[].ApplyServerSideEncryptionByDefault": [{SSEAlgorithm: AES256}]
  lifecycle.error: NoSuchLifecycleConfiguration
  cors.error: NoSuchCORSConfiguration
  website.error: NoSuchWebsiteConfiguration
  logging.LoggingEnabled: null
  policy.error: NoSuchBucketPolicy
variants:
  - key: {name: shop-away}
    properties: {region: eu-west-1, versioning: true}
    see: {away.LocationConstraint: eu-west-1}
