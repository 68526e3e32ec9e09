from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Live, Unfinished, Values, is_known
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    Data,
    DeclaredType,
    Filtered,
    Items,
    Patch,
    Read,
    Record,
    Scalar,
    Slot,
    Status,
    arn,
    ec2_tags,
    keyed,
    member,
    output,
)
from gitstate_aws.declared.members import members_of
from gitstate_aws.fields import TEXT, ipv4_range, ipv6_range, one_of, present
from gitstate_aws.resource import Problems

_MODIFY = Call("ModifyManagedPrefixList")
_ENTRY = Record({"cidr": Slot("Cidr", Scalar(TEXT), required=True), "description": Slot("Description", Scalar(TEXT))})
_MOST_ENTRIES = 100  # to add, and to remove, in one call


def _entries(entries: Iterable[Values]) -> list[dict[str, Any]]:
    ranges = {(ipv6_range if ":" in each["cidr"] else ipv4_range)(each["cidr"]): each for each in entries}
    return [present({"cidr": cidr, "description": ranges[cidr].get("description")}) for cidr in sorted(ranges)]


class PrefixList(DeclaredType):
    name = "aws.ec2_managed_prefix_list"
    doc = "A named set of address ranges, for security groups and routes to refer to."
    example = """\
offices:
  type: aws.ec2_managed_prefix_list
  key: {name: shop-offices}
  properties:
    address_family: IPv4
    max_entries: 5
    entry:
      - {cidr: 192.0.2.0/24, description: Leeds}
"""
    notes = """\
A `lookup` also finds AWS's own lists, such as `com.amazonaws.global.cloudfront.origin-facing`.

Up to 100 new ranges and 100 dropped ones change in one call, so a swap leaves no gap.
"""
    key = {"name": keyed("PrefixListName", "The list's name.")}
    properties = {
        "address_family": member(
            "AddressFamily", "The kind of range.", schema=one_of("IPv4", "IPv6"), required=True, immutable=True
        ),
        "max_entries": member(
            "MaxEntries", "The most ranges. Whatever refers to it spends this many of its own quota.", required=True
        ),
        "entry": member("Entries", "The ranges.", shape=Items(_ENTRY), default=[], spell=_entries, exact=True),
    }
    outputs = {
        "arn": arn("PrefixListArn"),
        "version": output("Version", "Goes up when its ranges change.", changes_with=("entry",)),
    }
    plain = "entry"
    unique = False

    service = "ec2"
    id = "{PrefixListId}"
    target = {"PrefixListId": "{id}"}
    finds = Filtered("DescribeManagedPrefixLists", "PrefixLists", {"name": "prefix-list-name"})
    details = [Read("GetManagedPrefixListEntries", "Entries", into="Entries", only="entry")]
    status = Status(
        "State",
        gone="delete-complete",
        going="delete-in-progress",
        failed="*-failed",
        busy="*-in-progress",
        reason="StateMessage",
    )
    creates = Create("CreateManagedPrefixList", "PrefixList")
    updates = [Patch(_MODIFY)]
    deletes = Call("DeleteManagedPrefixList")
    tag_calls = ec2_tags("prefix-list")
    data = [Data("ranges that no commit declared")]
    absent = ("InvalidPrefixListID.NotFound", "InvalidPrefixListId.NotFound")
    passing = {"DependencyViolation": 3, "IncorrectState": 1, "PrefixListVersionMismatch": 1}

    def tidied(self, document: Reply) -> Reply:
        """moto lists a range twice once it has a new description."""
        return document | {"Entries": list({each.get("Cidr"): each for each in document.get("Entries", ())}.values())}

    def create(self, desired: Desired) -> Live:
        first = _entries(desired.properties.get("entry") or ())[:_MOST_ENTRIES]
        return super().create(replace(desired, properties={**desired.properties, "entry": first}))

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        """The size and the ranges can't change in one call: it grows before them, and shrinks after."""
        size = changes.get("max_entries") if "resized" not in self._done[live.id] else None
        if size and ("entry" not in changes or size > live.properties["max_entries"]):
            self.send(_MODIFY, self.facts(live), {"MaxEntries": size})
            self._done[live.id].append("resized")
            is_done = "entry" not in changes
        else:
            is_done = "entry" not in changes or (self._change_entries(live, changes["entry"] or ()) and not size)
        self._until_begun(live, changes)
        if not is_done:
            raise Unfinished(f"{live.id} to take its next change")

    def _change_entries(self, live: Live, entries: Iterable[Values]) -> bool:
        """Whether that was the last call. A range that is added again gets its new description."""
        current, spec = _entries(live.properties["entry"]), members_of(self.properties)["entry"]
        wanted = _entries(entries)
        kept = {each["cidr"] for each in wanted}
        added = [each for each in wanted if each not in current]
        removed = [{"Cidr": each["cidr"]} for each in current if each["cidr"] not in kept]
        request = {"AddEntries": spec.to_api(added[:_MOST_ENTRIES]), "RemoveEntries": removed[:_MOST_ENTRIES]}
        self.send(_MODIFY, self.facts(live), present(request | {"CurrentVersion": live.outputs["version"]}))
        return max(len(added), len(removed)) <= _MOST_ENTRIES

    def parts(self, live: Live) -> dict[str, str]:
        lists = [each["entry"] for each in live.declared if "entry" in each]
        if not is_known(lists[:1]):  # the newest declares the whole list, and can't be compared
            return {}
        ours = set[str]()
        for entries in filter(is_known, lists):
            with suppress(ValueError, TypeError, KeyError):  # an old commit's may fit no schema
                ours |= {each["cidr"] for each in _entries(entries)}
        ranges = (each["Cidr"] for each in self.items(self.details[0], self.facts(live)) if "Cidr" in each)
        return {f"{live.id} {cidr}": f"the range {cidr}" for cidr in ranges if cidr not in ours}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        entries, size = properties.get("entry"), properties.get("max_entries")
        if not (isinstance(entries, list) and is_known(entries)):
            return
        if isinstance(size, int) and len({each["cidr"] for each in entries}) > size:
            yield "entry", "there are more ranges than `max_entries`"
        family = properties.get("address_family")
        if is_known(family) and any((":" in each["cidr"]) != (family == "IPv6") for each in entries):
            yield "entry", f"every range must be {family}"
