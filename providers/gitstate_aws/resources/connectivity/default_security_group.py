from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Field, Live, Query, Values
from gitstate_aws import tags
from gitstate_aws.declared import Filtered, arn, described, ec2_tags
from gitstate_aws.ec2 import having
from gitstate_aws.fields import allow
from gitstate_aws.resources.connectivity import built_in_parts
from gitstate_aws.resources.network import group_rules, standalone_rules
from gitstate_aws.resources.network.security_group import SecurityGroup

_GROUPS = ("DescribeSecurityGroups", "SecurityGroups")
_DIRECTIONS = {"ingress": "IpPermissions", "egress": "IpPermissionsEgress"}


def _rules(doc: str) -> Field:
    return Field(group_rules.SCHEMA, doc, default=[], normalize=group_rules.normalize, holds=True)


class DefaultGroup(built_in_parts.BuiltInPart):
    name = "aws.default_security_group"
    doc = "The group of every network interface in a VPC that is given no other."
    given = "aws.vpc"
    example = """\
closed:
  type: aws.default_security_group
  key:
    vpc_id: ${{ resources.network.id }}
  properties: {ingress: [], egress: []}
"""
    notes = f"""\
{built_in_parts.NOTES}
It starts with rules that let its members reach each other and go anywhere. Unlike Terraform, gitstate leaves a
direction alone unless it is declared: write `ingress: []` and `egress: []` to close it. Dropping a list never brings
AWS's rules back. Rules are as in `aws.security_group`, and config can't declare the group as that type too.

A rule that names another of the project's groups would stop that group's delete. So a delete here revokes such a rule,
if a commit declared it and one of the two groups has no members.
"""
    key = built_in_parts.KEY
    create_overwrites = False
    properties = {"ingress": _rules("Inbound rules."), "egress": _rules("Outbound rules.")}
    outputs = {"arn": arn("ec2:security-group/{id}")}
    plain = "ingress egress"
    permissions = allow(
        "ec2",
        read="DescribeSecurityGroupRules",
        write="AuthorizeSecurityGroupIngress AuthorizeSecurityGroupEgress RevokeSecurityGroupIngress"
        " RevokeSecurityGroupEgress UpdateSecurityGroupRuleDescriptionsIngress"
        " UpdateSecurityGroupRuleDescriptionsEgress DescribeNetworkInterfaces",
    )

    service = "ec2"
    id = "{GroupId}"
    finds = Filtered(
        "DescribeSecurityGroups",
        "SecurityGroups[?GroupName == 'default']",
        {"id": "group-id", "vpc_id": "vpc-id"},
        Filters=[{"Name": "group-name", "Values": ["default"]}],
    )
    tag_calls = ec2_tags("security-group")

    absent = SecurityGroup.absent

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._declared: list[Values] = []

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        self._declared = [each.properties for each in (*head, *past)]

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        found, account = super().find(queries), self.connection.account_id
        apart = standalone_rules.marked_in(self.api, (live.id for lives in found for live in lives), account)

        def listed(live: Live) -> Live:
            rules = {
                n: group_rules.parse(described(live).document.get(path, ()), live.id, account)
                for n, path in _DIRECTIONS.items()
            }
            lists = {name: group_rules.without(each, apart[live.id, name]) for name, each in rules.items()}
            return replace(live, properties={**live.properties, **lists})

        return [list(map(listed, lives)) for lives in found]

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        SecurityGroup(self.connection).change(live, desired, changes)

    def remove(self, live: Live, force: bool) -> None:
        for name in _DIRECTIONS:
            declared = group_rules.Declared([each[name] for each in self._declared if name in each], live.id)
            grants = [
                e for e in group_rules.grants(live.properties[name]) if e.kind == "security_groups" and e in declared
            ]
            idle = self._idle(live, {grant.peer for grant in grants})
            if revoked := {grant: "" for grant in grants if grant.peer in idle}:
                permissions = group_rules.render(revoked, live.id)
                self.api.write(
                    f"RevokeSecurityGroup{name.capitalize()}",
                    unless=["InvalidPermission.NotFound"],
                    GroupId=live.id,
                    IpPermissions=permissions,
                )
        super().remove(live, force)

    def _idle(self, live: Live, groups: set[str]) -> set[str]:
        """Those of our own with which it can have no traffic."""
        listed = having(self.api, _GROUPS, "group-id", groups)
        ours = {each["GroupId"] for each in listed if tags.from_pairs(each.get("Tags")).get(tags.OWNER) == live.owner}
        interfaces = having(
            self.api, ("DescribeNetworkInterfaces", "NetworkInterfaces"), "group-id", ours and {live.id, *ours}
        )
        used = {group.get("GroupId") for each in interfaces for group in each.get("Groups", ())}
        return ours - used if live.id in used else ours
