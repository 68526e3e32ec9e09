from __future__ import annotations

from gitstate.sdk import Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Filtered
from gitstate_aws.declared.members import members_of
from gitstate_aws.resources.connectivity import acl_rules, built_in_parts

_OPEN = [
    {"rule_no": 100, "action": "allow", "protocol": "all", "cidr_block": "0.0.0.0/0"},
    {"rule_no": 101, "action": "allow", "protocol": "all", "ipv6_cidr_block": "::/0"},
]


class DefaultAcl(built_in_parts.BuiltInPart, acl_rules.Acl):
    name = "aws.default_network_acl"
    doc = "The ACL of every subnet in a VPC that has no other."
    given = "aws.vpc"
    example = """\
fallback:
  type: aws.default_network_acl
  key:
    vpc_id: ${{ resources.network.id }}
  properties:
    ingress:
      - {rule_no: 90, action: deny, protocol: all, cidr_block: 198.51.100.0/24}
      - {rule_no: 100, action: allow, protocol: all, cidr_block: 0.0.0.0/0}
"""
    notes = f"""\
{built_in_parts.NOTES}
It starts with rules that allow everything. Unlike Terraform, gitstate leaves a direction alone unless it is declared.
`discover` lists it once it has other rules.

{acl_rules.NOTES}"""
    key = built_in_parts.KEY
    create_overwrites = False
    properties = {
        "ingress": acl_rules.rules("ingress", "Inbound rules."),
        "egress": acl_rules.rules("egress", "Outbound rules."),
        "subnet_ids": acl_rules.subnets(
            "Subnets to take back from other ACLs. Those that no other ACL has are its own anyway.",
            satisfies=lambda live, declared: set(declared) <= set(live),
            open_ended=True,
        ),
    }

    finds = Filtered("DescribeNetworkAcls", "NetworkAcls[?IsDefault]", {"id": "network-acl-id", "vpc_id": "vpc-id"})

    def is_built_in(self, document: Reply) -> bool:
        """It is as AWS made it, or another account's."""
        lists = [members_of(self.properties)[name].found_in(dict(document)) for name in acl_rules.DIRECTIONS]
        is_shared = document.get("OwnerId", self.connection.account_id) != self.connection.account_id
        return is_shared or all(rules in (_OPEN[:1], _OPEN) for rules in lists)

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {name: value for name, value in properties.items() if name != "subnet_ids"}
