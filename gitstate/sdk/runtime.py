"""What one run lends to providers: threads, back-off, and the signal to stop."""

from __future__ import annotations

import random
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from gitstate.sdk.errors import Stopped

T = TypeVar("T")
R = TypeVar("R")

_FIRST_PAUSE = 0.1
_LONGEST_PAUSE = 5.0


class Runtime:
    def __init__(self, parallelism: int = 16, lag: float = 30) -> None:
        self.parallelism = parallelism
        self.lag = lag  # seconds by which reads may trail writes
        self.stop_reason: str | None = None
        self.may_write: Callable[[], bool] = lambda: True
        self._stopping = threading.Event()

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Call `function` on each item in parallel. The first exception cancels the rest and is raised."""
        items = list(items)
        if len(items) < 2 or self.parallelism == 1:
            return [function(item) for item in items]
        with ThreadPoolExecutor(self.parallelism) as pool:
            return list(pool.map(function, items))

    def attempts(self, seconds: float) -> Iterator[int]:
        """Yield at once, then after growing pauses with jitter, until `seconds` have passed."""
        deadline = self.now() + seconds
        attempt, pause = 0, _FIRST_PAUSE
        while True:
            yield attempt
            left = deadline - self.now()
            if left <= 0:
                return
            self.sleep(min(left, pause * random.uniform(0.5, 1)))
            attempt, pause = attempt + 1, min(pause * 2, _LONGEST_PAUSE)

    def before_write(self) -> None:
        """Call this just before each API call that writes. It raises `Stopped` once the lock is lost."""
        if not self.may_write():
            self.stop("the lock was lost")
            raise Stopped("the lock was lost")

    def now(self) -> float:
        return time.monotonic()

    def sleep(self, seconds: float) -> None:
        if self._stopping.wait(seconds):
            raise Stopped(self.stop_reason)

    def stop(self, reason: str) -> None:
        """Start nothing new, and end every wait."""
        self.stop_reason = self.stop_reason or reason
        self._stopping.set()
