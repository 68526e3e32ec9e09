from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from gitstate.sdk import Desired, Field, Live, Marking, Output, Query, Span, Values, holds_nothing, is_known
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.fields import TEXT, TEXTS, allow, integer, one_of, present, text, unordered
from gitstate_aws.resource import AwsResource, Problems
from gitstate_aws.resources.edge import dns, record_marks, routing
from gitstate_aws.resources.edge.record_sets import (
    NO_ZONE,
    RecordSets,
    Swap,
    is_built_in,
    own_records,
    record_id,
    values_of,
)
from gitstate_aws.resources.edge.succession import Marked, Succession, deleting

_TEXT_TYPES = ("TXT", "SPF")
_TARGET_TYPES = ("AAAA", "CNAME", "MX", "NS", "PTR", "SRV")
_TYPES = sorted([*_TEXT_TYPES, *_TARGET_TYPES, "A", "CAA", "DS", "HTTPS", "NAPTR", "SOA", "SSHFP", "SVCB", "TLSA"])
_TTL = 300
_EVERY_SET = (0, 2**32)


class _Target(str):
    """A value read from a record whose type makes it a host or an address, where spelling doesn't count."""


def _same_targets(live: Sequence[str], declared: Sequence[str]) -> bool:
    are_targets = all(isinstance(value, _Target) for value in live)
    return are_targets and set(map(dns.target, live)) == set(map(dns.target, declared))


@dataclass(frozen=True)
class _Stored(Live):
    """With the record as Route 53 gave it, which a change must repeat exactly."""

    zone: str = ""
    item: Reply = field(default_factory=dict)
    mark: Reply | None = None
    built_in: bool = False


class Record(AwsResource):
    name = "aws.route53_record"
    doc = "The DNS records of one name and type, or an alias."
    example = """\
names:
  type: aws.route53_zone
  key: {name: mail.example}
senders:
  type: aws.route53_record
  key:
    zone_id: ${{ resources.names.id }}
    name: mail.example
    type: TXT
  properties:
    records: [v=spf1 include:amazonses.com -all]
"""
    notes = """\
Write a TXT value bare. gitstate quotes and escapes it, splits it into strings of 255 bytes, and joins them when it
reads. In host names, case and a final dot make no difference; `dualstack.` before a load balancer's name does.

In a zone that is not ours, a record's owner mark is a TXT record just below it, named `_gitstate-TYPE-DIGEST.NAME`,
which is written and deleted in the same call. A record that is ours without one gets it with its next update.

Each write is one transaction, which fails if the record has changed since it was read. Records that swap failover
roles, regions or places, or that take another kind of routing policy, change in one call. gitstate does not wait for a
change to reach all of Route 53's servers.

A CNAME can't share its name with other types, nor a simple record with one that has a `set_identifier`. When one takes
the other's place, the plan shows a delete and a create. They go to Route 53 as one call, once the new record's target
is ready. If that call fails, the old record stays.

A zone's own NS and SOA records can be changed but not deleted, so declare them with `deletion: keep`. `discover` leaves
them out, with the records that validate certificates. Routing that has no property here, such as by proximity, is kept.
"""
    key = {
        "zone_id": text("The hosted zone.", r"^.+$", required=True, normalize=dns.zone_id),
        "name": text("The whole name, such as `*.shop.example`.", r"^[^.]", required=True, normalize=dns.name),
        "type": Field(one_of(*_TYPES), "The type.", required=True),
        "set_identifier": Field(
            {**TEXT, "minLength": 1, "maxLength": 128}, "Tells apart records that have a routing policy."
        ),
    }
    properties = {
        "records": Field(
            {**TEXTS, "minItems": 1},
            "The values, in any order.",
            default=None,
            normalize=unordered,
            satisfies=_same_targets,
        ),
        "ttl": integer("Seconds for which resolvers may keep `records`.", 0, 2**31 - 1, default=_TTL),
        **routing.MEMBERS.fields,
    }
    outputs = {"fqdn": Output("The name, in lower case and with no final dot.", from_key=True)}
    permissions = allow(
        "route53", read="ListResourceRecordSets", write="ChangeResourceRecordSets", scan="ListHostedZones"
    )
    marking = Marking.NEVER
    parent_fields = {"zone_id": "aws.route53_zone"}
    marks_beside = True
    plain = "records alias *_routing_policy health_check_id"

    service = "route53"
    is_global = True
    absent = (NO_ZONE,)
    contents = holds_nothing

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._declared: Sequence[Desired] = ()
        self._stray_marks: dict[str, Reply | None] = {}  # by the id of a record that was deleted without its mark
        self._rerouted: dict[str, Swap] = {}  # by id, the records that another's update took along
        self._recent: set[tuple[str, str]] = set()  # the names and types that the applied commit or the base has
        self._successions: dict[tuple[str, str], Succession] = {}

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        self._declared = [desired for desired in head if "set_identifier" in desired.key]
        keys = ((each.key["name"], each.key["type"]) for each in past if not each.distant)
        self._recent = {(dns.name(name), kind) for name, kind in keys if isinstance(name, str)}
        self._successions = {}

    def _succession(self, zone: str, item: Reply) -> Succession:
        return self._successions.setdefault((zone, dns.name(item["Name"])), Succession())

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        """Note each record that the plan creates, for which a delete may be held back."""
        if live is None and is_known([desired.properties.get(name) for name in routing.POLICIES]):
            known = {name: value for name, value in desired.properties.items() if is_known(value)}
            zone, item = dns.zone_id(desired.key["zone_id"]), _changed(_identity(desired.key), known)
            succession, id = self._succession(zone, item), record_id(zone, item)
            succession.coming[id] = item
            if len(known) == len(desired.properties):
                succession.complete.add(id)

    def predict(self, key: Values) -> Values:
        return {"id": record_id(dns.zone_id(key["zone_id"]), _identity(key)), "fqdn": dns.name(key["name"])}

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        asked = defaultdict[str, list[Reply]](list)
        for query in queries:
            asked[dns.zone_id(query.key["zone_id"])].append(_identity(query.key))

        def read(zone: str) -> list[Live]:
            names = [(each, dns.name(each["Name"]), record_marks.name_for(each)) for each in asked[zone]]
            named = RecordSets(self.api, zone).named({name for _, *both in names for name in both})
            items = {record_id(zone, item): item for each in named.values() for item in each}
            lives = []
            for identity, name, mark_name in names:
                id, mark = record_id(zone, identity), next(filter(record_marks.is_mark, named[mark_name]), None)
                self._stray_marks[id] = None if id in items else mark
                lives += [_stored(zone, items[id], mark, is_built_in(items[id], named[name]))] if id in items else []
            return lives

        found = {live.id: [live] for lives in self.connection.runtime.map(read, asked) for live in lives}
        return [found.get(self.predict(query.key)["id"], []) for query in queries]

    def scan(self) -> Iterable[Query]:
        zones = self.api.items("ListHostedZones", "HostedZones")
        for zone in (dns.zone_id(each["Id"]) for each in zones if "LinkedService" not in each):
            for item in own_records(RecordSets(self.api, zone).all()):
                if "TrafficPolicyInstanceId" not in item:
                    key = {"zone_id": zone, "name": dns.name(item["Name"]), "type": item["Type"]}
                    yield Query(key | present({"set_identifier": item.get("SetIdentifier")}))

    def create(self, desired: Desired) -> Live:
        zone, item = dns.zone_id(desired.key["zone_id"]), _changed(_identity(desired.key), desired.properties)
        records, succession, id = RecordSets(self.api, zone), self._succession(zone, item), record_id(zone, item)

        def marked(new: Reply) -> Marked:
            return Marked(new, record_marks.written(new, tags.marks(desired)) if desired.under_another else None)

        with succession.lock:
            gone = succession.giving_way(records, item)
            made = {each: marked(new) for each, new in {id: item, **succession.joint_heirs(id, gone)}.items()}
            swaps = deleting(gone)
            for each, new in made.items():
                old = succession.early.get(each) or (None, self._stray_marks.get(each))
                swaps += [swap for swap in zip(old, new, strict=True) if swap[0] != swap[1]]
            if swaps:
                records.put(*swaps)
            succession.early |= {each: new for each, new in made.items() if each != id}
            succession.coming = {each: new for each, new in succession.coming.items() if each not in made}
        return _stored(zone, *made[id])

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        assert isinstance(live, _Stored)
        records, marking = RecordSets(self.api, live.zone), list[Swap]()
        if desired.under_another and not live.mark:
            marking.append((None, record_marks.written(live.item, {tags.OWNER: desired.owner})))
        if "SetIdentifier" not in live.item:
            records.put((live.item, _changed(live.item, changes)), *marking)
            return
        succession = self._succession(live.zone, live.item)
        with succession.lock:
            before, after = self._rerouted.get(live.id, (None, None))
            old = after if after and before == live.item else live.item
            new = _changed(old, changes)
            others = self._making_way(records, old, new)
            records.put((old, new), *marking, *others.values(), *deleting(succession.giving_way(records, new)))
            self._rerouted |= others

    def _making_way(self, records: RecordSets, old: Reply, new: Reply) -> dict[str, Swap]:
        """The declared routing of the records that a new one clashes with. Two can swap roles only in one call."""
        if routing.place_of(old) == routing.place_of(new):
            return {}
        (items,) = records.named([dns.name(old["Name"])]).values()
        rest = [item for item in items if item["Type"] == old["Type"] and item["SetIdentifier"] != old["SetIdentifier"]]
        swaps, moved = dict[str, Swap](), [new]
        for placed in moved:
            for item in rest:
                id = record_id(records.zone, item)
                if id not in swaps and routing.clash(item, placed) and (policy := self._policy_for(records.zone, item)):
                    moved.append(routing.MEMBERS.changed(item, policy))
                    swaps[id] = item, moved[-1]
        return swaps

    def _policy_for(self, zone: str, item: Reply) -> Values | None:
        """As the head declares it. A zone's id may be unknown there, so then all that could mean it must agree."""
        policies = [
            {name: each.properties.get(name) for name in routing.POLICIES}
            for each in self._declared
            if is_known(dict(key := {**each.key, "zone_id": zone}))
            and self.predict(each.key if is_known(each.key["zone_id"]) else key)["id"] == record_id(zone, item)
        ]
        return policies[0] if policies and is_known(policies) and all(p == policies[0] for p in policies) else None

    def mark(self, live: Live, owner: str | None) -> None:
        assert isinstance(live, _Stored)
        marks = present({**record_marks.read(live.mark), **tags.remarked(live, owner)})
        RecordSets(self.api, live.zone).put((live.mark, record_marks.written(live.item, marks) if owner else None))

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        if isinstance(live, _Stored) and live.built_in:
            return "a zone always has its own NS and SOA records", "Name it under `removed`, with `keep`."
        return None

    def remove(self, live: Live, force: bool) -> None:
        assert isinstance(live, _Stored)
        succession = self._succession(live.zone, live.item)
        # `orphans` deletes what only older commits have, and makes none of the creates that its plan has seen.
        is_recent = (dns.name(live.item["Name"]), live.item["Type"]) in self._recent
        with succession.lock:
            if is_recent and succession.hold_back(live.id, Marked(live.item, live.mark)):
                return
        RecordSets(self.api, live.zone).delete(live.item, live.mark)

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        if not is_known([values.get(name) for name in cls.key]):
            return []
        place, kind = f"{dns.zone_id(values['zone_id'])}/{dns.name(values['name'])}", values["type"]
        one = values.get("set_identifier") and (zlib.crc32(values["set_identifier"].encode()),) * 2
        others = [other for other in _TYPES if other != kind] if kind == "CNAME" else []
        spans = [Span(f"{place}/{kind}", *(one or _EVERY_SET)), *(Span(f"{place}/{t}", *_EVERY_SET) for t in others)]
        if policy := routing.policy_of(values):
            spans.append(Span(f"{place}/{kind}/routing policy", sharers=policy))
        if slot := routing.slot_of(values):
            spans.append(Span(f"{place}/{kind}/{slot}"))
        return spans

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {**properties, "records": [str(value) for value in properties.get("records") or ()] or None}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        name, records = key.get("name"), properties.get("records")
        values = [value for value in records if isinstance(value, str)] if isinstance(records, list) else []
        if isinstance(name, str) and "." not in name:
            yield "name", "write the whole name, with the zone's at its end"
        if not properties.keys() & {"records", "alias"}:
            yield "records", "give either `records` or `alias`"
        for other in ("records", "ttl"):
            if all(is_known(properties.get(each)) and each in properties for each in ("alias", other)):
                yield other, "an alias takes its values and its TTL from its target"
        if key.get("type") == "CNAME" and len(set(values)) > 1:
            yield "records", "a CNAME has one value"
        if key.get("type") in _TEXT_TYPES and any(len(v) > 1 and v[0] == v[-1] == '"' for v in values):
            yield "records", "write the text without its double quotes: gitstate adds them, and splits long values"
        if len(policies := [each for each in routing.POLICIES if each in properties]) > 1:
            yield policies[1], f"a record has one routing policy, and this one has `{policies[0]}`"
        elif policies and "set_identifier" not in key:
            yield policies[0], "a routing policy needs `set_identifier` in the key"


def _identity(key: Values) -> Reply:
    return present({"Name": dns.api_name(key["name"]), "Type": key["type"], "SetIdentifier": key.get("set_identifier")})


def _stored(zone: str, item: Reply, mark: Reply | None, built_in: bool = False) -> Live:
    spell = dns.unquoted if item["Type"] in _TEXT_TYPES else _Target if item["Type"] in _TARGET_TYPES else str
    properties = {"records": list(map(spell, values_of(item))) or None, "ttl": item.get("TTL")}
    properties |= routing.MEMBERS.properties(item)
    outputs = {"fqdn": dns.name(item["Name"])}
    owner, creator = map(record_marks.read(mark).get, (tags.OWNER, tags.CREATOR))
    id = record_id(zone, item)
    return _Stored(id, owner, properties, outputs, creator=creator, zone=zone, item=item, mark=mark, built_in=built_in)


def _changed(old: Reply, changes: Values) -> Reply:
    """Values and an alias put each other out, declared or not."""
    item = routing.MEMBERS.changed(old, changes)
    if changes.get("records"):
        spell = dns.quoted if old["Type"] in _TEXT_TYPES else str
        item["ResourceRecords"] = [{"Value": spell(value)} for value in dict.fromkeys(changes["records"])]
        item.pop("AliasTarget", None)
    if "AliasTarget" in item:
        return {name: value for name, value in item.items() if name not in ("TTL", "ResourceRecords")}
    return item | {"TTL": changes.get("ttl", old.get("TTL", _TTL))}
