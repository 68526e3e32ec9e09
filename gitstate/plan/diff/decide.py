"""Decides, for each head declaration in order, what must change."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

from gitstate.changes.deletion_policy import DeletionPolicy, entries_for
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
from gitstate.plan.model import Action, Change, Decision, Delta
from gitstate.plan.read.lineage import Version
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
        moved_here: Callable[[Version, Found], bool],
    ) -> None:
        self.decisions: dict[str, Decision] = {}
        self.diagnostics = missing.diagnostics
        self._old, self._observation, self._lineage = old, old.observation, old.observation.lineage
        self._owners, self._inputs, self._moved_here = owners, missing.inputs, moved_here
        self._secrecy = Secrecy(old, self.decisions, missing.inputs)
        self._missing = missing
        self._has_bookmark = any(snapshot.is_bookmark for snapshot in self._lineage.snapshots)
        self._matching = Matching(old, self.decisions, owners)
        head = self._lineage.head.values()
        managed = (version.identity for version in head if is_managed(version))
        self._apart = declared_apart(found for identity in managed for found in self._observation.reachable(identity))
        self._previews = Previews(self._observation, (e for e in head if e.address not in excluded), owners[0])
        for version in head:
            self.decisions[version.address] = self._decision(version, version.address in excluded)

    def _decision(self, version: Version, excluded: bool) -> Decision:
        declaration, found = version.declaration, None
        blocked = excluded or any(self.decisions[address].blocked for address in declaration.depends_on)
        try:
            found = self._matching.match(version)
            decision = self._look_up(version, found) if declaration.lookup else self._decide(version, found, blocked)
        except Failure as failure:
            if not excluded and not (
                blocked and failure.diagnostics[:1] and failure.diagnostics[0].code == "lookup_not_found"
            ):
                self.diagnostics += failure.diagnostics
            decision, blocked = Decision(version, dict.fromkeys(declaration.key, UNKNOWN), found), True
        if blocked:
            decision = Decision(version, decision.key, found or decision.found, hidden=decision.hidden, blocked=True)
        return replace(decision, wanted=self._observation.wanted(version.identity))

    def _look_up(self, version: Version, found: Found | None) -> Decision:
        declaration = version.declaration
        key = declared_key(declaration, partial(self._value, version, None), self._inputs)
        if found and is_known(key):
            return Decision(version, key, found, hidden=self._secrecy.hidden(version, found, {}))
        if is_known(key) and not any(self._may_bring(declaration, address) for address in declaration.depends_on):
            raise Failure(nothing_to_look_up(declaration, key, self._scope(version)))
        return Decision(version, key, late=True, hidden=self._secrecy.hidden(version, None, {}))

    def _may_bring(self, lookup: Declaration, address: str) -> bool:
        """Whether what this run does at an address may make a lookup's object appear."""
        decision = self.decisions[address]
        return decision.late or is_remade(decision) or (decision.change is not None and address not in lookup.parents)

    def _decide(self, version: Version, found: Found | None, blocked: bool) -> Decision:
        declaration = version.declaration
        key = declared_key(declaration, partial(self._value, version, None), self._inputs)
        key = {**key, **dict.fromkeys(self._within_replaced(declaration, key), UNKNOWN)}
        declared = declared_properties(declaration, key, partial(self._value, version, key), self._inputs)
        checked(declaration, key, declared)
        if found is None and (found := self._matching.former(version)):
            wanted = masked(over_live(declaration, key, declared, found.live.properties))
            moved = not is_known(key) or whole_parts(found.type, key) != whole_parts(found.type, found.key)
            if moved or self._forcing(version, found, self._differences(version, found, declared, wanted)[0]):
                found = None
            else:
                self._matching.claim(version, found.id)
        decision = Decision(version, key, found, hidden=self._secrecy.hidden(version, found, declared))
        if blocked:
            if found and not counts_as_ours(found, self._owners):
                self._adoption(version, found)
            return decision
        self._missing.require_secrets(declaration)
        return self._existing(decision, found, declared) if found else self._new(decision, "create", declared)

    def _within_replaced(self, declaration: Declaration, key: Values) -> list[str]:
        """The key attributes that name a parent which this run replaces, even if the commit alone gives the name."""
        upstream = (self.decisions[address] for address in declaration.depends_on)
        ids = [decision.found.live.id for decision in upstream if decision.found and is_remade(decision)]
        specs = declaration.type.key
        return [name for name, value in key.items() if specs[name].within and specs[name].canonical(value) in ids]

    def _existing(self, decision: Decision, found: Found, declared: Values) -> Decision:
        version, declaration = decision.version, decision.version.declaration
        wanted = over_live(declaration, decision.key, declared, found.live.properties)
        wanted = self._missing.require_parameters(declaration, wanted, is_new=False)
        wanted = self._missing.comparable(declaration, wanted)
        ignored = (*declaration.ignore, *((name,) for name in declared if name not in wanted))
        dropped: Dropped = {}
        if preview := self._preview(decision, found.live, Desired(decision.key, wanted, self._owners[0], ignored)):
            after, forcing = preview.changes, list(preview.forcing)
        else:
            after, dropped = self._differences(version, found, declared, wanted)
            forcing = self._forcing(version, found, after)
        forcing += [name for name, value in decision.key.items() if not is_known(value)]
        if found.type.marking is Marking.NEVER:
            if (after or forcing) and not self._may_change_unmarked(version, found):
                message = (
                    f"{version.address}: it differs from config, but has no mark and its parent isn't ours, "
                    "so it stays."
                )
                remedy = f"To take it, add to {version.address}:\n  adopt: true"
                self.diagnostics.append(warning("not_ours", message, remedy, declaration.location, version.address))
                return decision
        elif found.live.owner not in self._owners:
            ground = self._adoption(version, found)
            if forcing:
                message = f"taking {key_text(found.key)} would replace it at once, because of `{forcing[0]}`."
                now = (
                    "the value it has" if forcing[0] in decision.hidden else f"its value, {found.attribute(forcing[0])}"
                )
                raise refusal(
                    declaration, "adopt_would_replace", message, f"Declare {now}. Change it in a later commit."
                )
            return self._changed(decision, "adopt", after, dropped=dropped, note=ground, new_owner=self._owners[0])
        if forcing:
            return self._new(decision, "replace", declared, forcing, preview)
        if found.live.owner not in (self._owners[0], None):
            note = f"taken over from {found.live.owner}"
            return self._changed(decision, "adopt", after, dropped=dropped, note=note, new_owner=self._owners[0])
        note = preview.note if preview else ""
        if after or note:
            return self._changed(decision, "update", after, dropped=dropped, note=note)
        if found.live.state is State.UNSETTLED:
            message = f"{version.address}: it is as declared, but not ready{progress_of(found.live)}."
            self.diagnostics.append(warning("not_ready", message, "", declaration.location, version.address))
        return decision

    def _preview(self, decision: Decision, live: Live | None, desired: Desired) -> Preview | None:
        declaration = decision.version.declaration
        if not (is_previewed(declaration.type) and is_known(decision.key)):
            return None
        upstream = (self.decisions[address] for address in sorted(declaration.depends_on))
        try:
            return self._previews.of(decision.version, live, desired, [t.key for t in upstream if t.change or t.late])
        except ProviderError as problem:
            if decision.found and decision.found.live.owner not in self._owners:
                self._adoption(decision.version, decision.found)  # that it is another's matters more
            raise refusal(declaration, "rejected", str(problem), problem.remedy) from None

    def _new(
        self,
        decision: Decision,
        action: Action,
        declared: Values,
        forcing: Collection[str] = (),
        preview: Preview | None = None,
    ) -> Decision:
        declaration, live = decision.version.declaration, decision.found.live.properties if decision.found else {}
        after = inherited(declaration, decision.key, declared, live)
        after = self._missing.require_parameters(declaration, after, is_new=True)
        if action == "create":
            self._preview(decision, None, Desired(decision.key, after, self._owners[0]))
            restores = self._restorable(decision, after)
            note = f"restores {restores.id}, which awaits deletion" if restores else ""
            return self._changed(replace(decision, restores=restores), action, after, note=note)
        named = any(entries_for(declaration.address, self._lineage.snapshots[0].tree.removed))
        deletion, note = DeletionPolicy(declaration.deletion, named), preview.note if preview else ""
        return self._changed(decision, action, after, forcing, preview, deletion=deletion, note=note)

    def _restorable(self, decision: Decision, after: Values) -> Live | None:
        client = decision.version.identity.client
        if client is None or not is_known(decision.key):
            return None
        try:
            return client.api.restorable(Desired(decision.key, after, self._owners[0]))
        except ProviderError as problem:
            raise refusal(decision.version.declaration, "unreadable", str(problem), problem.remedy) from None

    def _changed(
        self,
        decision: Decision,
        action: Action,
        after: Values,
        forcing: Collection[str] = (),
        preview: Preview | None = None,
        **more: Any,
    ) -> Decision:
        version, found = decision.version, decision.found
        shown = after
        if action == "replace" and found:
            shown = {name: decision.key[name] for name in forcing if name in decision.key and name not in after}
            wanted = over_live(version.declaration, decision.key, after, found.live.properties)
            shown |= preview.changes if preview else differences(found.type, found.live, wanted, {})
        diff = {}
        for name, value in shown.items():
            hide, before = name in decision.hidden, found and found.attribute(name)
            was, now = (None, None) if hide else (before, value)
            if spec := version.declaration.type.properties.get(name):
                was, now = spec.shown(was), spec.shown(now)
            diff[name] = Delta(was, now, not is_known(value), hide, name in forcing)
        changing = {name: value for name, value in shown.items() if name in version.declaration.type.properties}
        upstream = (self.decisions[address] for address in version.declaration.depends_on)
        causes = [
            t.change.reason for t in upstream if t.change and is_remade(t) and not is_known([shown, decision.key])
        ]
        if self._missing.secrets_of([version.declaration.properties.get(name) for name in shown]):
            causes.append("config")  # nothing was compared, so nothing is known to have drifted
        reason = reason_for(self._old, version, found, changing, causes, self._has_bookmark)
        change = Change(action, reason, version, self._scope(version), decision.key, found, diff, **more)
        return replace(decision, change=change, after=after)

    def _differences(self, version: Version, found: Found, declared: Values, wanted: Values) -> tuple[Values, Dropped]:
        declaration, live = version.declaration, found.live
        kept = {*found.type.hidden({**found.key, **live.properties}), *self._apart.get(found.id, ())}
        candidates = droppable(found.type, live, declared, [*declaration.ignore, *((name,) for name in kept)])
        dropped = still_declared(found.type, live, candidates, self._old.declared_values(found))
        return differences(found.type, live, wanted, dropped), dropped

    def _forcing(self, version: Version, found: Found, after: Values) -> list[str]:
        """A dry run that lacks a secret can't tell whether it changed, and doesn't cry replace."""
        return [
            name
            for name, value in after.items()
            if forces_replace(found.type.properties[name], found.live.properties.get(name), value)
            if not self._missing.secrets_of(version.declaration.properties.get(name))
        ]

    def _adoption(self, version: Version, found: Found) -> str:
        try:
            ground = why_adoptable(version.declaration, found)
        except ProviderError as problem:
            raise refusal(version.declaration, "unreadable", str(problem), problem.remedy) from None
        if ground is None and not self._moved_here(version, found):
            raise Failure(conflict(version.declaration, found))
        return ground or f"moved here from {found.live.owner}"

    def _may_change_unmarked(self, version: Version, found: Found) -> bool:
        if version.declaration.adopt or parents_are_ours(version, is_managed):
            return True
        return any(fits(found.type, found.live, values) for values in self._old.declared_values(found))

    def _value(self, version: Version, own_key: Values | None, ref: Ref, spec: Field) -> Any:
        """`own_key` is None while the key itself is being resolved."""
        if ref.kind == "provider":
            return self._lineage.provider_value(version, ref)
        if ref.kind != "resource":
            return self._inputs.value(ref)
        if ref.name == version.address and own_key is not None:
            return future_attribute({ref.name: Decision(version, own_key)}, ref, predict=True)
        tied = own_key is None or (spec.holds and spec.immutable is True)
        return future_attribute(self.decisions, ref, predict=not tied)

    def _scope(self, version: Version) -> str:
        assert version.identity.client
        return version.identity.client.scope
