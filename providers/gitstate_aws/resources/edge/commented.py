"""CloudFront's objects that can't be tagged, and so keep the owner mark at the end of their comment."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from gitstate.sdk import Desired, Live, ProviderError, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Converted, DeclaredType, InTerraform, Sighting, described, paths
from gitstate_aws.declared.calling import Described
from gitstate_aws.fields import TEXT
from gitstate_aws.tags import OWNER, Tags

_MARKED = re.compile(rf"(.*?) ?\[{OWNER}=([^\]]+?)( made)?\]", re.DOTALL)

NOTES = """\
It can't be tagged, so its {0} ends with the owner mark, `[gitstate:owner=PROJECT/ENVIRONMENT]`. One that loses
that ending is a conflict until it is adopted again. Where another type would get `gitstate:created-by`, the owner is
followed by `made`, if there is room.
"""


def _split(comment: str) -> tuple[str, str | None, str | None]:
    """The user's text, the owner and the creator."""
    marked = _MARKED.fullmatch(comment)
    return (marked[1], marked[2], marked[3] and marked[2]) if marked else (comment, None, None)


def _joined(comment: str, owner: str | None, creator: str | None = None) -> str:
    return " ".join(filter(None, [comment, owner and f"[{OWNER}={owner}{' made' * (creator == owner)}]"]))


def _declared(comment: str) -> str:
    if f"[{OWNER}=" in comment:
        raise ValueError("gitstate adds the owner mark itself")
    return comment


COMMENT = Converted(TEXT, str, lambda comment: _split(comment)[0], _declared)


class Commented(DeclaredType):
    """Its document is its configuration, with its `Id`. No listing has the ETag, so each write reads it first."""

    noun: ClassVar[str]
    comment_path: ClassVar[str] = "Comment"
    longest_comment: ClassVar[int | None] = 128

    service = "cloudfront"
    is_global = True
    id = "{Id}"
    target = {"Id": "{id}", "IfMatch": "{ETag}"}
    terraform: ClassVar[InTerraform | None] = InTerraform(options={"marked": False})

    def described(self, sighting: Sighting, tagged: Tags, properties: Values) -> Described:
        _, owner, creator = _split(sighting.document.get(self.comment_path) or "")
        return replace(super().described(sighting, tagged, properties), owner=owner, creator=creator)

    def facts(self, live: Live, **more: Any) -> dict[str, Any]:
        return super().facts(live, owner=live.owner, creator=live.creator, **more)

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if f"{self.noun}Config" not in request:
            return request
        path = f"{self.noun}Config.{self.comment_path}"
        comment = _split(paths.get(request, path) or "")[0]
        whole = _joined(comment, facts["owner"], facts["creator"])
        fits = len(whole) <= (self.longest_comment or len(whole))
        return paths.put(request, path, whole if fits else _joined(comment, facts["owner"]))

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        comment = {**(live.properties if live else {}), **desired.properties, **desired.key}.get("comment") or ""
        if self.longest_comment and isinstance(comment, str):
            excess = len(_joined(comment, desired.owner)) - self.longest_comment
            if excess > 0:
                cause = f"with the owner mark, its comment is over {self.longest_comment} characters."
                raise ProviderError(cause, f"Shorten `comment` by {excess}.")

    def create(self, desired: Desired) -> Live:
        marks: dict[str, Any] = {"owner": desired.owner, "creator": desired.creator}
        return replace(super().create(replace(desired, properties={**desired.properties, **marks})), **marks)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        self.updates[0].apply(self, self._current(live), changes, changes)

    def mark(self, live: Live, owner: str | None) -> None:
        self.updates[0].apply(self, self._current(replace(live, owner=owner)), {}, {})

    def remove(self, live: Live, force: bool) -> None:
        super().remove(self._current(live), force)

    def _current(self, live: Live) -> Live:
        reply = self.api.read(f"Get{self.noun}", Id=live.id)
        config = self.tidied(reply[self.noun][f"{self.noun}Config"])
        return replace(described(live), document={**config, "ETag": reply["ETag"]})
