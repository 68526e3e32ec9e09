"""How the native planner reads its sibling projects. `gitstate.safety.siblings` has the rules."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from gitstate.config import Tree
from gitstate.live.connections import Connections
from gitstate.live.found import Found, ObjectId
from gitstate.live.key_index import KeyIndex
from gitstate.plan.bind_providers import bind_other
from gitstate.plan.find import FoundObjects, only
from gitstate.plan.read.lineage import Version, is_managed
from gitstate.plan.read.old_objects import OldObjects
from gitstate.project.project import Project
from gitstate.project.terraform_objects import may_name
from gitstate.safety.siblings import Claims, Siblings
from gitstate.values.inputs import Inputs


class Moves:
    def __init__(self, project: Project, old: OldObjects, inputs: Inputs) -> None:
        self.siblings = Siblings[ObjectId](project, self._claims, lambda id: old.by_id[id].found.any_key)
        self._old, self._lineage, self._inputs = old, old.lineage, inputs
        self._by_owner: dict[str | None, dict[ObjectId, Found]] = {}
        for version in self._lineage.head.values():
            for found in old.observation.direct(version.identity):
                self._by_owner.setdefault(found.live.owner, {})[found.id] = found
        self._ids_by_owner = {owner: frozenset(objects) for owner, objects in self._by_owner.items()}

    def moved_here(self, version: Version, found: Found) -> bool:
        ages = {other.age for identity in version.identity.line for other in identity.versions if is_managed(other)}
        mainline = ((age, s.tree) for age, s in enumerate(self._lineage.snapshots) if s.only is None)
        before = [tree for age, tree in mainline if age not in ages][:1]
        alike = self._ids_by_owner.get(found.live.owner, frozenset())
        return self.siblings.moved_here(found.id, found.live.owner or "", alike, before)

    def _claims(self, tree: Tree, ids: Collection[ObjectId], since: Collection[str]) -> Claims[ObjectId]:
        known = {id: old.found for id, old in self._old.by_id.items()}
        known |= {id: found for objects in self._by_owner.values() for id, found in objects.items()}
        objects = [known[id] for id in ids]
        if tree.terraform:  # only Terraform can say which objects its code names
            return Claims(possible={found.id for found in objects if may_name(tree, found.type, found.key_as_read)})
        return Claims(declared_objects(tree, objects, self._lineage.connections, self._inputs))


def declared_objects(tree: Tree, objects: Sequence[Found], connections: Connections, inputs: Inputs) -> set[ObjectId]:
    """Those that another project manages. Only keys that could match are read: it may use accounts that we can't."""
    index = KeyIndex(objects)
    candidates = [address for address, each in tree.resources.items() if not each.lookup and index.to(each)]
    needed = only(tree, candidates, keys_only=True)
    theirs = FoundObjects(bind_other(needed, connections, inputs), connections)
    matches = {address: theirs.matches(address) for address in needed.resources}
    return {found.id for address in candidates for found in matches[address]} & {found.id for found in objects}
