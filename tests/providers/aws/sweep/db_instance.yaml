setup:
  - [rds, create_db_parameter_group, {DBParameterGroupName: tuned, DBParameterGroupFamily: postgres17, Description: Tuned}]
  - [rds, create_option_group, {OptionGroupName: audit, EngineName: mysql, MajorEngineVersion: "8.0", OptionGroupDescription: Audit}]
given:
  key: {type: aws.kms_key, key: {tags: {Name: data}}}
key: {name: It}
listed_as: it
deletion: force
base: {engine: postgres, instance_class: db.t4g.micro, allocated_storage: 20, username: shop}
reads:
  it: [describe_db_instances, {DBInstanceIdentifier: it}]
  zoned: [describe_db_instances, {DBInstanceIdentifier: zoned}]
apart: [db_subnet_group_name, vpc_security_group_ids]
steps:
  - set: {engine: MySQL, engine_version: "8.0", username: admin, db_name: shop, storage_type: gp3, kms_key_id: "${{ resources.key.id }}", password_wo: first password, password_wo_version: 1}
    replace: true
    see: {"it.DBInstances[0].[Engine, MasterUsername, DBName, StorageEncrypted]": [mysql, admin, shop, true]}
  - set:
      apply_immediately: true
      allow_major_version_upgrade: true
      engine_version: "9.1"
      instance_class: db.m7g.large
      allocated_storage: 400
      max_allocated_storage: 500
      iops: 13000
      storage_throughput: 600
      multi_az: true
      manage_master_user_password: true
      master_user_secret_kms_key_id: "${{ resources.key.arn }}"
      password_wo: null
      password_wo_version: null
      iam_database_authentication_enabled: true
      port: 3307
      publicly_accessible: true
      parameter_group_name: tuned
      option_group_name: audit
      license_model: bring-your-own-license
      ca_cert_identifier: rds-ca-ecc384-g1
      backup_retention_period: 7
      backup_window: "03:00-04:00"
      maintenance_window: "Sun:04:30-Sun:05:30"
      auto_minor_version_upgrade: false
      copy_tags_to_snapshot: true
      deletion_protection: true
      enabled_cloudwatch_logs_exports: [slowquery, error]
      monitoring_interval: 60
      monitoring_role_arn: "arn:aws:iam::123456789012:role/monitor"
      performance_insights_enabled: true
      skip_final_snapshot: true
      final_snapshot_identifier: last
    resets: [password_wo_version]
    see:
      "it.DBInstances[0].[EngineVersion, DBInstanceClass, MultiAZ]": ["9.1", db.m7g.large, true]
      "it.DBInstances[0].ends_with(MasterUserSecret.KmsKeyId, KmsKeyId)": true
      "it.DBInstances[0].[AllocatedStorage, MaxAllocatedStorage, StorageType, Iops, StorageThroughput]": [400, 500, gp3, 13000, 600]
      "it.DBInstances[0].[IAMDatabaseAuthenticationEnabled, PubliclyAccessible, DeletionProtection, CopyTagsToSnapshot]": [true, true, true, true]
      "it.DBInstances[0].[DBParameterGroups[0].DBParameterGroupName, LicenseModel, CACertificateIdentifier]": [tuned, bring-your-own-license, rds-ca-ecc384-g1]
      "it.DBInstances[0].OptionGroupMemberships[].OptionGroupName": [audit]
      "it.DBInstances[0].[BackupRetentionPeriod, PreferredBackupWindow, PreferredMaintenanceWindow]": [7, "03:00-04:00", "sun:04:30-sun:05:30"]
      "it.DBInstances[0].[AutoMinorVersionUpgrade, sort(EnabledCloudwatchLogsExports), MonitoringInterval]": [false, [error, slowquery], 60]
dropped:
  "it.DBInstances[0].[MultiAZ, PubliclyAccessible, DeletionProtection, AutoMinorVersionUpgrade]": [false, false, false, true]
  "it.DBInstances[0].[MaxAllocatedStorage, EnabledCloudwatchLogsExports || null, MonitoringInterval]": [null, null, 0]
  "it.DBInstances[0].[BackupRetentionPeriod, AllocatedStorage]": [7, 400]
variants:
  - key: {name: zoned}
    properties: {engine: mariadb, engine_version: "11.4", instance_class: db.t4g.micro, allocated_storage: 20, username: shop, availability_zone: us-east-1c, storage_encrypted: false}
    see: {"zoned.DBInstances[0].[AvailabilityZone, StorageEncrypted, PubliclyAccessible, MasterUserSecret != null]": [us-east-1c, false, false, true]}
costs: an hourly charge
