"""Keys: how they are compared and shown."""

from __future__ import annotations

import json

from gitstate.sdk import ResourceType, Values
from gitstate.values.compare import canonical


def key_text(key: Values) -> str:
    """A key on one line: `name=orders`, or `tags.Name=shop`."""
    parts = []
    for name, value in key.items():
        pairs = [(f"{name}.{k}", v) for k, v in value.items()] if isinstance(value, dict) else [(name, value)]
        parts += [
            f"{k}={v if isinstance(v, str) else json.dumps(v, default=_sentinel).strip(chr(34))}" for k, v in pairs
        ]
    return ", ".join(parts)


def _sentinel(value: object) -> object:
    return getattr(value, "value", "?")


def canonical_key(kind: type[ResourceType], key: Values) -> Values:
    """An attribute that normalizes to nothing is as good as left out."""
    return {name: form for name, value in key.items() if (form := canonical(kind.key[name], value)) is not None}


def whole_parts(kind: type[ResourceType], key: Values) -> Values:
    """The attributes of a key that can't be changed in place, such as the parent of an object found by its tags."""
    return canonical_key(kind, {name: value for name, value in key.items() if not kind.key[name].entries})


def key_can_change(kind: type[ResourceType]) -> bool:
    return any(spec.entries for spec in kind.key.values())
