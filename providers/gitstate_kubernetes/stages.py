"""The annotation `gitstate/stage`, which orders the objects of one file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from gitstate.sdk import Declared, Mistake
from gitstate_kubernetes.names import CRD, kind_of

_FOUNDATIONS = ("namespace", CRD)  # an object of any stage may need them


def in_stages(items: Sequence[Declared | Mistake]) -> Iterator[Declared | Mistake]:
    """Each object follows those of the stage before its own."""
    stages = [_stage(item) for item in items]
    members: dict[int, list[str]] = {}
    for item, stage in zip(items, stages, strict=True):
        if isinstance(item, Declared) and stage is not None:
            members.setdefault(stage, []).append(item.name)
    earlier = {number: members[before] for before, number in pairwise(sorted(members))}
    for item, stage in zip(items, stages, strict=True):
        if isinstance(item, Declared) and stage is not None and (earlier or "stage" in item.options):
            options = {name: value for name, value in item.options.items() if name != "stage"}
            item = replace(item, options=options, follows=earlier.get(stage, ()))
        yield item


def _stage(item: Declared | Mistake) -> int | None:
    if isinstance(item, Mistake) or ("stage" not in item.options and kind_of(item.key) in _FOUNDATIONS):
        return None
    return int(item.options.get("stage", 0))
