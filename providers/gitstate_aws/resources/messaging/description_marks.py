"""EventBridge's objects that can't be tagged, and so keep gitstate's own tags at the end of their description."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from gitstate.sdk import Desired, Live, ProviderError, Values
from gitstate_aws import tags
from gitstate_aws.declared import Converted, DeclaredType, InTerraform, Sighting, described, member
from gitstate_aws.declared.calling import Described
from gitstate_aws.fields import TEXT, present
from gitstate_aws.tags import Tags

_MARK = re.compile(r" ?\[(gitstate:[\w-]+)=([^\]]*)\]")
_LONGEST = 512

NOTES = """\
It can't be tagged, so its description ends with the owner mark, `[gitstate:owner=PROJECT/ENVIRONMENT]`. One that loses
that ending is a conflict until it is adopted again.
"""


def _text(description: str) -> str:
    return _MARK.sub("", description)


def _joined(description: str, marks: Tags) -> str:
    return " ".join(filter(None, [_text(description), *(f"[{name}={value}]" for name, value in marks.items())]))


def _declared(description: str) -> str:
    if "[gitstate:" in description:
        raise ValueError("gitstate adds its marks itself")
    return description


DESCRIPTION = member("Description", "What it is for.", shape=Converted(TEXT, str, _text, _declared), default="")


class MarkedInDescription(DeclaredType):
    """It has one update call, so a change and the marks that go with it are written together."""

    terraform: ClassVar[InTerraform | None] = InTerraform(options={"marked": False})

    def described(self, sighting: Sighting, tagged: Tags, properties: Values) -> Described:
        return super().described(sighting, dict(_MARK.findall(sighting.document.get("Description") or "")), properties)

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        description = {**(live.properties if live else {}), **desired.properties}.get("description")
        room = dict.fromkeys([tags.OWNER, tags.CREATOR], desired.owner) | present(self._kept(desired.properties))
        if isinstance(description, str) and (excess := len(_joined(description, room)) - _LONGEST) > 0:
            cause = f"with gitstate's marks, its description is over {_LONGEST} characters."
            raise ProviderError(cause, f"Shorten `description` by {excess}.")

    def create(self, desired: Desired) -> Live:
        marks = tags.marks(desired) | present(self._kept(desired.properties))
        description = _joined(desired.properties.get("description") or "", marks)
        live = super().create(replace(desired, properties={**desired.properties, "description": description}))
        return replace(live, properties={**live.properties, "description": _text(description)})

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        edits = tags.remarked(live, live.owner) | self._kept(changes)
        self.change(live, desired, {**changes, "description": self._description(live, changes, edits)})
        self._done.pop(live.id, None)

    def mark(self, live: Live, owner: str | None) -> None:
        changes = {"description": self._description(live, {}, tags.remarked(live, owner))}
        self.updates[0].apply(self, live, {**live.properties, **changes}, changes)

    def _description(self, live: Live, changes: Values, edits: Values) -> str:
        text = changes.get("description", live.properties["description"]) or ""
        return _joined(text, present({**described(live).tagged, **edits}))
