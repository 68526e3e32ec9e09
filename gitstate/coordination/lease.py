"""What a lock records: who holds it, and until when."""

from __future__ import annotations

import getpass
import json
import os
import secrets
import socket
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Lease:
    holder: str
    since: str = ""
    expires: str | None = None  # None for a lock that the operating system frees
    token: str = ""
    machine: str | None = None  # names one boot and one process namespace, in which `pid` means one process
    pid: int = 0

    @classmethod
    def begin(cls) -> Lease:
        return cls(_holder(), _text(datetime.now(UTC)), None, secrets.token_hex(8), _machine(), os.getpid())

    @classmethod
    def parse(cls, text: str) -> Lease:
        """Something unreadable counts as held for ever: only `unlock` may decide otherwise."""
        try:
            data = json.loads(text)
            lease = cls(**{field.name: data[field.name] for field in fields(cls) if field.name in data})
            lease.is_abandoned()
        except (ValueError, TypeError, OverflowError):
            return cls("an unknown holder")
        return lease

    def dump(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})

    def extended(self, seconds: float) -> Lease:
        return replace(self, expires=_text(datetime.now(UTC) + timedelta(seconds=seconds)))

    def is_abandoned(self) -> bool:
        """Whether it has expired, or its process was on this very machine and is gone."""
        if self.expires and datetime.fromisoformat(self.expires) < datetime.now(UTC):
            return True
        return self.machine is not None and self.machine == _machine() and not _is_running(self.pid)

    def describe(self) -> str:
        return (
            self.holder
            + (f" since {self.since}" if self.since else "")
            + (f", until {self.expires}" if self.expires else "")
        )


def _text(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _holder() -> str:
    if "GITHUB_RUN_ID" in os.environ:
        server, name, run = (os.environ.get(f"GITHUB_{part}") for part in ("SERVER_URL", "REPOSITORY", "RUN_ID"))
        return f"{server}/{name}/actions/runs/{run}"
    user = "unknown"
    with suppress(KeyError, OSError):  # a container may run under a user id that has no name
        user = getpass.getuser()
    return os.environ.get("CI_JOB_URL") or f"{user}@{socket.gethostname()} (pid {os.getpid()})"


def _machine() -> str | None:
    try:
        return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {os.readlink('/proc/self/ns/pid')}"
    except OSError:
        return None


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True
