"""The properties of other projects' objects that may still hold a secret which an earlier commit put there."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from gitstate.config import Declaration, Producer, Tree, references
from gitstate.history.ranges import Range
from gitstate.project.project import Project
from gitstate.project.snapshots import read_past

_DEPTH = 50  # versions, as many as that project's own runs look back over by default


class FormerSecrets:
    """It reads a project's history only for a property that we read from the real object, which is rare."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._pasts: dict[str, list[Tree]] = {}

    def of(self, lookup: Declaration) -> frozenset[str]:
        producer = lookup.producer
        if not producer or producer.tree.terraform:
            return frozenset()
        names, now = self._read[lookup.address].intersection(lookup.type.properties), producer.declaration
        hidden: set[str] = set()
        for tree in self._past(producer.tree) if names - producer.hidden else ():
            for address, old in tree.resources.items():
                if old.type is now.type and (address == producer.address or old.key == now.key):
                    hidden |= names & Producer(tree, address).hidden
        return frozenset(hidden)

    @cached_property
    def _read(self) -> dict[str, set[str]]:
        tree, read = self._project.tree, defaultdict[str, set[str]](set)
        for ref in references([tree.outputs, *(each.properties for each in tree.resources.values())]):
            if ref.kind == "resource":
                read[ref.name].add(ref.attribute)
        return read

    def _past(self, tree: Tree) -> list[Tree]:
        if tree.owner not in self._pasts:
            repository, store = self._project.repository, self._project.store
            span = Range(store.commit or repository.commit("HEAD"), store.commit)
            past = read_past(Project(repository.at(tree.folder), store, tree.environment), span, None, _DEPTH)
            self._pasts[tree.owner] = [each.tree for each in past.snapshots]
        return self._pasts[tree.owner]
