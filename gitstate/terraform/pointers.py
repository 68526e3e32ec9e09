"""Whether Terraform's plan takes an object off one that uses it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from gitstate.config.terraform.code import Code
from gitstate.live.found import Found, ObjectId
from gitstate.live.holds import Holds
from gitstate.safety.proposal import Survivor
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.process.plan_json import Instance, ShownPlan
from gitstate.terraform.rebuild.evaluation import Match
from gitstate.terraform.rebuild.placement import Placement
from gitstate.values.inputs import texts


class Pointers:
    """Terraform has its own names for attributes, so what an instance points at is known by its values alone."""

    def __init__(self, code: Code, items: Sequence[PlannedInstance], survivors: Mapping[ObjectId, Survivor]) -> None:
        self._code, self._survivors = code, survivors
        self._dropping: dict[str, list[tuple[Instance, Match]]] = defaultdict(list)  # by each name that it drops
        self._remade: dict[ObjectId, str] = {}  # the block of each object that is deleted to free its own key
        self._keeping: dict[ObjectId, set[str]] = defaultdict(set)  # what its code, or its parts', still names
        for instance, placed in ((item.instance, item.placed) for item in items if item.placed):
            match = placed.match
            for name in _dropped(instance):
                self._dropping[name].append((instance, match))
            if match.found and instance.after:
                written = code.definitions[instance.block].block.written
                self._keeping[match.found.id] |= _names([instance.after.get(name) for name in written])
            if match.found and not match.is_part and not placed.old and instance.actions == ("delete", "create"):
                self._remade[match.found.id] = instance.block

    def lets_go(self, user: ObjectId, held: Found) -> bool:
        """Whether the user, or something that is attached to it, stops naming the object in time."""
        known = self._survivors.get(user)
        user_names = _names([user[2], *(known.found.identifiers if known else ())])

        def detaches(instance: Instance, match: Match) -> bool:
            if match.found and match.found.id == held.id:
                return False
            if "delete" not in instance.actions and self._remade.get(held.id) in self._code.dependencies(
                instance.block
            ):
                return False  # its update waits for the new object, which waits for this delete
            # Of a type under `keys`, nothing says how it would name the user.
            return not match.found or not user_names.isdisjoint(_names(instance.before))

        names = _names([held.live.id, *held.identifiers])
        # A name that a person chose may stand in a tag or a description too, without meaning the object.
        is_kept = not self._keeping[user].isdisjoint(names - _names(dict(held.key)))
        return not is_kept and any(detaches(*each) for name in names for each in self._dropping.get(name, ()))


def to_delete_last(planned: ShownPlan, placement: Placement) -> set[str]:
    """The identities of the removed objects that an update has to let go of first.

    Terraform deletes before it updates, unless the state says `create_before_destroy`. That would make a cycle for an
    object that depended on one which must be deleted to be made again.
    """
    instances = planned.instances.values()
    dropped = {name for each in instances if each.actions == ("update",) for name in _dropped(each)}
    remade = {each.block for each in instances if each.actions == ("delete", "create")}
    removed = (placement.placed.get(each.previous_address) for each in instances if each.actions == ("delete",))
    wholes = {each: each.match.found for each in removed if each and each.match.found and not each.match.is_part}
    holds = Holds(wholes.values())
    held = {
        id for each in placement.placed.values() if wholes and each.match.found for id in holds.of(each.match.found)
    }
    return {
        placed.match.identity
        for placed, found in wholes.items()
        if found.id in held and remade.isdisjoint(placement.needs[placed])
        if not dropped.isdisjoint(_names([found.live.id, *found.identifiers]))
    }


def _dropped(instance: Instance) -> set[str]:
    """The names that one of its attributes gives now, and won't after the run."""
    before, after = instance.before or {}, instance.after or {}
    changing = (name for name in before if before[name] != after.get(name))
    return {text for name in changing for text in _names(before[name]) - _names(after.get(name))}


def _names(value: object) -> set[str]:
    """An id may come with an account or a path before it."""
    return {form.casefold() for text in texts(value) for form in (text, text.rpartition("/")[2])}
