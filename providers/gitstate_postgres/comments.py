"""An object's comment: the user's own text, and below it lines of ours such as `gitstate:owner=shop/default`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from gitstate.sdk import Field
from gitstate_postgres.fields import TEXT

_OURS = re.compile(r"gitstate:(owner|created-by|extension:[^\s=]+|password_version(?==\d+\s*$))=(\S+)\s*")
_EXTENSION = "extension:"


@dataclass(frozen=True)
class Comment:
    text: str | None = None
    owner: str | None = None
    password_version: int | None = None

    extensions: Mapping[str, str | None] = field(default_factory=dict)
    """In a database's: the owners of those of its extensions whose own comment we may not write."""

    creator: str | None = None

    @classmethod
    def parse(cls, stored: str | None) -> Comment:
        """Our lines may be anywhere, since people add to a comment at its end."""
        lines = [(line, _OURS.fullmatch(line)) for line in (stored or "").split("\n")]
        ours = {match[1]: match[2] for _, match in lines if match}
        owner, version = ours.pop("owner", None), ours.pop("password_version", None)
        creator = ours.pop("created-by", None)
        extensions = {unquote(name.removeprefix(_EXTENSION)): value for name, value in ours.items()}
        text = "\n".join(line for line, match in lines if not match)
        return cls(text or None, owner, int(version) if version else None, extensions, creator)

    def stored(self) -> str | None:
        marks = {"owner": self.owner, "created-by": self.creator, "password_version": self.password_version}
        ours = marks if self.owner else {}
        ours |= {_EXTENSION + quote(name): owner for name, owner in self.extensions.items()}
        lines = [self.text, *(f"gitstate:{name}={value}" for name, value in ours.items() if value is not None)]
        return "\n".join(filter(None, lines)) or None


def _own_text(text: str) -> str:
    if Comment.parse(text).text != text:
        raise ValueError("it has a line that would be read as gitstate's mark")
    return text


COMMENT = Field(TEXT, "Its comment. The owner mark is kept on a line below it.", default=None, normalize=_own_text)
