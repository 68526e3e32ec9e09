"""Terraform's network resources that are properties here."""

PROPERTIES = {
    "aws_network_acl_rule": ("aws.network_acl", "ingress"),
    "aws_vpc_endpoint_policy": ("aws.vpc_endpoint", "policy"),
}
LEFT_OUT: dict[str, str] = {}
