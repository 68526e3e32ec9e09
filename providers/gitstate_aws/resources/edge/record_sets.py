"""Reads and writes of a zone's records, which zones, records and certificates share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from gitstate.sdk import AlreadyExists, ProviderError, Values
from gitstate_aws import emulator
from gitstate_aws.client import Client, Reply
from gitstate_aws.resources.edge import dns

NO_ZONE = "NoSuchHostedZone"

_EXISTS = "InvalidChangeBatch:but it already exists"
_GONE = "InvalidChangeBatch:but it was not found"
_CHANGED = "do not match the current values"
_MOST_VALUES, _MOST_CHARACTERS = 1000, 32000  # in one batch of changes
_ONE_NAME = "20"  # records to ask for when a single name is wanted


@dataclass(frozen=True)
class RecordSets:
    api: Client
    zone: str

    def all(self) -> list[Reply]:
        """Empty if the zone is gone."""
        return self.api.items("ListResourceRecordSets", "ResourceRecordSets", HostedZoneId=self.zone, unless=[NO_ZONE])

    def named(self, names: Collection[str]) -> dict[str, list[Reply]]:
        """Every record of each name, in one call for a zone of up to 300 records.

        Route 53 answers five calls a second, so a page serves all the names that it has whole. A name is absent only
        if a listing that starts at it, or holds the whole zone, says so: nothing rests on how the pages are sorted.
        """
        found: dict[str, list[Reply]] = {}
        alone = len(names) == 1 and not any("*" in name for name in names)
        if names and not alone:
            found, cut = self._from(None, None)
            if cut is None:
                return {name: found.get(name, []) for name in names}
        for name in sorted(names, key=lambda name: name.split(".")[::-1]):
            if name not in found:
                found |= {name: []} | self._from(name, _ONE_NAME if alone else None)[0]
        return {name: found[name] for name in names}

    def _from(self, name: str | None, most: str | None) -> tuple[dict[str, list[Reply]], str | None]:
        """The names that a listing from this one gives whole, and the name at which it stopped."""
        found, cut = defaultdict[str, list[Reply]](list), None
        start = {"StartRecordName": name and dns.api_name(name), "MaxItems": most}
        for page in self.api.pages("ListResourceRecordSets", HostedZoneId=self.zone, unless=[NO_ZONE], **start):
            for item in page.get("ResourceRecordSets", ()):
                found[dns.name(item["Name"])].append(item)
            cut = dns.name(page["NextRecordName"]) if page.get("IsTruncated") else None
            if cut != name:
                break
        return {each: items for each, items in found.items() if each != cut}, cut

    def put(self, old: Reply | None, new: Reply) -> None:
        """One transaction, which Route 53 refuses unless the record is still exactly `old`, or still absent."""
        deletes = [("DELETE", old)] if old else []
        try:
            self._send([*deletes, ("CREATE", new)], taken=[_EXISTS])
        except AlreadyExists:
            detour = emulator.record_creation_detour(self.api, new)
            if not detour or self._current(new) != old:
                raise
            self._send([*deletes, *detour], taken=[_EXISTS])

    def _current(self, like: Reply) -> Reply | None:
        (items,) = self.named([dns.name(like["Name"])]).values()
        return next((item for item in items if record_id(self.zone, item) == record_id(self.zone, like)), None)

    def delete(self, item: Reply) -> None:
        """Refused unless the record is still exactly so."""
        self._send([("DELETE", item)], unless=[_GONE, NO_ZONE])

    def delete_many(self, items: Sequence[Reply]) -> None:
        batch, values, characters = list[tuple[str, Reply]](), 0, 0
        # An alias goes before the record that it may point at.
        for item in sorted(items, key=lambda item: "AliasTarget" not in item):
            texts = values_of(item) or [""]
            values, characters = values + len(texts), characters + sum(map(len, texts))
            if batch and (values > _MOST_VALUES or characters > _MOST_CHARACTERS):
                self._send(batch)
                batch, values, characters = [], len(texts), sum(map(len, texts))
            batch.append(("DELETE", item))
        if batch:
            self._send(batch)

    def _send(self, changes: Iterable[tuple[str, Reply]], **errors: Sequence[str]) -> None:
        batch = {"Changes": [{"Action": action, "ResourceRecordSet": item} for action, item in changes]}
        try:
            self.api.write("ChangeResourceRecordSets", HostedZoneId=self.zone, ChangeBatch=batch, **errors)
        except ProviderError as refusal:
            if _CHANGED in str(refusal):
                refusal.remedy = "Someone has just changed the record. Run again to plan from what it is now."
            raise


def record_id(zone: str, item: Values) -> str:
    return "/".join(filter(None, [zone, dns.name(item["Name"]), item["Type"], item.get("SetIdentifier")]))


def values_of(item: Reply) -> list[str]:
    return [each["Value"] for each in item.get("ResourceRecords", ())]


def is_built_in(item: Reply, neighbours: Iterable[Reply]) -> bool:
    """The NS and SOA records that come and go with the zone. Only its own name has an SOA."""
    return item["Type"] in ("NS", "SOA") and any(
        other["Type"] == "SOA" and dns.name(other["Name"]) == dns.name(item["Name"]) for other in neighbours
    )


def is_validation(item: Reply) -> bool:
    return item["Type"] == "CNAME" and any(
        dns.target(value).endswith(".acm-validations.aws") for value in values_of(item)
    )


def own_records(items: Sequence[Reply]) -> list[Reply]:
    """Those that somebody chose to make: not the zone's NS and SOA, nor what validates certificates."""
    return [item for item in items if not is_built_in(item, items) and not is_validation(item)]
