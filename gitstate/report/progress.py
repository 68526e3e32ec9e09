"""Progress on standard error: a display that moves on a terminal, and a line now and then in a log."""

from __future__ import annotations

import sys
import threading
from typing import TYPE_CHECKING

from gitstate.diagnostics import some
from gitstate.live.scan import ScanListener
from gitstate.report.style import emit, paint, safe

if TYPE_CHECKING:
    from rich.progress import Progress

REMIND_SECONDS = 20  # between two lines about one wait, in a log


def live_display() -> Progress:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    live = Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
    )
    live.start()
    return live


class ScanProgress(ScanListener):
    def begun(self, total: int) -> None:
        self._total, self._done, self._objects = total, 0, 0
        self._running: list[str] = []  # the oldest first
        self._lock, self._ended = threading.Lock(), threading.Event()
        self._live = live_display() if sys.stderr.isatty() else None
        if self._live:
            self._task = self._live.add_task(self._line())
        else:
            self._reminder = threading.Thread(target=self._remind, daemon=True)
            self._reminder.start()

    def started(self, name: str) -> None:
        with self._lock:
            self._running.append(name)
            self._refresh()

    def finished(self, name: str, objects: int) -> None:
        with self._lock:
            self._running.remove(name)
            self._done, self._objects = self._done + 1, self._objects + objects
            self._refresh()

    def ended(self) -> None:
        self._ended.set()
        if self._live:
            self._live.stop()
        else:
            self._reminder.join()

    def _refresh(self) -> None:
        if self._live:
            self._live.update(self._task, description=safe(self._line()))

    def _remind(self) -> None:
        while not self._ended.wait(REMIND_SECONDS):
            with self._lock:
                line = self._line()
            emit([paint(line)], sys.stderr)

    def _line(self) -> str:
        reading = f", reading {some(list(dict.fromkeys(self._running)))}" if self._running else ""
        return f"[{self._done}/{self._total}] scanning: {self._objects} found{reading}"
