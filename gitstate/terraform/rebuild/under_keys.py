"""An object that was made while its type ran under `keys`. Unless Terraform could tag it, it got no mark."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from gitstate.config import Tree
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild.evaluation import Match
from gitstate.terraform.rebuild.keys import KeyRule, KeyRules


def has_entry(tree: Tree, type: str) -> bool:
    return bool(tree.terraform and type in tree.terraform.keys)


def lacks_mark_of_look_up(match: Match, rules: KeyRules) -> bool:
    """Whether it has no owner, and its mark is one that only a look-up of ours brings with it."""
    return match.marked and match.live.owner is None and not rules.has_mark(match.instance, KeyRule())


def changes_more_than(marks: Collection[str | None], instance: Instance, names: Collection[str]) -> bool:
    """Whether these attributes change in anything but the marks."""
    before, after = instance.before or {}, instance.after or {}
    return any(_pruned(before.get(name), marks) != _pruned(after.get(name), marks) for name in names)


def _pruned(value: Any, marks: Collection[str | None]) -> Any:
    if isinstance(value, dict):
        items = ((name, _pruned(item, marks)) for name, item in value.items() if name not in marks)
        return {name: item for name, item in items if item is not None} or None
    return ([_pruned(item, marks) for item in value] if isinstance(value, list) else value) or None
