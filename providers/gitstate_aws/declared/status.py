"""Where a document says how far its object is."""

from __future__ import annotations

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from gitstate.sdk import State, Values
from gitstate_aws.declared import paths


@dataclass(frozen=True)
class Status:
    """Each list has values separated by spaces, in any case and with `*` for any text. The first that fits wins."""

    read: str
    gone: str = ""  # it is still listed, and counts as absent
    going: str = ""
    failed: str = ""
    unsettled: str = ""  # it may yet become ready, and takes writes meanwhile
    busy: str = ""
    ready: str = "*"  # what fits no list is busy
    reason: str = ""  # where the document says why it has failed
    quick: bool = False  # an update shows at once, and the next needn't wait for it

    def is_shown(self, document: Values) -> bool:
        return paths.get(document, self.read) is not None

    def is_gone(self, document: Values) -> bool:
        return self._is(self.gone, document)

    def of(self, document: Values) -> dict[str, Any]:
        """As `Live` has it."""
        word = str(paths.get(document, self.read) or "")
        if self._is(self.going, document):
            return {"state": State.GOING}
        if (failed := self._is(self.failed, document)) or self._is(self.unsettled, document):
            reason = paths.get(document, self.reason) if self.reason else None
            return {"state": State.UNSETTLED, "failed": failed, "progress": f"{word}: {reason}" if reason else word}
        is_ready = self._is(self.ready, document) and not self._is(self.busy, document)
        return {"state": State.READY} if is_ready else {"state": State.BUSY, "progress": word}

    def _is(self, values: str, document: Values) -> bool:
        word = str(paths.get(document, self.read) or "").lower().replace(" ", "_")
        return any(fnmatchcase(word, value) for value in values.lower().split())
