"""The object of an instance whose tags find nothing, since another version of the code gave it others.

That goes for its `Name`, and for the mark of its address.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from gitstate.changes.deletion_policy import entries_for
from gitstate.config import Tree
from gitstate.config.terraform.code import Code
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild.evaluation import Evaluation, Match
from gitstate.terraform.rebuild.heirs import Heirs
from gitstate.terraform.rebuild.keys import KeyRules
from gitstate.terraform.rebuild.past import about, is_within, members, signatures, target_for
from gitstate.terraform.rebuild.renames import Move, moves_in
from gitstate.terraform.rebuild.search import Search
from gitstate.values.inputs import texts
from gitstate.values.keys import whole_parts


class Retagged:
    """For all the versions of one project that a run evaluates."""

    def __init__(self, rules: KeyRules, evaluate: Callable[[Tree, str], Evaluation | None]) -> None:
        """`evaluate` finds the objects of one resource or closed module."""
        self.evaluated: list[Evaluation] = []
        self._rules, self._evaluate = rules, evaluate
        self._tried: set[str] = set()
        self._heirs: dict[tuple[Evaluation, Evaluation], Heirs] = {}
        self._new_members: dict[tuple[str | None, str | None, str], dict[str, str]] = {}

    def heir(self, evaluation: Evaluation, instance: Instance, search: Search, others: Iterable[Tree]) -> Match | None:
        """`others` are evaluated only if nothing else helps, and they name the object in another way."""
        named = entries_for(instance.address, about(instance.address, evaluation.tree.removed))
        if any(policy in ("keep", "forget") for _, policy in named):
            return None
        trees = list(others)
        versions = self._versions(evaluation.tree, instance, trees) if search.rule.is_tag_keyed else ()
        matches = (each.matches.get(instance.address) for each in versions)
        heir = next((match for match in matches if match and _can_become(match, evaluation, instance, search)), None)
        return heir or (self._renamed(evaluation, instance, search, trees) if search.needs_address else None)

    def _renamed(self, evaluation: Evaluation, instance: Instance, search: Search, others: list[Tree]) -> Match | None:
        tree = evaluation.tree
        for other in others:
            for member, signature in self._unlike(other, tree, instance.type).items():
                if signature not in self._tried:
                    self._tried.add(signature)
                    self.evaluated += filter(None, [self._evaluate(other, member)])
        by_commit = {each.tree.commit: each for each in reversed(self.evaluated) if each.tree.commit != tree.commit}
        for commit, first in by_commit.items():
            matches = {a: m for each in self.evaluated if each.tree.commit == commit for a, m in each.matches.items()}
            heirs = self._heirs.setdefault((evaluation, first), Heirs(evaluation, partial(_between, evaluation, first)))
            if (heir := heirs.of(instance, matches)) and heir.search.scope == search.scope:
                return heir
        return None

    def _unlike(self, other: Tree, tree: Tree, type: str) -> dict[str, str]:
        """The other's members that may have objects of a type at addresses which `tree` lacks, one for each target."""
        if (question := (other.commit, tree.commit, type)) not in self._new_members:
            assert other.terraform and tree.terraform
            code, own = other.terraform.code, signatures(tree.terraform.code, self._rules, tree.owner)
            found = {
                target_for(name): (name, signature)
                for name, signature in signatures(code, self._rules, other.owner).items()
                if own.get(name) != signature and (name in code.closed or code.definitions[name].type == type)
            }
            self._new_members[question] = dict(found.values())
        return self._new_members[question]

    def _versions(self, tree: Tree, instance: Instance, others: Iterable[Tree]) -> Iterator[Evaluation]:
        yield from list(self.evaluated)
        own = self._naming(tree, instance)
        for other in others:
            if (theirs := self._naming(other, instance)) and theirs != own and theirs[1] not in self._tried:
                self._tried.add(theirs[1])
                if evaluation := self._evaluate(other, theirs[0]):
                    self.evaluated.append(evaluation)
                    yield evaluation

    def _naming(self, tree: Tree, instance: Instance) -> tuple[str, str] | None:
        found = signatures(tree.terraform.code, self._rules, tree.owner) if tree.terraform else {}
        return next((each for each in found.items() if is_within(instance.block, each[0])), None)


def _between(evaluation: Evaluation, other: Evaluation) -> list[Move]:
    """From one's addresses to the other's, whichever of them is the older."""
    ours, theirs = moves_in(evaluation.code), moves_in(other.code)
    return [*(move.reversed for move in ours if move not in theirs), *theirs]


def _can_become(match: Match, evaluation: Evaluation, instance: Instance, search: Search) -> bool:
    """Not if the code still has the object under another address."""
    if not (search.rule.row and match.search.scope == search.scope and match.live.owner in evaluation.tree.owners):
        return False
    kind = search.rule.row.native
    tags = set(texts([value for name, value in match.search.query.key.items() if kind.key[name].entries]))
    return (
        whole_parts(kind, match.search.query.key) == whole_parts(kind, search.query.key)
        and all(match.identity != other.identity for other in evaluation.matches.values())
        and not any(tags <= evaluation.code.strings(name) for name in _other_blocks(evaluation.code, instance))
    )


def _other_blocks(code: Code, instance: Instance) -> list[str]:
    return [name for name in members(code) if name != instance.block and code.definitions[name].type == instance.type]
