"""Refuses code whose objects the next run could not find, or would not know for ours."""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from gitstate.config import Tree
from gitstate.config.terraform.modules import VALUES_FILE
from gitstate.config.terraform.pins import unpinned, unpinned_inside
from gitstate.diagnostics import Diagnostic, error, some, warning
from gitstate.history.export import export
from gitstate.history.files import Files, is_lfs_pointer
from gitstate.project.project import Project
from gitstate.terraform.guards.unstable_keys import keys_from_outside
from gitstate.terraform.process.provider_versions import too_old
from gitstate.terraform.rebuild.evaluation import Evaluation
from gitstate.terraform.rebuild.keys import InstanceError, KeyRules
from gitstate.values.keys import key_text

_READ_UNASKED = re.compile(r"(?:.*/)?(?:(?:terraform|.*\.auto)\.tfvars|(?:.*_)?override\.(?:tf|tofu))(?:\.json)?")


def beyond_the_commit(project: Project) -> Iterator[Diagnostic]:
    """Whatever could make the same commit mean other objects tomorrow, and so orphan today's."""
    yield from unsettled_code(project.tree)
    yield from _not_in_git(project)


def unsettled_code(tree: Tree) -> Iterator[Diagnostic]:
    assert tree.terraform
    code = tree.terraform.code
    yield from unpinned(code)
    yield from too_old(code, KeyRules({}).tables)
    is_blind = not tree.terraform.workspaces and tree.environment != "default"
    for user in code.definitions.values() if is_blind else ():
        if any(value.reads(name, "workspace") for _, value in user.block.walk() for name in ("terraform", "tofu")):
            message = "`terraform.workspace` would be `default` in every environment."
            remedy = "Set `workspaces: true` in the `terraform` section, or use `var.gitstate_environment`."
            yield error("workspace", message, remedy, user.location)


def _not_in_git(project: Project) -> Iterator[Diagnostic]:
    tree, repository, files = project.tree, project.repository, Files(project.own_store)
    nearby = (posixpath.join(tree.folder, path.name) for path in (repository.root / tree.folder).glob("*"))
    for path in filter(_READ_UNASKED.fullmatch, nearby):
        if not files.exists(path) and repository.is_untracked(path):
            message = f"Terraform would read {path} by itself, but git doesn't have it, so this run would not."
            yield error("uncommitted_values", message, "Commit it, or move it away. Pass secrets as TF_VAR_ variables.")
    if not files.exists(path := posixpath.join(tree.folder, VALUES_FILE)) and repository.is_untracked(path):
        yield error("uncommitted_values", f"git doesn't have {path}, so this run would lack its values.", "Commit it.")
    yield from _lfs_pointers(project, files)


def unpinned_within(head: Evaluation) -> Iterator[Diagnostic]:
    return unpinned_inside(head.checkout.settings.code, head.code)


def _lfs_pointers(project: Project, files: Files) -> Iterator[Diagnostic]:
    """Where Git LFS is set up, a checkout has the content in place of each pointer."""
    if pointers := [path for path in project.tree.files if is_lfs_pointer(files.read(path, sys.maxsize))]:
        with TemporaryDirectory(prefix="gitstate-") as folder:
            export(project.repository, project.tree.commit, copy := Path(folder) / "copy")
            pointers = sorted(path for path in pointers if is_lfs_pointer((copy / path).read_bytes()))
    if pointers:
        message = f"The code may read {some(pointers)}, and would get a Git LFS pointer in place of the content."
        yield error("lfs_pointer", message, "Run `git lfs install` and `git lfs pull` here.", project.where)


def duplicates(head: Evaluation) -> Iterator[Diagnostic]:
    first: dict[str, str] = {}
    for address, search in head.searches.items():
        match = head.matches.get(address)  # one instance may name the object that another's address finds
        meant = match.identity if match and search.address else search.slot
        if (other := first.setdefault(meant, address)) != address:
            message = f"it means the same object as {other}: {key_text(search.naming)}."
            yield head.diagnostic(
                head.instances[address], InstanceError("duplicate_key", message, "Give each its own key.")
            )


def unfindable(head: Evaluation, rules: KeyRules) -> Iterator[Diagnostic]:
    """The head's instances whose objects the next run could not find, or not tell from others."""
    yield from duplicates(head)
    yield from keys_from_outside(head, rules)
    for each in head.checkout.probed:
        for name in set(each.table.overrides) - each.block.written:
            message = f"The {name} of the provider {each.name} comes from this machine, so another could build a copy."
            yield warning("provider", message, f"Write `{name}` in its block.")
