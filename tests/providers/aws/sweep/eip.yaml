given:
  web: {type: aws.security_group, key: {name: web}}
  server:
    type: aws.instance
    deletion: force
    key: {tags: {Name: server}}
    properties: {ami: ami-12c6146b, instance_type: t3.micro, vpc_security_group_ids: ["${{ resources.web.id }}"]}
key: {tags: {Name: it}}
deletion: force
reads:
  it: [describe_addresses, {Filters: [{Name: "tag:Name", Values: [it]}]}]
  other: [describe_addresses, {Filters: [{Name: "tag:Name", Values: [other]}]}]
  server: [describe_instances, {}]
steps:
  - set: {instance: "${{ resources.server.id }}"}
    see: {"it.Addresses[].InstanceId": "=server.Reservations[].Instances[].InstanceId"}
dropped: {"it.Addresses[?InstanceId]": []}
variants:
  - key: {tags: {Name: other}}
    properties: {domain: vpc}
    see: {"other.Addresses[].Domain": [vpc]}
stubbed: [public_ipv4_pool, network_border_group]
costs: an hourly charge
