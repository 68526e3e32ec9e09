"""Fills in what config leaves to the live object: ignored paths, and what an unset parameter would have given.

APIs sort and regroup lists, so a position in config says nothing about the live list. An item is recognised by its
name, or else by the rest of its content, and is never given another item's value.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import combinations, islice, product
from typing import Any

from gitstate.config import KEEP, Declaration, leaves, masked, references
from gitstate.config.expressions.filters import from_json
from gitstate.config.problems import Problem
from gitstate.config.schemas.places import forms_at, forms_of
from gitstate.sdk import UNKNOWN, Field, Values, is_known
from gitstate.values.compare import same
from gitstate.values.inputs import Inputs

_LABELS = ("name", "id", "Sid")
_MOST_READINGS = 100

_Same = Callable[[Any, Any], bool]  # whether two values mean the same at one place in a property


@dataclass(frozen=True)
class _Ignored:
    declared: Any = field(compare=False)
    may_be_edited: bool = field(compare=False)


def over_live(
    declaration: Declaration, key: Values, properties: Values, live: Values, unedited: Collection[str] = ()
) -> Values:
    """What an existing object should have. A property that can't be completed still holds `KEEP`.

    The `unedited` properties are as a commit declared them, so an item that leaves one loses nothing.
    """
    result = dict(properties)
    for name, *path in (*declaration.ignore, *_ignored_in_items(declaration, properties)):
        if not path:
            result.pop(str(name), None)
        elif str(name) in result:
            result[str(name)] = _ignoring(result[str(name)], path, name not in unedited)
    for name, value in list(result.items()):
        if value is KEEP and live.get(name) is None:
            del result[name]
        elif declaration.type.properties[name].entries and isinstance(value, dict):
            present = live.get(name) or {}
            result[name] = {entry: item for entry, item in value.items() if entry in present or not _is_gap(item)}
    return inherited(declaration, key, result, live)


def inherited(declaration: Declaration, key: Values, properties: Values, live: Values) -> Values:
    """What a new object should have, given the one that it replaces. What has nothing to keep still holds `KEEP`."""
    kind = declaration.type
    result = {name: _filled(kind.properties[name], value, live.get(name)) for name, value in properties.items()}
    for name, entries in key.items():
        if kind.key[name].entries and isinstance(entries, dict) and isinstance(result.get(name, {}), dict):
            result[name] = result.get(name, {}) | entries
    return result


def sparing_secrets(declaration: Declaration, inputs: Inputs) -> Values:
    """Its properties, in which an ignored value whose secret isn't set is `KEEP`: only a new object needs that."""

    def spared(value: Any) -> Any:
        is_unset = any(ref.kind == "secret" and inputs.value(ref) is UNKNOWN for ref in references(value))
        return KEEP if is_unset else value

    return with_ignored(declaration, spared)


def with_ignored(declaration: Declaration, change: Callable[[Any], Any]) -> Values:
    """Its properties, with a change made to each value that it writes at an ignored path."""

    def changed(value: Any, path: Sequence[str | int]) -> Any:
        if not path:
            return change(value)
        step, *rest = path
        if isinstance(value, dict) and str(step) in value:
            return value | {str(step): changed(value[str(step)], rest)}
        if isinstance(value, list) and isinstance(step, int) and step < len(value):
            return [*value[:step], changed(value[step], rest), *value[step + 1 :]]
        return value

    return reduce(changed, declaration.ignore, declaration.properties)


def as_last_given(spec: Field, declared: Any, live: Any) -> Any:
    """An old declaration's value, taking what is there now for what its secrets and parameters gave."""

    def kept(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: kept(item) for name, item in value.items()}
        return [kept(item) for item in value] if isinstance(value, list) else KEEP if value is UNKNOWN else value

    if declared is UNKNOWN and isinstance(live, list):  # nothing tells its items from those that others added
        return declared
    return masked(_filled(spec, kept(declared), live))


def _ignored_in_items(declaration: Declaration, properties: Values) -> Iterator[tuple[str, int, str]]:
    """An amount that a list's items have too, by name and schema, as a table's indexes have its capacity."""
    specs = declaration.type.properties
    for member in (str(path[0]) for path in declaration.ignore if len(path) == 1):
        if member not in specs or (schema := specs[member].schema).get("type") not in ("integer", "number"):
            continue
        for name, items in properties.items():
            forms = forms_at(forms_at(forms_of(specs[name].schema), 0), member)
            if isinstance(items, list) and schema in forms:
                yield from (
                    (name, i, member) for i, item in enumerate(items) if isinstance(item, dict) and member in item
                )


def lacks_value(value: Any) -> bool:
    return any(leaf is KEEP for leaf in leaves(value))


def _ignoring(value: Any, path: list[str | int], may_be_edited: bool) -> Any:
    if not path:
        return value if isinstance(value, _Ignored) else _Ignored(_as_declared(value), may_be_edited)
    step, *rest = path
    if isinstance(value, dict) and (str(step) in value or not rest):
        return value | {str(step): _ignoring(value.get(str(step)), rest, may_be_edited)}
    if isinstance(value, list) and isinstance(step, int) and step < len(value):
        return [*value[:step], _ignoring(value[step], rest, may_be_edited), *value[step + 1 :]]
    return value


def _as_declared(value: Any) -> Any:
    if isinstance(value, dict):
        entries = ((name, item, _as_declared(item)) for name, item in value.items())
        return {name: plain for name, item, plain in entries if plain is not None or item is None}
    if isinstance(value, list):
        return [_as_declared(item) for item in value]
    return value.declared if isinstance(value, _Ignored) else value


def _is_gap(value: Any) -> bool:
    return value is KEEP or isinstance(value, _Ignored)


def _has_gap(value: Any) -> bool:
    return any(map(_is_gap, leaves(value)))


def _filled(spec: Field, value: Any, live: Any) -> Any:
    readings = _readings(value, live, partial(same, spec))
    if len(readings) == 1:
        return readings[0]
    return _as_declared(value) if lacks_value(value) else KEEP


def _readings(value: Any, live: Any, equal: _Same) -> list[Any]:
    """Each way to fill a value's gaps from the live one."""
    if not _has_gap(value):
        return [value]
    if live is None:
        return _with_nothing_to_keep(value)
    if _is_gap(value):
        return [live]
    if isinstance(value, dict) and isinstance(live, str):
        with suppress(Problem):  # a document, as its text
            live = from_json(live)
    # A policy may spell a list of one item as that item.
    if isinstance(value, list):
        return _list_readings(value, live if isinstance(live, list) else [live], equal)
    only = live[0] if isinstance(live, list) and len(live) == 1 else live
    if isinstance(only, dict):
        return _mapping_readings(value, only, equal)
    return [] if only and isinstance(only, list) else _with_nothing_to_keep(value)


def _with_nothing_to_keep(value: Any) -> list[Any]:
    return [] if lacks_value(value) else [_as_declared(value)]


def _mapping_readings(value: dict[str, Any], live: dict[str, Any], equal: _Same) -> list[Any]:
    def equal_at(name: str, first: Any, second: Any) -> bool:
        return equal(live | {name: first}, live | {name: second})

    parts = {
        name: _readings(item, live.get(name), partial(equal_at, name))
        for name, item in value.items()
        if live.get(name) is not None or not isinstance(item, _Ignored)
    }
    return [dict(zip(parts, chosen, strict=True)) for chosen in _few(product(*parts.values()))]


def _list_readings(items: list[Any], live: list[Any], equal: _Same) -> list[Any]:
    complete = [item for item in items if not _has_gap(item) and is_known(item)]
    ways: dict[tuple[int, ...], list[Any]] = {}  # the positions of items that look alike -> their possible values
    for position, item in enumerate(items):
        if _has_gap(item) and items.index(item) == position:
            alike = tuple(index for index, other in enumerate(items) if other == item)
            ways[alike] = _few(combinations(_candidates(item, live, complete, equal), len(alike)))
            if len(ways[alike]) != 1 and not lacks_value(item):
                others = [other for other in items if other != item]
                ways[alike] = _ways_to_ignore([items[index] for index in alike], others, live, equal)
    readings = []
    for chosen in _few(product(*ways.values())):
        values = {i: v for alike, way in zip(ways, chosen, strict=True) for i, v in zip(alike, way, strict=True)}
        readings.append([values.get(position, item) for position, item in enumerate(items)])
    in_order = len(items) == len(live) and not any(map(_label, items)) and not equal(live, live[::-1])
    if len(readings) != 1 and in_order:
        pairs = (_readings(item, other, partial(_equal_items, equal)) for item, other in zip(items, live, strict=True))
        return [list(chosen) for chosen in _few(product(*pairs))]
    if not readings and complete and equal([item for item in items if item is not KEEP], live):
        return [live]  # the parameter was the same as another item
    return readings


def _ways_to_ignore(alike: list[Any], others: list[Any], live: list[Any], equal: _Same) -> list[Any]:
    """For items that look alike and have no one equal match. No way at all if a value might be overwritten."""
    item, label, declared = alike[0], _label(alike[0]), [_as_declared(each) for each in alike]
    complete, equal_items = [other for other in others if not _has_gap(other)], partial(_equal_items, equal)

    def fitting(written: Any, one: Any) -> list[Any]:
        return [reading for reading in _readings(written, one, equal_items) if _is_within(reading, one)]

    def is_claimed_by(other: Any, one: Any) -> bool:
        """An item that says less than this one fits this one's match too, and has no claim to it."""
        is_vaguer = isinstance(other, dict) and isinstance(item, dict) and other.keys() < item.keys()
        fits = fitting(other, one) and not (is_vaguer and fitting(item, one))
        return bool(fits or _candidates(other, [one], [], equal))

    unclaimed = [
        one
        for one in live
        if not (label and isinstance(one, dict) and one.get(label) not in (None, item[label]))
        if not _covers(complete, one, equal)
        if not any(is_claimed_by(other, one) for other in others)
    ]
    if len(readings := [reading for one in unclaimed for reading in fitting(item, one)]) == len(alike):
        return [readings]
    may_be_edited = any(isinstance(leaf, _Ignored) and leaf.may_be_edited for leaf in leaves(item))
    if may_be_edited and not all(_covers(live, each, equal) for each in declared):
        for kept in (_readings(item, one, equal_items) for one in unclaimed):
            if len(kept) != 1 or not any(equal(kept, [each]) or kept == [each] for each in declared):
                return []
    return [declared]


def _is_within(part: Any, whole: Any) -> bool:
    """Whether the second only has more members, such as the defaults that a server adds."""
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(_is_within(item, whole.get(name)) for name, item in part.items())
    if isinstance(part, list) and isinstance(whole, list):
        return len(part) == len(whole) and all(map(_is_within, part, whole))
    return bool(part == whole)


def _covers(others: list[Any], one: Any, equal: _Same) -> bool:
    return any(equal([one], [other]) for other in others) or (bool(others) and equal([*others, one], others))


def _candidates(item: Any, live: list[Any], complete: list[Any], equal: _Same) -> list[Any]:
    """The item as each live one that it may stand for fills it, except what the complete items account for."""
    label = _label(item)
    named = [other for other in live if label and isinstance(other, dict) and other.get(label) == item[label]]
    return [
        reading
        for other in named or live
        for reading in _readings(item, other, partial(_equal_items, equal))
        if (len(named) == 1 or _covers([other], reading, equal)) and not _covers(complete, reading, equal)
    ]


def label_of(item: Any) -> tuple[str, str] | None:
    """The member that names a list's item, and its value."""
    return (name, item[name]) if (name := _label(item)) else None


def _label(item: Any) -> str | None:
    return next((name for name in _LABELS if isinstance(item, dict) and isinstance(item.get(name), str)), None)


def _equal_items(equal: _Same, first: Any, second: Any) -> bool:
    return equal([first], [second])


def _few(ways: Any) -> list[Any]:
    """Too many is as good as none: either way, no one reading stands out."""
    found = list(islice(ways, _MOST_READINGS + 1))
    return found if len(found) <= _MOST_READINGS else []
