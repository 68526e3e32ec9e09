type: AWS::RDS::DBInstance
names:
  instance_class: DBInstanceClass
  username: MasterUsername
  master_user_secret_kms_key_id: MasterUserSecret.KmsKeyId
  iam_database_authentication_enabled: EnableIAMDatabaseAuthentication
  parameter_group_name: DBParameterGroupName
  ca_cert_identifier: CACertificateIdentifier
  backup_window: PreferredBackupWindow
  maintenance_window: PreferredMaintenanceWindow
  enabled_cloudwatch_logs_exports: EnableCloudwatchLogsExports
  performance_insights_enabled: EnablePerformanceInsights
  password_wo: MasterUserPassword
  skip_final_snapshot: null
  final_snapshot_identifier: null
accepted:
  updates db_subnet_group_name: ModifyDBInstance moves it to another VPC's group. AWS refuses the rest, which loses no data.
  ? updates multi_az, updates backup_retention_period, updates auto_minor_version_upgrade, updates parameter_group_name,
    updates maintenance_window
  : ModifyDBInstance takes it. It may interrupt the database.
  reads apply_immediately, reads allow_major_version_upgrade: We keep it in a tag.
