"""Takes a tool through the life of the mix, and checks what it did."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import process
from benchmarks.inventory import Inventory
from benchmarks.layer import Condition, Layer
from benchmarks.mix import mix
from benchmarks.results import Results
from benchmarks.tools import Floor, Gitstate, OpenTofu, Tool
from gitstate.cli.options import PARALLELISM

TOOLS: dict[str, Callable[[Path, int], Tool]] = {
    "tofu": OpenTofu,
    "gitstate": Gitstate,
    "tofu-wide": partial(OpenTofu, parallelism=PARALLELISM),
    "floor": Floor,
}
CONDITIONS = {
    "direct": Condition(),
    "latency": Condition(delay=0.05),
    "throttled": Condition(delay=0.05, rate=10),
    "empty": Condition(),
    "crowded": Condition(),
}
_LIFE = ("apply", "plan", "change", "narrow", "destroy")


class Trials:
    def __init__(self, layer: Layer, results: Results, scratch: Path, others: int) -> None:
        self._layer, self._results, self._scratch, self._others = layer, results, scratch, others
        self._inventory = Inventory(layer.url)

    def run(self, name: str, size: int, condition: str, turn: int) -> None:
        where = {"tool": name, "size": size, "condition": condition}
        self._prepare(self._others if condition == "crowded" else 0)
        if turn == 1:
            self._results.forget(**where)
        tool, revision = TOOLS[name](Path(tempfile.mkdtemp(dir=self._scratch)), size), 0
        tool.declare(revision)
        for work in [work for work in _LIFE if work in tool.commands]:
            if work in ("change", "narrow"):
                revision += 1
                tool.declare(revision)
            self._layer.start(CONDITIONS[condition])
            figures = process.run(tool.commands[work], tool.folder)
            figures |= {"calls": self._layer.calls.total(), "throttled": self._layer.throttled}
            self._layer.start(Condition())
            if self._layer.strays:
                raise SystemExit(f"{name} asked for {self._layer.strays[0]}, which was refused")
            if work != "plan":
                self._inventory.require([] if work == "destroy" else mix(size, revision), f"{name}'s {work}")
            self._results.add(where | {"turn": turn, "work": work} | figures)
            print(f"{size:>5} {condition:9} {name:9} {work:7}", *(f"{k}={v}" for k, v in figures.items()), flush=True)

    def _prepare(self, others: int) -> None:
        """A new account. moto's first calls to each service are slow, so they are made here."""
        self._layer.reset()
        floor = Floor(self._scratch, others or 10, prefix="other")
        floor.declare(0)
        for work in ["apply"] if others else ["apply", "destroy"]:
            process.run(floor.commands[work], floor.folder)
        self._inventory.require([], "The warm-up")
