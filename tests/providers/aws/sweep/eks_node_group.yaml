given:
  net: {type: aws.vpc, key: {tags: {Name: net}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}}
  b: {type: aws.subnet, key: {tags: {Name: b}}, properties: {vpc_id: "${{ resources.net.id }}", cidr_block: 10.0.2.0/24, availability_zone: us-east-1b}}
  role:
    type: aws.iam_role
    key: {name: eks}
    properties:
      assume_role_policy: {Version: "2012-10-17", Statement: [{Effect: Allow, Principal: {Service: [eks.amazonaws.com, ec2.amazonaws.com]}, Action: "sts:AssumeRole"}]}
  cluster:
    type: aws.eks_cluster
    key: {name: shop}
    deletion: force
    properties:
      role_arn: "${{ resources.role.arn }}"
      vpc_config: {subnet_ids: ["${{ resources.a.id }}", "${{ resources.b.id }}"]}
      access_config: {authentication_mode: API}
key: {cluster_name: "${{ resources.cluster.name }}", name: it}
costs: its instances
deletion: force
emulators: [moto, ministack]
base:
  node_role_arn: &role "${{ resources.role.arn }}"
  subnet_ids: &subnets ["${{ resources.a.id }}"]
  scaling_config: {min_size: 1, max_size: 2}
reads:
  it: [describe_nodegroup, {clusterName: shop, nodegroupName: it}, eks, layer]
  spot: [describe_nodegroup, {clusterName: shop, nodegroupName: spot}]
exists: it.nodegroup
tags: it.nodegroup.tags
steps:
  - set: {launch_template: {id: lt-0123456789abcdef0, version: 1}, instance_types: [t3.large, m5.large]}
    replace: true
    see: {it.nodegroup.instanceTypes: [t3.large, m5.large]}
  - set:
      scaling_config: {min_size: 2, max_size: 4}
      labels: {tier: web, zone: a}
      taint: [{key: dedicated, value: web, effect: NO_SCHEDULE}, {key: spot, effect: NO_EXECUTE}]
      update_config: {max_unavailable_percentage: 50}
      node_repair_config: {enabled: true}
      version: "1.33"
      release_version: 1.33.0-20260101
      launch_template: {id: lt-0123456789abcdef0, version: 2}
    see:
      it.nodegroup.scalingConfig: {minSize: 2, maxSize: 4, desiredSize: 2}
      it.nodegroup.[version, releaseVersion, launchTemplate.version]: ["1.33", 1.33.0-20260101, "2"]
      it.nodegroup.[labels.tier, updateConfig.maxUnavailablePercentage, nodeRepairConfig.enabled]: [web, 50, true]
      it.nodegroup.taints[?value].value: [web]
  - set: {taint: [{key: dedicated, effect: NO_SCHEDULE}]}
    see: {"it.nodegroup.taints[].key": [dedicated], "it.nodegroup.taints[?value].value": []}
dropped:
  it.nodegroup.[labels, taints, updateConfig.maxUnavailable, nodeRepairConfig.enabled]: [{}, [], 1, false]
variants:
  - key: {cluster_name: "${{ resources.cluster.name }}", name: spot}
    properties:
      node_role_arn: *role
      subnet_ids: *subnets
      scaling_config: {min_size: 0, desired_size: 1, max_size: 2}
      capacity_type: SPOT
      ami_type: AL2023_x86_64_STANDARD
      disk_size: 40
      remote_access: {ec2_ssh_key: admin}
      force_update_version: true
    see: {"spot.nodegroup.[capacityType, diskSize, remoteAccess.ec2SshKey]": [SPOT, 40, admin]}
lacks:
  ministack: [changes, defaults, ownership, remote_access]
