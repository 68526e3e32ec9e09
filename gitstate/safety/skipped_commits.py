"""Guards for a `keep` or a `protect` that only a commit which doesn't count has said."""

from __future__ import annotations

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from gitstate.changes.deletion_policy import matches
from gitstate.changes.model import Change
from gitstate.config import Tree, limits, load
from gitstate.config.cautions import Caution, cautions_in
from gitstate.config.outline import block_of
from gitstate.config.yaml.document import decoded
from gitstate.diagnostics import Failure, Finding, Location
from gitstate.history.differences import changed_paths, commits_since
from gitstate.history.files import FileError, Files
from gitstate.history.stores import CommitStore
from gitstate.project.headers import config_path
from gitstate.safety.findings.unseen import CautionSkipped, SquashWouldDelete
from gitstate.safety.proposal import History, Proposal

_ENDINGS = (".yaml", ".yml", ".json", ".tf", ".tofu", ".tfvars")


def unheeded(proposal: Proposal) -> Iterator[Finding]:
    """A later commit that loads, and declares the resource, has the last word."""
    deletes: dict[Tree, list[Change]] = defaultdict(list)
    for doomed in proposal.doomed:
        if doomed.is_plain_delete:
            deletes[doomed.tree].append(doomed.change)
    for tree, changes in deletes.items():
        for caution, location, loaded in _skipped_since(tree, proposal.history):
            if spared := {each: None for each in changes if _is_about(caution, each.address, tree, loaded)}:
                changes = [each for each in changes if each not in spared]
                yield CautionSkipped(tuple(spared), location, loads=loaded is not None)


def lost_by_squash(proposal: Proposal) -> Iterator[Finding]:
    for policy in ("keep", "forget"):
        if subjects := tuple(subject for subject, said in proposal.spared_by_branch if said == policy):
            yield SquashWouldDelete(subjects, policy)


def _skipped_since(tree: Tree, history: History) -> Iterator[tuple[Caution, Location, Tree | None]]:
    """What each such commit added, and its tree if it loads."""
    repository = history.project.repository
    watched = history.project.files.watched | {f":(top,literal){path}" for path in tree.files}
    for commit in commits_since(repository, tree.commit, history.tip, watched) if tree.commit and history.tip else ():
        if commit in history.counted or (parent := repository.first_parent(commit)) is None:
            continue
        store, loaded = CommitStore(repository, commit), None
        files = Files(store)
        folder = tree.folder if _text(files, config_path(tree.folder)) else repository.folder
        with suppress(Failure):
            loaded = load(files, folder, tree.environment, past=True)
        loaded = None if commit in history.invalid else loaded
        if loaded and history.reads_branches:
            continue
        paths = sorted(
            p for p in changed_paths(repository, parent, store, watched | files.watched) if p.endswith(_ENDINGS)
        )
        earlier = Files(CommitStore(repository, parent))
        before = {caution for path in paths for caution, _ in cautions_in(path, _text(earlier, path))}
        for path in paths:
            for caution, line in cautions_in(path, _text(files, path)):
                if caution not in before and (caution.is_exact or not loaded):
                    yield caution, Location(path, line, commit), loaded


def _text(files: Files, path: str) -> str:
    try:
        return decoded(files.read(path, limits.PROVIDER_FILE_BYTES))
    except FileError:
        return ""


def _is_about(caution: Caution, address: str, last: Tree, loaded: Tree | None) -> bool:
    """`last` declared the address, and `loaded` has the caution. One that loads gets no benefit of the doubt."""
    name, block = caution.name, block_of(address)
    if caution.scope == "removed":
        plain = address.replace('"', "")
        if any(matches(form, each) for form in (name, f"{name}.*") for each in (plain, block)):
            return True
        return not loaded and not _has(last, name) and bool(difflib.get_close_matches(name, [plain], cutoff=0.85))
    if loaded and not _has(loaded, address):
        return False
    match caution.scope:
        case "environment":
            return fnmatchcase(last.environment, name)
        case "block":
            return f".{name}." in f".{block}."
        case "object":
            return name in re.split(r"[\[/\]]", address)
    return True


def _has(tree: Tree, address: str) -> bool:
    if not tree.terraform:
        return address in tree.resources
    code, block = tree.terraform.code, block_of(address)
    return block in code.definitions or any(block.startswith(f"{call}.") for call in code.closed)
