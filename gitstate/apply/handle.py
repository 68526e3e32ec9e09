"""One object under change: its reads and writes, each retried or awaited as its error allows."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from gitstate.changes.model import Subject
from gitstate.diagnostics import Finding, Refused
from gitstate.live.client import Client
from gitstate.live.found import Found, progress_of
from gitstate.safety.last_check import owner_changed
from gitstate.sdk import (
    Desired,
    Live,
    NotYet,
    ProviderError,
    Query,
    Runtime,
    State,
    Uncertain,
    Unfinished,
    Values,
)
from gitstate.values.compare import Dropped, differences, without_apart

T = TypeVar("T")

_WRITABLE = (State.READY, State.UNSETTLED)


class Handle:
    def __init__(
        self,
        runtime: Runtime,
        client: Client,
        subject: Subject,
        wanted: frozenset[str],
        timeout: float | None,
        waiting: Callable[[str], None],
        *,
        lookup: bool = False,
        relogin: Callable[[Client], Client] = lambda same: same,
    ) -> None:
        """`relogin` gives the client to go on with after a refusal, which may be that of an outdated password."""
        self.runtime, self.client, self.subject, self.key = runtime, client, subject, subject.key
        self._wanted, self._waiting, self._lookup = wanted, waiting, lookup
        self._timeout, self._relogin = timeout, relogin
        self._deadline = runtime.now() + (timeout or self.client.type.timeout)

    def persist(self, attempt: Callable[[], T]) -> T:
        """Repeat an attempt while it makes progress, or is refused for a reason that passes."""
        refused_since, cause, stages = None, "", set()
        pauses = self._pauses()
        while next(pauses, None) is not None:
            try:
                return attempt()
            except Unfinished as progress:
                refused_since, cause = None, f"waiting for {progress}"
                if cause not in stages:  # each new stage starts with short pauses again
                    stages.add(cause)
                    pauses = self._pauses()
                    next(pauses)
            except (NotYet, Uncertain) as refusal:
                refused_since = self.runtime.now() if refused_since is None else refused_since
                patience = self._timeout or getattr(refusal, "patience", 1) * self.runtime.lag
                if self.runtime.now() - refused_since >= patience:
                    raise ProviderError(str(refusal), refusal.remedy) from None
                cause, self.client = str(refusal), self._relogin(self.client)
            self._waiting(cause)
        message = f"timed out after {self._timeout or self.client.type.timeout:g} s: {cause}"
        raise ProviderError(message, "Run again to go on from here, or give the resource a longer `timeout`.")

    def _pauses(self) -> Iterator[int]:
        return self.runtime.attempts(self._deadline - self.runtime.now())

    def matches(self, object_id: str | None = None) -> list[Found]:
        (lives,) = self.client.find([Query(self.key, self._wanted, object_id, self._lookup)])
        return [Found(self.client, self.key, live) for live in lives if object_id in (None, live.id)]

    def read(self, object_id: str) -> Live | None:
        return next((found.live for found in self.matches(object_id)), None)

    def ready(self, object_id: str, states: Collection[State] = (State.READY,)) -> Live:
        """One attempt to see the object at rest."""
        live = self.read(object_id)
        if live is None:
            raise NotYet(f"{object_id} can't be found", "Run again to plan from what exists now.")
        if live.state not in states:
            if live.failed:
                remedy = "Remove the cause, then change it or run `gitstate reconcile --replace` on it."
                raise ProviderError(f"{object_id} has failed{progress_of(live)}", remedy)
            raise Unfinished(f"{object_id} to be ready{progress_of(live)}")
        return live

    def mark(self, planned: Live, owner: str | None, *, fresh: bool = False) -> Live:
        """`fresh` says that `planned` has just been read."""
        known = [planned] if fresh and planned.state in _WRITABLE else []

        def attempt() -> Live:
            live = known.pop() if known else self.ready(planned.id, _WRITABLE)
            if live.owner != owner:
                _refuse(owner_changed(self.subject, planned, live))
                self.runtime.before_write()
                self.client.mark(live, owner)
            return replace(live, owner=owner)

        return self.persist(attempt)

    def note(self, owner: str, find: Callable[[], list[Live]], **notes: Any) -> None:
        """Write the mark, with a `creator` or an `address` beside it, on the one object that `find` gives."""

        def attempt() -> None:
            if len(lives := find()) != 1:
                raise NotYet(f"its key finds {len(lives)} objects", "Run again.")
            if (noted := replace(lives[0], **notes)) != lives[0] or noted.owner != owner:
                self.runtime.before_write()
                self.client.mark(noted, owner)

        self.persist(attempt)

    def converge(
        self,
        start: Live,
        desire: Callable[[Live], tuple[Desired, Values]],
        dropped: Dropped,
        *,
        fresh: bool,
        is_new: bool = False,
        sends: Collection[str] = (),
        apart: Mapping[str, frozenset[str]] | None = None,
    ) -> Live:
        """Bring the properties into line. `desire` gives the whole object, and the properties that may be changed.

        `sends` names write-only ones to send even if their version is the same. `apart` has items to leave alone.
        """
        known = [start] if fresh and start.state in _WRITABLE else []

        def attempt() -> tuple[Live, Values]:
            live = known.pop() if known else self.ready(start.id, _WRITABLE)
            if live.owner is None and start.owner is not None:
                raise NotYet(f"{live.id} doesn't show our owner mark", "Run again to plan from what exists now.")
            _refuse(owner_changed(self.subject, start, live))
            desired, properties = desire(live)
            live = without_apart(live, apart or {}, desired.properties)
            preview = self.client.preview(live, desired, ())
            if preview and preview.forcing:
                message = f"`{preview.forcing[0]}` turns out to need a new object"
                raise ProviderError(message, "Run again to plan from what exists now.")
            changes = preview.changes if preview else differences(self.client.type, live, properties, dropped)
            changes = {**changes, **{name: desired.properties[name] for name in sends if name in desired.properties}}
            if changes or (preview and preview.note):
                self.runtime.before_write()
                self.client.update(live, desired, changes)
            return live, changes

        live, changes = self.persist(attempt)
        shifted = any(name in changes for output in self.client.type.outputs.values() for name in output.changes_with)
        if (changes and (self.client.type.settles or shifted)) or (is_new and live.state is State.UNSETTLED):
            live = self.persist(lambda: self.ready(start.id))
        return replace(live, properties={**live.properties, **changes})

    def delete(self, planned: Live, force: bool, objection: Callable[[Live], Finding | None]) -> None:
        """`objection` sees the object just before each delete call."""
        # It was there when the plan was made, so a read that misses it may be lagging.
        reads = (self.read(planned.id) for _ in self.runtime.attempts(self.runtime.lag))
        is_as_planned = planned.owner and planned.state is State.READY and self.client.is_still_marked(planned)
        known = [planned if is_as_planned else next(filter(None, reads), None)]

        def send() -> None:
            live = known.pop() if known else self.read(planned.id)
            if live is None or live.state is State.GOING:
                return
            if live.state is State.BUSY:
                raise Unfinished(f"{planned.id} to be ready")
            live = replace(live, on_delete=planned.on_delete)
            _refuse(objection(live))
            self.runtime.before_write()
            self.client.delete(live, force)

        seen: set[State] = set()

        def gone() -> None:
            # Where the id is the name, another's new object may have it by now.
            if (live := self.read(planned.id)) and (live.state is State.GOING or live.owner == planned.owner):
                if live.failed and State.GOING in seen:
                    raise ProviderError(
                        f"{planned.id} failed to go{progress_of(live)}", "Remove the cause, and run again."
                    )
                seen.add(live.state)
                raise Unfinished(f"{planned.id} to go{progress_of(live)}")

        self.persist(send)
        if self.client.type.settles:
            self.persist(gone)


def _refuse(finding: Finding | None) -> None:
    if finding:
        raise Refused(finding)
