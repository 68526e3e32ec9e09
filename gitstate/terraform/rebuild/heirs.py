"""The object of an instance whose address finds nothing, since another version of the code has it under another."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from gitstate.terraform.process.addresses import steps_of
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild.evaluation import Evaluation, Match
from gitstate.terraform.rebuild.renames import Move, destinations, new_addresses


class Heirs:
    """For one version, of which only some blocks may be evaluated. It pairs all of a type at once."""

    def __init__(self, evaluation: Evaluation, moves: Callable[[], Sequence[Move]]) -> None:
        """`moves` lead from its addresses to the other version's."""
        self._evaluation, self._moves = evaluation, moves
        self._pairs: dict[str, tuple[object, dict[str, Match]]] = {}  # by type, with what they are made from

    def of(self, instance: Instance, others: Mapping[str, Match]) -> Match | None:
        """`others` are the other version's objects, by address."""
        own, type = self._evaluation, instance.type
        gone = {a: each for a, each in own.instances.items() if each.type == type and a not in own.matches}
        theirs = {a: match for a, match in others.items() if match.instance.type == type and match.live.address}
        if type not in self._pairs or self._pairs[type][0] != (gone, theirs):
            self._pairs[type] = (gone, theirs), self._paired(gone, theirs)
        return self._pairs[type][1].get(instance.address)

    def _paired(self, gone: Mapping[str, Instance], theirs: Mapping[str, Match]) -> dict[str, Match]:
        own, moves = self._evaluation, self._moves()
        back = [move.reversed for move in moves]
        unseen = own.code.named("resource").keys() - {each.block for each in own.instances.values()}
        taken = {match.identity for match in own.matches.values()}

        def is_spoken_for(address: str, match: Match) -> bool:
            """By an instance of this version, evaluated or not. Many are alike, as route tables are."""
            earlier = (".".join(step.name for step in s) for s in (steps_of(address), *destinations(address, back)))
            return address in own.instances or match.identity in taken or not unseen.isdisjoint(earlier)

        free = [match.instance for address, match in theirs.items() if not is_spoken_for(address, match)]
        return {old: theirs[new] for old, new in new_addresses(gone, free, moves).sure.items()}
