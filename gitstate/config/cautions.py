"""Where the text of config asks for an object to be spared. It need not parse, or be spelled right."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from gitstate.config.schemas.grammar import ROOT_FIELDS
from gitstate.config.tree import CONFIG_NAME

Words = tuple[str, ...]
Scope = Literal["all", "environment", "block", "object", "removed"]

_OPTIONS = ("deletion", "gitstate/deletion", "prevent_destroy")
_SPARING = ("keep", "protect", "forget")
_DELETING = frozenset({"force", "if_empty"})
_SPELLED_RIGHT = frozenset({"project", "selection", "retention", "description", "deletion_protection"})
_DEEPEST = 8  # of the headings that are remembered
_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
_EXPRESSION = re.compile(r"\$\{\{.*?\}\}|\$\{.*?\}")
_PIECE = re.compile(r"([^{},]*)([{},]|$)")
_WORD = re.compile(r"(?:\[[^\[\]\s]+\]|[^\s:=])+")
_NO_QUOTES = str.maketrans("", "", "\"'")


class Caution(NamedTuple):
    scope: Scope
    name: str  # of the environment, the block or a provider's object, or the address that `removed` has
    words: Words
    is_exact: bool  # it is the option itself, spelled right


class _Statement(NamedTuple):
    above: tuple[Words, ...]  # the headings that it is under, by indentation and braces
    words: Words
    line: int


def cautions_in(path: str, text: str) -> Iterator[tuple[Caution, int]]:
    """Each with its line."""
    is_code, is_root = path.endswith((".tf", ".tofu", ".tfvars")), path.rpartition("/")[2] == CONFIG_NAME
    for statements in _documents(text):
        is_config = is_code or is_root or any(not each.above and each.words[0] in ROOT_FIELDS for each in statements)
        names = () if is_config else {each.words[-1] for each in statements if each.words[0] == "name"}
        for index, (above, words, line) in enumerate(statements):
            first = above[0] if above else ()
            if is_config and len(first) == 1 and _is_like(first[0], ("removed",)):
                if not is_code and _DELETING.isdisjoint(words[1:]):
                    yield Caution("removed", words[0], words, True), line
                elif is_code and words[0] == "from" and not _destroys(statements, index):
                    yield Caution("removed", words[-1], words, True), line
            elif _is_cautious(words):
                places: list[tuple[Scope, str]] = [_place(above)] if is_config else [("object", n) for n in names]
                yield from ((Caution(scope, name, words, words[0] in _OPTIONS), line) for scope, name in places)


def _place(above: tuple[Words, ...]) -> tuple[Scope, str]:
    match above:
        case (("resource", type, name), *_):
            return "block", f"{type}.{name}"
        case (("module", name), *_):
            return "block", f"module.{name}"
        case (("resources" | "modules" | "providers",), (name, *_), *_):
            return "block", name
        case (("environments",), (name, *_), *_):
            return "environment", name
    return "all", ""


def _is_cautious(words: Words) -> bool:
    if _is_like(words[0], _OPTIONS):
        return _DELETING.isdisjoint(words) and words[-1] != "false"
    return len(words) <= 2 and any(_is_like(word, _SPARING) for word in words)


def _destroys(statements: list[_Statement], index: int) -> bool:
    """Whether the top-level block around a statement says `destroy = true`."""
    while statements[index].above and index:
        index -= 1
    while (index := index + 1) < len(statements) and statements[index].above:
        if statements[index].words == ("destroy", "true"):
            return True
    return False


@lru_cache(maxsize=4096)
def _is_like(word: str, right: Words) -> bool:
    return word not in _SPELLED_RIGHT and bool(difflib.get_close_matches(word.lower()[:40], right, n=1, cutoff=0.75))


def _documents(text: str) -> Iterator[list[_Statement]]:
    statements: list[_Statement] = []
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
                statements.append(_Statement((*outer, *filter(None, inner))[:_DEEPEST], words, number))
            if mark == "{" and len(inner) < _DEEPEST:
                inner.append(words)
            elif mark == "}" and inner:
                inner.pop()
        headings.append((len(line) - len(content), (*outer, *filter(None, inner or [words]))[:_DEEPEST]))
    yield statements
