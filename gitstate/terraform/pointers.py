"""Whether Terraform's plan takes an object off one that uses it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from gitstate.config.terraform.code import Code
from gitstate.live.found import Found, ObjectId
from gitstate.safety.proposal import Survivor
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild.evaluation import Match
from gitstate.values.inputs import texts


class Pointers:
    """Terraform has its own names for attributes, so what an instance points at is known by its values alone."""

    def __init__(self, code: Code, items: Sequence[PlannedInstance], survivors: Mapping[ObjectId, Survivor]) -> None:
        self._code, self._survivors = code, survivors
        self._dropping: dict[str, list[tuple[Instance, Match]]] = defaultdict(list)  # by each name that it drops
        self._remade: dict[ObjectId, str] = {}  # the block of each object that is deleted to free its own key
        for instance, placed in ((item.instance, item.placed) for item in items if item.change and item.placed):
            before, after, match = instance.before or {}, instance.after or {}, placed.match
            for name in {name for key, value in before.items() for name in _names(value) - _names(after.get(key))}:
                self._dropping[name].append((instance, match))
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
        return any(detaches(*each) for name in names for each in self._dropping.get(name, ()))


def _names(value: object) -> set[str]:
    """An id may come with an account or a path before it."""
    return {form.casefold() for text in texts(value) for form in (text, text.rpartition("/")[2])}
