"""An object's comment: the user's own text, and below it lines of ours such as `gitstate:owner=shop/default`."""

from __future__ import annotations

import re
from dataclasses import dataclass

from gitstate.sdk import Field
from gitstate_postgres.fields import TEXT

_OURS = re.compile(r"gitstate:(owner|password_version)=((?<=owner=)\S+|\d+)\s*")


@dataclass(frozen=True)
class Comment:
    text: str | None = None
    owner: str | None = None
    password_version: int | None = None

    @classmethod
    def parse(cls, stored: str | None) -> Comment:
        """Our lines may be anywhere, since people add to a comment at its end."""
        lines = [(line, _OURS.fullmatch(line)) for line in (stored or "").split("\n")]
        ours = {match[1]: match[2] for _, match in lines if match}
        version = int(ours["password_version"]) if "password_version" in ours else None
        return cls("\n".join(line for line, match in lines if not match) or None, ours.get("owner"), version)

    def stored(self) -> str | None:
        ours = {"owner": self.owner, "password_version": self.password_version} if self.owner else {}
        lines = [self.text, *(f"gitstate:{name}={value}" for name, value in ours.items() if value is not None)]
        return "\n".join(filter(None, lines)) or None


def _own_text(text: str) -> str:
    if Comment.parse(text).text != text:
        raise ValueError("it has a line that would be read as gitstate's mark")
    return text


COMMENT = Field(TEXT, "Its comment. The owner mark is kept on a line below it.", default=None, normalize=_own_text)
