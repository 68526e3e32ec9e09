"""Reads a manifest file as kubectl does: a stream of JSON values, or of YAML documents with go-yaml's scalars."""

from __future__ import annotations

import base64
import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import yaml
from yaml.reader import Reader, ReaderError

_PLAIN = "plain"
_TAG = "tag:yaml.org,2002:"
_CONSTANTS = {
    spelling: meaning
    for words, meaning in (("y yes on true", True), ("n no off false", False), ("~ null", None))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
} | {"": None}
_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]+|0[oO]?[0-7]+|0[bB][01]+|0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_MOST_VALUES = 1_000_000  # with aliases expanded
_DEEPEST = 100


@dataclass(frozen=True)
class Document:
    """Documents are cached across commits, so nothing may change `value`. Nulls are left out of its mappings."""

    value: Any
    line: int
    lines: Mapping[str, int]  # of a mapping's entries
    items: tuple[Document, ...] = ()  # those under `items`


class Malformed(Exception):
    """The message quotes no value, since the file may hold a Secret."""

    def __init__(self, message: str, remedy: str, line: int | None) -> None:
        super().__init__(message)
        self.remedy, self.line = remedy, line


@lru_cache(maxsize=4096)
def documents_in(data: bytes) -> tuple[Document, ...]:
    try:
        text = Reader(data).prefix(len(data)).rstrip("\0").removeprefix("\ufeff")
    except ReaderError as cause:
        line = data.count(b"\n", 0, cause.position) + 1
        raise Malformed(f"This file is not UTF-8 or UTF-16 text: {cause.reason}.", "Save it as UTF-8.", line) from None
    if text.lstrip().startswith("{"):
        with suppress(ValueError):  # it may be YAML in flow style
            return tuple(_json_documents(text))
    try:
        builder = _Builder()
        return tuple(builder.document(node) for node in yaml.compose_all(text, _Loader))
    except yaml.MarkedYAMLError as cause:
        line = cause.problem_mark.line + 1 if cause.problem_mark else 1
        if "duplicate anchor" in (cause.context or ""):
            raise Malformed("This anchor's name is used twice in one document.", "Rename one.", line) from None
        remedy = "Check the indentation, quotes and brackets here and just above."
        raise Malformed(f"This is not valid YAML: {cause.problem or cause.context}.", remedy, line) from None


def _json_documents(text: str) -> Iterator[Document]:
    def document(value: Any, line: int) -> Document:
        items = value.get("items") if isinstance(value, dict) else None
        return Document(
            value, line, {}, tuple(document(item, line) for item in items) if isinstance(items, list) else ()
        )

    def refuse(name: str) -> None:
        raise ValueError(name)

    decoder = json.JSONDecoder(parse_float=_number, parse_constant=refuse)
    position = 0
    while start := re.compile(r"\S").search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        yield document(value, text.count("\n", 0, start.start()) + 1)


class _Loader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return _PLAIN if kind is yaml.ScalarNode and implicit[0] else super().resolve(kind, value, implicit)


class _Builder:
    def __init__(self) -> None:
        self._count = 0

    def document(self, node: yaml.Node) -> Document:
        value, lines, items = self._value(node, 0), dict[str, int](), []
        for key, child in node.value if isinstance(node, yaml.MappingNode) else ():
            # Deeper down the last one wins, as for kubectl. Here an object would vanish, and so be deleted.
            if key.value in lines:
                message = f"`{key.value}` is given twice, on lines {lines[key.value]} and {_line(key)}."
                raise Malformed(message, "Put `---` between two objects.", _line(key))
            lines[key.value] = _line(key)
            if key.value == "items" and isinstance(child, yaml.SequenceNode):
                items = [self.document(item) for item in child.value]
        return Document(value, _line(node), lines, tuple(items))

    def _value(self, node: yaml.Node, depth: int) -> Any:
        self._count += 1
        if self._count > _MOST_VALUES or depth > _DEEPEST:
            raise Malformed("With its aliases expanded, this file is too large or too deep.", "Split it.", _line(node))
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, depth + 1) for item in node.value]
        if isinstance(node, yaml.ScalarNode):
            return _scalar(node)
        mapping: dict[str, Any] = {}
        for key, child in node.value:
            value = self._value(child, depth + 1)
            if not isinstance(key, yaml.ScalarNode):
                remedy = "Manifests are not templates. Render them first, or quote the value."
                raise Malformed("A mapping's key must be written as text.", remedy, _line(key))
            if (key.value, key.tag) == ("<<", _PLAIN):
                for source in reversed(value) if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise Malformed("`<<` takes a mapping or a list of them.", "Write `<<: *anchor`.", _line(key))
                    mapping |= source
            else:
                mapping[name if isinstance(name := _scalar(key), str) else json.dumps(name)] = value
        return mapping


def _scalar(node: yaml.ScalarNode) -> Any:
    """Unlike PyYAML, go-yaml has `y`, `0o644` and `1e3`, and neither `22:22` nor dates."""
    text, tag = node.value, node.tag.removeprefix(_TAG)
    if tag == "binary":
        with suppress(ValueError):
            return base64.b64decode(text).decode(errors="replace")
    if tag not in (_PLAIN, "bool", "int", "float", "null"):
        return text
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    digits = text.replace("_", "") if text[0] in "+-0123456789" else text
    if _INTEGER.fullmatch(digits):
        return int(digits, 8 if re.fullmatch(r"[-+]?0[0-7]+", digits) else 0)
    if _FLOAT.fullmatch(digits):
        with suppress(ValueError):
            return _number(digits)
    return text


def _number(text: str) -> int | float:
    """Go writes `1.0` as `1`, which a field for whole numbers accepts."""
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return int(number) if number.is_integer() and abs(number) < 1e21 else number


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1
