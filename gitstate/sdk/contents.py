"""What types share in saying what a delete would lose."""

from __future__ import annotations

from gitstate.sdk.resource import Live, ResourceType


def holds_nothing(self: ResourceType, live: Live) -> str | None:
    """The `contents` of a type whose objects have nothing that a commit can't make again."""
    return None
