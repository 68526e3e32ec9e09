"""Terraform's network resources that are properties here."""

PROPERTIES = {
    "aws_network_acl_rule": ("aws.network_acl", "ingress"),
    "aws_vpc_endpoint_policy": ("aws.vpc_endpoint", "policy"),
    "aws_vpc_endpoint_route_table_association": ("aws.vpc_endpoint", "route_table_ids"),
}
LEFT_OUT: dict[str, str] = {}
