"""What is left of a live list or mapping without the items that history declared. Pure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from gitstate.config.schemas.places import Forms, forms_at, forms_of
from gitstate.sdk import is_known

Canonical = Callable[[Any], Any]  # gives one value for one meaning, and never raises


def remainder(live: Any, declared: Sequence[Any], schema: Any, canonical: Canonical) -> Any:
    """`live` itself if none of it can be told to be ours, and None if all of it is.

    A record with one list or mapping in it, as a policy has its statements, loses items of that one.
    """
    return _remainder(live, declared, forms_of(schema), canonical)


def is_collection(value: Any, forms: Forms) -> bool:
    """Whether its parts are items, and not the members of a record."""
    is_open = any(isinstance(form.get("additionalProperties"), dict) and "properties" not in form for form in forms)
    return isinstance(value, list) or (isinstance(value, dict) and is_open)


def _remainder(live: Any, declared: Sequence[Any], forms: Forms, canonical: Canonical) -> Any:
    if isinstance(live, list):
        return _other_items(live, [each for each in declared if isinstance(each, list)], canonical) or None
    if not isinstance(live, dict):
        return live
    mappings = [each for each in map(canonical, declared) if isinstance(each, dict)]
    if is_collection(live, forms):
        written = [*mappings, *(each for each in declared if isinstance(each, dict))]
        return {name: item for name, item in live.items() if not _has_entry(written, name, item, canonical)} or None
    whole = canonical(live)
    inner = [name for name, item in whole.items() if isinstance(item, list | dict)] if isinstance(whole, dict) else []
    if len(inner) != 1:
        return live
    (name,) = inner

    def within(part: Any) -> Any:
        return result.get(name, part) if isinstance(result := canonical(whole | {name: part}), dict) else part

    left = _remainder(whole[name], [each[name] for each in mappings if name in each], forms_at(forms, name), within)
    if left is None and len(whole) == 1:
        return None
    # What an API puts in place of a removed policy may be one statement that history had too.
    return live if left in (None, whole[name]) else whole | {name: left}


def _has_entry(mappings: list[dict[str, Any]], name: str, item: Any, canonical: Canonical) -> bool:
    values = [each[name] for each in mappings if name in each and is_known(each[name])]
    return any(value == item or canonical({name: value}) == canonical({name: item}) for value in values)


def _other_items(live: list[Any], lists: list[list[Any]], canonical: Canonical) -> list[Any]:
    items = {repr(item): item for each in lists for item in each if is_known(item)}.values()
    ours = [canonical([piece]) for item in items for piece in _pieces(item, canonical)]
    others = []
    for item in live:
        pieces = _pieces(item, canonical)
        left = [piece for piece in pieces if canonical([piece]) not in ours]
        others += [item] if left == pieces else left
    return others


def _pieces(item: Any, canonical: Canonical) -> list[Any]:
    """An item that the API has merged from several, as a firewall does with the sources of one port, taken apart."""
    if not isinstance(item, dict):
        return [item]
    lists = [{name: [one]} for name, part in item.items() if isinstance(part, list) for one in part]
    flags = [{name: True} for name, part in item.items() if part is True]
    for parts in (lists + flags, lists):
        shared = {name: value for name, value in item.items() if not any(name in part for part in parts)}
        pieces = [shared | part for part in parts]
        if len(pieces) > 1 and canonical(pieces) == canonical([item]):
            return pieces
    return [item]
