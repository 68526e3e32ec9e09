version: 1
project: shop
providers:
  aws: {region: us-east-1}
  west: {type: aws, region: "${{ vars.west }}"}
parameters: [delay]
variables:
  west: us-west-2
  ids:
    network: ${{ resources.network.id }}
    group: ${{ resources.group.id }}
  range: ${{ resources.network.cidr_block }}
resources:
  group:
    type: aws.security_group
    key: {name: web, vpc_id: "${{ vars.ids.network }}"}
  network:
    type: aws.vpc
    key: {tags: {Name: shop}}
    properties: {cidr_block: 10.0.0.0/16, enable_dns_support: true}
    ignore: [enable_dns_support, 'tags["a.b"]']
  shared:
    type: aws.subnet
    lookup: true
    key: {tags: {Name: shared}}
  server:
    type: aws.instance
    key: {tags: {Name: "${{ resources.network.tags.Name }}-server"}}
    properties:
      ami: ami-12345678
      subnet_id: ${{ resources.shared.id }}
      vpc_security_group_ids: "${{ ['sg-1'] | concat([resources.group.id]) }}"
    timeout: 1h30m
  queue:
    type: aws.sqs_queue
    provider: west
    key: {name: "orders-${{ providers.aws.account_id }}-${{ providers.west.region }}"}
    properties:
      delay_seconds: ${{ parameters.delay }}
      tags:
        own_arn: ${{ resources.queue.arn }}
        own_name: ${{ resources.queue.name }}
        range: ${{ vars.range }}
  token:
    type: aws.ssm_parameter
    key: {name: /token}
    properties: {type: SecureString, value: written out, description: "for ${{ secrets.USER }}"}
    depends_on: [queue]
outputs:
  declared: ${{ resources.network.cidr_block }}
  undeclared: ${{ resources.network.enable_dns_hostnames }}
  ignored: ${{ resources.network.enable_dns_support }}
  looked_up: ${{ resources.shared.cidr_block }}
  from_a_parameter: ${{ resources.queue.delay_seconds }}
  entries: ${{ resources.queue.tags }}
  hidden: ${{ resources.token.value }}
  from_a_secret: ${{ resources.token.description }}
  deferred_key: ${{ resources.group.vpc_id }}
  computed: ${{ secrets.USER | upper }}
  shapes:
    - "${{ {'a': resources.group.id} | merge({'b': 1}) }}"
    - ${{ [[resources.group.id], ['x', null]] | flatten | compact }}
    - ${{ vars.ids | values | length }}
    - ${{ vars.ids | keys }}
    - ${{ 'group' in vars.ids }}
