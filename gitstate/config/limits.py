"""How large a config may be. A later release may raise a limit, and never lowers one."""

from __future__ import annotations

from typing import Any, NamedTuple

from gitstate.config.problems import Problem
from gitstate.config.values import Deferred, View

FILE_BYTES = 4_000_000
PROVIDER_FILE_BYTES = 20_000_000  # the largest that declares anything: a chart with its CRDs can pass 5 MB
FILE_VALUES = 300_000  # keys too, and with aliases expanded
VALUES = 600_000  # in all files together
FILES = 2_000
NESTING = 50
INSTANCES = 20_000  # of resources and modules together
MODULE_INSTANCES = 5_000
PROVIDERS = 5_000  # with each instance of a loop
DEFINITIONS = 100_000  # counted again in each instance of a module
EDGES = 500_000
MODULE_NESTING = 10
EXPRESSION_LENGTH = 10_000
EXPRESSION_NESTING = 40
EXPRESSION_BRACKETS = 16
RESULT_VALUES = 100_000
RESULT_TEXT = 8_000_000
ARCHIVE_BYTES = 5_000_000
PATTERN_LENGTH = 1_000
PATTERN_TEXT = 100_000
STEPS_AT_ONCE = 400_000
STEPS = 20_000_000
TEXT = 128_000_000


def exceeded(what: str, limit: int, remedy: str = "Make it smaller, or split it.") -> Problem:
    return Problem("limit", f"{what} is over the limit of {limit:,}.", remedy)


def check_result(values: int = 0, text: int = 0) -> None:
    if values > RESULT_VALUES:
        raise exceeded("The number of values in an expression's result", RESULT_VALUES)
    if text > RESULT_TEXT:
        raise exceeded("The number of bytes of text in an expression's result", RESULT_TEXT)


class Size(NamedTuple):
    values: int
    text: int
    depth: int
    deferred: bool = False
    view: View | None = None


class Budget:
    """The work that one load may do. It is counted and not timed, so every machine refuses the same configs.

    A large project needs seconds, but a runaway expression must be stopped sooner. So only `STEPS_AT_ONCE` are in
    hand at any time, and each further part of the config earns some back.
    """

    def __init__(self) -> None:
        self._steps = 0
        self._in_hand = STEPS_AT_ONCE
        self._text = 0
        self._edges = 0

    @property
    def spent(self) -> tuple[int, int, int]:
        """Steps, text and edges."""
        return self._steps, self._text, self._edges

    def earn(self, steps: int) -> None:
        self._in_hand = min(self._in_hand + steps, STEPS_AT_ONCE)

    def link(self, edges: int) -> None:
        self._edges += edges
        if self._edges > EDGES:
            raise exceeded("The number of dependencies", EDGES, "Depend on one instance of a loop, not on all of them.")

    def spend(self, steps: int, text: int = 0) -> None:
        self._steps += steps
        self._in_hand -= steps
        self._text += text
        remedy = "Look for a loop inside a loop, or a large value that is used many times."
        if self._in_hand < 0:
            raise exceeded("The number of steps that it takes to work this out", STEPS_AT_ONCE, remedy)
        if self._steps > STEPS:
            raise exceeded("The number of steps that it takes to work out this config", STEPS, remedy)
        if self._text > TEXT:
            raise exceeded("The number of bytes of text that this config works out", TEXT, remedy)

    def measure(self, value: Any) -> Size:
        """Pay for a value as if nothing in it were shared, and refuse it as soon as it proves too large."""
        values, text, depth, deepest, deferred, view = 1, 0, 0, 0, False, None
        level = [value]
        while level:
            below: list[Any] = []
            for item in level:
                if isinstance(item, str):
                    text += len(item) if item.isascii() else 4 * len(item)
                elif isinstance(item, list | dict):
                    check_result(values := values + len(item))
                    below += item
                    if isinstance(item, dict):
                        below += item.values()
                elif isinstance(item, Deferred):
                    deferred = True
                    if size := getattr(item, "size", None):
                        values, text, deepest = values + size.values, text + size.text, max(deepest, depth + size.depth)
                elif isinstance(item, View):
                    view = item
            level, depth = below, depth + 1
        if (depth := max(depth, deepest)) > NESTING:
            raise exceeded("The nesting of an expression's result", NESTING)
        check_result(values, text)
        self.spend(values, text)
        return Size(values, text, depth, deferred, view)
