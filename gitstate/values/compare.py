"""Compares declared values with a live object's, by meaning. Pure."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from gitstate.config.values import settled
from gitstate.sdk import NO_DEFAULT, Field, Live, ResourceType, Values, generation, is_known
from gitstate.values.remainder import remainder
from gitstate.values.symbols import is_symbolic

MISSHAPEN = (ValueError, TypeError, KeyError, AttributeError)
Dropped = Mapping[str, Collection[Any]]  # a property -> the values that history gave it, or with `entries` their names


def canonical(spec: Field, value: Any) -> Any:
    """The value as it is compared. One with a symbol in it may have no form that the type knows, and stays as it is."""
    try:
        return spec.canonical(value)
    except MISSHAPEN:
        if is_symbolic(value):
            return value
        raise


def same(spec: Field, first: Any, second: Any) -> bool:
    if not (is_known(first) and is_known(second)):
        return False
    try:
        return first == second or bool(canonical(spec, first) == canonical(spec, second))
    except MISSHAPEN:  # history's values were never held to today's schema
        return False


def field_of(kind: type[ResourceType], live: Live, name: str) -> Field:
    """With the default that this object has."""
    spec = kind.properties[name]
    return replace(spec, default=live.defaults[name]) if name in live.defaults else spec


def differences(kind: type[ResourceType], live: Live, properties: Values, dropped: Dropped) -> dict[str, Any]:
    """The value that each differing property should get."""
    changes = {}
    for name in dict.fromkeys([*properties, *dropped, *live.unfinished]):
        spec, before = field_of(kind, live, name), live.properties.get(name)
        if spec.generates and _is_raised(before, properties.get(name)):
            changes[name] = {**(before if isinstance(before, dict) else {}), "version": generation(properties[name])}
        if spec.create_only or spec.sent_with or name in live.withheld:
            continue
        after = properties.get(name, before)
        if name in dropped and name not in properties:
            after = spec.default if spec.entries else without(spec, before, dropped[name])
        if spec.entries and isinstance(declared := properties.get(name, {}), dict):
            before = before or {}
            after = {entry: value for entry, value in before.items() if entry not in dropped.get(name, ())} | declared
        has_dropped_member = spec.fills_in and is_any(spec, before, dropped.get(name, ()))
        if name in live.unfinished or has_dropped_member or not meets(spec, before, after):
            changes[name] = after
    return changes | {name: value for name, value in properties.items() if kind.properties[name].sent_with in changes}


def without_apart(live: Live, more: Mapping[str, frozenset[str]], declared: Values) -> Live:
    """Without the items that are objects of their own, by its marks or by `more`, unless it declares them too."""
    if not (live.apart or more):
        return live
    properties = dict(live.properties)
    for name, items in (*live.apart.items(), *more.items()):
        own, value = declared.get(name), properties.get(name)
        hidden = {item for item in items if not (isinstance(own, list | dict) and item in own)}
        if isinstance(value, list):
            properties[name] = [item for item in value if item not in hidden]
        elif isinstance(value, dict):
            properties[name] = {item: entry for item, entry in value.items() if item not in hidden}
    return replace(live, properties=properties)


def _is_raised(live: Any, recipe: Any) -> bool:
    """Whether a generated value is to be made anew. With a version that isn't known yet, it may be."""
    was, wanted = generation(live), generation(recipe)
    if recipe is None or wanted == was:
        return False
    return not (isinstance(was, int) and isinstance(wanted, int)) or wanted > was


def without(spec: Field, live: Any, declared: Collection[Any]) -> Any:
    """A live value, less what these declared: what others have added to it, or else the default."""
    if is_any(spec, live, declared):
        return spec.default
    if not live:  # nothing of ours is in it
        return live
    left = remainder(live, [*declared], spec.schema, partial(comparable, spec))
    return spec.default if left is None else left


def is_any(spec: Field, live: Any, declared: Iterable[Any]) -> bool:
    """Whether a live value is what one of these declarations made it."""
    return any((meets if spec.fills_in else same)(spec, live, each) for each in declared)


def meets(spec: Field, live: Any, declared: Any) -> bool:
    return same(spec, live, declared) or _satisfied(spec, live, declared)


def _satisfied(spec: Field, live: Any, declared: Any) -> bool:
    if spec.satisfies is None or None in (live, declared) or not is_known(declared):
        return False
    try:
        return spec.satisfies(canonical(spec, live), canonical(spec, declared))
    except MISSHAPEN:  # as in `same`
        return False


def is_lowered(spec: Field, live: Any, before: Any, after: Any) -> bool:
    """Whether an edit asks for less than a value that the object had reached. `16` only says less than `16.4`."""
    if not all(isinstance(each, int | float | str) for each in (before, after)) or str(before).startswith(f"{after}."):
        return False
    return _satisfied(spec, live, before) and _satisfied(spec, before, after) and not _satisfied(spec, after, before)


def forces_replace(spec: Field, before: Any, after: Any) -> bool:
    if spec.set_once and before is None:
        return False
    if isinstance(spec.immutable, bool):
        return spec.immutable
    try:
        return is_known(after) and spec.immutable(canonical(spec, before), canonical(spec, after))
    except MISSHAPEN:
        if is_symbolic([before, after]):
            return False
        raise


def comparable(spec: Field, value: Any) -> Any:
    """For showing: `canonical`, or the value itself if an old commit's fits none of today's rules."""
    try:
        return canonical(spec, value)
    except MISSHAPEN:
        return value


def fits(kind: type[ResourceType], live: Live, version: Values) -> bool:
    """Whether a live object equals one declared version of it."""
    return any(not differences(kind, live, reading, {}) for reading in _readings(version))


def _readings(version: Values) -> list[Values]:
    """Earlier releases left nulls out of free-form data too, and a commit doesn't say which one applied it."""
    bare = {name: settled(value) for name, value in version.items()}
    return [version] if bare == version else [version, bare]


def droppable(kind: type[ResourceType], live: Live, properties: Values, ignored: Iterable[tuple[Any, ...]]) -> Dropped:
    """What the object has beyond its declaration and the defaults, and could lose without being replaced."""
    ignored, candidates = set(ignored), dict[str, Collection[Any]]()
    for name, before in live.properties.items():
        spec = field_of(kind, live, name) if name in kind.properties else None
        if spec is None or spec.default is NO_DEFAULT or (name,) in ignored or spec.sensitive:
            continue
        if spec.entries:
            if isinstance(declared := properties.get(name, {}), dict):
                extra = frozenset(
                    entry for entry in before or {} if entry not in declared and (name, entry) not in ignored
                )
                candidates |= {name: extra} if extra else {}
        elif name not in properties and _can_reset(spec, before):
            candidates[name] = ()
    return candidates


def _can_reset(spec: Field, value: Any) -> bool:
    return not same(spec, value, spec.default) and not forces_replace(spec, value, spec.default)


def still_declared(kind: type[ResourceType], live: Live, candidates: Dropped, versions: Iterable[Values]) -> Dropped:
    """Those of the candidates that still have a value, or an item, that history declared."""
    history: dict[str, dict[str, Any]] = {name: {} for name in candidates}
    for version in versions if candidates else ():
        for reading in _readings({name: version[name] for name in candidates.keys() & version.keys()}):
            for name, value in reading.items():
                history[name][repr(value)] = value
    dropped: dict[str, Collection[Any]] = {}
    for name, values in history.items():
        spec, before, declared = field_of(kind, live, name), live.properties[name], [*values.values()]
        if spec.entries:
            mappings = [each for each in declared if isinstance(each, dict)]
            if ours := frozenset(e for e in candidates[name] if any(each.get(e) == before[e] for each in mappings)):
                dropped[name] = ours
        elif (
            declared
            and (after := without(spec, before, declared)) != before
            and not forces_replace(spec, before, after)
        ):
            dropped[name] = declared
    return dropped
