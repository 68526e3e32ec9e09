"""`gitstate outputs` for a root module: the values of its `output` blocks, from the objects as they are now."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from gitstate.config import Tree, leaves
from gitstate.diagnostics import Failure, Refused, error, errors_in, some
from gitstate.plan.outputs import OutputValue
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.sdk import UNKNOWN, Runtime, is_known
from gitstate.terraform.guards.code import beyond_the_commit
from gitstate.terraform.guards.stale_states import stale_states
from gitstate.terraform.planner import Planner, planner_for
from gitstate.terraform.process.plan_json import ShownPlan
from gitstate.terraform.process.probes import OUTPUTS


def output_names(tree: Tree) -> list[str]:
    assert tree.terraform
    return [each.block.labels[0] for each in tree.terraform.code.named("output").values() if not each.module.call]


def read_outputs(
    project: Project, names: Collection[str], request: Request, runtime: Runtime
) -> dict[str, OutputValue]:
    """One whose block says `sensitive` is not worked out at all."""
    assert project.tree.terraform
    request.check_parameters(project.tree)
    blocks = {name: project.tree.terraform.code.definitions[f"output.{name}"].block for name in names}
    values = dict.fromkeys(names, OutputValue(None, True))
    if shown := [name for name in names if blocks[name].arguments.get("sensitive", "false") == "false"]:
        if problems := list(beyond_the_commit(project)):
            raise Failure(*problems)
        with planner_for(project, request, runtime) as planner:
            planned = _evaluated(planner, shown)
            values |= {name: _value(name, planner, planned) for name in shown}
    return values


def _evaluated(planner: Planner, names: Collection[str]) -> ShownPlan:
    head, inputs = planner.head, planner.context.inputs
    head.checkout.prepare()
    head.checkout.ask_for(names)
    head.run({OUTPUTS})
    if problems := errors_in([*planner.notes, *head.refusals.values()]):
        raise Refused(*map(inputs.scrubbed, problems))
    planned = head.checkout.evaluate(head.seeds, {OUTPUTS}, probing=False)
    inputs.hide(planned.secrets)
    if errors := [*planned.errors, *stale_states(head.checkout, planned)]:
        raise Failure(*errors)
    return planned


def _value(name: str, planner: Planner, planned: ShownPlan) -> OutputValue:
    head, context, output = planner.head, planner.context, f"output.{name}"
    blocks = head.code.sources(output, frozenset({"value"}))
    owners = {address: match.live.owner for address, match in head.matches.items() if match.shows_owner}
    allowed = {*context.owners, *([None, head.checkout.settings.adopt] if head.checkout.settings.adopt else [])}
    lacking = [
        address
        for address, each in planned.instances.items()
        if each.block in blocks and (each.before is None or owners.get(address, head.tree.owner) not in allowed)
    ]
    value = planned.outputs.get(name) if isinstance(planned.outputs, Mapping) else UNKNOWN
    if lacking or not is_known(value):
        cause = f"needs {some(lacking)}, which this project has yet to make" if lacking else "is not known yet"
        remedy = "Run `gitstate tf apply` first, also for the projects that this one reads."
        raise Failure(error("not_applied", f"The output `{name}` {cause}.", remedy, head.code.location(output)))
    marks = planned.output_marks.get(name) if isinstance(planned.output_marks, Mapping) else planned.output_marks
    is_secret = True in leaves(marks) or context.inputs.holds_secret(value)
    is_secret |= (output, "value") in head.state_only.with_credentials()
    return OutputValue(None if is_secret else value, is_secret)
