"""A rough reading of YAML, JSON or HCL that need not parse: short runs of words, each under its headings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

Words = tuple[str, ...]

_DEEPEST = 8  # of the headings that are remembered
_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
_EXPRESSION = re.compile(r"\$\{\{.*?\}\}|\$\{.*?\}")
_PIECE = re.compile(r"([^{},]*)([{},]|$)")
_WORD = re.compile(r"(?:\[[^\[\]\s]+\]|[^\s:=])+")
_NO_QUOTES = str.maketrans("", "", "\"'")


class Statement(NamedTuple):
    above: tuple[Words, ...]  # the headings that it is under, by indentation and braces
    words: Words
    line: int


def documents_in(text: str) -> Iterator[list[Statement]]:
    statements: list[Statement] = []
    headings: list[tuple[int, tuple[Words, ...]]] = []  # each indentation that is open, and all that is above it
    for number, written in enumerate(text.splitlines(), 1):
        if written.startswith("---"):
            yield statements
            statements, headings, written = [], [], written[3:]
        line = _EXPRESSION.sub("$", _COMMENT.sub("", written)).translate(_NO_QUOTES).expandtabs()
        if not (content := line.lstrip(" -\xa0")):
            continue
        while headings and headings[-1][0] >= len(line) - len(content):
            headings.pop()
        outer, inner, words = headings[-1][1] if headings else (), list[Words](), Words()
        for piece, mark in _PIECE.findall(content)[:-1]:
            if words := tuple(_WORD.findall(piece)):
                statements.append(Statement((*outer, *filter(None, inner))[:_DEEPEST], words, number))
            if mark == "{" and len(inner) < _DEEPEST:
                inner.append(words)
            elif mark == "}" and inner:
                inner.pop()
        headings.append((len(line) - len(content), (*outer, *filter(None, inner or [words]))[:_DEEPEST]))
    yield statements
