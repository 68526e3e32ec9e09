"""Counts Ctrl-C and SIGTERM, also while a command of gitstate has its own handlers for them."""

import signal
import socket
from contextlib import suppress


class Interrupts:
    def __enter__(self):
        self._count = 0
        self._reader, self._writer = socket.socketpair()
        for end in (self._reader, self._writer):
            end.setblocking(False)
        self._descriptor = signal.set_wakeup_fd(self._writer.fileno())
        # Nothing is cut short between two commands: whoever starts the next one asks first.
        self._handlers = {number: signal.signal(number, lambda *_: None) for number in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *_):
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(self._descriptor)
        self._reader.close()
        self._writer.close()

    @property
    def count(self):
        with suppress(BlockingIOError):
            self._count += sum(number in self._handlers for number in self._reader.recv(1024))
        return self._count
