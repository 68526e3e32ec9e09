"""gitstate.modules.json, which says for each call of a remote module what its code leaves open."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from gitstate.config.terraform.versions import is_version

PIN_FILE = "gitstate.modules.json"
COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")

_FORMAT = 1


class Pin(NamedTuple):
    source: str  # as the call has it
    version: str = ""  # from a registry
    commit: str = ""  # from git


def pins_in(data: bytes) -> dict[str, Pin]:
    """By the calls' names, such as `module.a.module.b`. `ValueError` says what is wrong."""
    try:
        document = json.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        raise ValueError("it is not JSON") from None
    match document:
        case {"format_version": 1, "modules": dict(modules)}:
            return {name: _pin(name, entry) for name, entry in modules.items()}
        case {"format_version": int(number)} if number > _FORMAT:
            raise ValueError(f"it has format {number}, which needs a newer gitstate")
    raise ValueError("it needs `format_version` and `modules`")


def text_of(pins: Mapping[str, Pin]) -> str:
    modules = {name: {field: text for field, text in pin._asdict().items() if text} for name, pin in pins.items()}
    return json.dumps({"format_version": _FORMAT, "modules": dict(sorted(modules.items()))}, indent=2) + "\n"


def _pin(name: str, entry: object) -> Pin:
    match entry:
        case {"source": str(source), "version": str(version), **rest} if is_version(version) and not rest:
            return Pin(source, version=version)
        case {"source": str(source), "commit": str(commit), **rest} if COMMIT.fullmatch(commit) and not rest:
            return Pin(source, commit=commit)
    raise ValueError(f"{json.dumps(name)} needs a `source`, and an exact `version` or a full `commit`")
