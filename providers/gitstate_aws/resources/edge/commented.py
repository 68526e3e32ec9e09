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

_MARKED = re.compile(rf"(.*?) ?\[{OWNER}=([^\]]+)\]", re.DOTALL)

NOTES = """\
It can't be tagged, so its {0} ends with the owner mark, `[gitstate:owner=PROJECT/ENVIRONMENT]`. One that loses
that ending is a conflict until it is adopted again.
"""


def _split(comment: str) -> tuple[str, str | None]:
    marked = _MARKED.fullmatch(comment)
    return (marked[1], marked[2]) if marked else (comment, None)


def _joined(comment: str, owner: str | None) -> str:
    return " ".join(filter(None, [comment, owner and f"[{OWNER}={owner}]"]))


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
        owner = _split(sighting.document.get(self.comment_path) or "")[1]
        return replace(super().described(sighting, tagged, properties), owner=owner)

    def facts(self, live: Live, **more: Any) -> dict[str, Any]:
        return super().facts(live, owner=live.owner, **more)

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if f"{self.noun}Config" not in request:
            return request
        path = f"{self.noun}Config.{self.comment_path}"
        return paths.put(request, path, _joined(_split(paths.get(request, path) or "")[0], facts["owner"]))

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        comment = {**(live.properties if live else {}), **desired.properties, **desired.key}.get("comment") or ""
        if self.longest_comment and isinstance(comment, str):
            excess = len(_joined(comment, desired.owner)) - self.longest_comment
            if excess > 0:
                cause = f"with the owner mark, its comment is over {self.longest_comment} characters."
                raise ProviderError(cause, f"Shorten `comment` by {excess}.")

    def create(self, desired: Desired) -> Live:
        live = super().create(replace(desired, properties={**desired.properties, "owner": desired.owner}))
        return replace(live, owner=desired.owner)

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
