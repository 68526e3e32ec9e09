"""Where the text of config asks for an object to be spared. It need not parse, or be spelled right."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from gitstate.config.schemas.grammar import ROOT_FIELDS
from gitstate.config.statements import Statement, Words, documents_in
from gitstate.config.tree import CONFIG_NAME

Scope = Literal["all", "environment", "block", "object", "removed"]

_CODE = (".tf", ".tofu", ".tfvars", ".tf.json", ".tofu.json")
_OPTIONS = ("deletion", "gitstate/deletion", "prevent_destroy")
_SPARING = ("keep", "protect", "forget")
_DELETING = frozenset({"force", "if_empty"})
_SPELLED_RIGHT = frozenset({"project", "selection", "retention", "description", "deletion_protection"})


class Caution(NamedTuple):
    scope: Scope
    name: str  # of the environment, the block or a provider's object, or the address that `removed` has
    words: Words
    is_exact: bool  # it is the option itself, spelled right


def cautions_in(path: str, text: str) -> Iterator[tuple[Caution, int]]:
    """Each with its line."""
    is_code, is_root = path.endswith(_CODE), path.rpartition("/")[2] == CONFIG_NAME
    for statements in documents_in(text):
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
        case (("resource", type, name), *_) | (("resource",), (type,), (name,), *_):
            return "block", f"{type}.{name}"
        case (("module", name), *_) | (("module",), (name,), *_):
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


def _destroys(statements: list[Statement], index: int) -> bool:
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
