"""How many calls one service has in flight: half as many after it throttles, and slowly more again."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TypeVar

from gitstate_aws.errors import Failure, Fault

T = TypeVar("T")


class Window:
    def __init__(self, widest: int) -> None:
        self._widest, self._width = widest, float(widest)
        self._flying = self._halvings = 0
        self._changed = threading.Condition()

    def through(self, send: Callable[[], T]) -> T:
        with self._changed:
            self._changed.wait_for(lambda: self._flying < int(self._width))
            self._flying += 1
            halvings = self._halvings
        answer = None
        try:
            answer = send()
            return answer
        finally:
            with self._changed:
                self._flying -= 1
                if not (isinstance(answer, Failure) and answer.fault is Fault.THROTTLED):
                    self._width = min(self._widest, self._width + 1 / self._width)
                elif halvings == self._halvings:  # calls that were in flight together count as one sign
                    self._width, self._halvings = max(1, self._width / 2), halvings + 1
                self._changed.notify_all()
