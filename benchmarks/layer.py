"""moto on loopback, behind a layer that only counts, delays and throttles."""

from __future__ import annotations

import threading
import time
from collections import Counter
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from tests.support.aws import wire
from tests.support.aws.emulator import Emulator, service_of
from tests.support.aws.server import Reply, Request, Server

_THROTTLED = {"ec2": ("RequestLimitExceeded", 503), "s3": ("SlowDown", 503)}


@dataclass(frozen=True)
class Condition:
    delay: float = 0  # seconds added to each call
    rate: int = 0  # calls a second that each service takes, and the most that it saves up; 0 for any number


class Layer:
    """It is the tools' proxy too: `strays` lists requests for any other host, which it refuses."""

    def __init__(self) -> None:
        self._emulator, self._lock = Emulator(), threading.Lock()
        self._server = Server(self._answer)
        self.url: str = self._server.url
        self.strays: list[str] = []
        self.start(Condition())

    def start(self, condition: Condition) -> None:
        self._condition = condition
        self._tokens: dict[str, tuple[float, float]] = {}  # service -> how many, and when
        self.calls: Counter[str] = Counter()
        self.throttled = 0

    def reset(self) -> None:
        self._emulator.reset()

    def close(self) -> None:
        self._server.close()

    def _answer(self, request: Request) -> Reply:
        target = request.url.removeprefix(self.url)
        if not target.startswith("/"):
            # OpenTofu's provider puts the account in front of the host for S3 Control.
            if not urlsplit(target).netloc.endswith(f".{urlsplit(self.url).netloc}"):
                self.strays.append(target)
                return Reply(403)
            request = replace(request, url=target)
        service = service_of(request)
        time.sleep(self._condition.delay)
        if self._admits(service):
            return self._emulator.answer(request)
        code, status = _THROTTLED.get(service, ("ThrottlingException", 400))
        return wire.error(self._emulator.identify(request), code, "Rate exceeded", status)

    def _admits(self, service: str) -> bool:
        with self._lock:
            self.calls[service] += 1
            rate, now = self._condition.rate, time.monotonic()
            tokens, then = self._tokens.get(service, (rate, now))
            tokens = min(rate, tokens + (now - then) * rate)
            admitted = not rate or tokens >= 1
            self._tokens[service] = (tokens - admitted, now)
            self.throttled += not admitted
            return admitted
