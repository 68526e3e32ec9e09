"""Declarations that moved between projects of one repository. Their objects change owner and nothing else."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from gitstate.config import Declaration, Header, Tree, declares, load, references
from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.history.files import Files, Store
from gitstate.history.stores import CommitStore
from gitstate.plan.lineage import Entry, Lineage
from gitstate.plan.observe import Found, ObjectId, Observation
from gitstate.plan.project import Project, config_path, headers, named_environments
from gitstate.sdk import ProviderError, ResourceType, Values


@dataclass
class Destinations:
    owners: dict[ObjectId, str] = field(default_factory=dict)
    refusals: list[Diagnostic] = field(default_factory=list)


class Moves:
    def __init__(self, project: Project, observation: Observation) -> None:
        self._project = project
        self._observation = observation
        self._lineage = observation.lineage
        self._declared: dict[tuple[str | None, str], set[ObjectId] | None] = {}

    def destinations(self, objects: Sequence[Found], last_declared: set[str]) -> Destinations:
        """Which of the objects that we no longer declare a sibling project does. `last_declared` holds commits."""
        result = Destinations()
        for folder, header in self._project.siblings.items() if objects else ():
            try:
                for environment in self._environments(header):
                    tree = load(Files(self._project.store), folder, environment)
                    result.owners = dict.fromkeys(self._resolved(tree, objects), tree.owner) | result.owners
            except (Failure, ProviderError) as problem:
                if any(
                    self._digest(folder, header, commit) != self._digest(folder, header, None)
                    for commit in last_declared
                ):
                    result.refusals.append(_unreadable(folder, problem))
        return result

    def is_sibling(self, owner: str | None) -> bool:
        name = (owner or "").partition("/")[0]
        return any(header and header.project == name for header in self._project.siblings.values())

    def moved_here(self, entry: Entry, found: Found) -> bool:
        """Whether its owner declared it until we did, and no longer does."""
        owner = found.live.owner or ""
        name = owner.partition("/")[0]
        ages = {other.age for identity in entry.identity.line for other in identity.entries}
        before = next((s.tree for age, s in enumerate(self._lineage.snapshots) if age not in ages), None)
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
                found for entry in self._lineage.head.values() for found in self._observation.direct(entry.identity)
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
        scopes = {found.reach.scope for found in objects}
        parts = {part for found in objects for part in _parts(found.type, _key_as_live(found))}

        def could_match(declaration: Declaration) -> bool:
            config, kind = declaration.provider, declaration.type
            written = {name: value for name, value in declaration.key.items() if not references(value)}
            scope = config.provider.pinned_scope(config.settings, kind)
            return not declaration.lookup and parts.issuperset(_parts(kind, written)) and scope in (None, *scopes)

        candidates = {address for address, declaration in tree.resources.items() if could_match(declaration)}
        needed = set(candidates)
        for address in reversed(list(tree.resources)):
            if address in needed:
                needed |= tree[address].parents
        resources = {address: declaration for address, declaration in tree.resources.items() if address in needed}
        lineage = Lineage(replace(tree, resources=resources, outputs={}), (), self._lineage.connections)
        observation = Observation(lineage)
        for problem in observation.failures.values():
            raise problem
        matches = {found.id for address in candidates for found in observation.direct(lineage.head[address].identity)}
        return matches & {found.id for found in objects}


def _key_as_live(found: Found) -> Values:
    return {name: found.attribute(name) if found.type.key[name].entries else value for name, value in found.key.items()}


def _parts(kind: type[ResourceType], key: Values) -> Iterator[str]:
    yield kind.name
    for name, value in key.items():
        for part in (value or {}).items() if kind.key[name].entries else [kind.key[name].canonical(value)]:
            yield json.dumps([kind.name, name, part], sort_keys=True)


def _unreadable(folder: str, problem: Failure | ProviderError) -> Diagnostic:
    first = problem.diagnostics[0] if isinstance(problem, Failure) else None
    message = (
        f"Nothing is deleted or released while {config_path(folder)} can't be read: it has changed, and may have "
        f"taken the declarations. {first.message if first else problem}"
    )
    remedy = "Fix that project. If it uses another account, pin that in its provider's settings."
    return error("sibling_unreadable", message, remedy, first.location if first else None)
