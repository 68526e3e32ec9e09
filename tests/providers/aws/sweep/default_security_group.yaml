given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
key: {vpc_id: "${{ resources.first.id }}"}
reads:
  vpc: [describe_vpcs, {Filters: [{Name: "tag:Name", Values: [first]}]}]
  all: [describe_security_groups, {Filters: [{Name: vpc-id, Values: ["=vpc.Vpcs[0].VpcId"]}]}]
exists: all.SecurityGroups
tags: all.SecurityGroups[0].Tags
steps:
  - set:
      ingress: [{protocol: tcp, from_port: 22, self: true}]
      egress: [{protocol: tcp, from_port: 443, cidr_blocks: [10.0.0.0/8]}]
    see:
      "all.SecurityGroups[].[IpPermissions[].FromPort, IpPermissionsEgress[].FromPort]": [[[22], [443]]]
dropped:
  "all.SecurityGroups[].[IpPermissions, IpPermissionsEgress]": [[[], []]]
discovered: false
lacks:
  moto: [ownership]  # it needs no `adopt`, and outlasts its delete: see test_built_in_parts.py
