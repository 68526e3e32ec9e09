"""What `drift` could not compare."""

from __future__ import annotations

from typing import Literal, NamedTuple

Cause = Literal[
    "secret_missing", "parameter_unset", "excluded", "unreadable", "withheld", "parameter_skipped", "write_only"
]


class Uncompared(NamedTuple):
    address: str
    cause: Cause
    properties: tuple[str, ...] = ()  # none stands for the whole object

    @property
    def is_gap(self) -> bool:
        """Whether it should have been compared. A write-only value can't be, and a skipped one may be anything."""
        return self.cause not in ("write_only", "parameter_skipped")
