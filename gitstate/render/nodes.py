"""Reads parsed YAML, and edits its text in place."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import Any

import yaml

Edit = tuple[int, int, str]  # a start, an end and the text that goes between them


def child(node: yaml.Node | None, *path: str) -> yaml.Node | None:
    for name in path:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        node = next((value for key, value in reversed(pairs) if key.value == name), None)
    return node


def text_at(node: yaml.Node | None, *path: str) -> str:
    return found.value if isinstance(found := child(node, *path), yaml.ScalarNode) else ""


def setting(mapping: yaml.Node | None, path: Sequence[str], value: Any) -> list[Edit]:
    """The mappings on the way are made if they are missing."""
    if not isinstance(mapping, yaml.MappingNode) or not mapping.value:
        return []
    name, *rest = path
    if rest and (edits := setting(child(mapping, name), rest, value)):
        return edits
    for inner in reversed(rest):
        value = {inner: value}
    entry = f"{name}: {json.dumps(value)}"
    if written := [(key, old) for key, old in mapping.value if key.value == name]:
        return [(key.start_mark.index, old.end_mark.index, entry) for key, old in written]
    first = mapping.value[0][0].start_mark
    return [(first.index, first.index, entry + (", " if mapping.flow_style else "\n" + " " * first.column))]


def edited(text: str, edits: Iterable[Edit]) -> str:
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text
