given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
key: {vpc_id: "${{ resources.first.id }}"}
reads:
  vpc: [describe_vpcs, {Filters: [{Name: "tag:Name", Values: [first]}]}]
  all: [describe_route_tables, {Filters: [{Name: vpc-id, Values: ["=vpc.Vpcs[0].VpcId"]}]}]
exists: all.RouteTables
tags: all.RouteTables[0].Tags
discovered: false
lacks:
  moto: [ownership]  # it needs no `adopt`, and outlasts its delete: see test_built_in_parts.py
