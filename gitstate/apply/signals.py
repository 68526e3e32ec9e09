"""Ctrl-C and SIGTERM: the first lets calls in flight finish and frees the lock, and the second ends the process."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

from gitstate.sdk import Runtime, Stopped

_NOTICE = b"\nStopping once the calls in flight have finished. Interrupt again to quit at once.\n"


class Signals:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.received = False
        self._abortable = False

    @contextmanager
    def caught(self) -> Iterator[None]:
        numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        previous = {number: signal.signal(number, self._receive) for number in numbers}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)

    @contextmanager
    def abortable(self) -> Iterator[None]:
        """For work that writes nothing, and so can be dropped at any point."""
        self._abortable = True
        try:
            if self._runtime.stop_reason:
                raise Stopped(self._runtime.stop_reason)
            yield
        finally:
            self._abortable = False

    def _receive(self, number: int, _: FrameType | None) -> None:
        if self.received:
            os._exit(1)
        self.received = True
        self._runtime.stop(f"it was interrupted by {signal.Signals(number).name}")
        if self._abortable:
            raise Stopped(self._runtime.stop_reason)
        with suppress(OSError):
            os.write(2, _NOTICE)
