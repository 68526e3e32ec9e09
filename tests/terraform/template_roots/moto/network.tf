resource "aws_vpc" "other" {
  cidr_block = "10.1.0.0/16"
  tags       = { Name = "other" }
}

resource "aws_ec2_tag" "it" {
  resource_id = aws_vpc.it.default_network_acl_id
  key         = "Tier"
  value       = "open"
}

resource "aws_vpc_dhcp_options" "it" {
  domain_name = "shop.internal"
  tags        = { Name = "shop" }
}

resource "aws_vpc_peering_connection" "it" {
  vpc_id      = aws_vpc.it.id
  peer_vpc_id = aws_vpc.other.id
  auto_accept = true
  tags        = { Name = "shop" }
}

resource "aws_vpc_peering_connection_options" "it" {
  vpc_peering_connection_id = aws_vpc_peering_connection.it.id
  accepter {
    allow_remote_vpc_dns_resolution = true
  }
}

resource "aws_vpc_dhcp_options_association" "it" {
  vpc_id          = aws_vpc.it.id
  dhcp_options_id = aws_vpc_dhcp_options.it.id
}

resource "aws_ec2_transit_gateway" "it" {
  default_route_table_association = "disable"
  default_route_table_propagation = "disable"
  tags                            = { Name = "shop" }
}

resource "aws_ec2_transit_gateway_route_table" "it" {
  transit_gateway_id = aws_ec2_transit_gateway.it.id
  tags               = { Name = "shop" }
}

resource "aws_ec2_transit_gateway_route" "it" {
  transit_gateway_route_table_id = aws_ec2_transit_gateway_route_table.it.id
  blackhole                      = true
  destination_cidr_block         = "10.2.0.0/16"
}
