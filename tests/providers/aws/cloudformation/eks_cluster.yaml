type: AWS::EKS::Cluster
names:
  vpc_config: ResourcesVpcConfig
  enabled_cluster_log_types: Logging.ClusterLogging.EnabledTypes
accepted:
  updates access_config, reads access_config: Only its mode is compared. An edit to the other member is refused.
