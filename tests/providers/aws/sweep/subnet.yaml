given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
  second: {type: aws.vpc, key: {tags: {Name: second}}, properties: {cidr_block: 10.0.0.0/16}}
key: {tags: {Name: it}}
base: {vpc_id: "${{ resources.first.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}
reads:
  subnets: [describe_subnets, {Filters: [{Name: "tag:Name", Values: [it]}]}]
  second: [describe_vpcs, {Filters: [{Name: "tag:Name", Values: [second]}]}]
steps:
  - set: {cidr_block: 10.0.1.0/25}
    replace: true
    see: {"subnets.Subnets[].CidrBlock": [10.0.1.0/25]}
  - set: {vpc_id: "${{ resources.second.id }}"}
    replace: true
    see: {"subnets.Subnets[].VpcId": "=second.Vpcs[].VpcId"}
  - set: {availability_zone: us-east-1b}
    replace: true
    see: {"subnets.Subnets[].AvailabilityZone": [us-east-1b]}
  - set: {map_public_ip_on_launch: true}
    see: {"subnets.Subnets[].MapPublicIpOnLaunch": [true]}
  - set: {ipv6_cidr_block: "2001:DB8:0:1::/64", assign_ipv6_address_on_creation: true}
    see: {"subnets.Subnets[].AssignIpv6AddressOnCreation": [true]}
  - set: {ipv6_cidr_block: "2001:db8:0:2::/64"}
    see:
      "subnets.Subnets[].Ipv6CidrBlockAssociationSet[].Ipv6CidrBlock": ["2001:db8:0:2::/64"]
      "subnets.Subnets[].AssignIpv6AddressOnCreation": [true]
dropped:
  "subnets.Subnets[].[MapPublicIpOnLaunch, AssignIpv6AddressOnCreation]": [[false, false]]
  "subnets.Subnets[].Ipv6CidrBlockAssociationSet[]": []
