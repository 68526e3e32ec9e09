from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from gitstate.sdk import Desired, Field, Live, Marking, Output, Query, Span, Values, is_known
from gitstate_aws.client import Reply
from gitstate_aws.fields import TEXT, TEXTS, allow, integer, one_of, present, text, unordered
from gitstate_aws.resource import AwsResource, Problems
from gitstate_aws.resources.edge import dns, routing
from gitstate_aws.resources.edge.record_sets import NO_ZONE, RecordSets, is_built_in, own_records, record_id, values_of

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

A record can carry no mark. It is changed in a zone that is ours, while it equals a version that history declared, or
with `adopt`, and is deleted only while it equals such a version. Each write is one transaction, which fails if the
record has changed since it was read. gitstate does not wait for a change to reach all of Route 53's servers.

A CNAME can't share its name with other types, nor a simple record with one that has a `set_identifier`. When one takes
the other's place, the old record is deleted once the new one's target is ready. For a moment the name has neither, and
a resolver that asks just then remembers that for as long as the zone's SOA record allows.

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

    service = "route53"
    is_global = True
    absent = (NO_ZONE,)

    def predict(self, key: Values) -> Values:
        return {"id": record_id(dns.zone_id(key["zone_id"]), _identity(key)), "fqdn": dns.name(key["name"])}

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        names = defaultdict[str, set[str]](set)
        for query in queries:
            names[dns.zone_id(query.key["zone_id"])].add(dns.name(query.key["name"]))

        def read(zone: str) -> list[Live]:
            named = RecordSets(self.api, zone).named(names[zone])
            return [_stored(zone, item, is_built_in(item, items)) for items in named.values() for item in items]

        found = {live.id: [live] for lives in self.connection.runtime.map(read, names) for live in lives}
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
        RecordSets(self.api, zone).put(None, item)
        return _stored(zone, item)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        assert isinstance(live, _Stored)
        RecordSets(self.api, live.zone).put(live.item, _changed(live.item, changes))

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        if isinstance(live, _Stored) and live.built_in:
            return "a zone always has its own NS and SOA records", "Name it under `removed`, with `keep`."
        return None

    def remove(self, live: Live, force: bool) -> None:
        assert isinstance(live, _Stored)
        RecordSets(self.api, live.zone).delete(live.item)

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        if not is_known([values.get(name) for name in cls.key]):
            return []
        place, kind = f"{dns.zone_id(values['zone_id'])}/{dns.name(values['name'])}", values["type"]
        one = values.get("set_identifier") and (zlib.crc32(values["set_identifier"].encode()),) * 2
        others = [other for other in _TYPES if other != kind] if kind == "CNAME" else []
        return [Span(f"{place}/{kind}", *(one or _EVERY_SET)), *(Span(f"{place}/{t}", *_EVERY_SET) for t in others)]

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


def _stored(zone: str, item: Reply, built_in: bool = False) -> Live:
    spell = dns.unquoted if item["Type"] in _TEXT_TYPES else _Target if item["Type"] in _TARGET_TYPES else str
    properties = {"records": list(map(spell, values_of(item))) or None, "ttl": item.get("TTL")}
    properties |= routing.MEMBERS.properties(item)
    outputs = {"fqdn": dns.name(item["Name"])}
    return _Stored(record_id(zone, item), None, properties, outputs, zone=zone, item=item, built_in=built_in)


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
