key: {name: /shop/it}
reads:
  it: [describe_log_groups, {logGroupNamePrefix: /shop/it}]
steps:
  - set: {log_group_class: INFREQUENT_ACCESS}
    replace: true
    see: {"it.logGroups[].logGroupName": [/shop/it]}
  - set: {retention_in_days: 30, kms_key_id: "arn:aws:kms:us-east-1:123456789012:key/logs", deletion_protection_enabled: true}
    see: {"it.logGroups[].retentionInDays": [30]}
dropped:
  "it.logGroups[].retentionInDays": []
