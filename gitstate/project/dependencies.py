"""The order among projects: each after those whose outputs it reads, or whose objects it looks up."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from gitstate.config import Estate, Tree
from gitstate.diagnostics import Diagnostic, Location, warning
from gitstate.history.files import Store
from gitstate.project.headers import config_path
from gitstate.project.producers import looked_up_owners


@dataclass(frozen=True, order=True)
class Place:
    """One environment of one project."""

    folder: str
    project: str
    environment: str

    @property
    def owner(self) -> str:
        return f"{self.project}/{self.environment}"


class Dependencies:
    """Of some places, and of all that those need in turn. A place that doesn't load needs nothing."""

    def __init__(self, store: Store, places: Iterable[Place]) -> None:
        self._store, self._estate = store, Estate.of(store)
        self.needs: dict[Place, list[Place]] = {}
        self.diagnostics: list[Diagnostic] = []
        pending = list(places)
        for place in pending:
            if place not in self.needs:
                self.needs[place] = self._needed_by(place)
                pending += self.needs[place]
        self.order = self._ordered()  # producers first

    def tree(self, place: Place) -> Tree | None:
        return self._estate.loaded(place.folder, place.environment).tree

    def stages(self, listed: Collection[Place]) -> dict[Place, int]:
        """0 for those that need none of the others, even by way of a place that isn't listed, and so on."""
        stage: dict[Place, int] = {}
        for place in self.order:
            stage[place] = max((stage[other] + (other in listed) for other in self.needs[place]), default=0)
        return {place: stage[place] for place in listed}

    def among(self, listed: Collection[Place]) -> dict[Place, list[Place]]:
        """For each of some places, those of them that it needs: directly, or by way of places that aren't listed."""
        nearest: dict[Place, list[Place]] = {}
        for place in self.order:
            found = (each for other in self.needs[place] for each in ([other] if other in listed else nearest[other]))
            nearest[place] = list(dict.fromkeys(found))
        return {place: nearest[place] for place in listed}

    def _needed_by(self, place: Place) -> list[Place]:
        if (tree := self.tree(place)) is None:
            return []
        owners = (owner.split("/") for owner in sorted(tree.reads | looked_up_owners(tree, self._store)))
        return [Place(self._estate.folders[project][0], project, environment) for project, environment in owners]

    def _reads(self, place: Place, other: Place) -> bool:
        tree = self.tree(place)
        return tree is not None and other.owner in tree.reads

    def _ordered(self) -> list[Place]:
        """Outputs make no cycle, or they wouldn't load. Lookups can, in projects that grew one commit at a time."""
        while True:
            try:
                return list(TopologicalSorter(self.needs).static_order())
            except CycleError as cycle:
                ring: list[Place] = cycle.args[1][::-1]
            user, used = next(pair for pair in pairwise(ring) if not self._reads(*pair))
            self.needs[user].remove(used)
            path = " -> ".join(place.owner for place in ring)
            message = f"These projects look up each other's objects in a cycle: {path}. So {user.owner} runs first."
            remedy = "Add an object one commit before its lookup, or move what they share into a project of its own."
            self.diagnostics.append(warning("project_cycle", message, remedy, Location(config_path(user.folder))))
