"""What can be said of the items of a `lookup: all` before any is read, so that a slip is found by `validate`."""

from __future__ import annotations

from typing import Any

from gitstate.config.expressions.deferred import Computed, LoopItem, Ref, leaves
from gitstate.config.lookup_types import ITEMS, named_type, unlisted
from gitstate.config.problems import Problem, unknown

_KEEPING_ITEMS = ("chosen", "slice", "unique", "default")


def is_items(ref: Ref) -> bool:
    return ref.kind == "resource" and ref.attribute == ITEMS


def list_behind(value: Any) -> Ref | None:
    """The lookup, if the value is some or all of its items."""
    while isinstance(value, Computed) and value.operation in _KEEPING_ITEMS:
        if value.operation == "default" and value.operands[1] not in ([], None):
            return None
        value = value.operands[0]
    return value if isinstance(value, Ref) and is_items(value) else None


def check_part(value: Any, name: Any) -> None:
    """Refuse a name that a list or one of its items can't have."""
    if not isinstance(name, str):
        return
    if whole := list_behind(value):
        remedy = f"Write `{whole} | map(item.{name})` for each item's, or `{whole}[0].{name}` for the first's."
        raise Problem("wrong_type", f"`{whole}` is a list, so it has no `{name}`.", remedy)
    is_indexed = isinstance(value, Computed) and value.operation in ("index", "index_or_null")
    whole = value.of if isinstance(value, LoopItem) else list_behind(value.operands[0]) if is_indexed else None
    if whole is None:
        return
    kind = named_type(whole.resource_type)
    if name in unlisted(kind):
        message = f"`{name}` of {kind.name} can't be read in a list, since it may be secret or is only ever written."
        raise Problem("unknown_attribute", message, "Look the one object up with `lookup: true`.")
    if name not in (known := ["id", *kind.outputs, *kind.key, *kind.properties]) and name not in kind.properties:
        raise unknown("unknown_attribute", f"{kind.name} has no attribute `{name}`.", name, known)


def lists_needed(value: Any) -> set[str]:
    """The addresses of the lists that a value uses with no `default`, which is how config says that none is fine."""
    found = set()
    for leaf in leaves(value):
        if isinstance(leaf, Ref) and is_items(leaf):
            found.add(leaf.name)
        elif isinstance(leaf, Computed) and any(map(is_items, leaf.refs)):
            found |= lists_needed(leaf.operands[1:] if leaf.operation == "default" else leaf.operands)
    return found


def names_read(value: Any, address: str) -> set[str]:
    """No fewer than the attributes that a value takes from a list's items by name."""
    found: set[str] = set()
    for leaf in leaves(value):
        if isinstance(leaf, Computed) and any(is_items(ref) and ref.name == address for ref in leaf.refs):
            found |= {each for each in leaf.operands if isinstance(each, str)} | names_read(leaf.operands, address)
    return found
