"""Which of several objects of ours is an instance's own, as after a crash between the halves of a replace."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from gitstate.terraform.process.checkout import Checkout
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.process.state_file import Seed


def closest(checkout: Checkout, found: Sequence[Seed], rivals: Mapping[str, Sequence[Seed]]) -> dict[str, int]:
    """For each address, the position of the rival that Terraform would change least. It is asked about each in turn."""
    instances = [seeds[0].instance for seeds in rivals.values()]
    targets, blocks = {each.resource for each in instances}, {each.block for each in instances}
    distances: dict[str, list[tuple[int, int]]] = {address: [] for address in rivals}
    for turn in range(max(map(len, rivals.values()))):
        tried = {address: seeds[min(turn, len(seeds) - 1)] for address, seeds in rivals.items()}
        planned = checkout.evaluate([*found, *tried.values()], targets, probing=False, thawed=blocks)
        for address in (address for address, seeds in rivals.items() if turn < len(seeds)):
            distances[address].append(_distance(planned.instances.get(address)))
    return {address: each.index(min(each)) for address, each in distances.items()}


def _distance(planned: Instance | None) -> tuple[int, int]:
    if planned is None or planned.before is None:
        return 2, 0
    if "delete" in planned.actions:
        return 1, len((planned.record or {})["change"].get("replace_paths", ()))
    return 0, sum(value != planned.before.get(name) for name, value in (planned.after or {}).items())
