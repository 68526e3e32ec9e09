"""What others have added to an object: all that none of its declarations has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from gitstate.sdk import Live, is_known
from gitstate_aws import policy


def declared(live: Live, *path: str) -> set[str]:
    """The names that its declarations have at a path: as the value, as its items or as its keys."""
    values = _at(list(live.declared), path)
    names = (name for value in values for name in (value if isinstance(value, dict) else [value]))
    return {name for name in names if isinstance(name, str)}


def undeclared(live: Live, names: Iterable[str], *path: str) -> list[str]:
    return sorted(set(names) - declared(live, *path))


def is_declared(live: Live, *properties: str) -> bool:
    return any(each.get(name) for each in live.declared for name in properties)


def in_policy(live: Live, document: Any) -> dict[str, str]:
    """As `parts`: the statements of its `policy` that no declaration has."""
    versions = [each["policy"] for each in live.declared if "policy" in each]
    if not document or not is_known(versions[:1]):  # the newest declares the whole policy, and can't be compared
        return {}
    ours = []
    for version in filter(is_known, versions):
        with suppress(ValueError):
            ours += policy.normalize(version)["Statement"]
    try:
        theirs = [statement for statement in policy.normalize(document)["Statement"] if statement not in ours]
    except ValueError:  # config would have refused it, so it is another's
        return {f"{live.id} policy": "a policy that no commit declared"}
    names = [statement.get("Sid", "with no Sid") for statement in theirs]
    return {f"{live.id} statement {name}": f"the policy statement {name}" for name in names}


def _at(value: Any, path: tuple[str, ...]) -> Iterator[Any]:
    """Through any lists, as Terraform makes one of each block."""
    if isinstance(value, list):
        for item in value:
            yield from _at(item, path)
    elif not path:
        yield value
    elif isinstance(value, dict):
        yield from _at(value.get(path[0]), path[1:])
