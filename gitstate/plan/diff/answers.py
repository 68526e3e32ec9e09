"""What the diff needs that can't be read in advance, because the question depends on earlier decisions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from gitstate.live.found import Found
from gitstate.plan.read.lineage import Version
from gitstate.sdk import Desired, Live, Preview, ProviderError, Runtime, Values

T = TypeVar("T")
MovedHere = Callable[[Version, Found], bool]


class Unanswered(Exception):
    """The declaration is to be decided again, after `Answers.fetch`."""


class Answers:
    """Asking makes no call: it gives what `fetch` has read, or raises the `ProviderError` that the read did."""

    def __init__(self, runtime: Runtime, moved_here: MovedHere) -> None:
        self._runtime, self._moved_here = runtime, moved_here
        self._known: dict[tuple[Version, str], Any] = {}
        self._open: dict[tuple[Version, str], Callable[[], Any]] = {}

    def preview(
        self, version: Version, live: Live | None, desired: Desired, pending: Sequence[Values]
    ) -> Preview | None:
        return self._answer(version, "preview", lambda: version.client.preview(live, desired, pending))

    def restorable(self, version: Version, desired: Desired) -> Live | None:
        return self._answer(version, "restorable", lambda: version.client.restorable(desired))

    def is_blank(self, version: Version, found: Found) -> bool:
        return self._answer(version, "is_blank", lambda: found.client.is_blank(found.live))

    def moved_here(self, version: Version, found: Found) -> bool:
        return self._answer(version, "moved_here", lambda: self._moved_here(version, found))

    def fetch(self) -> None:
        def read(question: tuple[Version, str]) -> Any:
            try:
                return self._open[question]()
            except ProviderError as problem:
                return problem

        of_git = [question for question in self._open if question[1] == "moved_here"]  # not safe in threads
        of_apis = [question for question in self._open if question[1] != "moved_here"]
        self._known.update(zip(of_git, map(read, of_git), strict=True))
        self._known.update(zip(of_apis, self._runtime.map(read, of_apis), strict=True))
        self._open = {}

    def _answer(self, version: Version, topic: str, read: Callable[[], T]) -> T:
        if (version, topic) not in self._known:
            self._open[version, topic] = read
            raise Unanswered
        answer: T | ProviderError = self._known[version, topic]
        if isinstance(answer, ProviderError):
            raise answer
        return answer
