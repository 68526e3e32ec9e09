"""What an author fills in: the type under test, and a client that is separate from it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from contextlib import AbstractContextManager

from gitstate.sdk import Provider, ResourceType, Values


class Witness(ABC):
    def __init__(
        self, provider: type[Provider], kind: type[ResourceType], case: Values, settings: Values | None = None
    ) -> None:
        self.provider, self.kind, self.case, self.settings = provider, kind, case, settings or {}

    @abstractmethod
    def owners(self) -> Sequence[str | None]:
        """The owner mark of each object under the case's key, with `None` for one that has none."""

    @abstractmethod
    def see(self, expected: Values) -> None:
        """Assert that the server shows what a `see` of the case says. What its names mean is yours to choose."""

    @abstractmethod
    def outage(self) -> AbstractContextManager[object]:
        """Meanwhile, every read fails on a connection that is already open."""

    def audit(self, allowed: Set[str], writes: bool) -> None:
        """Assert that the calls since the last audit needed only these `permissions`, and wrote only if `writes`."""
        return
