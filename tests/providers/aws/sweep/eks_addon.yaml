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
key: {cluster_name: "${{ resources.cluster.name }}", name: kube-proxy}
emulators: [ministack]
reads:
  it: [describe_addon, {clusterName: shop, addonName: kube-proxy}]
  labels: [list_tags_for_resource, {resourceArn: "=it.addon.addonArn"}]
  dns: [describe_addon, {clusterName: shop, addonName: coredns}]
exists: it.addon
tags: labels.tags
steps:
  - set:
      addon_version: v1.33.0-eksbuild.2
      configuration_values: {mode: ipvs, ipvs: {scheduler: rr}}
      service_account_role_arn: "${{ resources.role.arn }}"
    see: {"it.addon.[addonVersion, configurationValues.mode]": [v1.33.0-eksbuild.2, ipvs]}
  - set: {configuration_values: {mode: ipvs}}
    see: {it.addon.configurationValues: {mode: ipvs}, it.addon.serviceAccountRoleArn: "arn:aws:iam::123456789012:role/eks"}
dropped:
  it.addon.configurationValues: {}
keep: [service_account_role_arn]
variants:
  - key: {cluster_name: "${{ resources.cluster.name }}", name: coredns}
    properties: {configuration_values: "replicaCount: 3", resolve_conflicts_on_create: OVERWRITE, resolve_conflicts_on_update: PRESERVE}
    see: {dns.addon.configurationValues: "replicaCount: 3"}
stubbed: [pod_identity_association, namespace_config]
