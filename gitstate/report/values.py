"""One property's before and after, down to the statement, rule, entry or line that differs."""

from __future__ import annotations

import difflib
import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from gitstate.changes.model import Delta
from gitstate.report.style import paint
from gitstate.sdk import UNKNOWN
from gitstate.values.inputs import HIDDEN
from gitstate.values.keep_live import label_of
from gitstate.values.screen import Hidden

_WIDTH = 90
_LONGEST_TEXT = 2000
_MOST_PAIRS = 2500  # of list items that are tried against each other
_COLOURS = {"+": "green", "-": "red", "~": "yellow"}

_Line = tuple[int, str, str]  # depth, sign, text


def delta_lines(name: str, delta: Delta, is_new: bool) -> list[str]:
    if delta.is_hidden_whole:
        lines = [(0, "+" if is_new else "~", f"{name}: {HIDDEN}{f' {UNKNOWN.value}' if delta.unknown else ''}")]
    elif is_new:
        lines = list(_whole(f"{name}: ", _names_first(delta.after), "+", 0))
    else:
        before, after = map(_names_first, delta.normalized or (delta.before, delta.after))
        lines = list(_difference(name, before, after, 0))
        lines = lines or [(0, "~", f"{name}: {_inline(delta.after)} (finishing an interrupted update)")]
    painted = [" " * (6 + 4 * depth) + paint(f"{sign} {text}", _COLOURS.get(sign)) for depth, sign, text in lines]
    if delta.forces_replace:
        painted[0] += paint("   # forces replacement", "red", bold=True)
    return painted


def _names_first(value: Any) -> Any:
    """Normalizing may have put an item's name last."""
    if isinstance(value, dict):
        return {name: _names_first(item) for name, item in value.items()}
    if not isinstance(value, list):
        return value
    return [dict([label]) | item if (label := label_of(item)) else item for item in map(_names_first, value)]


def _difference(name: str, before: Any, after: Any, depth: int) -> Iterator[_Line]:
    if before == after:
        return
    if isinstance(before, Hidden) and isinstance(after, Hidden):
        yield depth, "~", f"{name}: {HIDDEN}"
    elif before is None or after is None:
        yield from _whole(f"{name}: ", after if before is None else before, "+" if before is None else "-", depth)
    elif isinstance(before, dict) and isinstance(after, dict):
        yield depth, "~", f"{name}:"
        for entry in dict.fromkeys([*before, *after]):
            yield from _difference(entry, before.get(entry), after.get(entry), depth + 1)
    elif isinstance(before, list) and isinstance(after, list) and (items := list(_items(before, after, depth + 1))):
        yield depth, "~", f"{name}:"
        yield from items
    elif None not in (documents := (_document(before), _document(after))) and documents[0] != documents[1]:
        yield from _difference(f"{name} (JSON)", *documents, depth)
    elif isinstance(before, str) and isinstance(after, str) and "\n" in before.strip() + after.strip():
        yield depth, "~", f"{name}:"
        changed = list(difflib.unified_diff(before.split("\n"), after.split("\n"), n=1, lineterm=""))[2:]
        yield from (
            (depth + 1, " ", "...") if line[0] == "@" else (depth + 1, line[0], line[1:]) for line in changed[1:]
        )
    else:
        yield depth, "~", f"{name}: {_inline(before)} -> {_inline(after)}"


def _document(text: Any) -> Any:
    try:
        return document if isinstance(text, str) and isinstance(document := json.loads(text), dict | list) else None
    except (ValueError, RecursionError):
        return None


def _items(before: list[Any], after: list[Any], depth: int) -> Iterator[_Line]:
    """Nothing for a list of plain values that is clearer in full, as one in a new order is."""
    was, now = (_numbered(side) for side in (before, after))
    gone = [item for text, item in was.items() if text not in now]
    added = [item for text, item in now.items() if text not in was]
    is_reordered = [text for text in was if text in now] != [text for text in now if text in was]
    if is_reordered and not any(isinstance(item, dict) for item in after):
        return
    may_pair = len(gone) * len(added) <= _MOST_PAIRS
    for item in gone:
        label = _label(item)
        if edited := next((new for new in added if label and _label(new) == label), None):
            yield from _difference(label, item, edited, depth)
        elif may_pair and (edited := _most_alike(item, added, depth)):
            yield from _edited(item, edited, depth)
        else:
            yield from _whole("", item, "-", depth)
        if edited:
            added.remove(edited)
    for item in added:
        yield from _whole("", item, "+", depth)
    if kept := len(was) - len(gone):
        order = ", ".join(_label(item) or _inline(item) for item in after)
        yield (depth, "~", f"(in a new order: {order})") if is_reordered else (depth, " ", f"({kept} unchanged)")


def _most_alike(item: Any, others: list[Any], depth: int) -> Any:
    """For an item with no name, such as a statement or a rule, that is too long to compare by eye."""

    def shared(other: Any) -> float:
        if not isinstance(other, dict) or _label(other):
            return 0
        return sum(other.get(name) == value for name, value in item.items()) / len({*item, *other})

    if not (item and isinstance(item, dict)) or _label(item):
        return None
    best = max(others, key=shared, default=None)
    is_long = max(len(_inline(each)) for each in (item, best)) + 4 * depth > _WIDTH
    return best if is_long and shared(best) >= 0.5 else None


def _edited(before: dict[str, Any], after: dict[str, Any], depth: int) -> Iterator[_Line]:
    """With the members that stay, since nothing else says which item it is."""
    yield depth, "~", "{"
    for name in dict.fromkeys([*before, *after]):
        was, now = before.get(name), after.get(name)
        yield from _whole(f"{name}: ", was, " ", depth + 1) if was == now else _difference(name, was, now, depth + 1)
    yield depth, "~", "}"


def _numbered(items: list[Any]) -> dict[tuple[str, int], Any]:
    """Each item by its text, and by how many equal ones it makes."""
    counts, result = Counter[str](), {}
    for item in items:
        counts[text := _inline(item, whole=True)] += 1
        result[text, counts[text]] = item
    return result


def _label(item: Any) -> str:
    """A policy statement that keeps its Sid, or a container its name, is the same one, edited."""
    return " ".join(label) if (label := label_of(item)) and label[1] else ""


def _whole(label: str, value: Any, sign: str, depth: int) -> Iterator[_Line]:
    text = _inline(value)
    if isinstance(value, str) and "\n" in value.strip():
        yield depth, sign, f"{label}|"
        yield from ((depth + 1, sign, line) for line in value.rstrip("\n").split("\n"))
    elif len(label + text) + 4 * depth <= _WIDTH or not isinstance(value, dict | list):
        yield depth, sign, label + text
    else:
        parts = [(f"{k}: ", v) for k, v in value.items()] if isinstance(value, dict) else [("", item) for item in value]
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        yield depth, sign, label + opening
        for part_label, part in parts:
            yield from _whole(part_label, part, sign, depth + 1)
        yield depth, sign, closing


def _inline(value: Any, whole: bool = False) -> str:
    if value is UNKNOWN:
        return str(UNKNOWN.value)
    if isinstance(value, Hidden):
        return repr(value) if whole else HIDDEN
    if isinstance(value, dict):
        entries = sorted(value.items()) if whole else value.items()
        return "{" + ", ".join(f"{name}: {_inline(item, whole)}" for name, item in entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_inline(item, whole) for item in value) + "]"
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return f"({len(value):,} characters, sha256 {hashlib.sha256(value.encode(errors='replace')).hexdigest()[:12]})"
    return json.dumps(value, ensure_ascii=False)
