"""The owners that have a record and have left the config, so that no run would ever see to their objects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from gitstate.config import CONFIG_NAME, Header, Tree, declares, load
from gitstate.config.loader import is_root_module
from gitstate.coordination.record import StoredRecord, recorded_owners
from gitstate.diagnostics import Diagnostic, Failure, Location, error
from gitstate.history.branches import unmerged_branch
from gitstate.history.files import Files, Store
from gitstate.history.refs import RUNS, LocalRefs, Refs, places_in
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore
from gitstate.project.departed import Sighting, last_seen, seen_in
from gitstate.project.headers import config_path, headers, is_below, named_environments
from gitstate.project.project import Project

Headers = Mapping[str, Header | None]  # by folder


@dataclass(frozen=True)
class Gone:
    environment: str
    last: Sighting
    folder: str | None  # where its project is now, if that has not gone too

    @property
    def place(self) -> str:
        return self.last.folder if self.folder is None else self.folder

    @property
    def owner(self) -> str:
        return f"{self.last.header.project}/{self.environment}"


def gone_owners(places: Sequence[Refs], store: Store, tip: str, now: Headers, only: str | None = None) -> list[Gone]:
    """With `only`, leave out the environments of the other projects that remain, whose own runs report them."""
    folders = {header.project: folder for folder, header in now.items() if header}
    found = []
    recorded = {owner: place for place in reversed(places) for owner in recorded_owners(place)}
    for owner, refs in recorded.items():
        name, _, environment = owner.partition("/")
        folder = folders.get(name)
        header = None if folder is None else now[folder]
        if header and (declares(header, environment) or only not in (None, name)):
            continue
        last = _departure(refs, tip, name, environment, folder)
        if last and now.get(last.folder, True) is not None:  # a config that is only broken has not left
            gone = Gone(environment, last, folder)
            found += [] if _was_taken_over(refs, tip, gone) else [gone]
    taken = {owner for tree in _trees(store, now, found) for owner in tree.takes_over} if found else set()
    return [gone for gone in found if gone.owner not in taken]


def gone_below(top: Repository, head: Store) -> list[Diagnostic]:
    """An error for each that was in or below the repository's folder."""
    now = dict(headers(head))
    stays_local = now and all(header and header.lock in ("file", "none") for header in now.values())
    gone = gone_owners([LocalRefs(top)] if stays_local else places_in(top), head, head.commit or "", now)
    return [left_config(top, each) for each in gone if is_below(each.place, top.folder)]


def left_config(repository: Repository, gone: Gone) -> Diagnostic:
    owner = gone.owner
    remedy = (
        f"Delete them with `{_destroy(repository, gone)}`, give them to another with `takes_over: [{owner}]`, or "
        f"leave them as they are with `gitstate forget {owner}`."
    )
    message = f"{owner} has left the config, and nothing manages its objects."
    return error("owner_gone", message, remedy, Location(config_path(gone.place)))


def renamed(project: Project, gone: Sequence[Gone]) -> Iterator[Diagnostic]:
    """A first run under a new name would make a second copy of each object whose key has the name in it."""
    if project.record.applied or project.tree.takes_over:
        return
    former = [each for each in gone if each.folder is None and _is_forerunner(project, each)]
    for each in sorted(former, key=lambda each: each.environment != project.environment)[:1]:
        message = f"The project {each.last.header.project} has a record, and is now named {project.header.project}."
        remedy = (
            f"To keep its objects, add `takes_over: [{each.owner}]`. If this is another project, first run "
            f"`{_destroy(project.repository, each)}` or `gitstate forget {each.owner}`."
        )
        yield error("project_renamed", message, remedy, project.where)


def _destroy(repository: Repository, gone: Gone) -> str:
    last = gone.last
    tf = "tf " if is_root_module(Files(CommitStore(repository, last.commit)), last.folder) else ""
    return f"gitstate {tf}destroy --project {last.header.project} --env {gone.environment}"


def _departure(refs: Refs, tip: str, name: str, environment: str, folder: str | None) -> Sighting | None:
    """None for one that the tip has yet to get, from a later commit or another branch."""
    repository = refs.repository
    if (stored := StoredRecord.read(refs, f"{name}/{environment}")).lost_bookmark:
        return None
    commits = [each for each in stored.commits if refs.obtain(each)]
    if last := last_seen(repository, tip, name, environment, folder, commits):
        return last
    last = seen_in(repository, commits[:1], name, environment)
    if last is None or environment not in named_environments(last.header) or repository.is_ancestor(tip, last.commit):
        return None
    # Only a commit that has been amended or squashed away ever declared it.
    return None if unmerged_branch(repository, last.commit, tip, [refs], [config_path(last.folder)]) else last


def _was_taken_over(refs: Refs, tip: str, gone: Gone) -> bool:
    """A release that kept no record left the old owner's bookmark, and `takes_over` may have been dropped since."""
    repository = refs.repository
    if refs.listed(RUNS + gone.owner):
        return False
    words = f"takes_over|{gone.last.header.project}/"
    for commit in repository.edits(tip, [gone.last.commit], [f":(top,glob)**/{CONFIG_NAME}"], words):
        store, parent = CommitStore(repository, commit), repository.first_parent(commit) or commit
        edited = {
            folder: header
            for folder, header in headers(store)
            if repository.differs(parent, commit, [f":(top,literal){config_path(folder)}"])
        }
        for tree in _trees(store, edited, [gone]):
            applied = StoredRecord.read(refs, tree.owner).applied if gone.owner in tree.takes_over else None
            if applied and refs.obtain(applied) and repository.is_ancestor(commit, applied):
                return True
    return False


def _trees(store: Store, now: Headers, gone: Sequence[Gone]) -> Iterator[Tree]:
    for folder, header in now.items():
        namesakes = [each.environment for each in gone if header and declares(header, each.environment)]
        for environment in dict.fromkeys([*named_environments(header), *namesakes]) if header else ():
            with suppress(Failure):
                yield load(Files(store), folder, environment, past=True)


def _is_forerunner(project: Project, gone: Gone) -> bool:
    """It had this folder, or this project appeared as it went, with much the same resources."""
    repository, last = project.repository, gone.last
    if seen_in(repository, [last.commit], project.header.project, None):
        return False
    if last.folder == repository.folder:
        return True
    with suppress(Failure):
        then = _names(load(Files(CommitStore(repository, last.commit)), last.folder, gone.environment, past=True))
        return 2 * len(then & _names(project.tree)) > len(then)
    return False


def _names(tree: Tree) -> set[str]:
    if tree.terraform:
        return set(tree.terraform.code.named("resource"))
    return {f"{each.type.name} {address}" for address, each in tree.resources.items()}
