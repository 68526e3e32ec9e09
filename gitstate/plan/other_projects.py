"""What a plan needs of other projects beyond the load. That takes more loads, so it waits for a lookup that fails."""

from __future__ import annotations

from dataclasses import replace

from gitstate.config import Estate, Tree, references
from gitstate.history.ranges import current_commit
from gitstate.history.stores import CommitStore
from gitstate.project.producers import with_producers
from gitstate.project.project import Project
from gitstate.project.snapshots import Past, Snapshot


def among_producers(project: Project, head: Tree, past: Past) -> tuple[Tree, Past]:
    """With the lookups of what other projects declare told so: the head's, and those that it has given new keys."""
    head = with_producers(head, project.store)
    keys = {address: each.key for address, each in head.resources.items() if each.producer}

    def informed(snapshot: Snapshot) -> Snapshot:
        tree, is_recent = snapshot.tree, snapshot.is_base or snapshot.on_record
        olds = (each for address in keys if (each := tree.resources.get(address)) and not each.producer)
        if is_recent and tree.commit and any(each.lookup and each.key != keys[each.address] for each in olds):
            return replace(snapshot, tree=with_producers(tree, CommitStore(project.repository, tree.commit)))
        return snapshot

    return head, replace(past, snapshots=tuple(map(informed, past.snapshots)))


def with_later_keys(project: Project, applied: Tree, past: Past) -> Past:
    """For `drift`. Another project may have retagged its objects since our applied commit, as HEAD then says."""
    estate = Estate.of(CommitStore(project.repository, current_commit(project.repository)))
    later = {}
    for address, lookup in applied.resources.items():
        if (old := lookup.producer) and (folders := estate.folders.get(old.tree.header.project)):
            tree = estate.loaded(folders[0], old.tree.environment).tree
            if tree and (now := tree.resources.get(old.address)) and now.type is lookup.type:
                tags = {n: value for n, value in now.key.items() if now.type.key[n].entries and not references(value)}
                later[address] = replace(lookup, key={**lookup.key, **tags})
    snapshot = Snapshot(replace(applied, resources={**applied.resources, **later}))
    return replace(past, snapshots=(snapshot, *past.snapshots))
