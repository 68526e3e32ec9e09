"""Reads and writes of a zone's records, which zones, records and certificates share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from gitstate.sdk import AlreadyExists, ProviderError, Values
from gitstate_aws import emulator
from gitstate_aws.client import Client, Reply
from gitstate_aws.resources.edge import dns, record_marks

NO_ZONE = "NoSuchHostedZone"

_EXISTS = "InvalidChangeBatch:but it already exists"
_GONE = "InvalidChangeBatch:but it was not found"
_CHANGED = "do not match the current values"
_MOST_VALUES, _MOST_CHARACTERS = 1000, 32000  # in one batch of changes
_ONE_NAME = "20"  # records to ask for when a single name is wanted

Swap = tuple[Reply | None, Reply | None]  # a record as it is, and as it is to be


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
        So the zone is read from its start for as long as that may be cheaper than a call for each name.
        """
        found: dict[str, list[Reply]] = {}
        alone = len(names) == 1 and not any("*" in name for name in names)
        if names and not alone:
            found, is_whole = self._first_pages(len(names))
            if is_whole:
                return {name: found.get(name, []) for name in names}
        for name in sorted(names, key=lambda name: name.split(".")[::-1]):
            if name not in found:
                found |= {name: []} | self._from(name, _ONE_NAME if alone else None)
        return {name: found[name] for name in names}

    def _first_pages(self, most: int) -> tuple[dict[str, list[Reply]], bool]:
        """The names that they give whole, and whether they are all that the zone has."""
        pages = self.api.pages("ListResourceRecordSets", HostedZoneId=self.zone, unless=[NO_ZONE])
        found, cut = _by_name(list(islice(pages, most)))
        return found, cut is None

    def _from(self, name: str, most: str | None) -> dict[str, list[Reply]]:
        """The names that a listing from this one gives whole."""
        start, pages = {"StartRecordName": dns.api_name(name), "MaxItems": most}, []
        for page in self.api.pages("ListResourceRecordSets", HostedZoneId=self.zone, unless=[NO_ZONE], **start):
            pages.append(page)
            if _cut(page) != name:
                break
        return _by_name(pages)[0]

    def put(self, *swaps: Swap) -> None:
        """One transaction, which Route 53 refuses unless each record is still exactly as it was, or still absent."""
        deletes = [("DELETE", before) for before, _ in swaps if before]
        made = [after for _, after in swaps if after]
        try:
            self._send([*deletes, *(("CREATE", after) for after in made)], taken=[_EXISTS])
        except AlreadyExists:
            detour = [change for after in made for change in emulator.record_creation_detour(self.api, after)]
            if not detour or any(after and self._current(after) != before for before, after in swaps):
                raise
            self._send([*deletes, *detour], taken=[_EXISTS])

    def _current(self, like: Reply) -> Reply | None:
        (items,) = self.named([dns.name(like["Name"])]).values()
        return next((item for item in items if record_id(self.zone, item) == record_id(self.zone, like)), None)

    def delete(self, item: Reply, mark: Reply | None = None) -> None:
        """Refused unless the record is still exactly so."""
        if mark:  # which of the two is gone, only a new read can tell
            self._send([("DELETE", item), ("DELETE", mark)], unless=[NO_ZONE])
        else:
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


def _cut(page: Reply) -> str | None:
    return dns.name(page["NextRecordName"]) if page.get("IsTruncated") else None


def _by_name(pages: Sequence[Reply]) -> tuple[dict[str, list[Reply]], str | None]:
    """The names that some pages give whole, and the one at which they stop."""
    found, cut = defaultdict[str, list[Reply]](list), _cut(pages[-1]) if pages else None
    for item in (item for page in pages for item in page.get("ResourceRecordSets", ())):
        found[dns.name(item["Name"])].append(item)
    return {name: items for name, items in found.items() if name != cut}, cut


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
    """Those that somebody chose to make: not the zone's NS and SOA, marks, or what validates certificates."""
    return [i for i in items if not (is_built_in(i, items) or is_validation(i) or record_marks.is_mark(i))]
