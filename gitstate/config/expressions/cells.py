"""Parts of a config that are worked out once, on demand, in whatever order they need each other."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from gitstate.config.limits import Budget
from gitstate.config.problems import Problem, Problems, Reported, cycle
from gitstate.config.values import Deferred
from gitstate.config.yaml.document import Node

BROKEN = Deferred()  # takes the place of a value whose problem is on the list, so that its neighbours are still checked

_DEEP = 40
_DEPTH_OF_A_CELL = 4
_STEPS_PER_CELL = 1_000


@dataclass(eq=False, slots=True)
class Cell:
    label: str
    node: Node
    compute: Callable[[], Any]
    address: str | None = None

    uses: set[tuple[str, str]] = field(default_factory=set)
    """The declared values that went into it, as (address, attribute). They leave no trace in the value itself."""

    value: Any = BROKEN
    started: bool = False
    done: bool = False
    base: int = 0  # the depth at which it started
    height: int = 0  # how far below that it would ask for a cell, if none were done yet


class CellsOf(Mapping[str, Cell]):
    """One for each node, made when it is first asked for: a load of an old commit needs few of them."""

    def __init__(self, nodes: Mapping[str, Node], prefix: str, compute: Callable[[str, Node], Any]) -> None:
        self._nodes, self._prefix, self._compute = nodes, prefix, compute
        self._made: dict[str, Cell] = {}

    def __getitem__(self, name: str) -> Cell:
        if name not in self._made:
            node = self._nodes[name]
            self._made[name] = Cell(self._prefix + name, node, partial(self._compute, name, node))
        return self._made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._nodes)

    def __len__(self) -> int:
        return len(self._nodes)


class _TooDeep(Exception):
    """Unwinds the Python stack. The cells that were on it start again once the deepest one is done."""


class Cells:
    def __init__(self, problems: Problems, budget: Budget) -> None:
        self.depth = 0  # of the Python stack, roughly, in levels of data and expressions
        self.may_restart = False  # whether any order of work would make a cell start again, and pay again
        self.unearned = 0  # no less than the steps that cells have spent beyond what each earns
        self._problems = problems
        self._budget = budget
        self._path: list[Cell] = []  # each waits for the next
        self._running = 0

    @property
    def address(self) -> str | None:
        return self._path[-1].address if self._path else None

    def read(self, cell: Cell) -> Any:
        """A cell's value. What it used counts as used by the reader."""
        value = self.peek(cell)
        if cell.uses and self._path:
            self._budget.link(len(cell.uses))
            self._path[-1].uses |= cell.uses
        return value

    def peek(self, cell: Cell) -> Any:
        if not cell.done:
            self._work_out(cell)
        if self._path:
            reader = self._path[-1]
            reader.height = max(reader.height, self.depth - reader.base + cell.height)
            self.may_restart |= reader.height > _DEEP
        if cell.value is BROKEN:
            raise Reported
        return cell.value

    def use(self, address: str, attribute: str) -> None:
        self._path[-1].uses.add((address, attribute))

    def _work_out(self, cell: Cell) -> None:
        if cell.started:
            raise cycle([(step.label, step.node.location) for step in self._path[self._path.index(cell) :]])
        cell.started = True
        self._path.append(cell)
        if self._running > 1 and self.depth > _DEEP:
            raise _TooDeep
        if self._running:
            self._run(cell)
            return
        while self._path:
            try:
                self._run(self._path[-1])
            except _TooDeep:
                self.depth = self._running = 0

    def _run(self, cell: Cell) -> None:
        depth = cell.base = self.depth
        steps = self._budget.spent[0]
        self.depth += _DEPTH_OF_A_CELL
        self._running += 1
        try:
            self._budget.earn(_STEPS_PER_CELL)
            cell.value = cell.compute()
        except Problem as problem:
            self._problems.add(problem, cell.node.location, cell.address)
        except Reported:
            pass
        cell.done = True
        self.unearned += max(0, self._budget.spent[0] - steps - _STEPS_PER_CELL)
        self._path.pop()
        self._running -= 1
        self.depth = depth
