given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
  second: {type: aws.vpc, key: {tags: {Name: second}}, properties: {cidr_block: 10.0.0.0/16}}
key: {tags: {Name: it}}
base: {vpc_id: "${{ resources.first.id }}"}
reads:
  it: [describe_route_tables, {Filters: [{Name: "tag:Name", Values: [it]}]}]
  second: [describe_vpcs, {Filters: [{Name: "tag:Name", Values: [second]}]}]
steps:
  - set: {vpc_id: "${{ resources.second.id }}"}
    replace: true
    see: {"it.RouteTables[].VpcId": "=second.Vpcs[].VpcId"}
emulators: [moto, ministack]
