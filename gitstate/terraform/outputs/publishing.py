"""`publish_outputs`: today's outputs, in the old state, for the readers that gitstate doesn't run.

The old state's resources stay as they were, so they fall behind. A plain apply would make again whatever is newer. So
one more resource goes in, whose provider no code has, and Terraform then refuses to plan with that state.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from gitstate.config import Estate, Tree
from gitstate.config.expand.backends import keepers
from gitstate.diagnostics import Diagnostic, Failure, error, some, warning
from gitstate.project.headers import named_environments
from gitstate.sdk import Values
from gitstate.terraform.process.checkout import Toolchain
from gitstate.terraform.process.old_backend import OldBackend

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
        self._backend = OldBackend(toolchain, tree)
        self._old_state()

    @classmethod
    def of(cls, toolchain: Toolchain, tree: Tree) -> Publisher | None:
        """A preview never had a state."""
        is_asked = tree.terraform and tree.terraform.states.publishes
        return cls(toolchain, tree) if is_asked and tree.environment in named_environments(tree.header) else None

    def publish(self, outputs: Values) -> Iterator[Diagnostic]:
        """`outputs` are as a state has them."""
        try:
            old = self._old_state()
            new, withheld = with_outputs(old, outputs)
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
        return state


def with_outputs(old: Values, outputs: Values) -> tuple[dict[str, Any], list[str]]:
    """The state, and the sensitive outputs that are left out of it because it never had them."""
    resources = [each for each in old.get("resources", ()) if not _is_stop(each)]
    stops = [instance for each in old.get("resources", ()) if _is_stop(each) for instance in each["instances"]]
    # The names are noted at the first write, since an output is missing from a state while it is null.
    secret = {name for name, each in old.get("outputs", {}).items() if each.get("sensitive")}
    secret.update(name for each in stops for name in each["attributes"]["input"]["value"])
    withheld = sorted(name for name, each in outputs.items() if each.get("sensitive") and name not in secret)
    noted = {"value": sorted(secret), "type": ["list", "string"]}
    attributes = {"id": "gitstate", "input": noted, "output": noted, "triggers_replace": None}
    stop = {**_STOP, "instances": [{"schema_version": 0, "attributes": attributes}]}
    is_current = len(stops) == 1 and stops[0]["attributes"] == attributes
    kept = {name: each for name, each in outputs.items() if name not in withheld}
    return {**old, "outputs": kept, "resources": old["resources"] if is_current else [*resources, stop]}, withheld


def _is_stop(resource: Values) -> bool:
    return "module" not in resource and all(resource.get(name) == value for name, value in _STOP.items())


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
