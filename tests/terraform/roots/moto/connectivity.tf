resource "aws_vpc" "far" {
  cidr_block = "10.1.0.0/16"
  tags       = { Name = "far" }
}

resource "aws_vpc_peering_connection" "it" {
  vpc_id      = aws_vpc.main.id
  peer_vpc_id = aws_vpc.far.id
}

resource "aws_vpc_peering_connection_accepter" "it" {
  vpc_peering_connection_id = aws_vpc_peering_connection.it.id
  auto_accept               = true
}

resource "aws_default_security_group" "it" {
  vpc_id = aws_vpc.far.id
}

resource "aws_default_network_acl" "it" {
  default_network_acl_id = aws_vpc.far.default_network_acl_id
}

resource "aws_default_route_table" "it" {
  default_route_table_id = aws_vpc.far.default_route_table_id
}

resource "aws_egress_only_internet_gateway" "it" {
  vpc_id = aws_vpc.main.id
}

resource "aws_route_table" "it" {
  vpc_id = aws_vpc.main.id
  tags   = { Name = "it" }
}

resource "aws_vpc_endpoint" "s3" {
  vpc_id       = aws_vpc.main.id
  service_name = "com.amazonaws.us-east-1.s3"
}

resource "aws_vpc_endpoint_policy" "it" {
  vpc_endpoint_id = aws_vpc_endpoint.s3.id
  policy          = local.policy
}

resource "aws_vpc_endpoint_route_table_association" "it" {
  vpc_endpoint_id = aws_vpc_endpoint.s3.id
  route_table_id  = aws_route_table.it.id
}

resource "aws_network_acl" "it" {
  vpc_id = aws_vpc.main.id
  tags   = { Name = "it" }
}

resource "aws_network_acl_rule" "it" {
  network_acl_id = aws_network_acl.it.id
  rule_number    = 10
  protocol       = "tcp"
  rule_action    = "deny"
  cidr_block     = "0.0.0.0/0"
  from_port      = 22
  to_port        = 22
}

resource "aws_flow_log" "it" {
  vpc_id          = aws_vpc.main.id
  traffic_type    = "ALL"
  iam_role_arn    = aws_iam_role.it.arn
  log_destination = aws_cloudwatch_log_group.it.arn
}

resource "aws_ec2_managed_prefix_list" "it" {
  name           = "it"
  address_family = "IPv4"
  max_entries    = 1
  entry {
    cidr = "10.0.0.0/8"
  }
}
