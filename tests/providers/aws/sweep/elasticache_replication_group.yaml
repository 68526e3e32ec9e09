costs: an hourly charge
key: {name: It}
emulators: [ministack]
deletion: force
base: {node_type: cache.t4g.micro, transit_encryption_enabled: true}
reads:
  it: [describe_replication_groups, {ReplicationGroupId: it}]
  labels: [list_tags_for_resource, {ResourceName: "=it.ReplicationGroups[0].ARN"}]
  wide: [describe_replication_groups, {ReplicationGroupId: wide}]
  zoned: [describe_replication_groups, {ReplicationGroupId: zoned}]
  node: [describe_cache_clusters, {CacheClusterId: "=wide.ReplicationGroups[0].MemberClusters[0]"}]
exists: it.ReplicationGroups
tags: labels.TagList
stubbed: [port, kms_key_id, notification_topic_arn, data_tiering_enabled, snapshot_name]
apart: [subnet_group_name, security_group_ids, user_group_ids]
exclusive: [engine, engine_version, cluster_mode, num_node_groups, replicas_per_node_group, parameter_group_name, transit_encryption_enabled, transit_encryption_mode, maintenance_window, auto_minor_version_upgrade, log_delivery_configuration]
keep: [auth_token_wo_version]
steps:
  - set: {at_rest_encryption_enabled: false}
    replace: true
    see: {"it.ReplicationGroups[0].AtRestEncryptionEnabled": false}
  - set:
      description: Sessions
      node_type: cache.m7g.large
      num_cache_clusters: 3
      automatic_failover_enabled: true
      multi_az_enabled: true
      auth_token_wo: a-token-of-some-length
      auth_token_wo_version: 1
      auth_token_update_strategy: ROTATE
      snapshot_retention_limit: 5
      snapshot_window: "01:00-02:00"
      apply_immediately: true
      final_snapshot_identifier: last
    see:
      "it.ReplicationGroups[0].[Description, CacheNodeType, AutomaticFailover, MultiAZ]": [Sessions, cache.m7g.large, enabled, enabled]
      "it.ReplicationGroups[0].[length(NodeGroups[0].NodeGroupMembers), AuthTokenEnabled, SnapshotRetentionLimit]": [3, true, 5]
dropped:
  "it.ReplicationGroups[0].[AutomaticFailover, MultiAZ]": [disabled, disabled]
variants:
  - key: {name: wide}
    properties:
      engine: valkey
      engine_version: "8.0"
      node_type: cache.t4g.micro
      cluster_mode: enabled
      num_node_groups: 3
      replicas_per_node_group: 1
      automatic_failover_enabled: true
      parameter_group_name: default.valkey8.cluster.on
      transit_encryption_enabled: true
      transit_encryption_mode: preferred
      maintenance_window: "Thu:04:00-Thu:05:00"
      auto_minor_version_upgrade: false
      log_delivery_configuration: [{log_type: slow-log, log_format: json, destination_type: cloudwatch-logs, destination: slow}]
    see:
      "wide.ReplicationGroups[0].[length(MemberClusters), TransitEncryptionMode, LogDeliveryConfigurations[].LogType]": [6, preferred, [slow-log]]
      "node.CacheClusters[0].[Engine, PreferredMaintenanceWindow]": [valkey, "thu:04:00-thu:05:00"]
  - key: {name: zoned}
    properties: {node_type: cache.t4g.micro, num_cache_clusters: 2, preferred_cache_cluster_azs: [us-east-1b, us-east-1a]}
    see: {"zoned.ReplicationGroups[0].[length(MemberClusters), AtRestEncryptionEnabled]": [2, true]}
