resource "aws_customer_gateway" "it" {
  bgp_asn    = 65000
  ip_address = "198.51.100.1"
  type       = "ipsec.1"
}

resource "aws_vpn_gateway" "it" {}

resource "aws_vpc_dhcp_options" "it" {
  domain_name = "shop.internal"
}

resource "aws_default_vpc" "it" {}

resource "aws_default_subnet" "it" {
  availability_zone = "us-east-1a"
}

resource "aws_vpc_ipv4_cidr_block_association" "it" {
  vpc_id     = aws_vpc.main.id
  cidr_block = "10.1.0.0/16"
}

resource "aws_ec2_subnet_cidr_reservation" "it" {
  subnet_id        = aws_subnet.a.id
  cidr_block       = "10.0.1.16/28"
  reservation_type = "prefix"
}

resource "aws_network_interface" "it" {
  subnet_id = aws_subnet.a.id
}

resource "aws_ec2_carrier_gateway" "it" {
  vpc_id = aws_vpc.main.id
}

resource "aws_ec2_transit_gateway" "it" {}

resource "aws_ec2_transit_gateway_route_table" "it" {
  transit_gateway_id = aws_ec2_transit_gateway.it.id
}

resource "aws_ec2_host" "it" {
  instance_type     = "c5.large"
  availability_zone = "us-east-1a"
}

resource "aws_route53_delegation_set" "it" {
  reference_name = "shop"
}

resource "aws_route53_resolver_rule" "it" {
  domain_name = "shop.internal"
  rule_type   = "SYSTEM"
  name        = "shop"
}

resource "aws_route53_resolver_dnssec_config" "it" {
  resource_id = aws_vpc.main.id
}

resource "aws_service_discovery_http_namespace" "it" {
  name = "shop"
}

resource "aws_service_discovery_public_dns_namespace" "it" {
  name = "shop.example"
}

resource "aws_apigatewayv2_vpc_link" "it" {
  name               = "shop"
  security_group_ids = []
  subnet_ids         = local.subnets
}

resource "aws_api_gateway_usage_plan" "it" {
  name = "shop"
}
