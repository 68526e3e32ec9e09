"""The class that an author subclasses. `witness.py` has the methods to fill in."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import ClassVar
from unittest import mock

from gitstate.sdk.testing import checks, metadata
from gitstate.sdk.testing.case import case_from
from gitstate.sdk.testing.project import require
from gitstate.sdk.testing.trial import Trial
from gitstate.sdk.testing.witness import Witness

_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_TEMPLATE_DIR": "",
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "maintenance.auto",
    "GIT_CONFIG_VALUE_0": "false",
    **{f"GIT_{who}_{what}": "sweep" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")},
}


def isolated_git() -> AbstractContextManager[object]:
    """In a git hook, GIT_DIR and its like would send our commits to the author's own repository."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "GITSTATE_ENV"))}
    return mock.patch.dict(os.environ, environment | _GIT, clear=True)


class Sweep(Witness):
    """Takes one type through its life with the real command line. A subclass is the separate client that checks it.

    Give each check an empty server that can be thrown away: what it makes there, it leaves.
    """

    CHECKS: ClassVar[Sequence[str]] = ("metadata", *checks.BY_NAME)

    def run(self, check: str) -> None:
        """Run one of `CHECKS`, and raise `AssertionError` if it fails. Only `metadata` needs no server."""
        if check not in self.CHECKS:
            raise ValueError(f"There is no check `{check}`, only {', '.join(self.CHECKS)}.")
        case = case_from(self.case)
        if check == "metadata":
            faults = sorted(metadata.faults(self.provider, self.kind, case))
            return require(not faults, "\n- ".join([f"{self.kind.name}:", *faults]))
        with tempfile.TemporaryDirectory() as folder, isolated_git():
            trial = Trial(self, case, Path(folder))
            try:
                return checks.BY_NAME[check](trial)
            except Exception as failure:
                failure.add_note(f"{self.kind.name}, in the check `{check}`, {trial.doing}.")
                raise
