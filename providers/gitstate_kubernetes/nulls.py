"""A null is data where a custom kind can store one. Anywhere else it means that the entry is not declared."""

from __future__ import annotations

from typing import Any

from gitstate.sdk import Values
from gitstate_kubernetes.names import is_custom, kind_of


def without_idle_nulls(document: Values) -> dict[str, Any]:
    """As far as the kind alone tells."""
    kind = kind_of({"api_version": document.get("apiVersion"), "kind": document.get("kind")})
    return {name: part if is_custom(kind) and name != "metadata" else _bare(part) for name, part in document.items()}


def has_nulls(value: Any) -> bool:
    return bool(_bare(value) != value)


def storable(value: Any, schema: Values) -> Any:
    """Without the nulls of fields that have a type and aren't `nullable`. A create drops those, and an apply fails."""
    if isinstance(value, list):
        return [storable(item, schema.get("items", {})) for item in value]
    if not isinstance(value, dict):
        return value
    others = schema["additionalProperties"] if isinstance(schema.get("additionalProperties"), dict) else {}
    places = ((name, item, schema.get("properties", {}).get(name, others)) for name, item in value.items())
    return {
        name: storable(item, inner)
        for name, item, inner in places
        if item is not None or not inner or inner.get("nullable")
    }


def _bare(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _bare(item) for name, item in value.items() if item is not None}
    return [_bare(item) for item in value] if isinstance(value, list) else value
