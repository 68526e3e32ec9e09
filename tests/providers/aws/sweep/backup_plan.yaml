given:
  vault: {type: aws.backup_vault, key: {name: shop-it}}
key: {name: shop-it}
emulators: [ministack]
base:
  rule:
    - rule_name: nightly
      target_vault_name: ${{ resources.vault.name }}
      schedule: cron(0 3 * * ? *)
      lifecycle: {cold_storage_after: 10, delete_after: 100}
reads:
  all: [list_backup_plans, {}]
  it: [get_backup_plan, {BackupPlanId: "=all.BackupPlansList[?BackupPlanName == 'shop-it'] | [0].BackupPlanId"}]
  labels: [list_tags, {ResourceArn: =it.BackupPlanArn}]
exists: it.BackupPlan
tags: labels.Tags
steps:
  - set:
      rule:
        - rule_name: nightly
          target_vault_name: ${{ resources.vault.name }}
          schedule: cron(0 3 * * ? *)
          lifecycle: {delete_after: 100}
    see: {"it.BackupPlan.Rules[].Lifecycle": [{DeleteAfterDays: 100}]}
  - set:
      advanced_backup_setting: [{resource_type: EC2, backup_options: {WindowsVSS: enabled}}]
      scan_setting: [{malware_scanner: GUARDDUTY, resource_types: [EBS], scanner_role_arn: "arn:aws:iam::123456789012:role/scan"}]
    see: {"it.BackupPlan.AdvancedBackupSettings[].ResourceType": [EC2]}
dropped: {"it.BackupPlan.AdvancedBackupSettings[0]": null}
