"""Whose an object is, where its own mark can't say: by its parent, or by being just as a commit declared it."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from gitstate.config import leaves
from gitstate.config.terraform.code import Definition
from gitstate.sdk import UNKNOWN, ResourceType, Values
from gitstate.terraform.process.plan_json import Instance, dig
from gitstate.terraform.rebuild.evaluation import Match
from gitstate.terraform.rebuild.keys import KeyRule
from gitstate.terraform.rebuild.templates import is_named_after


class MarkedObjects:
    """Objects with a mark, by all that a child may call them."""

    def __init__(self, matches: Iterable[Match]) -> None:
        self._by_name: dict[tuple[object, ...], Match] = {}
        self._of_any_type: dict[str, list[Match]] = defaultdict(list)
        for match in matches:
            for name in _ids(match) | _own_names(match) if match.marked else ():
                self._of_any_type[name].append(match)
            if match.marked and (row := match.search.rule.row):
                named = [name for name in match.search.query.key.values() if isinstance(name, str)]
                for name in (match.live.id, *named, *leaves(dict(match.live.outputs))):
                    self._by_name[row.native.name, match.search.scope, name] = match

    def named(self, kind: type[ResourceType], scope: str, name: object) -> Match | None:
        return self._by_name.get((kind.name, scope, name))

    def of(self, child: Match) -> Match | None:
        row, scope, template = child.search.rule.row, child.search.scope, child.search.rule.template
        if template and (attribute := template.parent):
            name = str(dig(child.instance.attributes, attribute))
            return next((each for each in self._of_any_type.get(name, ()) if _is_parent(each, child, attribute)), None)
        if row and row.parent:
            name = dig(child.instance.attributes, row.parent[0])
            if parent := self.named(row.parent[1], scope, name):
                return parent
        return self.named(row.native, scope, child.live.id) if row and row.part else None


def _ids(match: Match) -> set[str]:
    known = match.live.id, match.attributes.get("id"), match.live.outputs.get("arn")
    return {each for each in known if isinstance(each, str)}


def _own_names(match: Match) -> set[str]:
    """Of a key with several parts, the others name other objects."""
    naming = match.search.naming
    known = leaves(dict(naming)) if len(naming) == 1 else [naming.get("name")]
    return {each for each in known if isinstance(each, str)}


def _is_parent(parent: Match, child: Match, attribute: str) -> bool:
    """Objects of different types may have one name. So a mere name counts only where it is plain which is meant."""
    here, there = (each.evaluation.providers.probed_values(each.instance) for each in (child, parent))
    if here != there or (not here and child.instance.provider != parent.instance.provider):
        return False
    sources = child.evaluation.code.sources(child.instance.block, frozenset({attribute.partition(".")[0]}))
    return (
        dig(child.instance.attributes, attribute) not in leaves(dict(parent.search.naming))
        or parent.instance.block in sources
        or is_named_after(child.instance.type, attribute.rpartition(".")[2], parent.instance.type)
    )


def has_our_parent(child: Match, ours: MarkedObjects, owners: Collection[str]) -> bool:
    return bool(ours.of(child) or (child.is_part and child.live.owner in owners))


def scopes_of(matches: Iterable[Match]) -> dict[Match, str | None]:
    """None where only Terraform knows where its provider leads."""
    return {match: match.search.scope if match.search.client else None for match in matches}


def is_as_declared(real: Values, versions: Iterable[Match], remainder: Values | None = None) -> bool:
    """`real` is the object as Terraform has just read it, or only the `remainder` of it."""
    return any(agrees({**match.instance.attributes, **(remainder or {})}, real) for match in versions)


def inlined_names(rule: KeyRule, naming: Values, parent: Instance, definition: Definition) -> list[str]:
    """The attributes with which a parent's own block describes the like of a part."""
    names, after = rule.row.inlined_as if rule.row else (), parent.after or {}
    # Where a part can be one of several things, as a rule is ingress or egress, its key says which.
    names = tuple(name for name in names if name in naming.values()) or names
    return [n for n in names if n in definition.block.written and after.get(n) not in (None, UNKNOWN, [], "")]


def agrees(declared: Any, real: Any) -> bool:
    if isinstance(declared, dict) and isinstance(real, dict):
        return all(agrees(value, real.get(name)) for name, value in declared.items())
    if declared == []:  # a provider may fill in a block that was left out, with nothing set in it
        return not any(leaves(real))
    if isinstance(declared, list) and isinstance(real, list):
        return len(declared) == len(real) and all(any(agrees(item, other) for other in real) for item in declared)
    if isinstance(declared, str) and isinstance(real, str) and declared != real:
        with suppress(ValueError):
            return bool(json.loads(declared) == json.loads(real))
    return bool(declared == real or not (declared or real))
