"""What would carry over from a team's real state, found out without writing anything."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from gitstate.diagnostics import Diagnostic, Failure, Finding, error
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.sdk import Runtime
from gitstate.terraform.changes import diff_of
from gitstate.terraform.guards import code
from gitstate.terraform.planner import planner_for
from gitstate.terraform.process.program import pulled_state
from gitstate.terraform.process.state_file import Seed
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext

Verdict = Literal["carries_over", "needs_adoption", "new", "refused", "not_found", "other_object", "not_in_code"]

_PROBLEMS: dict[Verdict, tuple[str, str]] = {
    "not_found": (
        "its key finds nothing, so it would be created a second time.",
        "Apply the code with the real state first, so that the object has its key.",
    ),
    "other_object": ("its key finds another object than the state has.", "Give it a key of its own, and apply that."),
    "not_in_code": ("only the state has it, so it would be left behind.", "Apply the code with the real state first."),
}


@dataclass(frozen=True)
class Row:
    address: str
    verdict: Verdict
    changes: tuple[str, ...] = ()  # the attributes that the first apply would change


@dataclass(frozen=True)
class Check:
    project: str
    environment: str
    rows: list[Row]
    diagnostics: list[Diagnostic | Finding]


def check(project: Project, request: Request, runtime: Runtime, state: bytes | None) -> Check:
    """With no `state`, the user's own initialized folder is asked for it."""
    with planner_for(project, request, runtime) as planner:
        head, context = planner.head, planner.context
        folder = project.repository.root / project.tree.folder
        ids = dict(_ids(pulled_state(context.toolchain.program, folder) if state is None else state))
        if lacking := [each for each in planner.notes if isinstance(each, Diagnostic)]:
            raise Failure(*(replace(each, severity="error") for each in lacking))
        head.checkout.prepare()
        head.run()
        found = [
            *planner.notes,
            *code.beyond_the_commit(project),
            *head.refusals.values(),
            *code.unfindable(head, context.rules),
        ]
        planned = head.checkout.plan([Seed(m.instance, m.attributes) for m in head.matches.values()], destroy=False)
        context.inputs.hide(planned.secrets)
        found += planned.errors
        refused, rows = {each.address for each in found if each.severity == "error"}, []
        for address in sorted({*ids, *head.instances}):
            verdict = "refused" if address in refused else _verdict(address, ids, head, context)
            after = planned.instances.get(address) if verdict in ("carries_over", "needs_adoption") else None
            rows.append(Row(address, verdict, tuple(diff_of(after, head, context)) if after else ()))
            if problem := _PROBLEMS.get(verdict):
                found.append(error(verdict, f"{address}: {problem[0]}", problem[1], address=address))
        return Check(project.header.project, project.environment, rows, list(map(context.inputs.scrubbed, found)))


def _verdict(address: str, ids: dict[str, object], head: Evaluation, context: RunContext) -> Verdict:
    if address not in head.instances:
        return "not_in_code"
    if (match := head.matches.get(address)) is None:
        return "not_found" if address in ids else "new"
    # Terraform makes up the ids of attachments and the like, so only their keys can be compared.
    if match.marked and ids.get(address) != match.attributes.get("id"):
        return "other_object"
    return "needs_adoption" if match.marked and match.live.owner not in context.owners else "carries_over"


def _ids(data: bytes) -> Iterator[tuple[str, object]]:
    try:
        for resource in json.loads(data)["resources"]:
            block = ".".join(filter(None, [resource.get("module"), resource["type"], resource["name"]]))
            for each in resource["instances"] if resource["mode"] == "managed" else ():
                key = f"[{json.dumps(each['index_key'], ensure_ascii=False)}]" if "index_key" in each else ""
                yield f"{block}{key}{' (deposed)' * ('deposed' in each)}", each["attributes"].get("id")
    except (ValueError, LookupError, TypeError, AttributeError):
        remedy = "Give what `state pull` prints in a folder that has one."
        raise Failure(error("no_state", "This is not a Terraform state.", remedy)) from None
