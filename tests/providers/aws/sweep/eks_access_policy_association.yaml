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
  entry: {type: aws.eks_access_entry, key: {cluster_name: "${{ resources.cluster.name }}", principal_arn: "${{ resources.role.arn }}"}}
key:
  cluster_name: "${{ resources.cluster.name }}"
  principal_arn: "${{ resources.entry.principal_arn }}"
  policy_arn: arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy
emulators: [ministack]
base: {access_scope: {type: namespace, namespaces: [shop]}}
reads:
  it: [list_associated_access_policies, {clusterName: shop, principalArn: "arn:aws:iam::123456789012:role/eks"}]
exists: it.associatedAccessPolicies
steps:
  - set: {access_scope: {type: cluster}}
    see: {"it.associatedAccessPolicies[].accessScope": [{type: cluster, namespaces: []}]}
