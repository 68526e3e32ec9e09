"""Edits that an existing object can't take. No read shows them, so history does."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from gitstate.config.schemas.places import forms_of
from gitstate.diagnostics import Finding
from gitstate.live.found import Found
from gitstate.plan.decision import Decision
from gitstate.plan.diff.members import staying_members
from gitstate.plan.read.lineage import Version
from gitstate.plan.read.old_objects import OldObjects
from gitstate.safety.findings.edits import CannotLower, DroppedButStays, FixedAtCreation
from gitstate.sdk import NO_DEFAULT, UNKNOWN, Field, OpenFields, generation, is_known
from gitstate.values.compare import comparable, field_of, forces_replace, is_any, is_lowered, same
from gitstate.values.remainder import is_collection, remainder
from gitstate.values.symbols import without_symbols


def lost_edits(old: OldObjects, decisions: Mapping[str, Decision]) -> Iterator[Finding]:
    for decision in decisions.values():
        version, found = decision.version, decision.found
        if not found or decision.blocked or decision.is_remade or version.declaration.lookup:
            continue
        is_new_to_us = decision.change and decision.change.ground in ("unowned", "taken")
        if not is_new_to_us and (last := last_applied(old, found)):
            yield from _fixed(old, decision, found, last)
            yield from _dropped(old, decision, found, last)
            yield from _lowered(old, decision, found, last)


def last_applied(old: OldObjects, found: Found) -> Version | None:
    """Its declaration in the applied commit, or else in the base."""
    recent = [each for each in old.versions(found) if each.recent and not each.declaration.lookup]
    return max(recent, key=lambda each: each.snapshot.is_bookmark, default=None)


def _fixed(old: OldObjects, decision: Decision, found: Found, last: Version) -> Iterator[Finding]:
    head = decision.version
    now, before = head.declaration.properties, last.declaration.properties
    for name in {**before, **now}:
        spec = found.type.properties[name]
        is_unseen = spec.create_only or (spec.immutable is True and name in found.live.withheld and name in now)
        if is_unseen and not spec.procedural and (name,) not in head.declaration.ignore:
            maker = last if last.snapshot.is_bookmark else _likely_maker(old, head, found, name)
            if spec.generates and name in now:
                if name not in decision.after and _was_made_otherwise(old, head, found, maker, name):
                    yield FixedAtCreation(head.subject(found.key), name, can_rotate=True)
            elif _differ(old, maker, head, name) and (name in now or not _is_superseded(old, head, found, name)):
                yield FixedAtCreation(head.subject(found.key), name)


def _was_made_otherwise(old: OldObjects, head: Version, found: Found, maker: Version, name: str) -> bool:
    """Whether the value of the head's version was generated in another way. A run that failed may have rotated it."""

    def recipe(version: Version) -> Any:
        given = old.values_of(version).get(name)
        return {**given, "version": 0} if isinstance(given, dict) else given

    def rotations(version: Version) -> Any:
        return generation(old.values_of(version).get(name))

    makers = [maker]
    if rotations(maker) != rotations(head):
        attempts = (each for each in old.versions(found) if each.snapshot.is_attempted)
        makers = [each for each in attempts if rotations(each) == rotations(head)]
        if not makers:
            return name not in maker.declaration.properties
    spec = found.type.properties[name]
    return all(_differ(old, each, head, name) and not same(spec, recipe(each), recipe(head)) for each in makers)


def _is_superseded(old: OldObjects, head: Version, found: Found, name: str, value: Any = UNKNOWN) -> bool:
    """Whether the head has something in its place that the type won't take with it, as a value is to `generate`."""
    both = {**old.values_of(head), name: value}
    return any(found.type.check(found.key, without_symbols(both)))


def _likely_maker(old: OldObjects, head: Version, found: Found, name: str) -> Version:
    """With no applied commit, the oldest declaration since the last edit that would have made the object anew.

    So a refusal outlasts an unrelated commit, and a revert lifts it.
    """
    by_age, maker = {each.age: each for each in old.versions(found)}, head
    fixed = [n for n in head.declaration.properties if n != name and found.type.properties[n].immutable is True]
    for age, snapshot in enumerate(old.lineage.snapshots):
        if age == 0 or snapshot.only is not None:
            continue
        if (version := by_age.get(age)) is None or version.declaration.lookup:
            break
        if any(each in version.declaration.properties and _differ(old, version, head, each) for each in fixed):
            break
        then, now = (generation(each.declaration.properties.get(name)) for each in (version, head))
        if found.type.properties[name].generates and then != now:
            break
        maker = version
    return maker


def _differ(old: OldObjects, first: Version, second: Version, name: str) -> bool:
    if first.declaration.properties.get(name) == second.declaration.properties.get(name):
        return False
    spec = second.declaration.type.properties[name]
    return not same(spec, old.values_of(first).get(name), old.values_of(second).get(name))


def _lowered(old: OldObjects, decision: Decision, found: Found, last: Version) -> Iterator[Finding]:
    head = decision.version
    for name in head.declaration.properties:
        spec = found.type.properties[name]
        if spec.satisfies and (name,) not in head.declaration.ignore:
            before, now = old.values_of(last).get(name), old.values_of(head).get(name)
            if is_lowered(spec, found.live.properties.get(name), before, now):
                yield CannotLower(head.subject(found.key), name)


def _dropped(old: OldObjects, decision: Decision, found: Found, last: Version) -> Iterator[Finding]:
    head = decision.version
    if isinstance(found.type.properties, OpenFields):  # its API decides what a dropped property becomes
        return
    for name in last.declaration.properties:
        spec = field_of(found.type, found.live, name)
        if spec.open_ended or spec.create_only or (name,) in head.declaration.ignore or name in head.declaration.key:
            continue
        if spec.entries and spec.default is NO_DEFAULT:
            entries = _staying_entries(old, head, found, last, name)
            yield from (DroppedButStays(head.subject(found.key), f"{name}.{entry}") for entry in entries)
        elif spec.merges and name in head.declaration.properties:
            members = _staying_members(old, head, found, last, name)
            yield from (DroppedButStays(head.subject(found.key), ".".join(path)) for path in members)
        elif not (spec.entries or name in head.declaration.properties or name in decision.after):
            live = found.live.properties.get(name)
            stays = spec.sent_with or _stays(spec, live, old.values_of(last).get(name))
            is_implied = stays and name in old.values_of(head)  # by the provider's settings
            if (
                stays
                and not is_implied
                and not _is_superseded(old, head, found, name, UNKNOWN if live is None else live)
            ):
                yield DroppedButStays(head.subject(found.key), name)


def _staying_members(old: OldObjects, head: Version, found: Found, last: Version, name: str) -> Iterator[list[str]]:
    spec = found.type.properties[name]
    given = (found.live.properties.get(name), old.values_of(last).get(name), old.values_of(head).get(name))
    live, before, now = (comparable(spec, without_symbols(value)) for value in given)
    if isinstance(now, dict):  # one that is partly unknown has yet to get its defaults
        now = comparable(spec, {}) | now
    for member, *below in staying_members(live, before, now):
        path = (name, member, *below)
        is_ignored = any(path[: len(each)] == each for each in head.declaration.ignore)
        if not (is_ignored or _is_superseded(old, head, found, name, {**now, member: live[member]})):
            yield [*path]


def _stays(spec: Field, live: Any, declared: Any) -> bool:
    """Whether a property that the plan doesn't reset still has something that config gave it."""
    if live is None or same(spec, live, spec.default):
        return False
    if is_collection(live, forms_of(spec.schema)):
        return bool(live) and (
            not is_known(declared) or remainder(live, [declared], spec.schema, partial(comparable, spec)) != live
        )
    if spec.default is NO_DEFAULT or spec.sensitive or forces_replace(spec, live, spec.default):
        return not is_known(declared) or is_any(spec, live, [declared])
    return False


def _staying_entries(old: OldObjects, head: Version, found: Found, last: Version, name: str) -> Iterator[str]:
    if head.declaration.properties.get(name) == last.declaration.properties[name]:
        return
    spec, live = found.type.properties[name], found.live.properties.get(name) or {}
    before, now = old.values_of(last).get(name), old.values_of(head).get(name, {})
    if not (isinstance(before, dict) and isinstance(now, dict)):
        return
    for entry, given in before.items():
        if entry in now or entry not in live or (name, entry) in head.declaration.ignore:
            continue
        stays = not is_known(given) or same(spec, live, {**live, entry: given})
        if stays and not _is_superseded(old, head, found, name, {**now, entry: live[entry]}):
            yield entry
