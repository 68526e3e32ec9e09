from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from gitstate.sdk import Desired, Field, Live, Output, Query, Values, holds_nothing, is_known
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import ec2_tags
from gitstate_aws.declared.tagging import Tagged
from gitstate_aws.ec2 import having, owned, tag_specifications
from gitstate_aws.fields import allow, integer, ipv4_range, ipv6_range, one_of, present, text
from gitstate_aws.resource import Problems
from gitstate_aws.resources.network import group_rules, standalone_rules
from gitstate_aws.resources.network.security_group import GROUPS, SecurityGroup
from gitstate_aws.resources.network.standalone_rules import LISTING, PEERS, grant_of

_NOUN = "security-group-rule"


class SecurityGroupRule(Tagged):
    name = "aws.security_group_rule"
    doc = "One rule of a security group, declared apart from it so that two groups can refer to each other."
    example = """\
app:
  type: aws.security_group
  key: {name: shop-app}
  properties: {egress: []}
database:
  type: aws.security_group
  key: {name: shop-database}
app_to_database:
  type: aws.security_group_rule
  key:
    security_group_id: ${{ resources.app.id }}
    type: egress
    protocol: tcp
    from_port: 5432
    source_security_group_id: ${{ resources.database.id }}
database_from_app:
  type: aws.security_group_rule
  key:
    security_group_id: ${{ resources.database.id }}
    type: ingress
    protocol: tcp
    from_port: 5432
    source_security_group_id: ${{ resources.app.id }}
"""
    notes = """\
The key has exactly one peer: a range, a prefix list or a group. Protocols and ports are as in `aws.security_group`.
When the key changes, the new rule is made before the old one goes. Deleting a group deletes every rule in it.

A group's `ingress` and `egress` leave out every rule that has an owner mark, whichever project's, so the two forms
can be mixed. The mark is on the rule alone, so the group may be a `lookup`. A rule that is released has no mark, and a
declared list revokes it unless it lists it.

The same traffic can't be declared both ways. To move a rule with no gap:

| to | do |
| --- | --- |
| its own resource | add the resource with `adopt: true` and apply that; then take the rule out of the list |
| the group's list | add it to the list, and remove the resource with `keep` under `removed` |

A new group already allows all outbound traffic. To declare that rule here, give the group `egress: []` or the rule
`adopt: true`.

`discover` writes a list that refers to another group as rules of this type, and any other list in its group.

moto forgets the `description` of a rule that names a group or a prefix list, and can't change any rule's, so the tests'
own layer plays those parts.
"""
    key = {
        "security_group_id": text("The group that has the rule.", required=True),
        "type": Field(one_of("ingress", "egress"), "Inbound or outbound.", required=True),
        "protocol": Field(
            group_rules.PROTOCOL,
            "`tcp`, `udp`, `icmp`, `icmpv6`, `all` or a number.",
            required=True,
            normalize=group_rules.protocol_name,
        ),
        "from_port": integer("The first port, or the ICMP type.", -1, 65535),
        "to_port": integer("The last port, by default the first; or the ICMP code.", -1, 65535),
        "cidr_block": text("An IPv4 range.", normalize=ipv4_range),
        "ipv6_cidr_block": text("An IPv6 range.", normalize=ipv6_range),
        "prefix_list_id": text("A managed prefix list."),
        "source_security_group_id": text(
            "A group, which may be the same one. For `egress` it is the destination.", holds=True
        ),
    }
    properties = {
        "description": Field(group_rules.DESCRIPTION, "What the rule is for.", default=""),
        "tags": tags.PROPERTY,
    }
    outputs = {"arn": Output("The rule's ARN.", identifies=True)}
    permissions = allow(
        "ec2",
        read="DescribeSecurityGroupRules",
        write="AuthorizeSecurityGroupIngress AuthorizeSecurityGroupEgress RevokeSecurityGroupIngress"
        " RevokeSecurityGroupEgress UpdateSecurityGroupRuleDescriptionsIngress"
        " UpdateSecurityGroupRuleDescriptionsEgress CreateTags DeleteTags",
        scan="DescribeSecurityGroups",
    )

    service = "ec2"
    tag_calls = ec2_tags(_NOUN)
    absent = ("InvalidSecurityGroupRuleId.NotFound", "InvalidPermission.NotFound", *SecurityGroup.absent)

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        items = having(self.api, LISTING, "group-id", (query.key["security_group_id"] for query in queries))
        rules = {_identity(self.key_of(item)): item for item in items}
        found = (rules.get(_identity(query.key)) for query in queries)
        return [[self._parse(item, tags.from_pairs(item.get("Tags")))] if item else [] for item in found]

    def key_of(self, item: Reply) -> Values:
        return standalone_rules.key_of(item, self.connection.account_id)

    def _parse(self, item: Reply, tagged: tags.Tags) -> Live:
        id, direction = item["SecurityGroupRuleId"], "egress" if item["IsEgress"] else "ingress"
        description = item.get("Description") or ""
        properties = {"security_group_id": item["GroupId"], "type": direction, "description": description}
        return self.live(id, tagged, properties, {"arn": self.connection.arn("ec2", f"{_NOUN}/{id}")})

    def scan(self) -> Iterable[Query]:
        groups = owned(self.api.items(*GROUPS), self.connection.account_id)
        described = {g["GroupId"] for g in groups if g["GroupName"] != "default" and not _has_manager(g)}
        lists = defaultdict(list)
        for item in self.api.items(*LISTING):
            key = self.key_of(item)
            if standalone_rules.is_marked(item):
                yield Query(key)
            elif item["GroupId"] in described:
                lists[item["GroupId"], key["type"]].append(key)
        for keys in lists.values():
            if standalone_rules.names_other_groups(map(grant_of, keys)):
                yield from map(Query, keys)

    def create(self, desired: Desired) -> Live:
        group, description = desired.key["security_group_id"], desired.properties.get("description", "")
        reply = self.api.write(
            f"AuthorizeSecurityGroup{desired.key['type'].capitalize()}",
            taken=["InvalidPermission.Duplicate"],
            GroupId=group,
            IpPermissions=group_rules.render({grant_of(desired.key): description}, group),
            TagSpecifications=tag_specifications(_NOUN, desired),
        )
        return self._parse(reply["SecurityGroupRules"][0] | {"Description": description}, tags.at_creation(desired))

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        self.api.write(
            f"UpdateSecurityGroupRuleDescriptions{desired.key['type'].capitalize()}",
            GroupId=desired.key["security_group_id"],
            SecurityGroupRuleDescriptions=[
                present({"SecurityGroupRuleId": live.id, "Description": changes["description"]})
            ],
        )

    contents = holds_nothing  # its declaration says all of it

    def remove(self, live: Live, force: bool) -> None:
        group, direction = live.properties["security_group_id"], live.properties["type"].capitalize()
        self.api.write(f"RevokeSecurityGroup{direction}", GroupId=group, SecurityGroupRuleIds=[live.id])

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        given = [name for name in PEERS if name in key]
        if len(given) != 1:
            yield (given or list(PEERS))[-1], f"a rule has exactly one peer: `{'`, `'.join(given or PEERS)}`"
        traffic = {name: key.get(name) for name in ("protocol", "from_port", "to_port")}
        try:
            group_rules.grants([traffic | {"self": True}] if is_known(traffic) else [])
        except ValueError as error:
            yield "from_port", str(error)

    @classmethod
    def clash(cls, key: Values, live: Live | None, field: str, changes: Values) -> tuple[str, str] | None:
        direction = key["type"]
        if field != "security_group_id" or not isinstance(changes.get(direction), list):
            return None
        if not is_known({name: value for name, value in key.items() if name != field}):
            return None
        try:
            listed = grant_of(key) in group_rules.grants(filter(is_known, changes[direction]))
        except ValueError:  # a plan from git alone has symbols in place of ranges
            return None
        if listed:
            return (
                f"its group's `{direction}` lists the same traffic",
                "Take it out of the list. Or to leave it there, remove this resource with `keep` under `removed`.",
            )
        if live and live.owner is None:
            return (
                f"its group's `{direction}` no longer lists it, and would revoke it first",
                "Keep it in the list until it is adopted, and take it out in the next commit.",
            )
        return None


def _identity(key: Values) -> tuple[object, ...]:
    try:
        return key["security_group_id"], key["type"], grant_of(key)
    except ValueError:  # the keys of lookups and of old commits are not checked across their fields
        return ()


def _has_manager(group: Reply) -> bool:
    return tags.manager(tags.from_pairs(group.get("Tags"))) is not None
