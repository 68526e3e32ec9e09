"""The new address of an object that is found by its old one: where `moved` blocks lead, or an equal new instance."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gitstate.changes.removed_lines import removed_lines
from gitstate.config.terraform.code import Code
from gitstate.diagnostics import Diagnostic, error, some
from gitstate.terraform.process.addresses import Step, steps_of
from gitstate.terraform.process.plan_json import Instance, block_of

Steps = tuple[Step, ...]


class Move(NamedTuple):
    within: tuple[str, ...]  # the calls that lead to its module
    origin: Steps
    target: Steps

    @property
    def reversed(self) -> Move:
        return Move(self.within, self.target, self.origin)


class Pairs(NamedTuple):
    sure: dict[str, str]  # from the old address to the new
    unclear: list[tuple[list[str], list[str]]]  # old and new ones that are all alike


def moves_in(code: Code) -> list[Move]:
    moves = (
        Move(
            tuple(step.name for step in steps_of(module.prefix)),
            steps_of(block.arguments.get("from", "")),
            steps_of(block.arguments.get("to", "")),
        )
        for module, block in code.unnamed("moved")
    )
    return [move for move in moves if move.origin and move.target]


def removed_blocks(code: Code, blocks: Iterable[str]) -> set[str]:
    """Those of them that a `removed` block names, or whose module it names."""
    named = [block_of(module.prefix + block.arguments.get("from", "")) for module, block in code.unnamed("removed")]
    return {block for block in blocks if any(f"{block}.".startswith(f"{name}.") for name in named)}


def new_addresses(
    old: Mapping[str, Instance], new: Iterable[Instance], moves: Sequence[Move], explained: Container[str] = ()
) -> Pairs:
    """For objects that their old addresses no longer claim, among the instances that have found none.

    `explained` are the blocks that the code says to import or to destroy. Equal values make no rename of those.
    """
    vacant, followed = {steps_of(instance.address): instance for instance in new}, {}
    for address, instance in old.items():
        targets = (steps for steps in destinations(address, moves) if steps in vacant)
        if steps := next((each for each in targets if vacant[each].type == instance.type), None):
            followed[address] = vacant.pop(steps).address
    rest = {address: each for address, each in old.items() if address not in followed and each.block not in explained}
    pairs = _renamed(rest, (each for each in vacant.values() if each.block not in explained))
    return Pairs(followed | pairs.sure, pairs.unclear)


def unclear_rename(olds: list[str], news: list[str], code: Code) -> Diagnostic:
    message = (
        f"{some(olds)} left the code, and {some(news)} came with the same values. "
        "Nothing says which of them is a new name for an old object."
    )
    remedy = (
        f"For each that is, write a block such as:\n  moved {{\n    from = {olds[0]}\n    to   = {news[0]}\n  }}\n"
        f"For each object that is to go, add:\n{removed_lines(olds, 'if_empty')}"
    )
    return error("ambiguous_rename", message, remedy, code.location(block_of(news[0])), olds[0])


def destinations(address: str, moves: Sequence[Move]) -> Iterator[Steps]:
    """Each address that a chain of blocks takes it to."""
    steps: Steps | None = steps_of(address)
    for _ in moves:  # Terraform refuses a cycle, but the blocks of several commits may make one
        steps = next(filter(None, (after_move(steps or (), move) for move in moves)), None)
        if steps is None:
            return
        yield steps


def _renamed(old: Mapping[str, Instance], new: Iterable[Instance]) -> Pairs:
    """Old and new instances that say the same are one, if only one pairing fits their addresses."""
    alike = defaultdict[str, tuple[list[str], list[str]]](lambda: ([], []))
    for address, instance in old.items():
        alike[_values(instance)][0].append(address)
    for instance in new:
        alike[_values(instance)][1].append(instance.address)
    pairs = Pairs({}, [])
    for olds, news in alike.values():
        for likeness in _likenesses(olds) if olds and news else ():
            found = _only_ones(olds, news, likeness)
            olds, news = sorted({*olds} - found.keys()), sorted({*news}.difference(found.values()))
            for before, after in found.items():
                if _is_another_key(before, after):
                    pairs.unclear.append(([before], [after]))
                else:
                    pairs.sure[before] = after
        if olds and news:
            pairs.unclear.append((olds, news))
    return pairs


def after_move(steps: Steps, move: Move) -> Steps | None:
    """Where neither end has a key, all the instances move, and keep theirs."""
    start, end = len(move.within), len(move.within) + len(move.origin)
    if len(steps) < end or tuple(step.name for step in steps[:start]) != move.within:
        return None
    origin, target = list(move.origin), list(move.target)
    if origin[-1].key is None and target[-1].key is None:
        origin[-1], target[-1] = (Step(each[-1].name, steps[end - 1].key) for each in (origin, target))
    return (*steps[:start], *target, *steps[end:]) if list(steps[start:end]) == origin else None


def _values(instance: Instance) -> str:
    return json.dumps([instance.type, instance.attributes], sort_keys=True)


def _likenesses(addresses: Iterable[str]) -> Iterator[Callable[[Steps], Hashable]]:
    """What a rename leaves of an address, from most to least: its end, its module, its keys, nothing."""
    for length in range(max(len(steps_of(address)) for address in addresses), 0, -1):
        yield lambda steps, length=length: steps[-length:]  # type: ignore[misc]
    yield lambda steps: (steps[:-1], steps[-1].key)
    yield lambda steps: tuple(step.key for step in steps if step.key is not None)
    yield lambda steps: None


def _only_ones(olds: Iterable[str], news: Iterable[str], likeness: Callable[[Steps], Hashable]) -> dict[str, str]:
    sides = defaultdict[Hashable, tuple[list[str], list[str]]](lambda: ([], []))
    for side, addresses in enumerate((olds, news)):
        for address in addresses:
            sides[likeness(steps_of(address))][side].append(address)
    return {before[0]: after[0] for before, after in sides.values() if len(before) == len(after) == 1}


def _is_another_key(before: str, after: str) -> bool:
    """In a `for_each`, one tenant may have left and another come. The second must not get the first's object."""
    old, new = ({step.key for step in steps_of(each) if isinstance(step.key, str)} for each in (before, after))
    return not (old <= new or new <= old)
