type: AWS::ElastiCache::ReplicationGroup
names:
  description: ReplicationGroupDescription
  node_type: CacheNodeType
  parameter_group_name: CacheParameterGroupName
  subnet_group_name: CacheSubnetGroupName
  maintenance_window: PreferredMaintenanceWindow
  auth_token_update_strategy: null
  apply_immediately: null
  final_snapshot_identifier: null
accepted:
  ? reads engine_version, reads security_group_ids, reads notification_topic_arn, reads parameter_group_name,
    reads subnet_group_name, reads maintenance_window
  : DescribeCacheClusters gives it for each node.
  reads num_node_groups, reads kms_key_id: DescribeReplicationGroups gives it.
  updates auth_token_wo: ModifyReplicationGroup takes it.
