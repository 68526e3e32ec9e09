"""All that was read, and what has been decided so far."""

from __future__ import annotations

from collections.abc import Collection

from gitstate.config import Ref
from gitstate.plan.decision import Decision
from gitstate.plan.diff.answers import Answers
from gitstate.plan.diff.inline_items import items_apart, managed_items
from gitstate.plan.diff.inline_parts import declared_apart
from gitstate.plan.diff.matching import Matching
from gitstate.plan.diff.missing_inputs import MissingInputs
from gitstate.plan.diff.on_request import OnRequest
from gitstate.plan.diff.secrecy import Secrecy
from gitstate.plan.read.lineage import is_managed
from gitstate.plan.read.old_objects import OldObjects
from gitstate.plan.read.standings import Standings


class Facts:
    def __init__(
        self, old: OldObjects, missing: MissingInputs, answers: Answers, sent: Collection[Ref], on_request: OnRequest
    ) -> None:
        """`sent` has the secrets that the run is known to send, which each write-only user of them must then get."""
        self.old, self.missing, self.answers, self.sent = old, missing, answers, sent
        self.on_request = on_request
        self.decided: dict[str, Decision] = {}
        self.standings = Standings(old)
        self.matching = Matching(old, self.decided)
        self.secrecy = Secrecy(old, self.decided, missing.inputs)
        managed = (version.identity for version in old.lineage.head.values() if is_managed(version))
        self.apart = declared_apart(found for identity in managed for found in old.observation.reachable(identity))
        self.items_apart = items_apart(managed_items(old))
