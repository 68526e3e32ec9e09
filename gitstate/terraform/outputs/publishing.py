"""`publish_outputs`: today's outputs, in the old state, for the readers that gitstate doesn't run.

The old state's resources stay as they were, so they fall behind. A plain apply would make again whatever is newer. So
one more resource goes in, whose provider no code has, and Terraform then refuses to plan with that state.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from typing import Any

from gitstate.config import Estate, Tree
from gitstate.config.expand.backends import keepers
from gitstate.diagnostics import Diagnostic, Failure, error, some, warning
from gitstate.project.headers import named_environments
from gitstate.sdk import Values
from gitstate.terraform.process.addresses import steps_of
from gitstate.terraform.process.checkout import Toolchain
from gitstate.terraform.process.old_backend import OldBackend
from gitstate.terraform.rebuild.renames import moves_in
from gitstate.terraform.rebuild.state_only.kinds import is_state_only

_STOP = {
    "mode": "managed",
    "type": "terraform_data",
    "name": "gitstate_runs_this_root",
    "provider": 'provider["terraform.io/builtin/terraform"].use_gitstate_tf_instead',
}


class Publisher:
    """It is made before the run's first write, and raises `Failure` then if there is nowhere to publish."""

    def __init__(self, toolchain: Toolchain, tree: Tree) -> None:
        _check_alone(tree)
        self._tree, self._backend = tree, OldBackend(toolchain, tree)
        self._old_state()

    @classmethod
    def of(cls, toolchain: Toolchain, tree: Tree) -> Publisher | None:
        """A preview never had a state."""
        is_asked = tree.terraform and tree.terraform.states.publishes
        return cls(toolchain, tree) if is_asked and tree.environment in named_environments(tree.header) else None

    def publish(self, outputs: Values, unknown: Collection[str] = ()) -> Iterator[Diagnostic]:
        """`outputs` are as a state has them. The `unknown` ones, which only an apply gives, stay as they are."""
        try:
            old = self._old_state()
            kept = {name: each for name, each in old.get("outputs", {}).items() if name in unknown}
            outputs = {name: each for name, each in outputs.items() if name not in unknown} | kept
            new, withheld = with_outputs(old, outputs, self._tree.owner)
            if new != old:
                self._backend.push({**new, "serial": old["serial"] + 1})
        except Failure as failure:
            yield from failure.diagnostics
            return
        if withheld:
            message = f"The old state never held the sensitive output {some(withheld)}, so that is not published."
            yield warning("not_published", message, "Have its readers get it from where the code stores it.")

    def _old_state(self) -> dict[str, Any]:
        try:
            state: dict[str, Any] = json.loads(self._backend.pull() or b"{}")
        except ValueError:
            state = {}
        if state.get("version") != 4 or not state.get("lineage") or not state.get("serial"):
            message = "`publish_outputs` is set, and the backend has no state to put them in."
            remedy = "Check the `backend` block, and `backend` and `workspaces` in the `terraform` section."
            raise Failure(error("not_published", message, remedy))
        _check_ours(state, self._tree)
        return state


def with_outputs(old: Values, outputs: Values, owner: str) -> tuple[dict[str, Any], list[str]]:
    """The state, and the sensitive outputs that are left out of it because it never had them."""
    resources = [each for each in old.get("resources", ()) if not _is_stop(each)]
    stops = _stops(old)
    # The names are noted at the first write, since an output is missing from a state while it is null.
    secret = {name for name, each in old.get("outputs", {}).items() if each.get("sensitive")}
    secret.update(name for each in stops for name in each["attributes"]["input"]["value"])
    withheld = sorted(name for name, each in outputs.items() if each.get("sensitive") and name not in secret)
    noted = {"value": sorted(secret), "type": ["list", "string"]}
    attributes = {"id": owner, "input": noted, "output": noted, "triggers_replace": None}
    stop = {**_STOP, "instances": [{"schema_version": 0, "attributes": attributes}]}
    is_current = len(stops) == 1 and stops[0]["attributes"] == attributes
    kept = {name: each for name, each in outputs.items() if name not in withheld}
    return {**old, "outputs": kept, "resources": old["resources"] if is_current else [*resources, stop]}, withheld


def _is_stop(resource: Values) -> bool:
    return "module" not in resource and all(resource.get(name) == value for name, value in _STOP.items())


def _stops(state: Values) -> list[Values]:
    return [instance for each in state.get("resources", ()) if _is_stop(each) for instance in each["instances"]]


def _check_ours(state: Values, tree: Tree) -> None:
    """With a wrong key, or a copied `backend` block, it would stop another root's plans and take its outputs away."""
    assert tree.terraform
    code, owners = tree.terraform.code, {each["attributes"]["id"] for each in _stops(state)}
    real = [
        each for each in state.get("resources", ()) if each["mode"] == "managed" and not is_state_only(each["type"])
    ]
    theirs = {steps_of(each.get("module") or f"{each['type']}.{each['name']}")[0].name for each in real}
    ours = {*code.definitions, *(move.origin[0].name for move in moves_in(code) if not move.within)}
    remedy = "Check the `backend` block, and `backend` and `workspaces` in the `terraform` section. If they are right, "
    if others := sorted(owners.difference(tree.owners)):
        message = f"The backend's state has the outputs of {some(others)}, and not those of {tree.owner}."
        raise Failure(error("not_published", message, f"{remedy}`state rm {_STOP['type']}.{_STOP['name']}` there."))
    if theirs and not owners and theirs.isdisjoint(ours):
        message = f"The backend's state has {some(sorted(theirs))}, and nothing that this code declares."
        raise Failure(error("not_published", message, f"{remedy}add a `moved` block from one of those."))


def _check_alone(tree: Tree) -> None:
    """A copied folder, or a second environment, would put its own outputs in another's state."""
    assert tree.terraform
    store = tree.terraform.store
    known = keepers(store, Estate.of(store).headers, tree.environment)
    states = [each.backend.state(each.workspace) for each in known if each.owner == tree.owner]
    if others := [each.owner for each in known if each.owner != tree.owner and any(map(each.surely_keeps, states))]:
        message = f"{tree.owner} would publish its outputs to a state that is also that of {some(others)}."
        remedy = "Give each its own, with `workspaces` or `backend` in the `terraform` section."
        raise Failure(error("not_published", message, remedy))
