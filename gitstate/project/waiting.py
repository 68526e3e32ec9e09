"""Whose deletes may have to wait for which other projects' runs, judged from config alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

from gitstate.config import Estate, Tree
from gitstate.config.values import fingerprint
from gitstate.graphs import reachable
from gitstate.history.files import Store
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore
from gitstate.project.dependencies import Dependencies, Place


def awaited_by(
    repository: Repository, head: Store, earlier: Mapping[Place, Collection[str]]
) -> dict[Place, list[Place]]:
    """For each place that drops an object, those of the others that needed it. Consumers come first.

    `earlier` has the commits that each place's objects may be from.
    """
    at: dict[str, list[Place]] = defaultdict(list)
    for place, commits in earlier.items():
        for commit in commits:
            at[commit].append(place)
    users, dropping = defaultdict[str, set[str]](set), set[Place]()
    for commit, places in at.items():
        store = CommitStore(repository, commit)
        folders = Estate.of(store).folders
        then = {Place(folders[p.project][0], p.project, p.environment): p for p in places if p.project in folders}
        dependencies = Dependencies(store, then)
        for user, used in dependencies.needs.items():
            for other in used:
                users[other.owner].add(user.owner)
        for old, place in then.items():
            if _drops(dependencies.tree(old), Estate.of(head).loaded(place.folder, place.environment).tree):
                dropping.add(place)
    by_owner = {place.owner: place for place in earlier}
    reached = {place: reachable([place.owner], users.__getitem__) - {place.owner} for place in sorted(dropping)}
    awaited = {
        place: sorted(by_owner[each] for each in owners if each in by_owner) for place, owners in reached.items()
    }
    return {place: others for place, others in sorted(awaited.items(), key=lambda pair: len(pair[1])) if others}


def _drops(old: Tree | None, new: Tree | None) -> bool:
    return bool(old and new and _keys(old) - _keys(new))


def _keys(tree: Tree) -> set[object]:
    """With the lookups, since an object under another parent is another object."""
    if tree.terraform:
        return {tree.terraform.digest}
    return {fingerprint([it.type.name, dict(it.key), dict(it.provider.settings)]) for it in tree.resources.values()}
