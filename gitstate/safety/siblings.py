"""What the repository's other owners declare: resources that moved between projects, and objects that two share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from gitstate.changes.deletion_policy import DeletionPolicy
from gitstate.changes.model import Subject
from gitstate.config import Estate, Header, Tree, declares, load
from gitstate.diagnostics import Failure, Finding
from gitstate.history.files import Files, Store
from gitstate.history.stores import CommitStore
from gitstate.project.headers import config_path, environments_near, headers, named_environments
from gitstate.project.keys_in_use import Key, may_mean
from gitstate.project.project import Project
from gitstate.safety.findings.siblings import HandedOver, SiblingMayHaveTaken, SiblingUnreadable
from gitstate.sdk import ProviderError

Object = TypeVar("Object", bound=Hashable)  # however a planner knows one


@dataclass(frozen=True)
class Claims(Generic[Object]):
    """Which of some objects one environment of another project declares."""

    sure: Collection[Object] = ()
    possible: Collection[Object] = ()
    why_unsure: str = ""


Reader = Callable[[Tree, Collection[Object], Collection[str]], Claims[Object]]
"""How a planner finds that out. If commits are given, it need not look at what the tree already said in all of them."""


class Leaving(NamedTuple, Generic[Object]):
    """An object that we no longer declare."""

    object: Object
    subject: Subject
    deletion: DeletionPolicy


@dataclass
class Destinations(Generic[Object]):
    owners: dict[Object, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)


class Siblings(Generic[Object]):
    def __init__(
        self,
        project: Project,
        read: Reader[Object],
        key_of: Callable[[Object], Key] | None = None,
        *,
        reading_runs_code: bool = False,
    ) -> None:
        """With `reading_runs_code`, a merged branch's own commits are not read, since nobody may have reviewed them.

        With `key_of`, `read` is given only the trees whose keys could mean an object.
        """
        self._key_of = key_of
        self._project, self._read, self._runs_code = project, read, reading_runs_code
        self._declared: dict[tuple[str | None, str, frozenset[Object]], Claims[Object] | None] = {}

    def owns(self, owner: str | None) -> bool:
        name = (owner or "").partition("/")[0]
        return any(header and header.project == name for header in self._project.siblings.values())

    def destinations(self, leaving: Sequence[Leaving[Object]]) -> Destinations[Object]:
        """Which of these objects a sibling took."""
        result = Destinations[Object]()
        by_commit: dict[str, list[Object]] = defaultdict(list)  # the last that declared each
        for each in leaving:
            by_commit[each.subject.origin.commit or ""].append(each.object)
        if not (leaving and self._project.siblings):
            return result
        near = self._near(self._project.store, [each.object for each in leaving])
        at_first = {commit: self._near_at_first(commit, objects) for commit, objects in by_commit.items()}
        earlier = {name for by_name in at_first.values() for name in by_name}
        for folder, header in self._project.siblings.items():
            if folder not in near and not (header and header.project in earlier):
                continue
            config = config_path(folder)
            try:
                taken, doubts = self._claims(self._project.store, folder, header, by_commit)
                for commit, objects in by_commit.items():
                    steps = at_first[commit].get(header.project, ()) if header else ()
                    taken = self._taken_at_first(commit, steps, objects) | taken
            except (Failure, ProviderError) as problem:
                if self._has_changed(folder, header, by_commit):
                    first = problem.diagnostics[0] if isinstance(problem, Failure) else None
                    detail, where = (first.message, first.location) if first else (str(problem), None)
                    result.findings.append(SiblingUnreadable(config, where, detail=detail))
                continue
            commits = {each.subject.origin.commit or "" for each in leaving if each.object in doubts}
            changed = {commit for commit in commits if self._has_changed(folder, header, [commit])}
            result.findings += [
                SiblingMayHaveTaken(each.subject, config, detail=doubts[each.object])
                for each in leaving
                if each.object in doubts and each.object not in taken and (each.subject.origin.commit or "") in changed
                if not each.deletion.named and each.deletion.policy != "keep"
            ]
            if taken and not self._has_changed(folder, header, by_commit):
                result.findings.append(HandedOver(config, severity="warning"))
            result.owners = taken | result.owners
        return result

    def moved_here(self, object: Object, owner: str, alike: frozenset[Object], before: Iterable[Tree]) -> bool:
        """Whether its owner declared it until we did, and no longer does.

        `before` are our own trees from when it may still have been theirs. `alike` are all the objects with that
        owner's mark that we may ask about, so that they are read together. With no mark, `owner` is empty.
        """
        before = [tree for tree in before if tree.commit]
        if not owner:
            formers = (each for each in self._former_owners() if self.moved_here(object, each, alike, before))
            return any(self._had_on_record(former, object, alike) for former in formers)
        if owner.partition("/")[0] == self._project.header.project or not before:
            return False
        try:
            now = self._declared_by(owner, self._project.store, alike)
            if now and (object in now.sure or object in now.possible):
                return False
            # A project that vanishes as ours appears was renamed, or this is a copy of its repository.
            stores = (self._store(tree.commit) for tree in before if now or tree.declared)
            return any((then := self._declared_by(owner, store, alike)) and object in then.sure for store in stores)
        except (Failure, ProviderError):
            return False

    def sharers(self, scopes: Mapping[Object, str | None]) -> dict[Object, str]:
        """Of objects that only our record speaks for, each with its scope: the environment that has it on record too.

        A preview yields to all, and a named environment only to another, in a scope that is known to be the same.
        """
        named, shared = named_environments(self._project.header), dict[Object, str]()
        is_preview = self._project.environment not in named
        for other in self._project.record.others() if scopes else ():
            project, _, environment = other.owner.partition("/")
            if project != self._project.header.project or not (is_preview or environment in named):
                continue
            near = [
                each
                for each, scope in scopes.items()
                if (is_preview if scope is None else not other.scopes or scope in other.scopes)
            ]
            for commit in other.vouching if near else ():
                try:
                    claims = self._declared_by(other.owner, self._store(commit), frozenset(near)) or Claims()
                except (Failure, ProviderError):
                    claims = Claims(possible=near)
                shared |= dict.fromkeys([*claims.sure, *(claims.possible if is_preview else ())], other.owner)
        return shared

    def _had_on_record(self, owner: str, object: Object, alike: frozenset[Object]) -> bool:
        """Declaring an object with no mark shows nothing: that may have been refused as a conflict."""
        records = (each for each in self._project.record.others() if each.owner == owner)
        for commit in (commit for each in records for commit in (*each.vouching, each.previous) if commit):
            with suppress(Failure, ProviderError):
                if (claims := self._declared_by(owner, self._store(commit), alike)) and object in claims.sure:
                    return True
        return False

    def _former_owners(self) -> list[str]:
        """Of an object with no mark. A preview takes none, since its namesake may have declared production's."""
        ours = self._project.environment
        siblings = filter(
            None, self._project.siblings.values() if ours in named_environments(self._project.header) else ()
        )
        return [
            f"{header.project}/{name}"
            for header in siblings
            for name in ([ours] if declares(header, ours) else named_environments(header))
        ]

    def _declared_by(self, owner: str, store: Store, objects: frozenset[Object]) -> Claims[Object] | None:
        """None if there is no such project."""
        if (question := (store.commit, owner, objects)) not in self._declared:
            tree = tree_of(owner, store)
            if tree is None and None in dict(headers(store)).values():
                raise Failure()
            self._declared[question] = self._read(tree, objects, ()) if tree else None
        return self._declared[question]

    def _claims(
        self, store: Store, folder: str, header: Header | None, by_commit: dict[str, list[Object]]
    ) -> tuple[dict[Object, str], dict[Object, str]]:
        """The owner that declares each object, and for each that one may declare, why that isn't known."""
        objects = [each for some in by_commit.values() for each in some]
        taken, doubts = dict[Object, str](), dict[Object, str]()
        for environment in self._environments(header):
            tree = load(Files(store), folder, environment, past=store is not self._project.store)
            claims = self._read(tree, objects, by_commit.keys())
            taken = dict.fromkeys(claims.sure, tree.owner) | taken
            doubts = dict.fromkeys(claims.possible, claims.why_unsure) | doubts
        return taken, doubts

    def _near(self, store: Store, objects: Sequence[Object]) -> Collection[str]:
        """The folders of the projects that may declare one of the objects."""
        if self._key_of is None:
            return Estate.of(store).headers
        past = store is not self._project.store
        return may_mean(store, self._project.environment, map(self._key_of, objects), past=past, lookups=False).folders

    def _near_at_first(self, last: str, objects: Sequence[Object]) -> dict[str, list[tuple[Store, str]]]:
        """The same by each project's name, in the commits that dropped the objects."""
        head, near = self._project.store.commit, defaultdict[str, list[tuple[Store, str]]](list)
        steps = self._project.repository.next_steps(last, head or "HEAD", self._project.files.watched)
        for store in (self._store(commit) for commit in (steps[:1] if self._runs_code else steps) if commit != head):
            for folder in sorted(self._near(store, objects)):
                if header := Estate.of(store).headers[folder]:
                    near[header.project].append((store, folder))
        return near

    def _taken_at_first(
        self, last: str, steps: Iterable[tuple[Store, str]], objects: list[Object]
    ) -> dict[Object, str]:
        """By the commit that dropped them. The sibling may have dropped them too since, under its own `deletion`."""
        taken = dict[Object, str]()
        for store, folder in steps:
            with suppress(Failure):  # it never loaded
                taken |= self._claims(store, folder, Estate.of(store).headers[folder], {last: objects})[0]
        return taken

    def _has_changed(self, folder: str, header: Header | None, since: Iterable[str]) -> bool:
        def digest(store: Store) -> str:
            files = Files(store)
            for environment in self._environments(header):
                with suppress(Failure):
                    load(files, folder, environment, past=True)
            return files.digest

        now = digest(self._project.store)
        return any(digest(self._store(commit)) != now for commit in since)

    def _environments(self, header: Header | None) -> list[str]:
        return environments_near(header, self._project.environment) if header else [self._project.environment]

    def _store(self, commit: str | None) -> Store:
        return CommitStore(self._project.repository, commit) if commit else self._project.store


def tree_of(owner: str, store: Store) -> Tree | None:
    """What an owner declares, wherever its project's folder is. None if there is no such project."""
    name, _, environment = owner.partition("/")
    folders = Estate.of(store).folders.get(name)
    return load(Files(store), folders[0], environment, past=True) if folders else None
