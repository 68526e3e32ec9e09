"""What other projects' config means for a `lookup: all`: objects that are still to come, and some that are to go."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gitstate.changes.deletion_policy import deletion_of
from gitstate.config import Producer, Tree
from gitstate.config.expand.lookups import is_listed
from gitstate.config.lookup_types import is_list, named_type
from gitstate.diagnostics import Diagnostic, Failure, warning
from gitstate.live.found import Found
from gitstate.live.key_index import KeyIndex
from gitstate.plan.diff.facts import Facts
from gitstate.plan.diff.produced import is_to_be_replaced
from gitstate.plan.read.lineage import Version
from gitstate.plan.read.others import OtherProjects
from gitstate.safety.ownership import counts_as_ours
from gitstate.values.keys import key_can_change


class ListedByOthers:
    """`members` are the objects that have the list's key now."""

    def __init__(self, version: Version, facts: Facts, others: OtherProjects, members: Sequence[Found]) -> None:
        self.problems: list[Diagnostic] = []
        self.is_short = False
        self._version, self._lookup, self._facts, self._others = version, version.declaration, facts, others
        self._lineage, self._kind, self._scope = facts.old.lineage, named_type(self._lookup.type), version.client.scope
        self._members, self._index = {each.id: each for each in members}, KeyIndex(members)
        self._theirs = [each for each in others.listed(self._lookup) if self._is_here(each)]
        self.hidden = frozenset[str]().union(*(each.hidden for each in self._theirs))
        self.declared = {id for each in self._theirs for id in self._index.to(each.declaration, self._scope)}

    def is_dropped(self, found: Found) -> bool:
        """Whether its project's next run takes the key from it, or deletes it. A delete waits for our run."""
        owner = found.live.owner
        if not (owner and (tree := self._others.tree(owner))) or tree.terraform or not tree.declared:
            return False
        index, scope = KeyIndex([found]), self._scope
        formers = [each for each in self._earlier(owner) if index.to(each.declaration, scope)]
        if formers and all(self._is_untagged(each, tree) for each in formers) and found.id not in self.declared:
            return True
        heirs = (each for other in (tree, self._version.snapshot.tree) for each in other.resources.values())
        if not formers or any(not is_list(each.type) and index.to(each, scope) for each in heirs):
            return False
        for former in formers:
            now = tree.resources.get(former.address) or tree.resources.get(former.address.rpartition("[")[0])
            is_retagged = now and key_can_change(now.type) and not self._index.to(now, scope)
            if now and now.type.name == self._kind.name and (now.lookup or is_retagged):
                return False
        policies = (deletion_of(each.address, each.declaration.deletion, [tree.removed]) for each in formers)
        return all(each.policy in ("force", "if_empty") for each in policies)

    def _is_untagged(self, former: Producer, tree: Tree) -> bool:
        now = tree.resources.get(former.address)
        if now is None or now.lookup or now.ignore or now.key != former.declaration.key:
            return False
        return is_listed(self._lookup, now) is None

    def is_awaited(self) -> bool:
        """Raises if this is a run that can't do without what another project has yet to make."""
        lookup, others = self._lookup, self._others
        if self._lineage.connections.offline:
            is_in_base = any(each.snapshot.is_base for each in self._version.identity.versions)
            return is_in_base and _written(self._theirs) != _written(others.listed_at_base(lookup))
        unapplied = [tree for tree in others.unapplied_code(lookup) if not others.runs_elsewhere(tree, self._scope)]
        awaited = [tree for tree in unapplied if others.is_due(tree) and not others.runs_later(tree)]
        for tree in (tree for tree in unapplied if tree not in awaited):
            text = f"the list may lack what the Terraform code of {tree.owner} has yet to make."
            self._warn(text, is_short=others.is_due(tree))
        missing = [each for each in self._theirs if not self._is_made(each) and self._is_expected(each)]
        for each in (each for each in missing if others.runs_later(each.tree)):
            self._warn(f"the list lacks {each.address} of {each.tree.owner}, which runs after this project.")
        if first := next((each for each in missing if not others.runs_later(each.tree)), None):
            problem = self._facts.missing.not_produced(lookup, first)
        elif awaited:
            problem = self._facts.missing.not_produced(lookup, Producer(awaited[0], "its objects"))
            text = f"{lookup.address}: the list may lack what the Terraform code of {awaited[0].owner} has yet to make."
            problem = replace(problem, message=text)
        else:
            return False
        if problem.severity == "error":
            pin = " If its objects are in another account, pin that in its provider's settings." * bool(first)
            raise Failure(replace(problem, remedy=problem.remedy + pin))
        self.problems.append(problem)
        return True

    def _warn(self, text: str, is_short: bool = True) -> None:
        self.is_short |= is_short
        address, remedy = self._lookup.address, "Run this project again after that one."
        self.problems.append(warning("not_produced", f"{address}: {text}", remedy, self._lookup.location, address))

    def _is_here(self, theirs: Producer) -> bool:
        """Whether its object would be in our scope. What its provider doesn't pin is taken to be as ours."""
        config, connections = theirs.declaration.provider, self._lineage.connections
        if connections.offline:
            return True
        ours = connections.connection(self._lookup.provider).attributes
        assumed = {name: value for name, value in ours.items() if name in config.provider.settings}
        pinned = config.provider.pinned_scope(config.settings, self._kind)
        return (pinned or config.provider.pinned_scope({**assumed, **config.settings}, self._kind)) in (
            None,
            self._scope,
        )

    def _is_made(self, theirs: Producer) -> bool:
        """Under its key, or under the one that its project is about to change in place."""
        ids = self._index.to(theirs.declaration, self._scope)
        if not ids and self._members and key_can_change(self._kind):
            formers = self._formers(theirs)
            ids = {id for each in formers for id in self._index.to(each.declaration, self._scope)} - self.declared
        owners, objects = (*theirs.tree.owners, *self._lineage.owners), (self._members[id] for id in ids)
        theirs_now = (each for each in objects if theirs.declaration.adopt or counts_as_ours(each, owners))
        return any(not is_to_be_replaced(each, theirs) for each in theirs_now)

    def _is_expected(self, theirs: Producer) -> bool:
        """For one that is missing: whether a run of its project at this commit would put it in the list."""
        tree, others = theirs.tree, self._others
        if not (others.is_sure(tree) or any(each.live.owner == tree.owner for each in self._members.values())):
            return False
        if others.is_ahead(tree) or others.is_elsewhere(theirs, self._lookup, self._scope):
            return False
        return is_listed(self._lookup, theirs.declaration) == "yes" or not self._formers(theirs)

    def _formers(self, theirs: Producer) -> list[Producer]:
        return [each for each in self._earlier(theirs.tree.owner) if each.address == theirs.address]

    def _earlier(self, owner: str) -> list[Producer]:
        return self._others.listed_earlier(owner, self._lookup)


def _written(producers: Sequence[Producer]) -> list[str]:
    """What decides which objects they are. Tags can change in place."""

    def identity(each: Producer) -> str:
        key = None if key_can_change(each.declaration.type) else each.declaration.key
        return repr([each.tree.owner, each.address, key, each.fixed])

    return sorted(map(identity, producers))
