given:
  vpc: {type: aws.vpc, key: {tags: {Name: data}}, properties: {cidr_block: 10.0.0.0/16}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: &vpc "${{ resources.vpc.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}}
  b: {type: aws.subnet, key: {tags: {Name: b}}, properties: {vpc_id: *vpc, cidr_block: 10.0.2.0/24, availability_zone: us-east-1b}}
  c: {type: aws.subnet, key: {tags: {Name: c}}, properties: {vpc_id: *vpc, cidr_block: 10.0.3.0/24, availability_zone: us-east-1c}}
key: {name: It}
listed_as: it
base: {subnet_ids: ["${{ resources.b.id }}", "${{ resources.a.id }}"]}
reads:
  it: [describe_db_subnet_groups, {DBSubnetGroupName: it}]
steps:
  - set: {subnet_ids: ["${{ resources.c.id }}", "${{ resources.a.id }}"], description: Data}
    see:
      "sort(it.DBSubnetGroups[0].Subnets[].SubnetAvailabilityZone.Name)": [us-east-1a, us-east-1c]
      "it.DBSubnetGroups[0].DBSubnetGroupDescription": Data
dropped:
  "it.DBSubnetGroups[0].DBSubnetGroupDescription": Managed by gitstate
  "length(it.DBSubnetGroups[0].Subnets)": 2
emulators: [moto, ministack]
