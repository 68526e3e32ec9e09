resource "aws_ec2_client_vpn_endpoint" "it" {
  server_certificate_arn = "arn:aws:acm:us-east-1:123456789012:certificate/server"
  client_cidr_block      = "10.8.0.0/16"
  tags                   = { Name = "it" }
  authentication_options {
    type                       = "certificate-authentication"
    root_certificate_chain_arn = "arn:aws:acm:us-east-1:123456789012:certificate/root"
  }
  connection_log_options {
    enabled = false
  }
}

resource "aws_ec2_client_vpn_network_association" "it" {
  client_vpn_endpoint_id = aws_ec2_client_vpn_endpoint.it.id
  subnet_id              = aws_subnet.a.id
}

resource "aws_ec2_client_vpn_authorization_rule" "all" {
  client_vpn_endpoint_id = aws_ec2_client_vpn_endpoint.it.id
  target_network_cidr    = "10.0.0.0/16"
  authorize_all_groups   = true
}

resource "aws_ec2_client_vpn_authorization_rule" "group" {
  client_vpn_endpoint_id = aws_ec2_client_vpn_endpoint.it.id
  target_network_cidr    = "10.0.1.0/24"
  access_group_id        = "staff"
}
