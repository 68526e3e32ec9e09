"""Declarations that moved between projects of one repository. Their objects change owner and nothing else."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gitstate.changes.remedies import removed_lines
from gitstate.config import Header, Tree, declares, load
from gitstate.diagnostics import Diagnostic, Failure, error, warning
from gitstate.history.files import Files, Store
from gitstate.history.stores import CommitStore
from gitstate.live.found import Found, ObjectId
from gitstate.live.key_index import KeyIndex
from gitstate.plan.bind_providers import bind_other
from gitstate.plan.read.lineage import Lineage, Version
from gitstate.plan.read.observe import Observation
from gitstate.project.headers import config_path, headers, named_environments
from gitstate.project.project import Project
from gitstate.sdk import ProviderError
from gitstate.values.inputs import Inputs


@dataclass
class Destinations:
    owners: dict[ObjectId, str] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)


class Moves:
    def __init__(self, project: Project, observation: Observation, inputs: Inputs) -> None:
        self._inputs = inputs
        self._project = project
        self._observation = observation
        self._lineage = observation.lineage
        self._declared: dict[tuple[str | None, str], set[ObjectId] | None] = {}

    def destinations(self, leaving: Sequence[tuple[Found, Version]]) -> Destinations:
        """Which of the objects that we no longer manage a sibling project took. Each comes with its last entry."""
        result, objects = Destinations(), [found for found, _ in leaving]
        by_commit: dict[str, list[Found]] = defaultdict(list)
        for found, version in leaving:
            by_commit[version.snapshot.tree.commit or ""].append(found)
        for folder, header in self._project.siblings.items() if objects else ():
            try:
                taken = self._taken(self._project.store, folder, header, objects)
                for commit, last_there in by_commit.items():
                    taken = self._taken_at_first(commit, header, last_there) | taken
            except (Failure, ProviderError) as problem:
                if self._changed_since(by_commit, folder, header):
                    result.diagnostics.append(_unreadable(folder, problem))
                continue
            result.diagnostics += self._terraform_doubts(folder, header, leaving)
            if taken and not self._changed_since(by_commit, folder, header):
                message = (
                    f"{config_path(folder)} has long declared the same objects, so they go to it, and are not deleted."
                )
                remedy = "If it isn't meant to have them, remove them from it too."
                result.diagnostics.append(warning("handed_over", message, remedy))
            result.owners = taken | result.owners
        return result

    def _terraform_doubts(
        self, folder: str, header: Header | None, leaving: Sequence[tuple[Found, Version]]
    ) -> Iterator[Diagnostic]:
        """Only Terraform can say which objects its code names, so one that has changed might name ours."""
        names = self._environments(header)
        if not (names and (terraform := load(Files(self._project.store), folder, names[0]).terraform)):
            return
        for found, version in leaving:
            deletion, commits = self._lineage.deletion(version), [version.snapshot.tree.commit or ""]
            is_open = not deletion.named and deletion.policy != "keep"
            if is_open and terraform.may_declare(found.type) and self._changed_since(commits, folder, header):
                message = f"{version.address} is not deleted while {config_path(folder)} may have taken it."
                remedy = f"Say what is meant: `keep` for it to adopt.\n{removed_lines([version.address], 'if_empty')}"
                yield error("sibling_unreadable", message, remedy, version.declaration.location, version.address)

    def _taken(self, store: Store, folder: str, header: Header | None, objects: Sequence[Found]) -> dict[ObjectId, str]:
        taken: dict[ObjectId, str] = {}
        for environment in self._environments(header):
            tree = load(Files(store), folder, environment, past=store is not self._project.store)
            taken = dict.fromkeys(self._resolved(tree, objects), tree.owner) | taken
        return taken

    def _taken_at_first(self, last: str, header: Header | None, objects: Sequence[Found]) -> dict[ObjectId, str]:
        """By the commit that dropped them. The sibling may have dropped them too since, under its own `deletion`."""
        repository, head = self._project.repository, self._project.store.commit
        taken: dict[ObjectId, str] = {}
        for commit in repository.next_steps(last, head or "HEAD", self._project.files.watched):
            store = CommitStore(repository, commit)
            for folder, then in headers(store) if commit != head else ():
                if header and then and then.project == header.project:
                    with suppress(Failure):  # it never loaded
                        taken |= self._taken(store, folder, then, objects)
        return taken

    def _changed_since(self, commits: Iterable[str], folder: str, header: Header | None) -> bool:
        now = self._digest(folder, header, None)
        return any(self._digest(folder, header, commit) != now for commit in commits)

    def is_sibling(self, owner: str | None) -> bool:
        name = (owner or "").partition("/")[0]
        return any(header and header.project == name for header in self._project.siblings.values())

    def moved_here(self, version: Version, found: Found) -> bool:
        """Whether its owner declared it until we did, and no longer does."""
        owner = found.live.owner or ""
        name = owner.partition("/")[0]
        ages = {other.age for identity in version.identity.line for other in identity.versions}
        mainline = ((age, s.tree) for age, s in enumerate(self._lineage.snapshots) if s.only is None)
        before = next((tree for age, tree in mainline if age not in ages), None)
        if not name or name == self._project.header.project or before is None or before.commit is None:
            return False
        try:
            then = self._declared_by(owner, CommitStore(self._project.repository, before.commit))
            now = self._declared_by(owner, self._project.store)
        except (Failure, ProviderError):
            return False
        # A project that vanishes as ours appears was renamed, or this is a copy of its repository. Only the user knows.
        if now is None and not before.declared:
            return False
        return found.id in (then or ()) and found.id not in (now or ())

    def _declared_by(self, owner: str, store: Store) -> set[ObjectId] | None:
        """Of the head's objects with this owner's mark, those that it declares. None if there is no such project."""
        if (store.commit, owner) not in self._declared:
            name, _, environment = owner.partition("/")
            known = dict(headers(store))
            folder = next((folder for folder, header in known.items() if header and header.project == name), None)
            if folder is None and None in known.values():
                raise Failure()
            found = (
                found for version in self._lineage.head.values() for found in self._observation.direct(version.identity)
            )
            objects = [candidate for candidate in found if candidate.live.owner == owner]
            tree = None if folder is None else load(Files(store), folder, environment, past=True)
            self._declared[store.commit, owner] = self._resolved(tree, objects) if tree else None
        return self._declared[store.commit, owner]

    def _environments(self, header: Header | None) -> list[str]:
        ours = self._project.environment
        if header is None:
            return [ours]
        return list(dict.fromkeys([*([ours] if declares(header, ours) else []), *named_environments(header)]))

    def _digest(self, folder: str, header: Header | None, commit: str | None) -> str:
        files = Files(CommitStore(self._project.repository, commit) if commit else self._project.store)
        for environment in self._environments(header):
            try:
                load(files, folder, environment, past=True)
            except Failure:
                continue
        return files.digest

    def _resolved(self, tree: Tree, objects: Sequence[Found]) -> set[ObjectId]:
        """Only declarations that could match are read: a sibling may use accounts that our credentials can't."""
        key_index = KeyIndex(objects)
        candidates = {
            a for a, declaration in tree.resources.items() if not declaration.lookup and key_index.to(declaration)
        }
        needed = set(candidates)
        for address in reversed(list(tree.resources)):
            if address in needed:
                needed |= tree[address].parents | tree[address].provider.parents
        resources = {address: declaration for address, declaration in tree.resources.items() if address in needed}
        part, connections = replace(tree, resources=resources, outputs={}), self._lineage.connections
        lineage = Lineage(bind_other(part, connections, self._inputs), (), connections)
        observation = Observation(lineage)
        for problem in observation.failures.values():
            raise problem
        matches = {found.id for address in candidates for found in observation.direct(lineage.head[address].identity)}
        return matches & {found.id for found in objects}


def _unreadable(folder: str, problem: Failure | ProviderError) -> Diagnostic:
    first = problem.diagnostics[0] if isinstance(problem, Failure) else None
    message = (
        f"Nothing is deleted or released while {config_path(folder)} can't be read: it has changed, and may have "
        f"taken the declarations. {first.message if first else problem}"
    )
    remedy = "Fix that project. If it uses another account, pin that in its provider's settings."
    return error("sibling_unreadable", message, remedy, first.location if first else None)
