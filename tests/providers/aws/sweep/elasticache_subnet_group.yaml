given:
  network: {type: aws.vpc, key: {tags: {Name: shop}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.network.id }}", cidr_block: 10.0.101.0/24, availability_zone: us-east-1a}}
  b: {type: aws.subnet, key: {tags: {Name: b}}, properties: {vpc_id: "${{ resources.network.id }}", cidr_block: 10.0.102.0/24, availability_zone: us-east-1b}}
key: {name: It}
emulators: [ministack]
base: {subnet_ids: ["${{ resources.a.id }}"]}
reads:
  it: [describe_cache_subnet_groups, {CacheSubnetGroupName: it}]
  labels: [list_tags_for_resource, {ResourceName: "=it.CacheSubnetGroups[0].ARN"}]
exists: it.CacheSubnetGroups
tags: labels.TagList
steps:
  - set: {subnet_ids: ["${{ resources.b.id }}", "${{ resources.a.id }}"], description: Caches}
    see: {"it.CacheSubnetGroups[0].[length(Subnets), CacheSubnetGroupDescription]": [2, Caches]}
dropped:
  "it.CacheSubnetGroups[0].CacheSubnetGroupDescription": Managed by gitstate
