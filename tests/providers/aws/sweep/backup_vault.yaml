key: {name: shop-it}
emulators: [moto, ministack]
reads:
  it: [describe_backup_vault, &it {BackupVaultName: shop-it}]
  labels: [list_tags, {ResourceArn: =it.BackupVaultArn}]
  policy: [get_backup_vault_access_policy, *it, backup, layer]
  told: [get_backup_vault_notifications, *it, backup, layer]
exists: it.BackupVaultName
tags: labels.Tags
keep: [kms_key_arn]
steps:
  - set: {kms_key_arn: "arn:aws:kms:us-east-1:123456789012:key/backups"}
    replace: true
    see: {it.EncryptionKeyArn: "arn:aws:kms:us-east-1:123456789012:key/backups"}
  - set:
      policy: {Statement: {Effect: Deny, Principal: "*", Action: "backup:StartRestoreJob", Resource: "*"}}
      notifications: {sns_topic_arn: "arn:aws:sns:us-east-1:123456789012:shop", backup_vault_events: [BACKUP_JOB_FAILED]}
      lock_configuration: {min_retention_days: 7, max_retention_days: 30}
    see: {told.BackupVaultEvents: [BACKUP_JOB_FAILED], it.MinRetentionDays: 7, policy.BackupVaultName: shop-it}
  - set: {lock_configuration: {min_retention_days: 7}}
    see: {"it.[MinRetentionDays, MaxRetentionDays]": [7, null]}
dropped: {told.error: ResourceNotFoundException, policy.error: ResourceNotFoundException, it.MinRetentionDays: null}
lacks:
  ministack: [policy, notifications, lock_configuration, told, MinRetentionDays]
