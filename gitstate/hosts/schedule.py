"""From the affected environments to CI jobs, in an order that follows their stages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gitstate.graphs import reachable
from gitstate.project.dependencies import Place


class _Turn(NamedTuple):
    place: Place
    again: bool = False  # for the deletes that waited


@dataclass(frozen=True)
class Job:
    """It has one environment, and so one set of credentials. It runs its projects as `--all` does."""

    name: str
    places: Sequence[Place]
    stage: int
    needs: Sequence[str] = ()  # other jobs' names

    @property
    def environment(self) -> str:
        return self.places[0].environment

    @property
    def directory(self) -> str:
        return "\n".join(place.folder or "." for place in self.places)

    @property
    def entry(self) -> dict[str, Any]:
        """Of a matrix."""
        project = _projects(self.places)
        return {"project": project, "environment": self.environment, "directory": self.directory, "stage": self.stage}


class Schedule:
    def __init__(
        self,
        stages: Mapping[Place, int],
        after: Mapping[Place, Sequence[Place]],
        awaited: Mapping[Place, Sequence[Place]],
    ) -> None:
        """Plans need no order, and so have neither `after` nor `awaited`."""
        self.listed = [Job(place.owner, [place], stages[place]) for place in sorted(stages, key=stages.__getitem__)]
        places = (job.places[0] for job in self.listed)
        self._needs = {_Turn(place): [_Turn(other) for other in after.get(place, ())] for place in places}
        for place, others in awaited.items():
            last = (_Turn(other, _Turn(other, True) in self._needs) for other in others)
            self._needs[_Turn(place, True)] = [_Turn(place), *last]

    def apart(self) -> list[Job]:
        """A job for each project, and another for each whose deletes may wait."""
        return self._jobs(lambda turn: turn, self._stages(lambda turn, other: True))

    def connected(self) -> list[Job]:
        """Projects that need each other share a job, so a stage ends only where the environment changes."""
        stages, beside = self._stages(_crosses), defaultdict[_Turn, list[_Turn]](list)
        for turn, others in self._needs.items():
            for other in (other for other in others if stages[other] == stages[turn]):
                beside[turn].append(other)
                beside[other].append(turn)
        first: dict[_Turn, _Turn] = {}
        for turn in self._needs:
            if turn not in first:
                first |= dict.fromkeys(reachable([turn], beside.__getitem__), turn)
        return self._jobs(first.__getitem__, stages)

    def fewest(self) -> list[Job]:
        """One job for each environment of each such stage."""
        stages = self._stages(_crosses)
        return self._jobs(lambda turn: (stages[turn], turn.place.environment), stages)

    def by_environment(self) -> list[Job]:
        """For a single matrix, which can't order its jobs."""
        return self._jobs(lambda turn: turn.place.environment, dict.fromkeys(self._needs, 0))

    def _stages(self, counts: Callable[[_Turn, _Turn], bool]) -> dict[_Turn, int]:
        stages: dict[_Turn, int] = {}
        for turn, others in self._needs.items():
            stages[turn] = max((stages[other] + counts(turn, other) for other in others), default=0)
        return stages

    def _jobs(self, group_of: Callable[[_Turn], Hashable], stages: Mapping[_Turn, int]) -> list[Job]:
        groups: dict[Hashable, list[_Turn]] = defaultdict(list)
        for turn in self._needs:
            groups[group_of(turn)].append(turn)
        names = {group: _name(turns) for group, turns in groups.items()}
        jobs = []
        for group, turns in groups.items():
            needed = dict.fromkeys(group_of(other) for turn in turns for other in self._needs[turn])
            needs = [names[other] for other in needed if other != group]
            jobs.append(Job(names[group], _places(turns), stages[turns[0]], needs))
        return sorted(jobs, key=lambda job: job.stage)


def _crosses(turn: _Turn, other: _Turn) -> bool:
    return turn.place.environment != other.place.environment


def _places(turns: Sequence[_Turn]) -> list[Place]:
    return list(dict.fromkeys(turn.place for turn in turns))


def _name(turns: Sequence[_Turn]) -> str:
    """The first turn makes it unique."""
    first, more = turns[0], len(_places(turns)) - 1
    return f"{first.place.owner}{f' and {more} more' if more else ''}{' (deletes)' if first.again else ''}"


def _projects(places: Sequence[Place]) -> str:
    return f"{places[0].project} and {len(places) - 1} more" if len(places) > 1 else places[0].project
