"""The values of a project's `outputs`, from the objects as they are now."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gitstate.config import Tree, masked, references
from gitstate.config.lookup_types import is_list
from gitstate.diagnostics import Diagnostic, Failure, Refused, error, errors_in
from gitstate.history.ranges import resolve_range
from gitstate.live.connections import Connections
from gitstate.live.resolver import Referent
from gitstate.plan.bind_providers import connect
from gitstate.plan.decision import Decision
from gitstate.plan.find import FoundObjects
from gitstate.plan.other_projects import explaining
from gitstate.plan.read.others import OtherProjects
from gitstate.plan.remove.moves import Moves
from gitstate.plan.remove.postponed import Postponed
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.project.record import Record
from gitstate.project.snapshots import Past, read_past
from gitstate.sdk import Runtime, is_known
from gitstate.values.keys import key_can_change


@dataclass(frozen=True)
class OutputValue:
    value: Any  # None when it is sensitive
    sensitive: bool


def read_outputs(
    project: Project, names: Collection[str], request: Request, runtime: Runtime, read_record: Callable[[], Record]
) -> dict[str, OutputValue]:
    """The record is read only if a lookup by tags finds nothing: another project may have retagged its object."""
    tree, inputs, past = project.tree, request.inputs, Past()
    request.check_parameters(tree)
    refs = [ref for ref in references([tree.outputs[name] for name in names]) if ref.kind == "resource"]
    # History is read only for properties, which may still hold a secret that an earlier commit put there.
    if any(ref.attribute in tree[ref.name].type.properties for ref in refs):
        span = resolve_range(project.repository, f"{tree.commit}..{tree.commit}")
        past = read_past(project, span, None, request.lookback)
    if errors_in(past.diagnostics):
        raise Failure(*past.diagnostics)
    connections = Connections(runtime)

    def find(head: Tree, past: Past) -> tuple[Tree, FoundObjects, dict[str, Decision]]:
        head, snapshots, _ = connect(project.tree, head, past.snapshots, connections, inputs)
        objects = FoundObjects(head, connections, snapshots, is_whole=True, others=OtherProjects(project, None))
        return head, objects, objects.decisions(inputs, Moves(project, objects.old, inputs).moved_here)

    tree, objects, decisions = find(tree, past)
    by_tags = (address for address, each in tree.resources.items() if each.lookup and key_can_change(each.type))
    lost = [address for address in by_tags if not decisions[address].found]
    if lost and project.siblings and not all(decisions[ref.name].found for ref in refs):
        with suppress(Failure):  # that the object is missing says more
            project.record = read_record()
        if informed := explaining(project, project.tree, past, lost):
            tree, objects, decisions = find(*informed)

    def referent(address: str) -> Referent:
        decision = decisions[address]
        if decision.blocked:
            problems = [problem for each in decisions.values() for problem in each.problems]
            problems += Postponed(objects.old, decisions, ()).diagnostics()
            raise Refused(*map(inputs.scrubbed, errors_in(problems)))
        if decision.found is None:
            message, remedy = f"An output needs {address}, which doesn't exist yet.", "Run `gitstate reconcile` first."
            if producer := decision.version.declaration.producer:
                remedy = f"Apply {producer.tree.owner} first."
            if is_list(decision.version.declaration.type):
                message = f"An output needs the list {address}, of which config declares more than exists yet."
                remedy = next((each.message for each in decision.problems if isinstance(each, Diagnostic)), remedy)
            raise Failure(error("not_applied", message, remedy, decision.version.declaration.location))
        return Referent(decision.found)

    resolver, outputs = connections.resolver(tree, referent, inputs), {}
    for name in names:
        sensitive = any(map(inputs.is_hidden, references(tree.outputs[name])))
        value = None if sensitive else masked(resolver.value(tree.outputs[name]))
        if not is_known(value):
            raise Failure(error("parameter_unset", f"The output `{name}` needs a parameter.", "Pass it with --set."))
        outputs[name] = OutputValue(value, sensitive)
    return outputs
