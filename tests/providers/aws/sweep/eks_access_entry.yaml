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
      access_config: {authentication_mode: API, bootstrap_cluster_creator_admin_permissions: false}
key: {cluster_name: "${{ resources.cluster.name }}", principal_arn: "${{ resources.role.arn }}"}
emulators: [ministack]
reads:
  it: [describe_access_entry, {clusterName: shop, principalArn: "arn:aws:iam::123456789012:role/eks"}]
  labels: [list_tags_for_resource, {resourceArn: "=it.accessEntry.accessEntryArn"}]
  node: [describe_access_entry, {clusterName: shop, principalArn: "arn:aws:iam::123456789012:role/node"}]
exists: it.accessEntry
tags: labels.tags
steps:
  - set: {kubernetes_groups: [viewers, editors], user_name: deployer}
    see: {sort(it.accessEntry.kubernetesGroups): [editors, viewers], it.accessEntry.username: deployer}
dropped:
  it.accessEntry.[kubernetesGroups, username]: [[], deployer]
variants:
  - key: {cluster_name: "${{ resources.cluster.name }}", principal_arn: "arn:aws:iam::123456789012:role/node"}
    properties: {type: EC2_LINUX}
    see: {node.accessEntry.type: EC2_LINUX}
