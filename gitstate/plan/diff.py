"""Decides, for each head declaration in order, which object it means and what must change."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any

from gitstate.config import Declaration, Ref, masked, references
from gitstate.diagnostics import Diagnostic, Failure, error, warning
from gitstate.plan.compare import Dropped, differences, droppable, fits, forces_replace, still_declared
from gitstate.plan.deletion import Fate, entries_for
from gitstate.plan.future import future_attribute, is_remade
from gitstate.plan.inputs import SECRET_PREFIX, Inputs
from gitstate.plan.lineage import Entry, key_can_change, live_parents
from gitstate.plan.model import Action, Change, Delta, Target
from gitstate.plan.observe import Found, key_under
from gitstate.plan.old_objects import OldObjects
from gitstate.plan.ownership import (
    conflict,
    is_managed,
    key_text,
    nothing_to_look_up,
    parents_are_ours,
    the_match,
    why_adoptable,
)
from gitstate.plan.reasons import reason_for
from gitstate.plan.values import checked, declared_key, declared_properties, keeping, lacks_value, over_live
from gitstate.sdk import UNKNOWN, Field, Marking, ProviderError, Values, is_known


class Diff:
    def __init__(
        self,
        old: OldObjects,
        owners: tuple[str, ...],
        inputs: Inputs,
        excluded: Collection[str],
        dry_run: bool,
        moved_here: Callable[[Entry, Found], bool],
    ) -> None:
        self.targets: dict[str, Target] = {}
        self.diagnostics: list[Diagnostic] = []
        self._old, self._observation, self._lineage = old, old.observation, old.observation.lineage
        self._owners, self._inputs, self._dry_run, self._moved_here = owners, inputs, dry_run, moved_here
        self._has_bookmark = any(snapshot.is_bookmark for snapshot in self._lineage.snapshots)
        self._claims: dict[object, Entry] = {}
        head = self._lineage.head.values()
        self._found_by_key = {found.id for entry in head for found in self._observation.reachable(entry.identity)}
        for entry in head:
            self.targets[entry.address] = self._target(entry, entry.address in excluded)

    def _target(self, entry: Entry, excluded: bool) -> Target:
        declaration, found = entry.declaration, None
        blocked = excluded or any(self.targets[address].blocked for address in declaration.depends_on)
        try:
            found = self._match(entry)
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

    def _match(self, entry: Entry) -> Found | None:
        """The object that the key finds today, under the parents as they are today."""
        declaration, reach = entry.declaration, entry.identity.reach
        assert reach
        if entry.identity in self._observation.failures:
            raise Failure()  # reported once for the call, not for each of its keys
        parents = {address: found for address in live_parents(declaration) if (found := self.targets[address].found)}
        if len(parents) < len(live_parents(declaration)):
            self._claim(entry, entry.identity)
            return None
        key = key_under(self._lineage, entry, parents)
        found = the_match(declaration, self._observation.matches(reach, key) or [], self._owners)
        if found is None and declaration.adopt_id:
            found = next(iter(self._observation.matches(reach, key, declaration.adopt_id) or []), None)
            if found is None:
                message = f"neither its key nor `adopt_id: {declaration.adopt_id}` finds a {declaration.type.name}."
                raise _refusal(
                    declaration, "adopt_id_not_found", message, "Correct the id, or remove it to create one."
                )
        self._claim(entry, found.id if found else entry.identity)
        return found and replace(found, reach=reach)

    def _claim(self, entry: Entry, what: object) -> None:
        first = self._claims.setdefault(what, entry).declaration
        if first is not entry.declaration and not (first.lookup and entry.declaration.lookup):
            message = f"it is the same {first.type.name} as {first.address} ({first.location})."
            raise _refusal(entry.declaration, "duplicate_identity", message, "Remove one, or give it another key.")

    def _look_up(self, entry: Entry, found: Found | None) -> Target:
        declaration = entry.declaration
        key = declared_key(declaration, partial(self._value, entry, None), self._inputs)
        if found and is_known(key):
            return Target(entry, key, found, hidden=frozenset(declaration.type.hidden(found.live.properties)))
        if is_known(key) and not any(self.targets[a].change or self.targets[a].late for a in declaration.depends_on):
            raise Failure(nothing_to_look_up(declaration, key, self._scope(entry)))
        return Target(entry, key, late=True, hidden=frozenset(declaration.type.properties))

    def _decide(self, entry: Entry, found: Found | None, blocked: bool) -> Target:
        declaration = entry.declaration
        key = declared_key(declaration, partial(self._value, entry, None), self._inputs)
        declared = declared_properties(declaration, key, partial(self._value, entry, key), self._inputs)
        checked(declaration, key, declared)
        if found is None and (found := self._former(entry)):
            if not is_known(key) or self._forcing(entry, found, self._differences(entry, found, declared)[0]):
                found = None
            else:
                self._claim(entry, found.id)
        if blocked:
            if found and not (found.live.owner in self._owners or found.type.marking is Marking.NEVER):
                self._adoption(entry, found)
            return Target(entry, key, found)
        target = Target(entry, key, found, hidden=self._hidden(entry, found, declared))
        self._require_secrets(declaration)
        return self._existing(target, found, declared) if found else self._new(target, "create", declared)

    def _former(self, entry: Entry) -> Found | None:
        """Our object under a key that this address used to have, if the key can be changed in place."""
        for identity in entry.identity.line if key_can_change(entry.declaration.type) else ():
            if identity is entry.identity or identity.newest.declaration.lookup or identity.newest.age == 0:
                continue
            if problem := self._observation.failures.get(identity):
                message = f"it may still have its earlier key, which can't be read: {problem}"
                raise _refusal(entry.declaration, "unreadable", message, problem.remedy)
            for found in self._old.of(identity):
                if (
                    found.live.owner in self._owners
                    and found.id not in self._found_by_key
                    and found.id not in self._claims
                ):
                    return found
        return None

    def _existing(self, target: Target, found: Found, declared: Values) -> Target:
        entry, declaration = target.entry, target.entry.declaration
        after, dropped = self._differences(entry, found, declared)
        forcing = self._forcing(entry, found, after) + [name for name, v in target.key.items() if not is_known(v)]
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
                raise _refusal(
                    declaration, "adopt_would_replace", message, f"Declare {now}. Change it in a later commit."
                )
            return self._changed(target, "adopt", after, dropped=dropped, note=ground, new_owner=self._owners[0])
        if forcing:
            return self._new(target, "replace", declared, forcing)
        if found.live.owner not in (self._owners[0], None):
            note = f"taken over from {found.live.owner}"
            return self._changed(target, "adopt", after, dropped=dropped, note=note, new_owner=self._owners[0])
        return self._changed(target, "update", after, dropped=dropped) if after else target

    def _new(self, target: Target, action: Action, declared: Values, forcing: Collection[str] = ()) -> Target:
        declaration, live = target.entry.declaration, target.found.live.properties if target.found else {}
        after = dict(declared)
        for name, value in declared.items():
            if not lacks_value(value, live.get(name)):
                after[name] = keeping(value, live.get(name))
                continue
            after[name] = masked(value)
            unset = sorted(ref.name for ref in references(declaration.properties[name]) if ref.kind == "parameter")
            unset = [parameter for parameter in unset if parameter not in self._inputs.parameters]
            message = f"`{name}` needs the parameter {unset[0]}, and a new object has no value to keep."
            self._missing(declaration, name, "parameter_unset", message, f"Pass --set {unset[0]}=VALUE.")
        if action == "create":
            return self._changed(target, action, after)
        named = any(entries_for(declaration.address, self._lineage.snapshots[0].tree.removed))
        return self._changed(target, action, after, forcing, fate=Fate(declaration.deletion, named))

    def _changed(
        self, target: Target, action: Action, after: Values, forcing: Collection[str] = (), **more: Any
    ) -> Target:
        entry, found = target.entry, target.found
        shown = after
        if action == "replace" and found:
            shown = {name: target.key[name] for name in forcing if name in target.key and name not in after}
            shown |= differences(found.type, found.live, over_live(entry.declaration, after, found.live.properties), {})
        diff = {}
        for name, value in shown.items():
            hide, before = name in target.hidden, found and found.attribute(name)
            was, now = (None, None) if hide else (before, value)
            diff[name] = Delta(was, now, not is_known(value), hide, name in forcing)
        changing = {name: value for name, value in shown.items() if name in entry.declaration.type.properties}
        upstream = (self.targets[address] for address in entry.declaration.depends_on)
        causes = [t.change.reason for t in upstream if t.change and is_remade(t) and not is_known([shown, target.key])]
        reason = reason_for(self._old, entry, found, changing, causes, self._has_bookmark)
        change = Change(action, reason, entry, self._scope(entry), target.key, found, diff, **more)
        return replace(target, change=change, after=after)

    def _differences(self, entry: Entry, found: Found, declared: Values) -> tuple[Values, Dropped]:
        declaration, live = entry.declaration, found.live
        hidden = set(found.type.hidden(live.properties))
        candidates = droppable(found.type, live, declared, [*declaration.ignore, *((name,) for name in hidden)])
        dropped = still_declared(found.type, live, candidates, self._old.versions(found))
        return differences(found.type, live, over_live(declaration, declared, live.properties), dropped), dropped

    def _forcing(self, entry: Entry, found: Found, after: Values) -> list[str]:
        """A dry run that lacks a secret can't tell whether it changed, and doesn't cry replace."""
        return [
            name
            for name, value in after.items()
            if forces_replace(found.type.properties[name], found.live.properties.get(name), value)
            if not self._missing_secrets(entry.declaration.properties.get(name))
        ]

    def _adoption(self, entry: Entry, found: Found) -> str:
        try:
            ground = why_adoptable(entry.declaration, found)
        except ProviderError as problem:
            raise _refusal(entry.declaration, "unreadable", str(problem), problem.remedy) from None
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

    def _hidden(self, entry: Entry, found: Found | None, declared: Values) -> frozenset[str]:
        kind, live = entry.declaration.type, found.live.properties if found else {}
        names = {*kind.hidden(masked(declared)), *(kind.hidden(live) if found else ())}
        self._inputs.hide([values.get(name) for name in names for values in (declared, live)])
        for version in [entry, *(self._old.entries(found) if found else ())]:
            for name, value in version.declaration.properties.items():
                if any(self._is_hidden(version, ref) for ref in references(value)):
                    names.add(name)
                    self._inputs.hide(
                        declared.get(name) if version is entry and not isinstance(value, dict | list) else None
                    )
        return frozenset(names)

    def _is_hidden(self, entry: Entry, ref: Ref) -> bool:
        if ref.kind != "resource" or ref.name == entry.address or ref.name not in entry.peers:
            return ref.kind == "secret"
        if entry.age == 0:
            return ref.attribute in self.targets[ref.name].hidden
        other = entry.peers[ref.name]
        properties = [found.live.properties for found in self._old.of(other.identity)] or [self._old.version(other)]
        return ref.attribute in other.declaration.type.hidden(properties[0])

    def _require_secrets(self, declaration: Declaration) -> None:
        for name, value in declaration.properties.items():
            for secret in self._missing_secrets(value):
                message = f"`{name}` needs the secret {secret}, which is not set."
                self._missing(
                    declaration, name, "secret_missing", message, f"Set the variable {SECRET_PREFIX}{secret}."
                )

    def _missing_secrets(self, value: Any) -> list[str]:
        return sorted(r.name for r in references(value) if r.kind == "secret" and self._inputs.value(r) is UNKNOWN)

    def _missing(self, declaration: Declaration, name: str, code: str, message: str, remedy: str) -> None:
        report = warning if self._dry_run else error
        address = declaration.address
        self.diagnostics.append(report(code, f"{address}: {message}", remedy, declaration.where(name), address))

    def _scope(self, entry: Entry) -> str:
        assert entry.identity.reach
        return entry.identity.reach.scope


def _refusal(declaration: Declaration, code: str, message: str, remedy: str) -> Failure:
    return Failure(error(code, f"{declaration.address}: {message}", remedy, declaration.location, declaration.address))
