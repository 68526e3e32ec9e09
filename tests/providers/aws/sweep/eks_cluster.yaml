given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}}
  b: {type: aws.subnet, key: {tags: {Name: b}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.2.0/24, availability_zone: us-east-1b}}
  role:
    type: aws.iam_role
    key: {name: eks}
    properties:
      assume_role_policy: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: [eks.amazonaws.com, ec2.amazonaws.com]}, Action: "sts:AssumeRole"}]}
key: {name: it}
costs: an hourly charge
deletion: force
emulators: [moto, ministack]
base:
  role_arn: "${{ resources.role.arn }}"
  version: "1.32"
  vpc_config: {subnet_ids: &subnets ["${{ resources.a.id }}", "${{ resources.b.id }}"]}
reads:
  it: [describe_cluster, {name: it}, eks, layer]
  labels: [list_tags_for_resource, {resourceArn: "=it.cluster.arn"}]
  bare: [describe_cluster, {name: bare}, eks, layer]
exists: it.cluster
tags: labels.tags
steps:
  - set:
      version: "1.33"
      vpc_config: {subnet_ids: *subnets, endpoint_private_access: true, public_access_cidrs: [192.0.2.0/24]}
      enabled_cluster_log_types: [audit, api]
      access_config: {authentication_mode: API_AND_CONFIG_MAP}
      upgrade_policy: {support_type: STANDARD}
      zonal_shift_config: {enabled: true}
      control_plane_scaling_config: {tier: tier-xl}
      deletion_protection: true
      remote_network_config: {remote_node_networks: {cidrs: [172.16.0.0/18]}}
      compute_config: {enabled: true}
      storage_config: {block_storage: {enabled: true}}
      kubernetes_network_config: {elastic_load_balancing: {enabled: true}}
    see:
      it.cluster.[version, accessConfig.authenticationMode, upgradePolicy.supportType]: ["1.33", API_AND_CONFIG_MAP, STANDARD]
      it.cluster.logging.clusterLogging[?enabled].types[]: [api, audit]
      it.cluster.[zonalShiftConfig.enabled, deletionProtection, controlPlaneScalingConfig.tier]: [true, true, tier-xl]
      it.cluster.[computeConfig.enabled, storageConfig.blockStorage.enabled]: [true, true]
      it.cluster.remoteNetworkConfig.remoteNodeNetworks[].cidrs[]: [172.16.0.0/18]
      it.cluster.resourcesVpcConfig.publicAccessCidrs: [192.0.2.0/24]
  - set: {vpc_config: {subnet_ids: *subnets, endpoint_private_access: true}}
    see: {it.cluster.resourcesVpcConfig.publicAccessCidrs: [0.0.0.0/0]}
  - set: {encryption_config: {provider: {key_arn: "arn:aws:kms:us-east-1:123456789012:key/eks"}, resources: [secrets]}}
    see: {"it.cluster.encryptionConfig[].provider.keyArn": ["arn:aws:kms:us-east-1:123456789012:key/eks"]}
dropped:
  it.cluster.logging.clusterLogging[?enabled].types[]: []
  it.cluster.[upgradePolicy.supportType, zonalShiftConfig.enabled, deletionProtection]: [EXTENDED, false, false]
  it.cluster.remoteNetworkConfig.remoteNodeNetworks: []
keep: [compute_config, storage_config, kubernetes_network_config]
variants:
  - key: {name: bare}
    properties:
      role_arn: "${{ resources.role.arn }}"
      vpc_config: {subnet_ids: *subnets, endpoint_public_access: false, endpoint_private_access: true}
      bootstrap_self_managed_addons: false
      force_update_version: true
    see: {bare.cluster.resourcesVpcConfig.endpointPublicAccess: false}
lacks:
  ministack: [changes, defaults]
