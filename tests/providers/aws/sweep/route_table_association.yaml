given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.first.id }}", cidr_block: 10.0.1.0/24}}
  one: {type: aws.route_table, key: {tags: {Name: one}}, properties: {vpc_id: "${{ resources.first.id }}"}}
  two: {type: aws.route_table, key: {tags: {Name: two}}, properties: {vpc_id: "${{ resources.first.id }}"}}
key: {subnet_id: "${{ resources.a.id }}"}
listed_as: a
base: {route_table_id: "${{ resources.one.id }}"}
reads:
  two: [describe_route_tables, {Filters: [{Name: "tag:Name", Values: [two]}]}]
  subnet: [describe_subnets, {Filters: [{Name: "tag:Name", Values: [a]}]}]
steps:
  - set: {route_table_id: "${{ resources.two.id }}"}
    see: {"two.RouteTables[].Associations[].SubnetId": "=subnet.Subnets[].SubnetId"}
emulators: [moto, ministack]
