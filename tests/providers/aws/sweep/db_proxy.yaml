costs: an hourly charge
given:
  network: {type: aws.vpc, key: {tags: {Name: shop}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.network.id }}", cidr_block: 10.0.101.0/24, availability_zone: us-east-1a}}
  b: {type: aws.subnet, key: {tags: {Name: b}}, properties: {vpc_id: "${{ resources.network.id }}", cidr_block: 10.0.102.0/24, availability_zone: us-east-1b}}
  firewall: {type: aws.security_group, key: {name: pool, vpc_id: "${{ resources.network.id }}"}}
key: {name: it}
emulators: [ministack]
base:
  engine_family: MYSQL
  role_arn: "arn:aws:iam::123456789012:role/pool"
  vpc_subnet_ids: ["${{ resources.a.id }}", "${{ resources.b.id }}"]
  auth: [{secret_arn: "arn:aws:secretsmanager:us-east-1:123456789012:secret:one-AbCdEf"}]
reads:
  it: [describe_db_proxies, {DBProxyName: it}]
  pool: [describe_db_proxy_target_groups, {DBProxyName: it}]
  labels: [list_tags_for_resource, {ResourceName: "=it.DBProxies[0].DBProxyArn"}]
exists: it.DBProxies
tags: labels.TagList
apart: [vpc_subnet_ids]
keep: [auth]
steps:
  - set: {engine_family: POSTGRESQL, connection_pool_config: {max_connections_percent: 80, connection_borrow_timeout: 30}}
    replace: true
    see: {"it.DBProxies[].EngineFamily": [POSTGRESQL]}
  - set:
      role_arn: "arn:aws:iam::123456789012:role/other"
      auth: [{secret_arn: "arn:aws:secretsmanager:us-east-1:123456789012:secret:two-AbCdEf", iam_auth: REQUIRED}]
      default_auth_scheme: IAM_AUTH
      vpc_security_group_ids: ["${{ resources.firewall.id }}"]
      require_tls: true
      idle_client_timeout: 60
      debug_logging: true
      connection_pool_config: {max_connections_percent: 80}
    see:
      "it.DBProxies[0].[RequireTLS, IdleClientTimeout, DebugLogging, Auth[].IAMAuth]": [true, 60, true, [REQUIRED]]
      "pool.TargetGroups[0].ConnectionPoolConfig.[MaxConnectionsPercent, ConnectionBorrowTimeout]": [80, 120]
dropped:
  "it.DBProxies[0].[RequireTLS, IdleClientTimeout]": [false, 1800]
  "pool.TargetGroups[0].ConnectionPoolConfig.MaxConnectionsPercent": 100
