from __future__ import annotations

import re
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from gitstate.sdk import Desired, Field, Live, Output, Permissions, ProviderError, Query, Values, is_known
from gitstate_aws import tags
from gitstate_aws.client import Reply, batches
from gitstate_aws.fields import TEXT, allow, list_of, present, record, text
from gitstate_aws.resource import AwsResource, Problems
from gitstate_aws.resources.edge import dns
from gitstate_aws.resources.edge.record_sets import NO_ZONE, RecordSets, is_built_in, own_records, record_id
from gitstate_aws.tags import Tags

_RELEASED = "gitstate:released"
_MARKED_REFERENCE = re.compile(r"gitstate:(.+):[0-9a-f]{16}")
_LONGEST_REFERENCE = 128
_TAGS_AT_ONCE = 10
_BLANK = 2  # records: its NS and SOA


def _networks(vpcs: Iterable[Values]) -> list[str] | None:
    """One alone is the key's, which is the same as listing none."""
    ids = sorted({vpc["vpc_id"] for vpc in vpcs})
    return ids if len(ids) > 1 else None


class Zone(AwsResource):
    name = "aws.route53_zone"
    doc = "A hosted zone: public, or private to VPCs. Its `id` is the zone's id."
    example = """\
dns:
  type: aws.route53_zone
  key: {name: shop.example}
  properties: {comment: The shop's public names}
"""
    notes = """\
A key with only a `name` finds public zones, and one with a `vpc_id` finds the private zone of that name in that VPC.
Public zones may share a name: of several, the key means the one with our mark. A new zone has new name servers, which
the registrar or the parent zone must be given.

A zone can't be tagged as it is created, so its caller reference names the owner. That counts only while the zone has no
records and no `gitstate:` tag. A reference can't be changed, so a release leaves the tag `gitstate:released`.

A zone is deleted only with `deletion: force` if it has records that the same run doesn't delete. Its own NS and SOA
records, and those that validate ACM certificates, don't count and go with it. DNSSEC signing must be turned off first.
"""
    key = {
        "name": text("The domain. Case and a final dot don't count.", r"^[^.]", required=True, normalize=dns.name),
        "vpc_id": text("Makes the zone private to this VPC, which is in the provider's region."),
    }
    properties = {
        "comment": Field({**TEXT, "maxLength": 256}, "A description.", default=""),
        "vpc": Field(
            list_of(record("vpc_id", vpc_id=TEXT, vpc_region=TEXT)),
            "For a private zone that several VPCs share: all of them, the key's included.",
            default=None,
            normalize=_networks,
        ),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "zone_id": Output("The same as `id`."),
        "arn": Output("The zone's ARN.", identifies=True),
        "name_servers": Output("The servers to delegate a public zone to."),
    }
    permissions = allow(
        "route53",
        read="ListHostedZones GetHostedZone ListTagsForResource ListResourceRecordSets",
        write="CreateHostedZone DeleteHostedZone UpdateHostedZoneComment ChangeTagsForResource"
        " ChangeResourceRecordSets AssociateVPCWithHostedZone DisassociateVPCFromHostedZone",
        also=Permissions(write=("ec2:DescribeVpcs",)),
    )
    unique = False
    plain = "vpc"

    service = "route53"
    is_global = True
    absent = (NO_ZONE,)
    passing = {"InvalidVPCId": 1}

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        listed = [] if all(query.id for query in queries) else self.api.items("ListHostedZones", "HostedZones")

        def matches(query: Query) -> list[Live]:
            vpc, place = query.key.get("vpc_id"), (dns.name(query.key["name"]), "vpc_id" in query.key)
            ids = [query.id] if query.id else [zone["Id"] for zone in listed if _place(zone) == place]
            replies = filter(None, (self.api.get("GetHostedZone", Id=id) for id in ids))
            return [self._read(reply) for reply in replies if query.id or not vpc or vpc in _vpcs(reply)]

        return self.connection.runtime.map(lambda query: self.steadily(matches, query), queries)

    def scan(self) -> Iterable[Query]:
        for zone in self.api.items("ListHostedZones", "HostedZones"):
            yield Query(self._key(zone), id=dns.zone_id(zone["Id"]))

    def key_for(self, id: str) -> Values | None:
        reply = self.api.get("GetHostedZone", Id=id) if re.fullmatch(r"\w{1,32}", id) else None
        return self._key(reply["HostedZone"]) if reply else None

    def _key(self, zone: Reply) -> Values:
        name, private = _place(zone)
        vpcs = _vpcs(self.api.get("GetHostedZone", Id=zone["Id"])) if private else {}
        vpc = min(vpcs, key=lambda id: (vpcs[id] != self.connection.region, id), default=None)
        return present({"name": name, "vpc_id": vpc})

    def _read(self, reply: Reply) -> Live:
        found = self.api.read("ListTagsForResource", **_target(reply["HostedZone"]["Id"]))
        return self._zone(reply, tags.from_pairs(found["ResourceTagSet"].get("Tags")))

    def _zone(self, reply: Reply, tagged: Tags) -> Live:
        zone, id = reply["HostedZone"], dns.zone_id(reply["HostedZone"]["Id"])
        vpcs = [{"vpc_id": vpc, "vpc_region": region} for vpc, region in sorted(_vpcs(reply).items())]
        properties = {"comment": zone.get("Config", {}).get("Comment", ""), "vpc": vpcs if len(vpcs) > 1 else None}
        outputs = {
            "zone_id": id,
            "arn": f"arn:{self.connection.partition}:route53:::hostedzone/{id}",
            "name_servers": sorted(reply.get("DelegationSet", {}).get("NameServers", ())),
        }
        live = self.live(id, tagged, properties, outputs)
        maker = _MARKED_REFERENCE.fullmatch(zone["CallerReference"])
        if maker and not tagged.keys() & {tags.OWNER, _RELEASED} and zone["ResourceRecordSetCount"] <= _BLANK:
            return replace(live, owner=maker[1], unfinished=frozenset({"tags"}))
        return replace(live, managed_by=zone.get("LinkedService", {}).get("ServicePrincipal", live.managed_by))

    def create(self, desired: Desired) -> Live:
        vpc = desired.key.get("vpc_id")
        reply = self.api.write(
            "CreateHostedZone",
            Name=dns.api_name(desired.key["name"]),
            # Never the same twice, even after a delete. One that is too long loses its mark, and the zone is tagged.
            CallerReference=f"gitstate:{desired.owner}:{secrets.token_hex(8)}"[-_LONGEST_REFERENCE:],
            HostedZoneConfig=present({"Comment": desired.properties.get("comment"), "PrivateZone": bool(vpc)}),
            VPC=vpc and {"VPCId": vpc, "VPCRegion": self.connection.region},
        )
        return self._zone(reply, {})

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if "comment" in changes:
            self.api.write("UpdateHostedZoneComment", Id=live.id, Comment=changes["comment"])
        if "vpc" in changes:
            current = _vpcs(self.api.read("GetHostedZone", Id=live.id))
            listed = [{"vpc_id": desired.key["vpc_id"]}, *(changes["vpc"] or ())]
            wanted = {vpc["vpc_id"]: vpc.get("vpc_region", self.connection.region) for vpc in listed}
            for call, these, others in (
                ("AssociateVPCWithHostedZone", wanted, current),
                ("DisassociateVPCFromHostedZone", current, wanted),
            ):
                for vpc in sorted(these.keys() - others.keys()):
                    self.api.write(call, HostedZoneId=live.id, VPC={"VPCId": vpc, "VPCRegion": these[vpc]})

    def update_tags(self, live: Live, desired: Desired, wanted: Tags) -> None:
        super().update_tags(live, desired, (tags.marks(desired) if live.unfinished else {}) | dict(wanted))

    def mark(self, live: Live, owner: str | None) -> None:
        self.retag(live, {**tags.remarked(live, owner), _RELEASED: None if owner else "true"})

    def retag(self, live: Live, edits: Mapping[str, str | None]) -> None:
        for batch in batches(list(edits.items()), _TAGS_AT_ONCE):
            added = tags.to_pairs({name: value for name, value in batch if value is not None})
            removed = [name for name, value in batch if value is None]
            lists = present({"AddTags": added, "RemoveTagKeys": removed})
            self.api.write("ChangeTagsForResource", **_target(live.id), **lists)

    def content_ids(self, live: Live) -> list[str]:
        return [record_id(live.id, item) for item in own_records(RecordSets(self.api, live.id).all())]

    def contents(self, live: Live) -> str | None:
        count = len(self.content_ids(live))
        return f"{count} record{'s' * (count > 1)}" if count else None

    def remove(self, live: Live, force: bool) -> None:
        records = RecordSets(self.api, live.id)
        items = records.all()
        if own_records(items) and not force:
            raise ProviderError("it has just been given a record, so it is left alone", "Run again.")
        records.delete_many([item for item in items if not is_built_in(item, items)])
        self.api.write("DeleteHostedZone", Id=live.id)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        vpcs, own = properties.get("vpc"), key.get("vpc_id")
        if vpcs is not None and own is None:
            yield "vpc", "a private zone needs `vpc_id` in its key, which tells it from a public zone of the same name"
        elif vpcs and is_known([vpcs, own]) and all(vpc["vpc_id"] != own for vpc in vpcs):
            yield "vpc", "it must list the key's `vpc_id` too"


def _place(zone: Reply) -> tuple[str, bool]:
    return dns.name(zone["Name"]), zone.get("Config", {}).get("PrivateZone", False)


def _vpcs(reply: Reply) -> dict[str, str]:
    return {vpc["VPCId"]: vpc["VPCRegion"] for vpc in reply.get("VPCs", ())}


def _target(id: str) -> dict[str, str]:
    return {"ResourceType": "hostedzone", "ResourceId": dns.zone_id(id)}
