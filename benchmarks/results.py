"""The measurements, saved after each one, so that a run that is cut short is still of use."""

from __future__ import annotations

import json
import re
from pathlib import Path
from statistics import median
from typing import Any


class Results:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.document: dict[str, Any] = json.loads(path.read_text()) if path.exists() else {"runs": []}

    def set(self, name: str, value: Any) -> None:
        self.document[name] = value
        self._path.parent.mkdir(parents=True, exist_ok=True)
        draft = self._path.with_suffix(".part")
        text = json.dumps(self.document, indent=1)
        draft.write_text(re.sub(r"\{[^{}]*\}", lambda run: " ".join(run[0].split()), text) + "\n")  # a line for each
        draft.replace(self._path)

    def add(self, run: dict[str, Any]) -> None:
        self.set("runs", [*self.document["runs"], run])

    def forget(self, **where: Any) -> None:
        self.set("runs", [run for run in self.document["runs"] if not where.items() <= run.items()])

    def runs(self, **where: Any) -> list[dict[str, Any]]:
        return [run for run in self.document["runs"] if where.items() <= run.items()]

    def median(self, figure: str, **where: Any) -> float | None:
        figures = [run[figure] for run in self.runs(**where)]
        return median(figures) if figures else None
