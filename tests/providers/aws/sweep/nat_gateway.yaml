given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
  door: {type: aws.internet_gateway, key: {tags: {Name: door}}, properties: {vpc_id: "${{ resources.first.id }}"}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.first.id }}", cidr_block: 10.0.1.0/24}}
  b: {type: aws.subnet, key: {tags: {Name: b}}, properties: {vpc_id: "${{ resources.first.id }}", cidr_block: 10.0.2.0/24}}
  one: {type: aws.eip, key: {tags: {Name: one}}, deletion: force}
key: {tags: {Name: it}}
base: {subnet_id: "${{ resources.a.id }}", allocation_id: "${{ resources.one.id }}"}
reads:
  all: [describe_nat_gateways, {Filter: [{Name: state, Values: [available]}]}]
  b: [describe_subnets, {Filters: [{Name: "tag:Name", Values: [b]}]}]
  one: [describe_addresses, {Filters: [{Name: "tag:Name", Values: [one]}]}]
steps:
  - set: {subnet_id: "${{ resources.b.id }}"}
    replace: true
    see: {"all.NatGateways[].SubnetId": "=b.Subnets[].SubnetId"}
variants:
  - key: {tags: {Name: outer}}
    properties: {subnet_id: "${{ resources.a.id }}", allocation_id: "${{ resources.one.id }}"}
    see: {"all.NatGateways[?Tags[?Value == 'outer']].NatGatewayAddresses[].PublicIp": "=one.Addresses[].PublicIp"}
  - key: {tags: {Name: inner}}
    properties: {subnet_id: "${{ resources.b.id }}", connectivity_type: private}
    see: {"all.NatGateways[?ConnectivityType == 'private'].SubnetId": "=b.Subnets[].SubnetId"}
stubbed: [private_ip]
costs: an hourly charge
