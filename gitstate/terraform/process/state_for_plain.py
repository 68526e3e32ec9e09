"""The rebuilt state, as plain Terraform would have it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from gitstate.config.terraform.code import Code
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.process.state_file import instances_in


def for_plain_use(state: bytes, planned: Iterable[Instance], code: Code) -> bytes:
    """A create leaves an empty list where a read leaves null, and some providers plan an update for each null."""
    document = json.loads(state)
    empty = {instance.place: dict(_never_filled(instance, code)) for instance in planned}
    for place, each in instances_in(document):
        each["attributes"] |= empty.get(place, {})
    return json.dumps(document, indent=2).encode()


def _never_filled(instance: Instance, code: Code) -> Iterator[tuple[str, list[object]]]:
    """Only the marks for what is sensitive show that an unknown value is a list."""
    if instance.actions == ("update",) and instance.before and instance.record:
        change, written = instance.record["change"], code.definitions[instance.block].block.written
        for name, is_unknown in change.get("after_unknown", {}).items():
            is_list = change.get("after_sensitive", {}).get(name) == []
            if is_unknown is True and is_list and instance.before.get(name) is None and name not in written:
                yield name, []
