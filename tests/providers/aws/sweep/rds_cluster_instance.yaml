costs: an hourly charge
given:
  cluster: {type: aws.rds_cluster, key: {name: shop}, properties: {engine: aurora-postgresql, engine_version: "16.8", master_username: shop}, deletion: force}
  tuned: {type: aws.db_parameter_group, key: {name: tuned}, properties: {family: aurora-postgresql16}}
key: {cluster_identifier: "${{ resources.cluster.id }}", name: It}
emulators: [moto, ministack]
base: {engine: aurora-postgresql, instance_class: db.t4g.medium}
reads:
  it: [describe_db_instances, {DBInstanceIdentifier: it}]
  zoned: [describe_db_instances, {DBInstanceIdentifier: zoned}]
exists: it.DBInstances
tags: it.DBInstances[0].TagList
apart: [performance_insights_kms_key_id, db_subnet_group_name]
exclusive: [engine_version]
steps:
  - set:
      apply_immediately: true
      instance_class: db.r7g.large
      publicly_accessible: true
      promotion_tier: 5
      db_parameter_group_name: "${{ resources.tuned.id }}"
      ca_cert_identifier: rds-ca-ecc384-g1
      auto_minor_version_upgrade: false
      copy_tags_to_snapshot: true
      preferred_maintenance_window: "Sun:04:30-Sun:05:30"
      monitoring_interval: 60
      monitoring_role_arn: "arn:aws:iam::123456789012:role/monitor"
      performance_insights_enabled: true
      performance_insights_retention_period: 31
    see:
      "it.DBInstances[0].[DBClusterIdentifier, DBInstanceClass, PubliclyAccessible]": [shop, db.r7g.large, true]
      "it.DBInstances[0].DBParameterGroups[].DBParameterGroupName": [tuned]
dropped:
  "it.DBInstances[0].[PubliclyAccessible, AutoMinorVersionUpgrade]": [false, true]
lacks:
  ministack: [promotion_tier, auto_minor_version_upgrade, performance_insights_enabled, performance_insights_retention_period]
variants:
  - key: {cluster_identifier: "${{ resources.cluster.id }}", name: zoned}
    properties: {engine: aurora-postgresql, engine_version: "${{ resources.cluster.engine_version }}", instance_class: db.t4g.medium, availability_zone: us-east-1c}
    see: {"zoned.DBInstances[0].AvailabilityZone": us-east-1c}
