"""The values of a project's `outputs`, from the objects as they are now."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from gitstate.config import Ref, masked, references, resolve
from gitstate.diagnostics import Failure, error
from gitstate.history.ranges import resolve_range
from gitstate.plan.model import Plan
from gitstate.plan.planner import make_plan, plan_trees
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.project.snapshots import Past
from gitstate.sdk import Runtime, is_known


@dataclass(frozen=True)
class OutputValue:
    value: Any  # None when it is sensitive
    sensitive: bool


def read_outputs(
    project: Project, names: Collection[str], request: Request, runtime: Runtime
) -> dict[str, OutputValue]:
    plan = _plan(project, names, request, runtime)
    assert plan.lineage
    connections = plan.lineage.connections

    def lookup(ref: Ref) -> Any:
        if ref.kind == "provider":
            return connections.connection(project.tree.providers[ref.name]).attributes[ref.attribute]
        if ref.kind != "resource":
            return request.inputs.value(ref)
        decision = plan.decisions[ref.name]
        if decision.blocked:
            raise Failure(*(diagnostic for diagnostic in plan.diagnostics if diagnostic.severity == "error"))
        if decision.found is None:
            message = f"An output needs {ref.name}, which doesn't exist yet."
            raise Failure(
                error("not_applied", message, "Run `gitstate reconcile` first.", decision.version.declaration.location)
            )
        return decision.found.attribute(ref.attribute)

    outputs = {}
    for name in names:
        declared = project.tree.outputs[name]
        sensitive = any(map(request.inputs.is_hidden, references(declared)))
        value = None if sensitive else masked(resolve(declared, lookup))
        if not is_known(value):
            raise Failure(error("parameter_unset", f"The output `{name}` needs a parameter.", "Pass it with --set."))
        outputs[name] = OutputValue(value, sensitive)
    return outputs


def _plan(project: Project, names: Collection[str], request: Request, runtime: Runtime) -> Plan:
    """History is read only for properties, which may still hold a secret that an earlier commit put there."""
    tree = project.tree
    refs = references([tree.outputs[name] for name in names])
    if any(ref.kind == "resource" and ref.attribute in tree[ref.name].type.properties for ref in refs):
        span = resolve_range(project.repository, f"{tree.commit}..{tree.commit}")
        return make_plan(project, replace(request, span=span), None, runtime)
    return plan_trees(project, tree, Past(), request, runtime)
