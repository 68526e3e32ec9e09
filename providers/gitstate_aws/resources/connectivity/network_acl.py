from __future__ import annotations

from gitstate.sdk import Live
from gitstate_aws import tags
from gitstate_aws.declared import Call, Create, Data, Filtered, InTerraform, Parts, member
from gitstate_aws.resources.connectivity import acl_rules


class NetworkAcl(acl_rules.Acl):
    name = "aws.network_acl"
    doc = "A firewall for whole subnets, whose numbered rules allow or deny."
    given = "aws.subnet"
    example = """\
filter:
  type: aws.network_acl
  key:
    tags: {Name: shop-web}
  properties:
    vpc_id: ${{ resources.network.id }}
    subnet_ids: ["${{ resources.web.id }}"]
    ingress:
      - {rule_no: 100, action: allow, protocol: tcp, from_port: 443, cidr_block: 0.0.0.0/0}
    egress:
      - {rule_no: 100, action: allow, protocol: tcp, from_port: 1024, to_port: 65535, cidr_block: 0.0.0.0/0}
"""
    notes = f"""\
{acl_rules.NOTES}
A subnet that leaves it, or outlasts it, goes back to the VPC's default ACL. That one is an `aws.default_network_acl`,
and is never found as this type.
"""
    key = {"tags": tags.KEY}
    properties = {
        "vpc_id": member("VpcId", "The VPC.", required=True, immutable=True, holds=True),
        "ingress": acl_rules.rules("ingress", "Inbound rules.", default=[]),
        "egress": acl_rules.rules("egress", "Outbound rules.", default=[]),
        "subnet_ids": acl_rules.subnets("The subnets that it governs.", default=[]),
    }

    terraform = InTerraform(options={"declares": acl_rules.from_terraform})

    finds = Filtered("DescribeNetworkAcls", "NetworkAcls[?!IsDefault]", {"id": "network-acl-id"})
    creates = Create("CreateNetworkAcl", "NetworkAcl")
    deletes = Call("DeleteNetworkAcl", NetworkAclId="{id}")
    data = [
        Data("rules that no commit declared"),
        Parts(
            "its hold on subnets that others added",
            "Associations[].SubnetId",
            "its hold on {item}",
            "{item}",
            "subnet_ids",
        ),
    ]

    def parts(self, live: Live) -> dict[str, str]:
        return super().parts(live) | {
            f"{live.id} {direction} {rule['rule_no']}": f"the {direction} rule {rule['rule_no']}"
            for direction in acl_rules.DIRECTIONS
            for rule in live.properties[direction]
            if not acl_rules.is_declared(live, direction, rule)
        }

    def remove(self, live: Live, force: bool) -> None:
        self.give_back(live, live.properties["subnet_ids"])
        super().remove(live, force)
