"""gitstate.rendered, beside gitstate.yaml: the digests of each target and of what it was made from.

They are not in the targets, which may be folders or have no comments. Each is one line of JSON, and blank lines keep
them apart, so that git merges two branches that rendered different targets.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from gitstate.config import limits
from gitstate.config.rendered.recipes import LEDGER_NAME, joined, relative, why_no_target
from gitstate.history.files import FileError, Files, Store

_HEADING = "# Written by `gitstate render`. Commit it with the targets."
_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Entry:
    target: str  # from the repository's root
    recipe: str
    inputs: str
    output: str
    reads: list[str] = field(default_factory=list)  # globs, relative to the project's folder
    source: str = ""  # for `git`: the URL and the ref
    commit: str = ""  # and what they led to


@dataclass
class Ledger:
    path: str
    entries: dict[str, Entry] = field(default_factory=dict)  # by target
    damaged_line: int | None = None  # the first, such as a merge conflict's


def read_ledger(store: Store, folder: str) -> Ledger:
    ledger, files = Ledger(joined(folder, LEDGER_NAME)), Files(store)
    try:
        data = files.read(ledger.path, limits.FILE_BYTES) if files.exists(ledger.path) else b""
    except FileError:
        return Ledger(ledger.path, damaged_line=1)
    for number, line in enumerate(data.decode("utf-8-sig", "replace").split("\n"), 1):
        if line.strip() and not line.startswith("#"):
            if entry := _entry(line, folder):
                ledger.entries[entry.target] = entry
            else:
                ledger.damaged_line = ledger.damaged_line or number
    return ledger


def ledger_bytes(entries: Iterable[Entry], folder: str) -> bytes:
    lines = [_HEADING]
    for entry in sorted(entries, key=lambda entry: entry.target):
        fields = {name: value for name, value in vars(entry).items() if value}
        lines.append(json.dumps(fields | {"target": relative(entry.target, folder), "format_version": _FORMAT_VERSION}))
    return ("\n\n".join(lines) + "\n").encode()


def _entry(line: str, folder: str) -> Entry | None:
    try:
        fields = json.loads(line)
        if not isinstance(fields, dict) or fields.pop("format_version", None) != _FORMAT_VERSION:
            return None
        reads = fields.pop("reads", [])
        if not isinstance(reads, list) or not all(isinstance(text, str) for text in (*fields.values(), *reads)):
            return None
        entry = Entry(joined(folder, fields.pop("target")), **fields, reads=reads)
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return None if why_no_target(folder, entry.target) else entry
