"""Which other projects use some objects of ours. `gitstate.safety.in_use` has the rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Literal

from gitstate.config import Declaration, Estate, Producer, Tree, references
from gitstate.config.terraform_outputs import TerraformOutput
from gitstate.diagnostics import Failure
from gitstate.history.files import Store
from gitstate.live.connections import Connections
from gitstate.live.found import ObjectId
from gitstate.live.key_index import KeyIndex
from gitstate.live.lookups import members_of, mentions
from gitstate.plan.bind_providers import bind_other
from gitstate.plan.find import FoundObjects, only
from gitstate.plan.read.others import OtherProjects
from gitstate.plan.remove.root_modules import has_objects
from gitstate.project.headers import environments_near
from gitstate.project.keys_in_use import may_mean
from gitstate.project.producers import with_producers
from gitstate.project.project import Project
from gitstate.project.snapshots import Snapshot
from gitstate.project.terraform_objects import holds, passed_on, with_data_blocks
from gitstate.safety.ownership import counts_as_ours
from gitstate.safety.proposal import Consumer, Doomed
from gitstate.sdk import ProviderError, is_known
from gitstate.values.compare import same
from gitstate.values.inputs import Inputs
from gitstate.values.keys import key_can_change

_Source = Literal["head", "record", "history"]


class Consumers:
    def __init__(self, project: Project, connections: Connections, inputs: Inputs) -> None:
        self._project, self._connections, self._inputs = project, connections, inputs
        self._has_objects: dict[str, bool | None] = {}
        self._store = OtherProjects(project, None).store

    def of(self, doomed: Iterable[Doomed]) -> dict[ObjectId, list[Consumer]]:
        """At the head, and as their last runs left them."""
        objects = {each.found.id: each for each in doomed if each.found and not each.is_part and not each.is_undo}
        uses = defaultdict[ObjectId, list[Consumer]](list)
        index = KeyIndex(each.found for each in objects.values() if each.found)
        for tree, source in self._trees(objects.values()) if objects else ():
            for found_id, lookup in self._looked_up(tree, objects, index):
                is_sure = lookup.lookup is True and source != "history"
                if is_sure or self._is_in_use(tree, lookup, objects[found_id]):
                    at_head = source == "head" and lookup.lookup is True  # a list lets go of what we no longer declare
                    uses[found_id].append(Consumer(tree.owner, at_head, _is_held(tree, lookup)))
        return uses

    def _trees(self, doomed: Collection[Doomed]) -> Iterator[tuple[Tree, _Source]]:
        project, lasts = self._project, {each.tree.commit for each in doomed}  # the last commits that declared them
        records = {each.owner: each.commits for each in project.record.others()}
        if self._connections.offline:  # only the head counts, and `diff --all` asks this for every project
            keys = [each.found.any_key for each in doomed if each.found]
            owners = may_mean(project.store, project.environment, keys, past=False, lookups=True).owners
        else:
            headers = filter(None, [project.header, *project.siblings.values()])
            owners = {f"{it.project}/{name}" for it in headers for name in environments_near(it, project.environment)}
        for owner in sorted(owners.union(records).difference(project.tree.owners)):
            recorded = records.get(owner, [None])
            # A run of our head that isn't complete may have let go, and be waiting for a delete of its own.
            earlier: _Source = "history" if project.store.commit and project.store.commit in recorded else "record"
            commits: list[tuple[str | None, _Source]] = [
                (commit, "record" if commit == project.store.commit else earlier) for commit in recorded
            ]
            # It may have run all the same: under `lock: none`, before the refs were lost, or from an unpushed commit.
            commits += [(commit, "history") for commit in lasts if None in recorded and not self._connections.offline]
            stores: list[tuple[Store, _Source]] = [(project.store, "head")]
            stores += [(self._store(commit), source) for commit, source in commits if commit]
            for store, source in stores:
                # A commit in which it doesn't load was never applied.
                for tree in Estate.of(store).trees_of(owner, past=store is not project.store):
                    yield with_data_blocks(tree), source

    def _looked_up(
        self, tree: Tree, objects: Mapping[ObjectId, Doomed], index: KeyIndex
    ) -> Iterator[tuple[ObjectId, Declaration]]:
        """Only keys that could match are read: it may use accounts that we can't."""
        kinds = {each.found.type for each in objects.values() if each.found and key_can_change(each.found.type)}
        by_tags = (each for each in tree.resources.values() if each.lookup and each.type in kinds and not each.producer)
        if tree.commit and tree.commit != self._project.store.commit and not all(map(index.to, by_tags)):
            told = with_producers(tree, self._store(tree.commit))  # we may have retagged what it looked up then
            ours = {a: each for a, each in told.resources.items() if self._is_ours(each.producer)}
            tree = replace(tree, resources={**tree.resources, **ours})
        for lookup in (each for each in tree.resources.values() if each.lookup):
            if lookup.type is TerraformOutput:  # a native output's objects are lookups of this tree already
                behind = self._looked_up(only(*passed_on(lookup), keys_only=True), objects, index)
                yield from ((found_id, lookup) for found_id, _ in behind)
            producer, possible = lookup.producer, index.to(lookup)
            if producer and not self._is_ours(producer):
                continue
            retagged = [
                found_id
                for found_id, each in (objects.items() if producer and key_can_change(lookup.type) else ())
                if producer and (each.change.address, each.change.type) == (producer.address, lookup.type.name)
                if tree.commit != self._project.store.commit
            ]
            if possible or retagged:
                try:
                    matches = self._read(tree, [lookup.address]).matches(lookup.address)
                    meant = {each.id for found in matches for each in members_of(found)}
                except (Failure, ProviderError):
                    meant = possible if producer else set()
                yield from ((found_id, lookup) for found_id in meant or retagged if found_id in objects)

    def _is_ours(self, producer: Producer | None) -> bool:
        return producer is not None and producer.tree.owner in self._project.tree.owners

    def _is_in_use(self, tree: Tree, lookup: Declaration, doomed: Doomed) -> bool:
        """Whether one of its objects still has a value that it got from the lookup."""
        if tree.terraform:  # only Terraform could say which, so any counts
            return not (doomed.change.deletion and doomed.change.deletion.named) and self._may_have_run(tree)
        users = [each for each in tree.resources.values() if lookup.address in each.depends_on and not each.lookup]
        try:
            theirs = self._read(tree, [each.address for each in users], as_past=True)
            for user in users:
                version = theirs.old.lineage.versions[1][user.address]
                values, names = theirs.old.values_of(version), _using(user, lookup.address) or user.properties
                for found in theirs.matches(user.address, 1):
                    specs, live = found.type.properties, found.live.properties
                    given = (name for name in names if name in values and is_known(values[name]))
                    has_them = all(same(specs[name], live.get(name), values[name]) for name in given)
                    if lookup.lookup == "all":  # of which it may use only some, or an earlier state
                        has_them = mentions([live.get(name) for name in _using(user, lookup.address)], doomed.found)
                    if counts_as_ours(found, tree.owners) and (has_them or lookup.address in user.parents):
                        return True
        except (Failure, ProviderError):
            return not (doomed.change.deletion and doomed.change.deletion.named)
        return False

    def _may_have_run(self, tree: Tree) -> bool:
        """Where marks can't show it, our own record is the sign that none has been lost."""
        if tree.owner not in self._has_objects:
            self._has_objects[tree.owner] = has_objects(tree, self._connections)
        seen = self._has_objects[tree.owner]
        return tree.header.lock == "none" or not self._project.record.exists if seen is None else seen

    def _read(self, tree: Tree, addresses: Collection[str], *, as_past: bool = False) -> FoundObjects:
        part = bind_other(only(tree, addresses, keys_only=not as_past), self._connections, self._inputs)
        if as_past:
            return FoundObjects(only(part, ()), self._connections, [Snapshot(part)])
        return FoundObjects(part, self._connections)


def _using(user: Declaration, address: str) -> list[str]:
    return [name for name, value in user.properties.items() if any(ref.name == address for ref in references(value))]


def _is_held(tree: Tree, lookup: Declaration) -> bool:
    """Whether one of its objects is inside the looked-up one, or points at it in a way that stops a delete."""
    if tree.terraform:
        return holds(tree, lookup)
    users = (each for each in tree.resources.values() if lookup.address in each.depends_on and not each.lookup)
    return any(
        lookup.address in user.parents | user.provider.hosts
        or any(user.type.properties[name].holds for name in _using(user, lookup.address))
        for user in users
    )
