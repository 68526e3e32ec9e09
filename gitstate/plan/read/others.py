"""What git says of the other projects whose objects our lookups may find. It loads them only when asked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from gitstate.config import Declaration, Estate, Producer, Tree
from gitstate.graphs import reachable
from gitstate.history.files import Store
from gitstate.history.stores import CommitStore
from gitstate.plan.read.former_secrets import FormerSecrets
from gitstate.project.headers import environments_near
from gitstate.project.listed import code_that_may_add, environments_for, listed_by_others, listed_in
from gitstate.project.producers import looked_up_owners
from gitstate.project.project import Project


class OtherProjects:
    def __init__(self, project: Project, base: str | None) -> None:
        self._project, self._base = project, base
        self.former_secrets = FormerSecrets(project)
        self._earlier: dict[tuple[str, Declaration], list[Producer]] = {}

    def listed(self, lookup: Declaration) -> list[Producer]:
        """At the head."""
        return list(listed_by_others(self._project.tree, lookup, self._project.store))

    def listed_at_base(self, lookup: Declaration) -> list[Producer]:
        return list(listed_by_others(self._project.tree, lookup, self.store(self._base))) if self._base else []

    def listed_earlier(self, owner: str, lookup: Declaration) -> list[Producer]:
        """In the commits up to the head that the owner's runs are known to have applied, and in our base."""
        if (owner, lookup) not in self._earlier:
            repository, head = self._project.repository, self._project.store.commit
            commits = [c for c in self._records.get(owner, ()) if c and head and repository.is_ancestor(c, head)]
            trees = (tree for commit in dict.fromkeys([*commits, self._base]) for tree in self._trees(owner, commit))
            self._earlier[owner, lookup] = [each for tree in trees for each in listed_in(tree, lookup)]
        return self._earlier[owner, lookup]

    def unapplied_code(self, lookup: Declaration) -> Iterator[Tree]:
        """The Terraform projects that may add to the list, and whose code is not the one that last ran."""
        for tree in code_that_may_add(self._project.tree, lookup, self._project.store):
            is_applied = tree.terraform and self._code_run(tree) == {tree.terraform.digest}
            if not is_applied and self.is_sure(tree) and not self.is_ahead(tree):
                yield tree

    def is_due(self, code: Tree) -> bool:
        """Whether its record shows that no run has had this code, and would show one that does."""
        ours, theirs = (header.lock or "git" for header in (self._project.header, code.header))
        is_new = code.terraform is not None and code.terraform.digest not in self._code_run(code)
        return is_new and self._project.record.is_kept and ours == theirs and not self.has_parted(code)

    def _code_run(self, tree: Tree) -> set[str | None]:
        commits = self._records.get(tree.owner) or [None if tree.header.lock != "none" else self._base]
        olds = (next(self._trees(tree.owner, commit), None) for commit in commits)
        return {old.terraform.digest if old and old.terraform else None for old in olds}

    def tree(self, owner: str) -> Tree | None:
        """At the head, if it is an environment that our lists are about."""
        estate, (name, _, environment) = Estate.of(self._project.store), owner.partition("/")
        for folder in estate.folders.get(name, ()) if name != self._project.header.project else ():
            if (header := estate.headers[folder]) and environment in environments_for(self._project.tree, header):
                return estate.loaded(folder, environment).tree
        return None

    def is_sure(self, other: Tree) -> bool:
        """Whether it is the one environment of its project that ours deals with."""
        return len(environments_for(self._project.tree, other.header)) == 1

    def is_ahead(self, other: Tree) -> bool:
        """Whether it has moved on from our head, which then says nothing of what it has yet to make."""
        repository, head = self._project.repository, self._project.store.commit
        commits = self._records.get(other.owner) or [None]
        return all(each and head and each != head and repository.is_ancestor(head, each) for each in commits)

    def has_parted(self, other: Tree) -> bool:
        """Whether it was last run at a commit that the checked-out one lacks."""
        repository = self._project.repository
        commits, head = self._records.get(other.owner) or [None], repository.commit("HEAD")
        return all(each and head and not repository.is_ancestor(each, head) for each in commits)

    def same_resource(self, old: Producer) -> Iterator[Producer]:
        """At our head, at the checked-out commit, and at those on its project's record."""
        checked_out = self._project.repository.commit("HEAD")
        stores = [self._project.store, *([self.store(checked_out)] if checked_out else [])]
        trees = [tree for store in stores for tree in _continuing(old.tree, store)]
        known = Estate.of(self._project.store).folders
        renamed = (each for each in self._records if each.partition("/")[0] not in known)  # or new, on another branch
        for owner in dict.fromkeys([*(tree.owner for tree in (old.tree, *trees)), *renamed]):
            trees += [tree for commit in self._records.get(owner, ()) for tree in self._trees(owner, commit)]
        for tree in (each for each in dict.fromkeys(trees) if old.tree.owner in each.owners):
            if (now := tree.resources.get(old.address)) and now.type is old.declaration.type and not now.lookup:
                yield Producer(tree, old.address)

    def runs_later(self, other: Tree) -> bool:
        """Whether it needs us, so that waiting for it would never end."""
        return self._project.tree.owner in reachable([other.owner], self._needs)

    def runs_elsewhere(self, other: Tree, scope: str) -> bool:
        scopes = [s for each in self._project.record.others() if each.owner == other.owner for s in each.scopes]
        return bool(scopes) and scope not in scopes

    def is_elsewhere(self, theirs: Producer, lookup: Declaration, scope: str) -> bool:
        """Whether its project's runs go to other places, as with the credentials of another account."""
        if not self.runs_elsewhere(theirs.tree, scope):
            return False
        name = theirs.declaration.provider.name  # one that no run has used yet may lead anywhere
        return any(each.declaration.provider.name == name for each in self.listed_earlier(theirs.tree.owner, lookup))

    def _needs(self, owner: str) -> set[str]:
        store = self._project.store
        trees = Estate.of(store).trees_of(owner)
        return {other for tree in trees for other in tree.reads | looked_up_owners(tree, store)}

    @cached_property
    def _records(self) -> dict[str, Sequence[str | None]]:
        return {each.owner: each.commits for each in self._project.record.others()}

    def _trees(self, owner: str, commit: str | None) -> Iterator[Tree]:
        if commit:
            yield from Estate.of(self.store(commit)).trees_of(owner, past=True)

    def store(self, commit: str) -> Store:
        """Kept with the head's, so that the projects of one command share the loads."""
        head = self._project.store
        if commit == head.commit:
            return head
        return head.once((CommitStore, commit), lambda: CommitStore(self._project.repository, commit))


def _continuing(old: Tree, store: Store) -> Iterator[Tree]:
    """The same owner in another commit, or the one that has taken it over."""
    estate = Estate.of(store)
    for folder in estate.folders.get(old.header.project) or estate.headers:
        header = estate.headers[folder]
        for name in environments_near(header, old.environment) if header else ():
            if (tree := estate.loaded(folder, name).tree) and old.owner in tree.owners:
                yield tree
