"""Findings about what a run did with another finding."""

from __future__ import annotations

from dataclasses import dataclass

from gitstate.diagnostics import Diagnostic, Finding
from gitstate.safety.findings.about import AboutChange
from gitstate.safety.findings.ownership import ChangedSincePlan


@dataclass(frozen=True, eq=False)
class ChangeFailed(AboutChange):
    """The last look before its write found this."""

    code = "change_failed"
    cause: ChangedSincePlan


@dataclass(frozen=True, eq=False)
class NotRestored(Finding):
    """This kept a rollback from undoing something."""

    code = "not_restored"
    cause: Diagnostic | Finding

    @property
    def address(self) -> str | None:
        return self.cause.address
