emulators: [moto, ministack]
given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
key: {vpc_id: "${{ resources.first.id }}"}
reads:
  all: [describe_egress_only_internet_gateways, {}]
exists: all.EgressOnlyInternetGateways
tags: all.EgressOnlyInternetGateways[0].Tags
