"""One folder's verdict. Each refusal that needs only the code is the very function that a run calls."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gitstate.config import Tree, load, read_header
from gitstate.config.terraform.code import Code
from gitstate.diagnostics import Diagnostic, Failure, Location, error, warning
from gitstate.history.files import Files
from gitstate.project.headers import checked_name, config_path, sample_environments
from gitstate.project.project import Project
from gitstate.project.validate import merged_problems
from gitstate.terraform.assess.evaluate.expressions import Exhausted
from gitstate.terraform.assess.evaluate.scopes import MOST_STEPS
from gitstate.terraform.assess.folder import Folder, opened
from gitstate.terraform.assess.installed import with_installed
from gitstate.terraform.assess.prediction import Prediction
from gitstate.terraform.assess.rehearsal import rehearse
from gitstate.terraform.assess.terragrunt import terragrunt
from gitstate.terraform.assess.undeclared import undeclared
from gitstate.terraform.assess.variables import unset_variables
from gitstate.terraform.guards.code import beyond_the_commit, unsettled_code
from gitstate.terraform.process.module_pins import on_branches
from gitstate.terraform.process.plan_json import block_of
from gitstate.terraform.rebuild.keys import KeyRules

UNSEEN = "module_unseen"


@dataclass(frozen=True)
class Assessment:
    diagnostics: list[Diagnostic]

    @property
    def ready(self) -> bool:
        return not any(each.severity == "error" for each in self.diagnostics)

    @property
    def unseen_modules(self) -> list[str]:
        """The calls whose code is not here, and so is no part of the verdict."""
        return list(dict.fromkeys(each.address or "" for each in self.diagnostics if each.code == UNSEEN))


def assess(directory: Path, environment: str | None) -> Assessment:
    """With no environment given, for each that a gitstate.yaml declares."""
    try:
        with opened(directory) as folder:
            return Assessment([folder.shown(each) for each in _in_folder(folder, environment)])
    except Failure as failure:
        return Assessment(list(failure.diagnostics))


def _in_folder(folder: Folder, environment: str | None) -> list[Diagnostic]:
    if found := list(terragrunt(folder)):
        return found
    try:
        declared = sample_environments(read_header(Files(folder.store), folder.path))
        names = [checked_name(environment, "an environment")] if environment and folder.has_config else declared
        return merged_problems({name: _in_environment(folder, name) for name in names})
    except Failure as failure:
        return list(failure.diagnostics)


def _in_environment(folder: Folder, environment: str) -> list[Diagnostic]:
    where = Location(config_path(folder.path))
    if not any(name.removesuffix(".json").endswith((".tf", ".tofu")) for name in folder.store.entries(folder.path)):
        remedy = "Name a root module's folder with -C."
        return [error("terraform_code", "There is no .tf file in this folder.", remedy, Location(folder.path or "."))]
    try:
        tree = load(Files(folder.store), folder.path, environment)
    except Failure as failure:
        return list(failure.diagnostics)
    if not tree.declared:
        return [error("unknown_environment", f"There is no environment `{environment}`.", "Leave out --env.", where)]
    if not tree.terraform:
        remedy = "Put a gitstate.yaml with only `version` and `project` in a root module's folder."
        return [error("not_terraform", f"{tree.header.project} is not a Terraform project.", remedy, where)]
    code = with_installed(folder, tree.terraform)
    try:
        return [*code.problems] or [*_of_code(folder, tree, code)]
    except Exhausted:
        message = f"Working out this code's loops takes more than {MOST_STEPS:,} steps, so it is not assessed."
        return [error("limit", message, "`gitstate tf plan` has no such limit.", Location(folder.path or "."))]


def _of_code(folder: Folder, tree: Tree, code: Code) -> Iterator[Diagnostic]:
    assert tree.terraform
    if folder.repository:
        yield from beyond_the_commit(Project(folder.repository, folder.store, tree.environment))
    else:
        yield from unsettled_code(tree)
    with suppress(OSError, ValueError):  # the modules are not in `.terraform`
        yield from on_branches(folder.top, tree.terraform.code, code) if code is not tree.terraform.code else ()
    yield from undeclared(code)
    rules = KeyRules(tree.terraform.keys)
    prediction = Prediction(tree, code, rules)
    from_environment, notes = unset_variables(folder, code)
    yield from notes
    try:
        found = list(rehearse(folder, tree, prediction, rules, from_environment))
    except Failure as failure:
        found = list(failure.diagnostics)
    yield from _by_block(found)
    yield from _unseen(prediction)
    if not (code.named("resource") or code.closed):
        remedy = "If that is not meant, check the folder and its files."
        yield warning("no_resources", "This code has no `resource` block.", remedy)


def _by_block(diagnostics: list[Diagnostic]) -> Iterable[Diagnostic]:
    """Of a loop's instances, only the first with each kind of problem."""
    first: dict[object, Diagnostic] = {}
    for each in diagnostics:
        is_alike = each.address and each.code != "key_from_outside"  # which has each cause once already
        first.setdefault((each.code, block_of(each.address or "")) if is_alike else each, each)
    return first.values()


def _unseen(prediction: Prediction) -> Iterator[Diagnostic]:
    for name in (name for name in prediction.code.closed if name in prediction.called):
        call = prediction.code.definitions[name]
        source = call.block.literal("source") or "its source"
        message = f"{name}: the code of {source} is not here, so it was not assessed."
        remedy = "Run `tofu get` or `terraform get` in this folder, and assess it again."
        yield warning(UNSEEN, message, remedy, call.location, name)
