given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.first.id }}", cidr_block: 10.0.1.0/24}}
key: {vpc_id: "${{ resources.first.id }}"}
reads:
  vpc: [describe_vpcs, {Filters: [{Name: "tag:Name", Values: [first]}]}]
  all: [describe_network_acls, {Filters: [{Name: vpc-id, Values: ["=vpc.Vpcs[0].VpcId"]}]}]
exists: all.NetworkAcls
tags: all.NetworkAcls[0].Tags
steps:
  - set:
      ingress: [{rule_no: 100, action: allow, protocol: tcp, from_port: 443, cidr_block: 0.0.0.0/0}]
      egress: []
    see:
      "all.NetworkAcls[].Entries[?RuleNumber < `200`][].[Egress, Protocol]": [[false, "6"]]
apart: [subnet_ids]
lacks:
  moto: [ownership]  # it needs no `adopt`, and outlasts its delete: see test_built_in_parts.py
