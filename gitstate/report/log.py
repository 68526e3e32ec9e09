"""What `log` prints."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from gitstate.changes.records import delta_record
from gitstate.offline.log import LogEvent
from gitstate.report.style import paint
from gitstate.report.values import delta_lines
from gitstate.values.keys import key_text

_SIGNS = {"added": ("+", "green"), "changed": ("~", "yellow"), "removed": ("-", "red")}


def event_lines(event: LogEvent) -> Iterator[str]:
    commit, declaration = event.commit, event.declaration
    sign, colour = _SIGNS[event.kind]
    yield paint(commit.sha[:7], bold=True) + paint(f"  {commit.date[:10]}  {commit.author}  {commit.subject}")
    about = f"  {declaration.type.name}  {key_text(event.key)}  ({declaration.location})"
    yield paint(f"{sign:>3} {event.kind} {declaration.address}", colour, bold=True) + paint(about)
    for name, delta in event.settings.items():
        yield from delta_lines(f"({name})", delta, is_new=False)
    for name, delta in event.diff.items():
        yield from delta_lines(name, delta, is_new=event.kind == "added")
    yield ""


def event_record(event: LogEvent) -> dict[str, Any]:
    commit, declaration = event.commit, event.declaration
    return {
        "commit": commit.sha,
        "author": commit.author,
        "email": commit.email,
        "date": commit.date,
        "subject": commit.subject,
        "event": event.kind,
        "address": declaration.address,
        "type": declaration.type.name,
        "key": event.key,
        "file": declaration.location.file,
        "line": declaration.location.line,
        "settings": {name: delta_record(delta) for name, delta in event.settings.items()},
        "diff": {name: delta_record(delta) for name, delta in event.diff.items()},
    }
