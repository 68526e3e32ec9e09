"""What earlier runs have left on record for an owner."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Record:
    applied: str | None = None  # the last commit that was applied in full
    attempted: tuple[str, ...] = ()  # those that a run has begun to write since, newest first
    exists: bool = False
    is_kept: bool = False  # False under `lock: none`, and for a command that doesn't read refs
    inherited: tuple[str, ...] = ()  # on record for an owner that it takes over, or on another remote

    @property
    def commits(self) -> tuple[str, ...]:
        """Newest first."""
        return tuple(dict.fromkeys(filter(None, [*self.attempted, self.applied, *self.inherited])))
