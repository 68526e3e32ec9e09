"""The commits that changed one object's declaration, followed through new addresses, files and keys."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from gitstate.changes.model import Delta
from gitstate.config import Declaration, Tree, references
from gitstate.diagnostics import Diagnostic, Failure, did_you_mean, error, some, warning
from gitstate.history.authorship import Commit, commits_changing
from gitstate.history.stores import CommitStore
from gitstate.live.resolver import Referent, Resolver
from gitstate.offline.connections import OfflineConnections
from gitstate.plan.read.lineage import Identity, Lineage, Version
from gitstate.project.headers import headers
from gitstate.project.project import Project
from gitstate.project.snapshots import Snapshot, versions_of
from gitstate.sdk import Field, Values
from gitstate.values.compare import same
from gitstate.values.gaps import leaf_by_leaf
from gitstate.values.inputs import SymbolicInputs
from gitstate.values.screen import Screen, for_screen
from gitstate.values.symbols import symbol, without_symbols

_Hiding = Mapping[str, bool | Screen]  # by property


@dataclass(frozen=True)
class LogEvent:
    commit: Commit
    kind: Literal["added", "changed", "removed"]
    declaration: Declaration  # after the commit or, if that removed it, before
    key: Values
    settings: Mapping[str, Delta]  # of the declaration itself: its address, file, key and so on
    diff: Mapping[str, Delta]


@dataclass(frozen=True)
class ObjectLog:
    events: list[LogEvent]  # newest first
    diagnostics: list[Diagnostic]


def object_log(project: Project, address: str, limit: int | None) -> ObjectLog:
    history = _History(project, limit)
    versions = history.follow(address)
    hidden = _hidden([versions[sha] for sha in history.newest_first if sha in versions])
    events = []
    for commit in history.commits:
        now, earlier = versions.get(commit.sha), [versions.get(sha) for sha in history.parents[commit.sha]] or [None]
        against_each = [_event(commit, before, now, hidden) for before in earlier]
        if all(against_each) and against_each[0]:  # a merge that takes one side's version changes nothing itself
            events.append(against_each[0])
    return ObjectLog(events, history.diagnostics)


class _History:
    """Each version of the config that loads, with its parents."""

    def __init__(self, project: Project, limit: int | None) -> None:
        version_at, watched, needed = versions_of(project), set[str](), set(project.files.watched)
        while not needed <= watched:  # an older version may read files that the newer ones don't
            watched |= needed
            listed = commits_changing(project.repository, project.store.commit or "HEAD", watched, limit)
            shas = dict.fromkeys([*(c.sha for c in listed), *(parent for c in listed for parent in c.parents)])
            needed = {path for sha in shas if version_at(sha).digest for path in version_at(sha).watched}
        problems = {sha: problem for sha in shas if (problem := version_at(sha).problem)}
        self.diagnostics = [
            warning(
                "commit_skipped", f"Commit {sha[:7]} is skipped, because its config never loaded: {problem.message}"
            )
            for sha, problem in problems.items()
        ]
        # Where the project isn't found, a gitstate.yaml that can't be read may be its own.
        absent = (CommitStore(project.repository, sha) for sha in shas if not version_at(sha).digest)
        skipped = {*problems, *(store.commit for store in absent if None in dict(headers(store)).values())}
        self.commits = [commit for commit in listed if commit.sha not in skipped]
        self.parents: dict[str, list[str]] = defaultdict(list)
        for commit in reversed(listed):
            loading = (sha for p in commit.parents for sha in (self.parents[p] if p in skipped else [p]))
            self.parents[commit.sha] = list(dict.fromkeys(loading))
        self._versions = _versions(project.tree, [tree for sha in shas for tree in version_at(sha).trees])

    @property
    def newest_first(self) -> list[str]:
        return list(self._versions)

    def follow(self, address: str) -> dict[str, Version]:
        """The declaration, at each commit that has one, of the object that an address last stood for."""
        start = next((sha for sha, versions in self._versions.items() if address in versions), None)
        if start is None:
            raise Failure(self._unknown(address))
        neighbours = defaultdict(list)
        for commit in self.commits:
            for parent in self.parents[commit.sha]:
                neighbours[commit.sha].append(parent)
                neighbours[parent].append(commit.sha)
        found, pending = dict[str, Version](), [(start, self._versions[start][address])]
        while pending:
            sha, version = pending.pop()
            found[sha] = version
            matches = ((other, self._counterpart(version, other)) for other in neighbours[sha] if other not in found)
            pending += [(other, match) for other, match in matches if match]
            if not pending:  # it may have been removed and brought back
                identities = {version.identity for version in found.values()}
                others = ((sha, self._having(sha, identities)) for sha in self._versions if sha not in found)
                pending += [(sha, match) for sha, match in others if match][:1]
        return found

    def _having(self, sha: str, identities: Collection[Identity]) -> Version | None:
        return next(
            (version for version in self._versions.get(sha, {}).values() if version.identity in identities), None
        )

    def _counterpart(self, version: Version, sha: str) -> Version | None:
        """By identity first, and then by address, as a plan matches them."""
        if match := self._having(sha, [version.identity]):
            return match
        other = self._versions.get(sha, {}).get(version.address)
        if other is None or other.declaration.type is not version.declaration.type:
            return None
        return None if any(peer.identity is other.identity for peer in version.peers.values()) else other

    def _unknown(self, address: str) -> Diagnostic:
        known = {name for versions in self._versions.values() for name in versions}
        members = sorted(name for name in known if name.startswith((f"{address}[", f"{address}.")))
        remedy = f"Name one of its members: {some(members)}." if members else did_you_mean(address, known)
        return error("unknown_address", f"No commit in reach declares {address} in this environment.", remedy)


def _versions(head: Tree, trees: list[Tree]) -> dict[str, dict[str, Version]]:
    """By commit, newest first, and then by address."""
    snapshots = [Snapshot(tree) for tree in trees]
    connections = OfflineConnections([head, *trees])
    result: dict[str, dict[str, Version]] = {tree.commit or "": {} for tree in trees}
    for identity in Lineage(head, snapshots, connections).identities:
        for version in identity.versions:
            if version.age > 0:
                result[version.snapshot.tree.commit or ""].setdefault(version.address, version)
    return result


def _event(commit: Commit, before: Version | None, now: Version | None, hidden: _Hiding) -> LogEvent | None:
    if (version := now or before) is None:
        return None
    key = _settings(version, by_name=True)["key"]
    if now is None:
        return LogEvent(commit, "removed", version.declaration, key, {}, {})
    diff = _deltas(_properties, before, now, now.declaration.type.properties, hidden)
    if before is None:
        return LogEvent(commit, "added", now.declaration, key, {}, diff)
    settings = _deltas(_settings, before, now, {}, {})
    if before.identity is now.identity:  # another spelling of it
        settings.pop("key", None)
    return LogEvent(commit, "changed", now.declaration, key, settings, diff) if settings or diff else None


def _deltas(
    read: Callable[[Version, bool], Values],
    before: Version | None,
    now: Version,
    fields: Mapping[str, Field],
    hidden: _Hiding,
) -> dict[str, Delta]:
    """A reference differs only if it has another name and means another object too, so renames don't spread."""
    sides = [(read(before, by_name) if before else {}, read(now, by_name)) for by_name in (True, False)]
    old, new = sides[0]
    specs = {name: fields.get(name, Field({}, "")) for name in [*new, *old]}
    return {
        name: Delta.of(spec, old.get(name), new.get(name), hidden=hidden.get(name, False))
        for name, spec in specs.items()
        if not any(same(spec, was.get(name), to.get(name)) for was, to in sides)
    }


def _settings(version: Version, by_name: bool) -> Values:
    declaration = version.declaration
    implied = {ref.name for ref in references([declaration.key, declaration.properties])}
    return {
        "address": version.address,
        "file": declaration.location.file,
        "owner": version.snapshot.tree.owner,
        "scope": version.identity.client and version.identity.client.scope,
        "key": _resolver(version, by_name).key(declaration),
        "depends_on": sorted(_label(version, address, by_name) for address in declaration.depends_on - implied),
        "ignore": [".".join(map(str, path)) for path in declaration.ignore],
        **{name: getattr(declaration, name) for name in ("deletion", "adopt", "adopt_id", "lookup", "timeout")},
    }


def _properties(version: Version, by_name: bool) -> Values:
    return _resolver(version, by_name).properties(version.declaration, {})


def _resolver(version: Version, by_name: bool) -> Resolver:
    """To which every reference is a symbol."""

    def referent(address: str) -> Referent:
        return Referent(label=_label(version, address, by_name))

    return Resolver(referent, lambda ref: symbol(str(ref)), SymbolicInputs({}, parameters_too=True), offline=True)


def _label(version: Version, address: str, by_name: bool) -> str:
    return address if by_name or address not in version.peers else str(version.peers[address].identity.number)


def _hidden(versions: Collection[Version]) -> _Hiding:
    """What was secret in any version is hidden in all."""
    whole, fed = set[str](), set[str]()
    for version in versions:
        declaration = version.declaration
        values = {**_settings(version, by_name=True)["key"], **_properties(version, by_name=True)}
        whole.update(declaration.type.hidden(without_symbols(values)))
        fed.update(name for name, value in declaration.properties.items() if any(r.hidden for r in references(value)))
    screens = {
        name: Screen((_declared(each, name) for each in versions), (), SymbolicInputs({})) for name in fed - whole
    }
    return {**screens, **dict.fromkeys(whole, True)}


def _declared(version: Version, name: str) -> Any:
    """With `SECRET` for what comes from one."""
    spec, written = version.declaration.type.properties[name], version.declaration.properties.get(name)
    value = leaf_by_leaf(written, spec, _resolver(version, by_name=True).value, lambda ref: ref.hidden)
    whole = _properties(version, by_name=True).get(name)
    if spec.entries and isinstance(whole, dict) and isinstance(value, dict | None):
        value = whole | (value or {})  # with what the provider's settings and the key add
    return for_screen(spec, value)
