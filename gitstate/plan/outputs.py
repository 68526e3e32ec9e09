"""The values of a project's `outputs`, from the objects as they are now."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from gitstate.config import Ref, masked, references, resolve
from gitstate.diagnostics import Failure, error
from gitstate.plan.past import Past
from gitstate.plan.planner import Request, plan_trees
from gitstate.plan.project import Project
from gitstate.sdk import Runtime, is_known


@dataclass(frozen=True)
class OutputValue:
    value: Any  # None when it is sensitive
    sensitive: bool


def read_outputs(project: Project, names: Iterable[str], request: Request, runtime: Runtime) -> dict[str, OutputValue]:
    plan = plan_trees(project, project.tree, Past(), request, runtime)
    assert plan.lineage
    connections = plan.lineage.connections

    def lookup(ref: Ref) -> Any:
        if ref.kind == "provider":
            return connections.connection(project.tree.providers[ref.name]).attributes[ref.attribute]
        if ref.kind != "resource":
            return request.inputs.value(ref)
        target = plan.targets[ref.name]
        if target.blocked:
            raise Failure(*(diagnostic for diagnostic in plan.diagnostics if diagnostic.severity == "error"))
        if target.found is None:
            message = f"An output needs {ref.name}, which doesn't exist yet."
            raise Failure(
                error("not_applied", message, "Run `gitstate reconcile` first.", target.entry.declaration.location)
            )
        return target.found.attribute(ref.attribute)

    def is_hidden(ref: Ref) -> bool:
        return ref.hidden or (ref.kind == "resource" and ref.attribute in plan.targets[ref.name].hidden)

    outputs = {}
    for name in names:
        declared = project.tree.outputs[name]
        sensitive = any(map(is_hidden, references(declared)))
        value = None if sensitive else masked(resolve(declared, lookup))
        if not is_known(value):
            raise Failure(error("parameter_unset", f"The output `{name}` needs a parameter.", "Pass it with --set."))
        outputs[name] = OutputValue(value, sensitive)
    return outputs
