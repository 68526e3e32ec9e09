type: AWS::RDS::DBCluster
names:
  master_password_wo: MasterUserPassword
  master_user_secret_kms_key_id: MasterUserSecret.KmsKeyId
  iam_database_authentication_enabled: EnableIAMDatabaseAuthentication
  enabled_cloudwatch_logs_exports: EnableCloudwatchLogsExports
  apply_immediately: null
  allow_major_version_upgrade: null
  skip_final_snapshot: null
  final_snapshot_identifier: null
