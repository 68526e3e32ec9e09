"""What `drift` could not compare."""

from __future__ import annotations

from typing import Literal, NamedTuple

Cause = Literal["secret_missing", "excluded", "unreadable", "withheld", "not_ours", "write_only"]


class Uncompared(NamedTuple):
    address: str
    cause: Cause
    properties: tuple[str, ...] = ()  # none stands for the whole object

    @property
    def is_gap(self) -> bool:
        """Whether it could have been compared. A write-only value never can."""
        return self.cause != "write_only"
