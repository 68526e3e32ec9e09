"""Refuses a `terraform_remote_state` that Terraform reads itself, if that state may be of a root that gitstate runs."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterator
from dataclasses import replace

from gitstate.config import Estate, Tree
from gitstate.config.expand.backends import Keeper, keepers, written_backend
from gitstate.config.expand.remote_states import setting
from gitstate.config.terraform.state_blocks import REMOTE_STATE
from gitstate.config.terraform.states import ANY, DEFAULT_WORKSPACE, Backend, State, flattened
from gitstate.diagnostics import Diagnostic, error, some
from gitstate.history.files import Store
from gitstate.history.stores import CommitStore, repository_of
from gitstate.sdk import UNKNOWN, Values
from gitstate.terraform.process.checkout import Checkout
from gitstate.terraform.process.plan_json import ShownPlan, block_of

_OPENS_A_BACKEND = r'backend[" ]|cloud[" ]*[:{]'


def stale_states(checkout: Checkout, planned: ShownPlan, has_history: bool = True) -> Iterator[Diagnostic]:
    """The plan has what each block came to, even where the code computes it, or a remote module has the block."""
    tree, code, states = checkout.tree, checkout.code, checkout.settings.states
    for name in sorted(states.assumed & checkout.from_environment):
        message = f"TF_VAR_{name.removeprefix('var.')} may change which project a `{REMOTE_STATE}` block reads."
        remedy = "Give the value under `var_files`, or name the project under `remote_state`."
        yield error("remote_state", message, remedy, code.location(name))
    known: list[Keeper] | None = None
    for each in (*planned.data, *planned.postponed):
        address, block = each["address"], block_of(each["address"])
        if each["type"] != REMOTE_STATE or not states.foreign.isdisjoint([address, block]):
            continue
        known = _keepers(tree, has_history) if known is None else known
        state = _state(each["values"], tree.folder)
        sure = [keeper.owner for keeper in known if keeper.surely_keeps(state)]
        if owners := sure or [keeper.owner for keeper in known if keeper.may_keep(state)]:
            named = block + address[address.rindex("[") :] if address.endswith('"]') else block
            yield _refusal(address, named, owners, bool(sure), checkout)


def _refusal(address: str, named: str, owners: list[str], is_sure: bool, checkout: Checkout) -> Diagnostic:
    block, reads = block_of(address), "reads" if is_sure else "may read"
    message = f"{address} {reads} the old state of {some(owners)}, which gitstate's runs don't keep up to date."
    if block in checkout.settings.code.definitions:
        remedy = (
            f"Say which project it means, and it gets today's outputs:\n{setting(named, owners[0])}\n"
            "Write `false` there if it is another root's state, or if that project has `publish_outputs`."
        )
    else:
        remedy = (
            "It is in a remote module. Copy that into the repository. Or, if it is another root's state, or that "
            f"project has `publish_outputs`, add:\n{setting(block, 'false')}"
        )
    return error("remote_state", message, remedy, checkout.settings.code.location(block), address)


def _state(values: Values, folder: str) -> State:
    kind, config, workspace = (values.get(name) for name in ("backend", "config", "workspace"))
    kind, workspace = (ANY if each is UNKNOWN else each or DEFAULT_WORKSPACE for each in (kind, workspace))
    if config is UNKNOWN:
        return State(kind, {"": ANY})
    return Backend(kind, flattened(json.loads(json.dumps(config or {}, default=lambda _: ANY))), folder).state(
        workspace
    )


def _keepers(tree: Tree, has_history: bool) -> list[Keeper]:
    """A project's `backend` block may have been taken out as it moved, while its readers still name that state."""
    assert tree.terraform
    store = tree.terraform.store
    known = keepers(store, Estate.of(store).headers, tree.environment)
    former = {
        folder: _last_backend(store, folder) if has_history else None for folder in {each.folder for each in known}
    }
    return [*known, *(replace(each, backend=backend) for each in known if (backend := former[each.folder]))]


def _last_backend(store: Store, folder: str) -> Backend | None:
    repository = repository_of(store)
    if written_backend(store, folder) or not (tip := store.commit or repository.commit("HEAD")):
        return None
    escaped = "".join(f"\\{char}" if char in "*?[\\" else char for char in folder)
    paths = [f":(top,glob){posixpath.join(escaped, name)}" for name in ("*.tf", "*.tofu", "*.tf.json", "*.tofu.json")]
    commits = [tip, *filter(None, map(repository.first_parent, repository.edits(tip, (), paths, _OPENS_A_BACKEND)))]
    return next(filter(None, (written_backend(CommitStore(repository, commit), folder) for commit in commits)), None)
