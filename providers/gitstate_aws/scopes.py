"""Where an AWS type's keys are unique: in an account, or in one region of it."""

from __future__ import annotations

from gitstate.sdk import ResourceType


def scope_of(kind: type[ResourceType], account: str | None, region: str | None) -> str | None:
    if getattr(kind, "is_global", False):
        return account
    return f"{account}/{region}" if account and region else None
