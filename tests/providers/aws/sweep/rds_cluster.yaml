costs: its storage
setup:
  - [rds, create_db_cluster_parameter_group, {DBClusterParameterGroupName: tuned, DBParameterGroupFamily: aurora-mysql8.0, Description: Tuned}]
key: {name: It}
emulators: [moto, ministack]
deletion: force
base: {engine: aurora-postgresql, master_username: shop}
reads:
  it: [describe_db_clusters, {DBClusterIdentifier: it}]
  zoned: [describe_db_clusters, {DBClusterIdentifier: zoned}]
  watched: [describe_db_clusters, {DBClusterIdentifier: watched}]
exists: it.DBClusters
tags: it.DBClusters[0].TagList
apart: [storage_type, manage_master_user_password, db_subnet_group_name, vpc_security_group_ids, snapshot_identifier, db_instance_parameter_group_name, master_user_secret_kms_key_id]
exclusive: [performance_insights_kms_key_id]
keep: [master_password_wo_version]
steps:
  - set:
      engine: aurora-mysql
      database_name: shop
      master_password_wo: first password
      master_password_wo_version: 1
      kms_key_id: "arn:aws:kms:us-east-1:123456789012:key/data"
      serverlessv2_scaling_configuration: {min_capacity: 0, max_capacity: 2, seconds_until_auto_pause: 600}
    replace: true
    see: {"it.DBClusters[0].[Engine, DatabaseName, StorageEncrypted]": [aurora-mysql, shop, true]}
  - set:
      apply_immediately: true
      allow_major_version_upgrade: true
      engine_version: 8.0.mysql_aurora.3.12.0
      master_password_wo: other password
      master_password_wo_version: 2
      serverlessv2_scaling_configuration: {min_capacity: 0, max_capacity: 2}
      iam_database_authentication_enabled: true
      port: 3307
      enable_http_endpoint: true
      db_cluster_parameter_group_name: tuned
      backup_retention_period: 7
      backtrack_window: 3600
      preferred_backup_window: "02:00-03:00"
      preferred_maintenance_window: "Sun:04:30-Sun:05:30"
      copy_tags_to_snapshot: true
      deletion_protection: true
      enabled_cloudwatch_logs_exports: [slowquery, error]
      monitoring_interval: 60
      monitoring_role_arn: "arn:aws:iam::123456789012:role/monitor"
      performance_insights_enabled: true
      performance_insights_retention_period: 465
      database_insights_mode: advanced
      skip_final_snapshot: true
      final_snapshot_identifier: last
    see:
      "it.DBClusters[0].[DeletionProtection, CopyTagsToSnapshot, BackupRetentionPeriod, Port]": [true, true, 7, 3307]
      "it.DBClusters[0].[DBClusterParameterGroup, PreferredMaintenanceWindow]": [tuned, "sun:04:30-sun:05:30"]
      "it.DBClusters[0].ServerlessV2ScalingConfiguration.SecondsUntilAutoPause": 300
dropped:
  "it.DBClusters[0].[DeletionProtection, CopyTagsToSnapshot, BackupRetentionPeriod]": [false, false, 7]
lacks:
  ministack: [serverlessv2_scaling_configuration, ServerlessV2, enable_http_endpoint, backtrack_window, enabled_cloudwatch_logs_exports, monitoring_interval, monitoring_role_arn, performance_insights_enabled, performance_insights_kms_key_id, performance_insights_retention_period, database_insights_mode]
variants:
  - key: {name: zoned}
    properties: {engine: aurora-mysql, engine_mode: provisioned, master_username: root, availability_zones: [us-east-1c], storage_encrypted: false}
    see: {"zoned.DBClusters[0].[StorageEncrypted, MasterUserSecret != null]": [false, true]}
  - key: {name: watched}
    properties: {engine: aurora-mysql, master_username: root, performance_insights_enabled: true, performance_insights_kms_key_id: data}
    see: {"watched.DBClusters[0].PerformanceInsightsKMSKeyId": data}
