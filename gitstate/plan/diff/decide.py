"""Decides, for each head declaration in order, what must change."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

from gitstate.changes.deletion_policy import Fate, entries_for
from gitstate.config import Declaration, Ref, masked
from gitstate.diagnostics import Failure, warning
from gitstate.live.found import Found, progress_of
from gitstate.live.resolver import checked, declared_key, declared_properties
from gitstate.plan.diff.future import future_attribute, is_remade
from gitstate.plan.diff.inline_parts import declared_apart
from gitstate.plan.diff.matching import Matching, refusal
from gitstate.plan.diff.missing_inputs import MissingInputs
from gitstate.plan.diff.ownership import (
    conflict,
    counts_as_ours,
    is_managed,
    nothing_to_look_up,
    parents_are_ours,
    why_adoptable,
)
from gitstate.plan.diff.previews import Previews, is_previewed
from gitstate.plan.diff.reasons import reason_for
from gitstate.plan.diff.secrecy import Secrecy
from gitstate.plan.model import Action, Change, Delta, Target
from gitstate.plan.read.lineage import Entry
from gitstate.plan.read.old_objects import OldObjects
from gitstate.sdk import UNKNOWN, Desired, Field, Live, Marking, Preview, ProviderError, State, Values, is_known
from gitstate.values.compare import Dropped, differences, droppable, fits, forces_replace, still_declared
from gitstate.values.keep_live import inherited, over_live
from gitstate.values.keys import key_text, whole_parts


class Diff:
    def __init__(
        self,
        old: OldObjects,
        owners: tuple[str, ...],
        missing: MissingInputs,
        excluded: Collection[str],
        moved_here: Callable[[Entry, Found], bool],
    ) -> None:
        self.targets: dict[str, Target] = {}
        self.diagnostics = missing.diagnostics
        self._old, self._observation, self._lineage = old, old.observation, old.observation.lineage
        self._owners, self._inputs, self._moved_here = owners, missing.inputs, moved_here
        self._secrecy = Secrecy(old, self.targets, missing.inputs)
        self._missing = missing
        self._has_bookmark = any(snapshot.is_bookmark for snapshot in self._lineage.snapshots)
        self._matching = Matching(old, self.targets, owners)
        head = self._lineage.head.values()
        managed = (entry.identity for entry in head if is_managed(entry))
        self._apart = declared_apart(found for identity in managed for found in self._observation.reachable(identity))
        self._previews = Previews(self._observation, (e for e in head if e.address not in excluded), owners[0])
        for entry in head:
            self.targets[entry.address] = self._target(entry, entry.address in excluded)

    def _target(self, entry: Entry, excluded: bool) -> Target:
        declaration, found = entry.declaration, None
        blocked = excluded or any(self.targets[address].blocked for address in declaration.depends_on)
        try:
            found = self._matching.match(entry)
            target = self._look_up(entry, found) if declaration.lookup else self._decide(entry, found, blocked)
        except Failure as failure:
            if not excluded and not (
                blocked and failure.diagnostics[:1] and failure.diagnostics[0].code == "lookup_not_found"
            ):
                self.diagnostics += failure.diagnostics
            target, blocked = Target(entry, dict.fromkeys(declaration.key, UNKNOWN), found), True
        if blocked:
            target = Target(entry, target.key, found or target.found, hidden=target.hidden, blocked=True)
        return replace(target, wanted=self._observation.wanted(entry.identity))

    def _look_up(self, entry: Entry, found: Found | None) -> Target:
        declaration = entry.declaration
        key = declared_key(declaration, partial(self._value, entry, None), self._inputs)
        if found and is_known(key):
            return Target(entry, key, found, hidden=self._secrecy.hidden(entry, found, {}))
        if is_known(key) and not any(self._may_bring(declaration, address) for address in declaration.depends_on):
            raise Failure(nothing_to_look_up(declaration, key, self._scope(entry)))
        return Target(entry, key, late=True, hidden=self._secrecy.hidden(entry, None, {}))

    def _may_bring(self, lookup: Declaration, address: str) -> bool:
        """Whether what this run does at an address may make a lookup's object appear."""
        target = self.targets[address]
        return target.late or is_remade(target) or (target.change is not None and address not in lookup.parents)

    def _decide(self, entry: Entry, found: Found | None, blocked: bool) -> Target:
        declaration = entry.declaration
        key = declared_key(declaration, partial(self._value, entry, None), self._inputs)
        key = {**key, **dict.fromkeys(self._within_replaced(declaration, key), UNKNOWN)}
        declared = declared_properties(declaration, key, partial(self._value, entry, key), self._inputs)
        checked(declaration, key, declared)
        if found is None and (found := self._matching.former(entry)):
            wanted = masked(over_live(declaration, key, declared, found.live.properties))
            moved = not is_known(key) or whole_parts(found.type, key) != whole_parts(found.type, found.key)
            if moved or self._forcing(entry, found, self._differences(entry, found, declared, wanted)[0]):
                found = None
            else:
                self._matching.claim(entry, found.id)
        target = Target(entry, key, found, hidden=self._secrecy.hidden(entry, found, declared))
        if blocked:
            if found and not counts_as_ours(found, self._owners):
                self._adoption(entry, found)
            return target
        self._missing.require_secrets(declaration)
        return self._existing(target, found, declared) if found else self._new(target, "create", declared)

    def _within_replaced(self, declaration: Declaration, key: Values) -> list[str]:
        """The key attributes that name a parent which this run replaces, even if the commit alone gives the name."""
        upstream = (self.targets[address] for address in declaration.depends_on)
        ids = [target.found.live.id for target in upstream if target.found and is_remade(target)]
        specs = declaration.type.key
        return [name for name, value in key.items() if specs[name].within and specs[name].canonical(value) in ids]

    def _existing(self, target: Target, found: Found, declared: Values) -> Target:
        entry, declaration = target.entry, target.entry.declaration
        wanted = over_live(declaration, target.key, declared, found.live.properties)
        wanted = self._missing.require_parameters(declaration, wanted, is_new=False)
        wanted = self._missing.comparable(declaration, wanted)
        ignored = (*declaration.ignore, *((name,) for name in declared if name not in wanted))
        dropped: Dropped = {}
        if preview := self._preview(target, found.live, Desired(target.key, wanted, self._owners[0], ignored)):
            after, forcing = preview.changes, list(preview.forcing)
        else:
            after, dropped = self._differences(entry, found, declared, wanted)
            forcing = self._forcing(entry, found, after)
        forcing += [name for name, value in target.key.items() if not is_known(value)]
        if found.type.marking is Marking.NEVER:
            if (after or forcing) and not self._may_change_unmarked(entry, found):
                message = (
                    f"{entry.address}: it differs from config, but has no mark and its parent isn't ours, so it stays."
                )
                remedy = f"To take it, add to {entry.address}:\n  adopt: true"
                self.diagnostics.append(warning("not_ours", message, remedy, declaration.location, entry.address))
                return target
        elif found.live.owner not in self._owners:
            ground = self._adoption(entry, found)
            if forcing:
                message = f"taking {key_text(found.key)} would replace it at once, because of `{forcing[0]}`."
                now = "the value it has" if forcing[0] in target.hidden else f"its value, {found.attribute(forcing[0])}"
                raise refusal(
                    declaration, "adopt_would_replace", message, f"Declare {now}. Change it in a later commit."
                )
            return self._changed(target, "adopt", after, dropped=dropped, note=ground, new_owner=self._owners[0])
        if forcing:
            return self._new(target, "replace", declared, forcing, preview)
        if found.live.owner not in (self._owners[0], None):
            note = f"taken over from {found.live.owner}"
            return self._changed(target, "adopt", after, dropped=dropped, note=note, new_owner=self._owners[0])
        note = preview.note if preview else ""
        if after or note:
            return self._changed(target, "update", after, dropped=dropped, note=note)
        if found.live.state is State.UNSETTLED:
            message = f"{entry.address}: it is as declared, but not ready{progress_of(found.live)}."
            self.diagnostics.append(warning("not_ready", message, "", declaration.location, entry.address))
        return target

    def _preview(self, target: Target, live: Live | None, desired: Desired) -> Preview | None:
        declaration = target.entry.declaration
        if not (is_previewed(declaration.type) and is_known(target.key)):
            return None
        upstream = (self.targets[address] for address in sorted(declaration.depends_on))
        try:
            return self._previews.of(target.entry, live, desired, [t.key for t in upstream if t.change or t.late])
        except ProviderError as problem:
            if target.found and target.found.live.owner not in self._owners:
                self._adoption(target.entry, target.found)  # that it is another's matters more
            raise refusal(declaration, "rejected", str(problem), problem.remedy) from None

    def _new(
        self,
        target: Target,
        action: Action,
        declared: Values,
        forcing: Collection[str] = (),
        preview: Preview | None = None,
    ) -> Target:
        declaration, live = target.entry.declaration, target.found.live.properties if target.found else {}
        after = inherited(declaration, target.key, declared, live)
        after = self._missing.require_parameters(declaration, after, is_new=True)
        if action == "create":
            self._preview(target, None, Desired(target.key, after, self._owners[0]))
            restores = self._restorable(target, after)
            note = f"restores {restores.id}, which awaits deletion" if restores else ""
            return self._changed(replace(target, restores=restores), action, after, note=note)
        named = any(entries_for(declaration.address, self._lineage.snapshots[0].tree.removed))
        fate, note = Fate(declaration.deletion, named), preview.note if preview else ""
        return self._changed(target, action, after, forcing, preview, fate=fate, note=note)

    def _restorable(self, target: Target, after: Values) -> Live | None:
        reach = target.entry.identity.reach
        if reach is None or not is_known(target.key):
            return None
        try:
            return reach.api.restorable(Desired(target.key, after, self._owners[0]))
        except ProviderError as problem:
            raise refusal(target.entry.declaration, "unreadable", str(problem), problem.remedy) from None

    def _changed(
        self,
        target: Target,
        action: Action,
        after: Values,
        forcing: Collection[str] = (),
        preview: Preview | None = None,
        **more: Any,
    ) -> Target:
        entry, found = target.entry, target.found
        shown = after
        if action == "replace" and found:
            shown = {name: target.key[name] for name in forcing if name in target.key and name not in after}
            wanted = over_live(entry.declaration, target.key, after, found.live.properties)
            shown |= preview.changes if preview else differences(found.type, found.live, wanted, {})
        diff = {}
        for name, value in shown.items():
            hide, before = name in target.hidden, found and found.attribute(name)
            was, now = (None, None) if hide else (before, value)
            if spec := entry.declaration.type.properties.get(name):
                was, now = spec.shown(was), spec.shown(now)
            diff[name] = Delta(was, now, not is_known(value), hide, name in forcing)
        changing = {name: value for name, value in shown.items() if name in entry.declaration.type.properties}
        upstream = (self.targets[address] for address in entry.declaration.depends_on)
        causes = [t.change.reason for t in upstream if t.change and is_remade(t) and not is_known([shown, target.key])]
        if self._missing.secrets_of([entry.declaration.properties.get(name) for name in shown]):
            causes.append("config")  # nothing was compared, so nothing is known to have drifted
        reason = reason_for(self._old, entry, found, changing, causes, self._has_bookmark)
        change = Change(action, reason, entry, self._scope(entry), target.key, found, diff, **more)
        return replace(target, change=change, after=after)

    def _differences(self, entry: Entry, found: Found, declared: Values, wanted: Values) -> tuple[Values, Dropped]:
        declaration, live = entry.declaration, found.live
        kept = {*found.type.hidden({**found.key, **live.properties}), *self._apart.get(found.id, ())}
        candidates = droppable(found.type, live, declared, [*declaration.ignore, *((name,) for name in kept)])
        dropped = still_declared(found.type, live, candidates, self._old.versions(found))
        return differences(found.type, live, wanted, dropped), dropped

    def _forcing(self, entry: Entry, found: Found, after: Values) -> list[str]:
        """A dry run that lacks a secret can't tell whether it changed, and doesn't cry replace."""
        return [
            name
            for name, value in after.items()
            if forces_replace(found.type.properties[name], found.live.properties.get(name), value)
            if not self._missing.secrets_of(entry.declaration.properties.get(name))
        ]

    def _adoption(self, entry: Entry, found: Found) -> str:
        try:
            ground = why_adoptable(entry.declaration, found)
        except ProviderError as problem:
            raise refusal(entry.declaration, "unreadable", str(problem), problem.remedy) from None
        if ground is None and not self._moved_here(entry, found):
            raise Failure(conflict(entry.declaration, found))
        return ground or f"moved here from {found.live.owner}"

    def _may_change_unmarked(self, entry: Entry, found: Found) -> bool:
        if entry.declaration.adopt or parents_are_ours(entry, is_managed):
            return True
        return any(fits(found.type, found.live, version) for version in self._old.versions(found))

    def _value(self, entry: Entry, own_key: Values | None, ref: Ref, spec: Field) -> Any:
        """`own_key` is None while the key itself is being resolved."""
        if ref.kind == "provider":
            return self._lineage.provider_value(entry, ref)
        if ref.kind != "resource":
            return self._inputs.value(ref)
        if ref.name == entry.address and own_key is not None:
            return future_attribute({ref.name: Target(entry, own_key)}, ref, predict=True)
        tied = own_key is None or (spec.holds and spec.immutable is True)
        return future_attribute(self.targets, ref, predict=not tied)

    def _scope(self, entry: Entry) -> str:
        assert entry.identity.reach
        return entry.identity.reach.scope
