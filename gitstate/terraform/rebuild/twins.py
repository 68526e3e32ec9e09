"""Which of several objects of ours is an instance's own, as after a crash between the halves of a replace."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitstate.terraform.process.checkout import Checkout
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.process.state_file import Seed


class Closest(NamedTuple):
    position: int
    is_arbitrary: bool  # Terraform would keep another just as well


def closest(checkout: Checkout, found: Sequence[Seed], rivals: Mapping[str, Sequence[Seed]]) -> dict[str, Closest]:
    """For each address, the rival that Terraform would change least. It is asked about each in turn."""
    instances = [seeds[0].instance for seeds in rivals.values()]
    targets, blocks = {each.resource for each in instances}, {each.block for each in instances}
    distances: dict[str, list[tuple[int, int]]] = {address: [] for address in rivals}
    for turn in range(max(map(len, rivals.values()))):
        tried = {address: seeds[min(turn, len(seeds) - 1)] for address, seeds in rivals.items()}
        planned = checkout.evaluate([*found, *tried.values()], targets, probing=False, thawed=blocks)
        for address in (address for address, seeds in rivals.items() if turn < len(seeds)):
            distances[address].append(_distance(planned.instances.get(address)))
    return {address: _best(each) for address, each in distances.items()}


def _best(distances: list[tuple[int, int]]) -> Closest:
    least = min(distances)
    return Closest(distances.index(least), least[0] == 0 and distances.count(least) > 1)


def _distance(planned: Instance | None) -> tuple[int, int]:
    if planned is None or planned.before is None:
        return 2, 0
    if "delete" in planned.actions:
        return 1, len((planned.record or {})["change"].get("replace_paths", ()))
    return 0, _differences(planned.before, planned.after or {})


def _differences(before: object, after: object) -> int:
    """Tag by tag, since the marks make all rivals' tags differ from the code's."""
    if isinstance(before, dict) and isinstance(after, dict | None):
        return sum(_differences(before.get(name), (after or {}).get(name)) for name in {*before, *(after or ())})
    return int(before != after)
