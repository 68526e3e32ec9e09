given:
  network: {type: aws.vpc, key: {tags: {Name: shop}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.network.id }}", cidr_block: 10.0.101.0/24, availability_zone: us-east-1a}}
  b: {type: aws.subnet, key: {tags: {Name: b}}, properties: {vpc_id: "${{ resources.network.id }}", cidr_block: 10.0.102.0/24, availability_zone: us-east-1b}}
  cluster: {type: aws.rds_cluster, key: {name: orders-old}, properties: {engine: aurora-mysql, master_username: shop}, deletion: force}
  writer: {type: aws.rds_cluster_instance, key: {cluster_identifier: "${{ resources.cluster.id }}", name: writer}, properties: {engine: aurora-mysql, instance_class: db.t4g.medium}}
  proxy:
    type: aws.db_proxy
    key: {name: front}
    depends_on: [writer]
    properties:
      engine_family: MYSQL
      role_arn: "arn:aws:iam::123456789012:role/pool"
      vpc_subnet_ids: ["${{ resources.a.id }}", "${{ resources.b.id }}"]
      auth: [{secret_arn: "arn:aws:secretsmanager:us-east-1:123456789012:secret:one-AbCdEf"}]
key: {db_proxy_name: "${{ resources.proxy.id }}", db_cluster_identifier: "${{ resources.cluster.id }}"}
emulators: [ministack]
reads:
  it: [describe_db_proxy_targets, {DBProxyName: front}]
exists: it.Targets
