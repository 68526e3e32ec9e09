"""Makes exactly one object for a key, whatever replies are lost and however reads lag."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from gitstate.apply.handle import Handle
from gitstate.diagnostics import Refused
from gitstate.live.found import Found, ObjectId, progress_of
from gitstate.plan.read.lineage import Version
from gitstate.safety.findings.ownership import Conflict
from gitstate.safety.ownership import ground_to_adopt, shows_owner, the_match
from gitstate.sdk import AlreadyExists, Desired, Live, Marking, NotYet, ProviderError, State, Uncertain, Unfinished
from gitstate.values.compare import differences, fits, forces_replace

_MOST_SENDS = 3  # of a create whose outcome stays unknown


class Creation:
    def __init__(self, handle: Handle, version: Version, desired: Desired, removed: Collection[ObjectId]) -> None:
        """`removed` holds what this run has deleted, which a lagging read may still show."""
        self._handle, self._version, self._desired, self._removed = handle, version, desired, removed
        self._declaration, self._kind = version.declaration, version.declaration.type
        self._lost_replies = 0
        self._look_first = self._kind.create_overwrites

    def run(self, key_was_unknown: bool) -> Live:
        """The marked object. Its properties may still need converging."""
        self._look_first |= key_was_unknown
        live = self._handle.persist(self._attempt)
        is_marked = self._kind.marking is not Marking.NEVER or live.owner is not None
        if is_marked and live.owner != self._desired.owner:
            live = self._handle.mark(live, self._desired.owner, fresh=True)
        return live if self._kind.unique else self._without_twin(live)

    def _attempt(self) -> Live:
        if self._look_first and (existing := self._existing()):
            return existing
        try:
            self._handle.runtime.before_write()
            return replace(self._handle.client.create(self._desired), creator=self._desired.creator)
        except AlreadyExists as taken:
            if existing := self._existing():
                return existing
            self._look_first = True
            raise NotYet(str(taken), taken.remedy) from None
        except Uncertain as lost:
            self._lost_replies += 1
            # Where the API refuses a second object with this key, one look is enough before sending again.
            seconds = 0 if self._kind.unique and not self._kind.create_overwrites else self._handle.runtime.lag
            for _ in self._handle.runtime.attempts(seconds):
                if existing := self._existing():
                    return existing
            if self._lost_replies == _MOST_SENDS:
                raise ProviderError(str(lost), lost.remedy or "Run again: it looks before it creates.") from None
            self._look_first = True
            raise Unfinished(f"a create that is answered ({lost})") from None

    def _matches(self) -> list[Found]:
        # Where the id is the name, the new object has the old one's id, and only its values tell them apart.
        return [found for found in self._handle.matches() if self._kind.unique or found.id not in self._removed]

    def _existing(self) -> Live | None:
        found = the_match(self._handle.subject, self._matches(), [self._desired.owner])
        if found is None:
            return None
        if found.live.state is State.GOING:
            raise Unfinished(f"{found.live.id} to go{progress_of(found.live)}")
        self._require_ours(found)
        self._require_fit(found.live)
        return found.live

    def _require_ours(self, found: Found) -> None:
        subject, adopt, live = self._handle.subject, self._declaration.adopt, found.live
        if not shows_owner(found):
            # An earlier send may have made it, by this run or by one whose writes the plan didn't see yet.
            was_sent = (self._lost_replies or not self._desired.untried) and not self._kind.marks_beside
            is_ours = not self._desired.under_another or (was_sent and fits(self._kind, live, self._desired.properties))
            if not (is_ours or adopt):
                raise Refused(Conflict(subject, found.client.scope, can_be_marked=False))
        elif live.owner != self._desired.owner:
            adopt = adopt or (self._kind.comes_with_parent and not self._desired.under_another)
            ground_to_adopt(subject, found.existing, self._kind.marking, adopt, lambda: found.client.is_blank(live))

    def _require_fit(self, live: Live) -> None:
        for name, value in differences(self._kind, live, self._desired.properties, {}).items():
            if forces_replace(self._kind.properties[name], live.properties.get(name), value):
                raise NotYet(f"{live.id} has this key and another `{name}`", "Run again to plan from what exists now.")

    def _without_twin(self, live: Live) -> Live:
        """Wait until the key finds the new object, so that the next run will too.

        A killed run's object can be missing from the reads that this plan was made from. It is older, so it shows by
        now, and ours, on which nothing depends yet, gives way to it.
        """

        def visible() -> list[Live]:
            lives = [found.live for found in self._matches() if found.live.state is not State.GOING]
            if not any(other.id == live.id for other in lives):
                raise NotYet(f"{live.id} was created, but its key doesn't find it", "Wait, then run again.", patience=4)
            return lives

        lives = self._handle.persist(visible)
        twin = next((other for other in lives if other.id != live.id and other.owner == live.owner), None)
        if twin is None:
            return next(other for other in lives if other.id == live.id)
        self._handle.delete(live, force=False, objection=lambda _: None)
        self._require_fit(twin)
        return twin
