from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache

from gitstate.sdk import AlreadyExists, Desired, Field, Live, NotYet, Output, Query, Span, Values, holds_nothing
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.ec2 import Ec2Resource, Terms, having
from gitstate_aws.fields import allow, text
from gitstate_aws.resources.network import group_rules, standalone_rules
from gitstate_aws.resources.network.vpc import default_vpc

_CHARACTERS = r"[a-zA-Z0-9 ._\-:/()#,@\[\]+=&;{}!$*]{1,255}$"
_DIRECTIONS = {"ingress": "IpPermissions", "egress": "IpPermissionsEgress"}
_BUILT_IN = {"egress": [{"protocol": "all", "cidr_blocks": ["0.0.0.0/0"], "ipv6_cidr_blocks": ["::/0"]}]}


class SecurityGroup(Ec2Resource):
    name = "aws.security_group"
    doc = "A firewall for network interfaces in a VPC."
    example = """\
network:
  type: aws.vpc
  key:
    tags: {Name: shop}
  properties: {cidr_block: 10.0.0.0/16}
web:
  type: aws.security_group
  key:
    name: shop-web
    vpc_id: ${{ resources.network.id }}
  properties:
    description: Web servers
    ingress:
      - {protocol: tcp, from_port: 443, to_port: 443, cidr_blocks: [0.0.0.0/0]}
      - {protocol: all, self: true}
"""
    notes = """\
A declared `ingress` or `egress` is the whole list: other rules in that direction are revoked, after the new ones are
added, or before if the quota of rules leaves no room for both. Rules are compared by the traffic they allow, however
they are grouped. Rules that are an `aws.security_group_rule`, whichever project's, are no part of either list. Telling
them apart takes `ec2:DescribeSecurityGroupRules`: without it, no rule is revoked.

A delete takes every rule along. Those that no commit declared, and other projects', count as contents.

Unlike Terraform, gitstate leaves AWS's allow-all outbound rule alone unless `egress` is declared. Write `egress: []`
to remove it.

For `icmp` and `icmpv6`, `from_port` is the type and `to_port` the code. For `tcp` and `udp`, `to_port` defaults to
`from_port`. Other protocols have no ports. Another account's group is written `ACCOUNT/GROUP_ID`.

AWS takes two names that differ only in case for one, so a rename by case alone deletes the old group first.
"""
    key = {
        "name": text("The group's name, unique in its VPC.", f"^(?!sg-){_CHARACTERS}", required=True),
        "vpc_id": text("The VPC. Without it, the region's default VPC.", holds=True),
    }
    properties = {
        "description": text("What the group is for.", f"^{_CHARACTERS}", default="Managed by gitstate", immutable=True),
        "ingress": Field(group_rules.SCHEMA, "Inbound rules.", default=[], normalize=group_rules.normalize, holds=True),
        "egress": Field(
            group_rules.SCHEMA,
            "Outbound rules.",
            default=[{"protocol": "all", "cidr_blocks": ["0.0.0.0/0"]}],
            normalize=group_rules.normalize,
            holds=True,
        ),
        "tags": tags.PROPERTY,
    }
    outputs = {"arn": Output("The group's ARN.", identifies=True)}
    permissions = allow(
        "ec2",
        read="DescribeSecurityGroups DescribeSecurityGroupRules DescribeVpcs",
        write="CreateSecurityGroup DeleteSecurityGroup AuthorizeSecurityGroupIngress AuthorizeSecurityGroupEgress"
        " RevokeSecurityGroupIngress RevokeSecurityGroupEgress UpdateSecurityGroupRuleDescriptionsIngress"
        " UpdateSecurityGroupRuleDescriptionsEgress CreateTags DeleteTags",
    )

    noun = "security-group"
    listing = ("DescribeSecurityGroups", "SecurityGroups")
    identifier = ("GroupId", "group-id")
    absent = ("InvalidGroup.NotFound", "InvalidSecurityGroupID.NotFound")
    passing = {
        "InvalidVpcID.NotFound": 1,
        "InvalidPermission.NotFound": 1,
        "DependencyViolation": 3,
        "InvalidGroup.InUse": 3,
    }

    def terms(self, keys: Sequence[Values]) -> Sequence[Terms | None]:
        default = None if all(key.get("vpc_id") for key in keys) else default_vpc(self.api)
        vpcs = [key.get("vpc_id") or default for key in keys]
        return [
            {"group-name": key["name"], "vpc-id": vpc} if vpc else None for key, vpc in zip(keys, vpcs, strict=True)
        ]

    def facts(self, item: Reply) -> Terms:
        return {"group-id": item["GroupId"], "group-name": item["GroupName"], "vpc-id": item.get("VpcId", "")}

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        found = super().find(queries)
        ids = [live.id for q, lives in zip(queries, found, strict=True) for live in lives if _lists_matter(q, live)]
        apart = standalone_rules.marked_in(self.api, ids, self.connection.account_id, unless=["UnauthorizedOperation"])

        def listed(live: Live) -> Live:
            lists = {name: group_rules.without(live.properties[name], apart[live.id, name]) for name in _DIRECTIONS}
            return replace(live, properties={**live.properties, **lists})

        return [list(map(listed, lives)) for lives in found]

    def is_built_in(self, item: Reply) -> bool:
        return bool(item["GroupName"] == "default")

    def key_of(self, item: Reply) -> Values:
        return {"name": item["GroupName"], "vpc_id": item.get("VpcId")}

    def key_for(self, id: str) -> Values | None:
        items = self.describe([{"Name": "group-id", "Values": [id]}])
        return next((self.key_of(item) for item in items if item["GroupId"] == id), None)

    def parse(self, item: Reply, wanted: frozenset[str]) -> Live:
        id = item["GroupId"]
        properties = {"vpc_id": item.get("VpcId"), "description": item["Description"]}
        for name, member in _DIRECTIONS.items():
            properties[name] = group_rules.parse(item.get(member, ()), id, self.connection.account_id)
        return self.live(id, tags.from_pairs(item.get("Tags")), properties, {"arn": self.arn(id)})

    def create(self, desired: Desired) -> Live:
        request = {
            "GroupName": desired.key["name"],
            "VpcId": desired.key.get("vpc_id") or default_vpc(self.api),
            "Description": desired.properties.get("description", self.properties["description"].default),
        }
        marks = self.tag_specifications(desired)
        reply = self.api.write(
            "CreateSecurityGroup", taken=["InvalidGroup.Duplicate"], TagSpecifications=marks, **request
        )
        live = self.created(request | reply, desired)
        # A new group allows all outbound IPv6 too if its VPC has IPv6, so only a read can tell its egress.
        return replace(live, properties={name: value for name, value in live.properties.items() if name != "egress"})

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if not changes.keys() <= live.properties.keys():
            live = self.parse(self.item(live.id), frozenset())
        for name, rules in self.canonical(changes).items():
            self._change_rules(live, name, group_rules.grants(rules or ()))

    def _change_rules(self, live: Live, name: str, wanted: group_rules.Grants) -> None:
        current, direction = group_rules.grants(live.properties[name]), name.capitalize()
        dropped = {grant: "" for grant in current if grant not in wanted}
        if dropped.keys() - group_rules.grants(_BUILT_IN.get(name, ())).keys():
            # `find` does without this read where it is denied, and then takes other projects' rules for the list's.
            apart = standalone_rules.marked_in(self.api, [live.id], self.connection.account_id)[live.id, name]
            dropped = {grant: "" for grant in dropped if grant not in apart}

        def request(chosen: group_rules.Grants) -> Values:
            return {"GroupId": live.id, "IpPermissions": group_rules.render(chosen, live.id)}

        @cache
        def revoke() -> None:
            if dropped:
                self.api.write(f"RevokeSecurityGroup{direction}", **request(dropped))

        if added := {grant: text for grant, text in wanted.items() if grant not in current}:
            quota, taken = "RulesPerSecurityGroupLimitExceeded", ["InvalidPermission.Duplicate"]
            try:
                self.api.write_within(
                    quota, revoke, f"AuthorizeSecurityGroup{direction}", taken=taken, **request(added)
                )
            except AlreadyExists as error:  # it passes if a read lagged, or this run is releasing that rule
                remedy = f"If an `aws.security_group_rule` has that rule, take it out of `{name}`."
                raise NotYet(str(error), remedy) from None
        if described := {grant: text for grant, text in wanted.items() if current.get(grant, text) != text}:
            self.api.write(f"UpdateSecurityGroupRuleDescriptions{direction}", **request(described))
        revoke()

    contents = holds_nothing  # but for its `parts`

    def parts(self, live: Live) -> Mapping[str, str]:
        """A rule with a mark is an object of its own, whatever the lists have said."""
        declared = {
            name: group_rules.Declared([each[name] for each in (*live.declared, _BUILT_IN) if name in each], live.id)
            for name in _DIRECTIONS
        }
        found = {}
        for item in having(self.api, standalone_rules.LISTING, "group-id", [live.id]):
            key = standalone_rules.key_of(item, self.connection.account_id)
            grant = standalone_rules.grant_of(key)
            if standalone_rules.is_marked(item) or grant not in declared[key["type"]]:
                found[item["SecurityGroupRuleId"]] = f"the {key['type']} rule {grant}"
        return found

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteSecurityGroup", GroupId=live.id)

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        name, vpc = values.get("name"), values.get("vpc_id")
        if isinstance(name, str) and isinstance(vpc, str):
            yield Span(f"security group {name.lower()} in {vpc}")

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        lists = {name: group_rules.grants(properties.get(name) or ()) for name in _DIRECTIONS}
        apart = {name for name, grants in lists.items() if standalone_rules.names_other_groups(grants)}
        return {name: value for name, value in properties.items() if name not in apart}


def _lists_matter(query: Query, live: Live) -> bool:
    """They are compared, or they hold another group."""
    rules = (rule for name in _DIRECTIONS for rule in live.properties[name])
    return bool(query.wanted & _DIRECTIONS.keys()) or any("security_groups" in rule for rule in rules)
