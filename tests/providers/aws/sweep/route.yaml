given:
  first: {type: aws.vpc, key: {tags: {Name: first}}, properties: {cidr_block: 10.0.0.0/16}}
  door: {type: aws.internet_gateway, key: {tags: {Name: door}}, properties: {vpc_id: "${{ resources.first.id }}"}}
  table: {type: aws.route_table, key: {tags: {Name: table}}, properties: {vpc_id: "${{ resources.first.id }}"}}
  a: {type: aws.subnet, key: {tags: {Name: a}}, properties: {vpc_id: "${{ resources.first.id }}", cidr_block: 10.0.1.0/24}}
  nat: {type: aws.nat_gateway, key: {tags: {Name: nat}}, properties: {subnet_id: "${{ resources.a.id }}", connectivity_type: private}}
key: {route_table_id: "${{ resources.table.id }}", destination_cidr_block: 192.168.0.7/16}
listed_as: table 192.168.0.0/16
base: {gateway_id: "${{ resources.door.id }}"}
reads:
  table: [describe_route_tables, {Filters: [{Name: "tag:Name", Values: [table]}]}]
  nat: [describe_nat_gateways, {}]
steps:
  - set: {gateway_id: null, nat_gateway_id: "${{ resources.nat.id }}"}
    resets: [gateway_id]
    see:
      "table.RouteTables[].Routes[].NatGatewayId": "=nat.NatGateways[].NatGatewayId"
      "table.RouteTables[].Routes[].GatewayId": [local]
keep: [gateway_id, nat_gateway_id]
stubbed:
  - egress_only_gateway_id
  - transit_gateway_id
  - vpc_peering_connection_id
  - network_interface_id
  - vpc_endpoint_id
  - carrier_gateway_id
  - local_gateway_id
  - core_network_arn
emulators: [moto, ministack]
