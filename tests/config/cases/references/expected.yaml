default:
  providers: {aws: {region: us-east-1}, west: {region: us-west-2}}
  parameters: [delay]
  resources:
    network:
      key: {tags: {Name: shop}}
      properties: {cidr_block: 10.0.0.0/16, enable_dns_support: true}
      ignore: [[enable_dns_support], [tags, a.b]]
    group:
      key: {name: web, vpc_id: <resources.network.id>}
      depends_on: [network]
      parents: [network]
    shared: {key: {tags: {Name: shared}}, lookup: true, deletion: keep}
    server:
      key: {tags: {Name: shop-server}}
      properties:
        ami: ami-12345678
        subnet_id: <resources.shared.id>
        vpc_security_group_ids: [sg-1, <resources.group.id>]
      depends_on: [group, network, shared]
      parents: [network]
      timeout: 5400.0
    queue:
      provider: west
      key: {name: orders-<providers.aws.account_id>-us-west-2}
      properties:
        delay_seconds: <parameters.delay>
        tags: {own_arn: <resources.queue.arn>, own_name: orders-<providers.aws.account_id>-us-west-2, range: 10.0.0.0/16}
      depends_on: [network]
    token:
      key: {name: /token}
      properties: {type: SecureString, value: written out, description: for <secrets.USER>}
      depends_on: [queue]
  outputs:
    declared: 10.0.0.0/16
    undeclared: <resources.network.enable_dns_hostnames>
    ignored: <resources.network.enable_dns_support>
    looked_up: <resources.shared.cidr_block>
    from_a_parameter: <resources.queue.delay_seconds>
    entries: <resources.queue.tags>
    hidden: <resources.token.value>
    from_a_secret: for <secrets.USER>
    deferred_key: <resources.network.id>
    computed: <upper(["<secrets.USER>"])>
    shapes: [{a: <resources.group.id>, b: 1}, [<resources.group.id>, x], 2, [group, network], true]
