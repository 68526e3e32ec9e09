"""The old tree: what our owner declared at each earlier commit that counts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from gitstate.config import (
    CONFIG_NAME,
    Declaration,
    Deletion,
    Estate,
    Header,
    Removal,
    Series,
    Tree,
    declares,
    read_header,
)
from gitstate.diagnostics import Diagnostic, Failure, error, warning
from gitstate.history.files import FileError, Files, Store
from gitstate.history.lookback import LookBack
from gitstate.history.ranges import Range
from gitstate.history.repository import GitError
from gitstate.project.adoption import is_before_adoption, store_at
from gitstate.project.headers import config_path
from gitstate.project.project import Project
from gitstate.project.record import Record


@dataclass(frozen=True, eq=False)
class Snapshot:
    tree: Tree
    is_base: bool = False
    is_bookmark: bool = False

    applied_elsewhere: bool = False
    """It is on record, and not in the head's history. Nothing says which of the two is newer."""

    only: Mapping[str, Deletion | None] | None = None
    """For a commit of a merged branch: the addresses that it changed, each with the `deletion` that it had before.

    The rest may be older than the mainline's.
    """

    predating: Mapping[str, Removal] = field(default_factory=dict)
    """For a commit that the head lacks: `removed` where the two parted. Those entries are about older objects."""

    is_attempted: bool = False
    """A run of this commit began writing and didn't finish."""

    on_record: bool = False
    """It is the applied commit or an attempted one, of our owner or of one that it takes over."""


@dataclass(frozen=True)
class Past:
    snapshots: tuple[Snapshot, ...] = ()  # newest first
    diagnostics: tuple[Diagnostic, ...] = ()
    base_loads: bool = True
    record: Record = field(default_factory=Record)

    @property
    def keeps_record(self) -> bool:
        """False under `lock: none`, and where refs were not read. Then nothing says what was ever applied."""
        return self.record.is_kept

    @property
    def has_record(self) -> bool:
        """If one is kept and there is none, this is a first run, or the refs were lost."""
        return self.record.exists

    def head(self, tree: Tree) -> Snapshot:
        """The head's own snapshot."""
        record = self.record
        return Snapshot(tree, is_attempted=tree.commit in record.attempted, on_record=tree.commit in record.commits)


@dataclass
class _Loaded:
    watched: set[str] = field(default_factory=set)
    digest: str | None = None
    trees: list[Tree] = field(default_factory=list)
    problem: Diagnostic | None = None


def read_past(project: Project, span: Range, bookmark: str | None, depth: int) -> Past:
    return _Reader(project).read(span, bookmark, depth)


def versions_of(project: Project) -> Callable[[str], _Loaded]:
    """Loads the project at any commit, wherever its folder then was."""
    return _Reader(project)._version_at


class _Reader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._owners = [owner.split("/") for owner in project.tree.owners]
        self._folders = {name: project.repository.folder for name, _ in self._owners}
        self._series = {(name, environment): Series(environment) for name, environment in self._owners}
        self._series[project.header.project, project.environment] = project.series
        self._versions: dict[str, _Loaded] = {}
        if project.own_store.commit and not project.tree.takes_over:
            self._versions[project.own_store.commit] = _Loaded(
                project.files.watched, project.files.digest, [project.tree]
            )

    def read(self, span: Range, bookmark: str | None, depth: int) -> Past:
        walk = LookBack(self._project.repository, self._version_at, depth)
        snapshots, diagnostics = list[Snapshot](), self._still_declared()
        record = self._project.record
        tip, mainline = span.head or span.base, walk.mainline(span, bookmark)
        branches = walk.branches(tip, mainline)
        elsewhere = walk.beyond(tip, [span.base, bookmark, *record.commits])
        for commit in walk.joined(mainline, span, record.commits):
            snapshots += [snapshot for step in branches.get(commit, ()) for snapshot in self._branch(step)]
            version = self._version_at(commit)
            if version.problem:
                message = f"Commit {commit[:7]} is skipped, because its config never loaded: {version.problem.message}"
                diagnostics.append(warning("commit_skipped", message, location=version.problem.location))
                continue
            predating = self._removed_at_parting(commit, tip) if tip and commit in elsewhere else {}
            for tree in self._trees(commit):
                known = commit in record.attempted, commit in record.commits
                roles = commit == span.base, commit == bookmark, known[1] and commit in elsewhere
                snapshots.append(Snapshot(tree, *roles, None, predating, *known))
                diagnostics += tree.warnings
        snapshots += [snapshot for step in branches.get("", ()) for snapshot in self._branch(step)]
        diagnostics += self._lost_environments(snapshots)
        unique = {(diagnostic.code, diagnostic.message): diagnostic for diagnostic in reversed(diagnostics)}
        base_loads = not span.base_unknown and not (span.base and self._version_at(span.base).problem)
        return Past(tuple(snapshots), tuple(reversed(unique.values())), base_loads, record)

    def _trees(self, commit: str) -> list[Tree]:
        """At least one: a commit without our environment has an empty tree, which lacks every address."""
        trees = self._version_at(commit).trees
        absent = Tree(replace(self._project.header, environments=()), self._project.environment, commit, "", False)
        return [tree for tree in trees if tree.declared] or trees[:1] or [absent]

    def _branch(self, commit: str) -> list[Snapshot]:
        def essence(declaration: Declaration) -> object:
            what = declaration.type, declaration.key, declaration.properties, declaration.depends_on
            return what, declaration.deletion, declaration.lookup

        parent = self._project.repository.first_parent(commit)
        trees = self._version_at(parent).trees if parent else []
        before = {address: old for tree in trees for address, old in tree.resources.items()}
        inherited = {item for tree in trees for item in tree.removed.items()}
        snapshots = []
        for tree in self._version_at(commit).trees:
            changed: dict[str, Deletion | None] = {}
            for address, new in tree.resources.items():
                old = before.get(address)
                # Under a parent with a new key, the same text means another object.
                if old is None or essence(old) != essence(new) or any(other in changed for other in new.depends_on):
                    changed[address] = old.deletion if old else None
            added = dict(item for item in tree.removed.items() if item not in inherited)
            snapshots.append(Snapshot(replace(tree, removed=added), only=changed))
        return snapshots

    def _removed_at_parting(self, commit: str, tip: str) -> dict[str, Removal]:
        shared = self._project.repository.merge_base(commit, tip)
        trees = self._version_at(shared).trees if shared else []
        return {pattern: policy for tree in trees for pattern, policy in tree.removed.items()}

    def _version_at(self, commit: str) -> _Loaded:
        if commit not in self._versions:
            repository, record = self._project.repository, self._project.record
            store = store_at(repository, commit, record.adoption, self._project.own_store)
            files, version = Files(store), _Loaded()
            try:
                for name, environment in () if is_before_adoption(repository, commit, record) else self._owners:
                    if (folder := self._follow(store, name)) is None:
                        version.watched.add(f":(top,glob)**/{CONFIG_NAME}")
                    else:
                        version.trees.append(self._series[name, environment].old(files, folder))
            except GitError:
                raise
            except Failure as failure:
                version.trees, version.problem = [], failure.diagnostics[0]
            version.watched |= files.watched | {f":(top,literal){config_path(f)}" for f in self._folders.values()}
            if version.trees or version.problem:
                version.digest = files.digest if files.watched else commit
            self._versions[commit] = version
        return self._versions[commit]

    def _follow(self, store: Store, name: str) -> str | None:
        """The folder of a project at a commit. Raises if its usual file is there but broken."""
        files, folder = Files(store), self._folders[name]
        try:
            if files.exists(config_path(folder)) and read_header(files, folder).project == name:
                return folder
        except FileError:
            pass
        if folders := Estate.of(store).folders.get(name):
            self._folders[name] = folders[0]
        return folders[0] if folders else None

    def _still_declared(self) -> list[Diagnostic]:
        project = self._project
        current: list[Header | None] = [project.header, *project.siblings.values()]
        return [
            error(
                "owner_still_declared",
                f"`takes_over` names {name}/{environment}, which this commit still declares: its objects would be "
                "deleted from under it.",
                f"Remove that one from the config, or take single objects with `adopt: {name}/{environment}`.",
                project.where,
            )
            for name, environment in self._owners[1:]
            if any(header and header.project == name and declares(header, environment) for header in current)
        ]

    def _lost_environments(self, snapshots: list[Snapshot]) -> list[Diagnostic]:
        header = self._project.header
        taken = {environment for name, environment in self._owners if name == header.project}
        lost = [
            name
            for snapshot in snapshots
            if snapshot.is_base and snapshot.tree.header.project == header.project
            if self._version_at(snapshot.tree.commit or "").trees
            for name in snapshot.tree.header.environments or ("default",)
            if name not in header.environments and name not in taken and not declares(header, name)
        ]
        # One that has a record is reported as gone by every run, and not only by this commit's.
        recorded = {each.owner for each in self._project.record.others()} if lost else set()
        return [
            warning(
                "environment_removed",
                f"The environment `{name}` has left the config. Nothing deletes its objects by itself.",
                f"Run `gitstate destroy --env {'NAME` for each that matched it' if '*' in name else name + '`'}, or "
                "name it in the `takes_over` of the environment that replaces it.",
                self._project.where,
            )
            for name in lost
            if f"{header.project}/{name}" not in recorded
        ]
