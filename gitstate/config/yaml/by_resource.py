"""Cuts a file's text where each resource starts, so that versions of the file can share what was parsed."""

from __future__ import annotations

import re
from dataclasses import dataclass

HEADING = "resources:\n"

_START = re.compile(r"^resources:(?: +(?:#.*)?)?\r?\n(?: *(?:#.*)?\r?\n)*+(?=( +)[A-Za-z_])", re.MULTILINE)
_END = re.compile(r"\n(?=[^ #\r\n])")
_UNUSUAL = ("\x85", "\u2028", "\u2029", "\ufeff")  # YAML's other line breaks, and a mark that it may skip


@dataclass(frozen=True)
class Cut:
    """A guess from indentation alone. It holds only if each part then parses by itself."""

    opening: str  # all above the first resource
    rest: str  # the whole file, with blank lines in place of the resources
    line: int  # of `resources:`
    pieces: list[str]  # each starts with a name


def cut(text: str) -> Cut | None:
    start = _START.search(text)
    if not start or text.count("\r") != text.count("\r\n") or any(mark in text for mark in _UNUSUAL):
        return None
    end = found.end() if (found := _END.search(text, start.end())) else len(text)
    opening, inside, closing = text[: start.end()], text[start.end() : end], text[end:]
    if closing and not closing[0].isalpha():
        return None
    *others, last = re.split(rf"\n(?={start[1]}[A-Za-z_])", inside)
    rest = opening + "\n" * inside.count("\n") + closing
    return Cut(opening, rest, text.count("\n", 0, start.start()) + 1, [*(f"{piece}\n" for piece in others), last])
