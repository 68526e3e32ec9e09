"""Recognises a shifted `count` among objects that are found by their addresses.

It goes by what Terraform has read of each object, not by history: a run may have stopped with half of them retagged.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gitstate.changes.removed_lines import removed_lines
from gitstate.diagnostics import Diagnostic, error
from gitstate.sdk import UNKNOWN, Values
from gitstate.terraform.process.addresses import Step, is_counted, uncounted
from gitstate.terraform.process.plan_json import Instance, ShownPlan, known
from gitstate.terraform.rebuild.evaluation import Evaluation, Match
from gitstate.terraform.rebuild.ownership import agrees
from gitstate.terraform.rebuild.placement import Placement


class Shifts(NamedTuple):
    objects: dict[str, Match | None]  # for each address that is to have another object, or none
    refusals: list[Diagnostic]


class _Read(NamedTuple):
    match: Match
    real: Values
    place: str | None  # the instance of the head that has it so far
    is_unchanged: bool


def shifts(planned: ShownPlan, placement: Placement, head: Evaluation) -> Shifts:
    objects = defaultdict[tuple[Step, ...], list[_Read]](list)
    for instance in planned.instances.values():
        placed = placement.placed.get(instance.previous_address)
        if placed and placed.match.live.address and placed.match.marked and instance.before is not None:
            place = None if instance.after is None else instance.address
            read = _Read(placed.match, instance.before, place, instance.actions == ("no-op",))
            objects[uncounted(place or placed.match.address)].append(read)
    taken = {each.place for group in objects.values() for each in group}
    instances = defaultdict[tuple[Step, ...], list[Instance]](list)
    for address, search in head.searches.items():
        if is_counted(address) and (address in taken or (search.needs_address and address not in head.matches)):
            instances[uncounted(address)].append(head.instances[address])
    found = Shifts({}, [])
    for group in objects.keys() & instances.keys():
        # What differs then is under `ignore_changes`, and may have drifted into looking like a shift.
        if len(objects[group]) != len(instances[group]) or not all(each.is_unchanged for each in objects[group]):
            _sort_out(objects[group], instances[group], head, found)
    return found


def _sort_out(objects: Sequence[_Read], instances: Sequence[Instance], head: Evaluation, found: Shifts) -> None:
    earlier = {each.match.evaluation: each.match.instance for each in objects if each.match.evaluation is not head}
    # Version by version, since an edit to the whole block tells no instance from another.
    telling = _differing(instances).union(*(_differing(_peers(*each)) for each in earlier.items()))
    written = head.code.definitions[instances[0].block].block.written

    def fits(each: _Read, instance: Instance) -> bool:
        values = {name: (instance.after or {}).get(name) for name in telling}
        is_open = any(value is UNKNOWN and name in written for name, value in values.items())
        return not is_open and all(v is UNKNOWN or agrees(known(v), each.real.get(name)) for name, v in values.items())

    vacant = {instance.address: instance for instance in instances}
    loose = []
    for each in objects:
        if each.place in vacant and fits(each, vacant[each.place]):
            del vacant[each.place]
        else:
            loose.append(each)
    moves: dict[str, Match | None] = {}
    unpaired = []
    for each in loose:
        if address := next((name for name, instance in vacant.items() if fits(each, instance)), None):
            moves[address] = each.match
            del vacant[address]
        else:
            unpaired.append(each)
    if not moves:
        return
    going = [each.match.address for each in unpaired if each.place not in vacant]
    coming = sorted(vacant.keys() - {each.place for each in unpaired})
    if coming and (unsure := [address for address in going if address not in head.tree.removed]):
        found.refusals.append(_unclear(unsure, coming[0], head))
    else:
        found.objects.update(moves | dict.fromkeys(coming))


def _peers(evaluation: Evaluation, instance: Instance) -> list[Instance]:
    namesakes = (each for each in evaluation.instances.values() if each.name == instance.name)
    return [instance, *(each for each in namesakes if uncounted(each.address) == uncounted(instance.address))]


def _differing(instances: Iterable[Instance]) -> set[str]:
    first, *others = (instance.after or {} for instance in instances)
    return {name for other in others for name in first.keys() & other.keys() if first[name] != other[name]}


def _unclear(going: list[str], coming: str, head: Evaluation) -> Diagnostic:
    message = (
        f"{going[0]} may have left its `count` while {coming} came, or each instance may have been edited in its place."
    )
    remedy = (
        "For edits, apply them one at a time, from the last instance to the first. If its object is to go, add:\n"
        + removed_lines(going, "if_empty")
    )
    return error("ambiguous_rename", message, remedy, head.code.location(head.instances[coming].block), going[0])
