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
    "gitstate": Gitstate,
    "tofu": OpenTofu,
    "floor": Floor,
    "tofu-wide": partial(OpenTofu, parallelism=PARALLELISM),
}
CONDITIONS = {
    "direct": Condition(),
    "latency": Condition(delay=0.05),
    "throttled": Condition(delay=0.05, rate=10),
    "empty": Condition(),
    "crowded": Condition(),
}
_SHORT_SECONDS = 25  # a longer run is not repeated


class Trials:
    def __init__(self, layer: Layer, results: Results, scratch: Path, repeat: int, others: int) -> None:
        self._layer, self._results, self._scratch, self._repeat, self._others = layer, results, scratch, repeat, others
        self._inventory = Inventory(layer.url)

    def run(self, name: str, size: int, condition: str) -> None:
        where = {"tool": name, "size": size, "condition": condition}
        self._prepare(self._others if condition == "crowded" else 0)
        self._results.forget(**where)
        repeat = self._repeat if condition in ("direct", "latency") else 1

        def is_due(work: str) -> bool:
            runs = self._results.runs(**where, work=work)
            return not runs or (len(runs) < repeat and runs[0]["seconds"] < _SHORT_SECONDS)

        def measure(tool: Tool, work: str) -> None:
            self._layer.start(CONDITIONS[condition])
            figures = process.run(tool.commands[work], tool.folder)
            figures |= {"calls": self._layer.calls.total(), "throttled": self._layer.throttled}
            self._layer.start(Condition())
            if self._layer.strays:
                raise SystemExit(f"{name} asked for {self._layer.strays[0]}, which was refused")
            if work != "plan":
                self._inventory.require([] if work == "destroy" else mix(size, revision), f"{name}'s {work}")
            self._results.add(where | {"work": work} | figures)
            print(f"{size:>5} {condition:9} {name:9} {work:7}", *(f"{k}={v}" for k, v in figures.items()), flush=True)

        while is_due("apply") and is_due("destroy"):
            tool, revision = TOOLS[name](Path(tempfile.mkdtemp(dir=self._scratch)), size), 0
            tool.declare(revision)
            measure(tool, "apply")
            for work in ("plan", "change", "narrow"):
                while work in tool.commands and is_due(work):
                    if work != "plan":
                        revision += 1
                        tool.declare(revision)
                    measure(tool, work)
            measure(tool, "destroy")

    def _prepare(self, others: int) -> None:
        """A new account. moto's first calls to each service are slow, so they are made here."""
        self._layer.reset()
        floor = Floor(self._scratch, others or 10, prefix="other")
        floor.declare(0)
        for work in ["apply"] if others else ["apply", "destroy"]:
            process.run(floor.commands[work], floor.folder)
        self._inventory.require([], "The warm-up")
