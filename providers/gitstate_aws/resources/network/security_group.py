from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from gitstate.sdk import AlreadyExists, Desired, Field, Live, NotYet, Query, Span, Values
from gitstate_aws.declared import (
    Call,
    Create,
    Data,
    DeclaredType,
    Filtered,
    Read,
    Sighting,
    arn,
    ec2_tags,
    keyed,
    member,
)
from gitstate_aws.declared.calling import Described
from gitstate_aws.ec2 import having
from gitstate_aws.errors import Absent
from gitstate_aws.fields import allow
from gitstate_aws.resources.network import group_rules, standalone_rules
from gitstate_aws.resources.network.vpc import default_vpc
from gitstate_aws.tags import Tags

GROUPS = ("DescribeSecurityGroups", "SecurityGroups")

_CHARACTERS = r"[a-zA-Z0-9 ._\-:/()#,@\[\]+=&;{}!$*]{1,255}$"
_DIRECTIONS = {"ingress": "IpPermissions", "egress": "IpPermissionsEgress"}
_BUILT_IN = {"egress": [{"protocol": "all", "cidr_blocks": ["0.0.0.0/0"], "ipv6_cidr_blocks": ["::/0"]}]}


class SecurityGroup(DeclaredType):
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

Unlike Terraform, gitstate leaves AWS's allow-all outbound rule alone unless `egress` is declared. Write `egress: []`
to remove it.

For `icmp` and `icmpv6`, `from_port` is the type and `to_port` the code. For `tcp` and `udp`, `to_port` defaults to
`from_port`. Other protocols have no ports. Another account's group is written `ACCOUNT/GROUP_ID`.

AWS takes two names that differ only in case for one, so a rename by case alone deletes the old group first.
"""
    key = {
        "name": keyed("GroupName", "The group's name, unique in its VPC.", pattern=f"^(?!sg-){_CHARACTERS}"),
        "vpc_id": member("VpcId", "The VPC. Without it, the region's default VPC.", holds=True),
    }
    properties = {
        "description": member(
            "Description",
            "What the group is for.",
            pattern=f"^{_CHARACTERS}",
            default="Managed by gitstate",
            immutable=True,
        ),
        "ingress": Field(group_rules.SCHEMA, "Inbound rules.", default=[], normalize=group_rules.normalize, holds=True),
        "egress": Field(
            group_rules.SCHEMA,
            "Outbound rules.",
            default=[{"protocol": "all", "cidr_blocks": ["0.0.0.0/0"]}],
            normalize=group_rules.normalize,
            holds=True,
        ),
    }
    outputs = {"arn": arn("ec2:security-group/{id}", "The group's ARN.")}
    permissions = allow(
        "ec2",
        read="DescribeSecurityGroupRules DescribeVpcs",
        write="AuthorizeSecurityGroupIngress AuthorizeSecurityGroupEgress RevokeSecurityGroupIngress"
        " RevokeSecurityGroupEgress UpdateSecurityGroupRuleDescriptionsIngress"
        " UpdateSecurityGroupRuleDescriptionsEgress",
    )
    plain = "ingress egress"

    service = "ec2"
    id = "{GroupId}"
    finds = Filtered(*GROUPS, {"id": "group-id", "name": "group-name", "vpc_id": "vpc-id"})
    scans = Read("DescribeSecurityGroups", "SecurityGroups[?GroupName != 'default']")
    creates = Create("CreateSecurityGroup", "", taken="InvalidGroup.Duplicate")
    deletes = Call("DeleteSecurityGroup", GroupId="{id}", GroupName=None)
    tag_calls = ec2_tags("security-group")
    data = [Data("the rules that no commit declared, and other projects'")]
    absent = ("InvalidGroup.NotFound", "InvalidSecurityGroupID.NotFound")
    passing = {
        "InvalidVpcID.NotFound": 1,
        "InvalidPermission.NotFound": 1,
        "DependencyViolation": 3,
        "InvalidGroup.InUse": 3,
    }

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        default = None if all(query.id or query.key.get("vpc_id") for query in queries) else default_vpc(self.api)
        found = super().find([replace(q, key={**q.key, "vpc_id": q.key.get("vpc_id") or default}) for q in queries])
        ids = [live.id for q, lives in zip(queries, found, strict=True) for live in lives if _lists_matter(q, live)]
        apart = standalone_rules.marked_in(self.api, ids, self.connection.account_id, unless=["UnauthorizedOperation"])

        def listed(live: Live) -> Live:
            lists = {name: group_rules.without(live.properties[name], apart[live.id, name]) for name in _DIRECTIONS}
            return replace(live, properties={**live.properties, **lists})

        return [list(map(listed, lives)) for lives in found]

    def key_for(self, id: str) -> Values | None:
        items = having(self.api, GROUPS, "group-id", [id])
        return next(({"name": e["GroupName"], "vpc_id": e.get("VpcId")} for e in items if e["GroupId"] == id), None)

    def described(self, sighting: Sighting, tagged: Tags, properties: Values) -> Described:
        item, account = sighting.document, self.connection.account_id
        lists = {n: group_rules.parse(item.get(path, ()), item["GroupId"], account) for n, path in _DIRECTIONS.items()}
        vpc = item.get("VpcId", sighting.asked.get("vpc_id"))  # it holds its VPC, whether the key names that or not
        return super().described(sighting, tagged, {**properties, **lists, "vpc_id": vpc})

    def create(self, desired: Desired) -> Live:
        vpc = desired.key.get("vpc_id") or default_vpc(self.api)
        live = super().create(replace(desired, key={**desired.key, "vpc_id": vpc}))
        # A new group allows all outbound IPv6 too if its VPC has IPv6, so only a read can tell its egress.
        return replace(live, properties={name: value for name, value in live.properties.items() if name != "egress"})

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if not changes.keys() <= live.properties.keys():
            items = having(self.api, GROUPS, "group-id", [live.id])
            if not items:
                raise Absent(f"ec2:DescribeSecurityGroups does not list {live.id}")
            live = self.described(Sighting(items[0], {}), {}, {})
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

    def parts(self, live: Live) -> dict[str, str]:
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
