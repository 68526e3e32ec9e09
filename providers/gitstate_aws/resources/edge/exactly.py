"""For an API that stores a document as it is sent, so that a member which config leaves out must be absent."""

from __future__ import annotations

import json
from typing import Any


def _bare(value: Any) -> Any:
    """Without what means the same as leaving it out.

    A record that is empty, or has a flag, stays: it is a choice, such as `allow: {}` or `{override: false}`.
    """
    if isinstance(value, list):
        return sorted(map(_bare, value), key=lambda item: json.dumps(item, sort_keys=True)) or None
    if isinstance(value, dict):
        kept = {name: inner for name, item in value.items() if (inner := _bare(item)) is not None}
        return kept if kept or not value or any(item is False for item in value.values()) else None
    return None if value is False or value == "" else value


def _is_same(live: Any, declared: Any) -> bool:
    return bool((_bare(live) or None) == (_bare(declared) or None))


EXACTLY: dict[str, Any] = {"satisfies": _is_same, "fills_in": True}
"""Options for a property."""
