"""A change that only follows from something else takes that one's reason, as a service follows its task definition."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from gitstate.changes.model import Reason
from gitstate.config import Tree, references
from gitstate.history.stores import CommitStore
from gitstate.plan.decision import Decision
from gitstate.plan.diff.reasons.edits_upstream import EditsUpstream
from gitstate.plan.diff.reasons.own import reason_for, weightiest
from gitstate.plan.read.lineage import Version
from gitstate.plan.read.old_objects import OldObjects
from gitstate.project.producers import with_producers
from gitstate.project.project import Project
from gitstate.project.snapshots import Snapshot
from gitstate.sdk import UNKNOWN, is_known
from gitstate.values.compare import meets, same
from gitstate.values.inputs import Inputs
from gitstate.values.keep_live import as_last_given


def with_causes(
    project: Project, old: OldObjects, inputs: Inputs, decisions: Mapping[str, Decision]
) -> dict[str, Decision]:
    """`decisions` has each address after all that it depends on."""
    causes = _Causes(project, old, inputs)
    for decision in decisions.values():
        causes.add(decision)
    return causes.decided


class _Causes:
    def __init__(self, project: Project, old: OldObjects, inputs: Inputs) -> None:
        self.decided: dict[str, Decision] = {}
        self._project, self._old, self._inputs = project, old, inputs
        self._by_property: dict[str, dict[str, Reason]] = {}
        self._edits: dict[Snapshot, EditsUpstream] = {}
        self._informed = cache(self._with_producers)

    def add(self, decision: Decision) -> None:
        address, change = decision.version.address, decision.change
        if change:
            declaration = decision.version.declaration
            names = [name for name in change.diff if name in declaration.type.properties and decision.found]
            self._by_property[address] = {name: self._of_property(decision, name) for name in names}
            reason = weightiest([change.reason, *self._by_property[address].values()])
            if decision.is_remade and reason != "config":
                reason = weightiest([reason, *self._of_place(decision)])
            decision = replace(decision, change=replace(change, reason=reason))
        self.decided[address] = decision

    def _of_property(self, decision: Decision, name: str) -> Reason:
        version, written = decision.version, decision.version.declaration.properties.get(name)
        own = reason_for(self._old, version, decision.found, {name: decision.after.get(name)}, ())
        if own == "config" or self._is_only_unset(decision, name) or self._is_set_by_parameter(decision, name):
            return "config"
        if not any(ref.kind == "resource" for ref in references(written)):
            return own
        changing = weightiest([own, *self._in_this_run(written)])
        return changing if changing == "config" else weightiest([changing, *self._already_made(version, [name])])

    def _of_place(self, decision: Decision) -> Iterator[Reason]:
        """An object that is missing may have gone with what it was in."""
        declaration = decision.version.declaration
        fixed = [name for name in declaration.properties if declaration.type.properties[name].immutable is True]
        yield from self._in_this_run([declaration.key, *(declaration.properties[name] for name in fixed)])
        yield from () if decision.found else self._already_made(decision.version, [*declaration.key, *fixed])

    def _is_only_unset(self, decision: Decision, name: str) -> bool:
        """Whether it shows as changing only because the run lacks a secret, so no drift is known."""
        refs = references(decision.version.declaration.properties.get(name))
        after = decision.after.get(name)
        if is_known(after) or not any(ref.kind == "secret" and self._inputs.value(ref) is UNKNOWN for ref in refs):
            return False
        assert decision.found
        spec, live = decision.found.type.properties[name], decision.found.live.properties.get(name)
        rest = as_last_given(spec, after, live)
        return not is_known(rest) or meets(spec, live, rest)

    def _is_set_by_parameter(self, decision: Decision, name: str) -> bool:
        """Not if the object has the run's parameters already, and differs elsewhere in the property."""
        version, given = decision.version, self._inputs.parameters
        written = version.declaration.properties.get(name)
        if not (decision.found and any(ref.kind == "parameter" and ref.name in given for ref in references(written))):
            return False
        spec, live = decision.found.type.properties[name], decision.found.live.properties.get(name)
        return not same(
            spec, as_last_given(spec, self._old.values_of(version).get(name), live), decision.after.get(name)
        )

    def _in_this_run(self, value: Any) -> Iterator[Reason]:
        """The reasons of the changes that give a value's references a new worth."""
        for ref in references(value):
            other = self.decided.get(ref.name) if ref.kind == "resource" else None
            if other and other.late:
                awaited = (self.decided[address].change for address in other.version.declaration.depends_on)
                yield from (change.reason for change in awaited if change)
            elif other and other.change and other.found and not other.is_remade:
                if other.referent.attribute(ref.attribute) != other.found.attribute(ref.attribute):
                    output, reasons = other.found.type.outputs.get(ref.attribute), self._by_property[ref.name]
                    sources = output.changes_with if output else (ref.attribute,)
                    yield from [reasons[name] for name in sources if name in reasons] or [other.change.reason]
            elif other and other.change and not self._is_foreseen(other, ref.attribute):
                yield other.change.reason

    def _is_foreseen(self, remade: Decision, attribute: str) -> bool:
        """Whether a replacement leaves an attribute as it is, as it does an ARN that the key gives."""
        return remade.found is not None and remade.referent.attribute(attribute) == remade.found.attribute(attribute)

    def _already_made(self, version: Version, names: Iterable[str]) -> Iterator[Reason]:
        """For changes that another project's run has made or will make, or a run of ours that was cut short."""

        def written(each: Version) -> list[Any]:
            return [each.declaration.properties.get(name, each.declaration.key.get(name)) for name in names]

        for earlier in version.identity.versions:
            snapshot = earlier.snapshot
            if (snapshot.is_base or snapshot.is_bookmark) and self._since(snapshot).reach(
                *map(written, (earlier, version))
            ):
                yield "config" if snapshot.is_base else "history"

    def _since(self, snapshot: Snapshot) -> EditsUpstream:
        if snapshot not in self._edits:
            head = self._old.lineage.snapshots[0].tree
            is_same = snapshot.tree.commit == head.commit  # so no other project differs, and none is loaded
            informed = (lambda tree, is_head: tree) if is_same else self._informed
            self._edits[snapshot] = EditsUpstream(snapshot.tree, head, self._inputs.parameters, informed)
        return self._edits[snapshot]

    def _with_producers(self, tree: Tree, is_head: bool) -> Tree:
        project = self._project
        return with_producers(tree, project.store if is_head else CommitStore(project.repository, tree.commit or ""))
