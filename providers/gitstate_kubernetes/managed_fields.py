"""Who owns which field, as `metadata.managedFields` records it.

The server removes a field that we stop applying only if nobody else owns it. kubectl owns all that it wrote, defaults
included, and so does our own create call. Taking an object's fields over removes those records and changes no value.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from typing import Any

from gitstate.sdk import Values
from gitstate_kubernetes.names import CREATOR, LAST_APPLIED, MANAGER, MARK, at

_Path = tuple[str, ...]

_MARK = ("f:metadata", "f:annotations", f"f:{MARK}")
_MARKERS = (MANAGER, "Terraform", "HashiCorp")  # for a `kubernetes_manifest`, and for the typed resources
_CREATOR = ("f:metadata", "f:annotations", f"f:{CREATOR}")


def ours(document: Values) -> Values:
    """The record of our last apply."""
    return next((entry for entry in _entries(document) if _is_ours(entry)), {})


def our_fields(document: Values) -> Values:
    return ours(document).get("fieldsV1") or {}


def our_paths(document: Values, without: Collection[str] = ()) -> set[_Path]:
    """`without` names top-level fields."""
    return {path for path in _paths(our_fields(document)) if path[0][2:] not in without} - {_MARK, _CREATOR}


def managers(document: Values) -> set[str]:
    return {entry.get("manager", "") for entry in _entries(document)}


def wrote_mark(document: Values) -> bool:
    writers = (entry for entry in _entries(document) if entry.get("manager") in _MARKERS)
    return any(_MARK in _paths(entry.get("fieldsV1") or {}) for entry in writers)


def is_set_by_others(document: Values, name: str) -> bool:
    """Whether an entry of a Secret or a ConfigMap has a value that we did not write."""
    paths = {("f:data", f"f:{name}"), ("f:binaryData", f"f:{name}")}
    ours = (entry for entry in _entries(document) if entry.get("manager") == MANAGER)
    return all(paths.isdisjoint(_paths(entry.get("fieldsV1") or {})) for entry in ours)


def rivals(document: Values, without: Collection[str] = ()) -> dict[int, Values]:
    """By position, the records that share a field with ours. Not a controller's that applies, which needs its own."""
    paths = our_paths(document, without)
    return {
        index: entry
        for index, entry in enumerate(_entries(document))
        if not entry.get("subresource") and (entry.get("operation") == "Update" or entry.get("manager") == "kubectl")
        if entry.get("manager") == MANAGER or not paths.isdisjoint(_paths(entry.get("fieldsV1") or {}))
    }


def takeover_patch(document: Values) -> list[Values]:
    """A JSON patch. kubectl's copy of what it last applied goes too, since it would keep a Secret's old values."""
    steps: list[Values] = []
    for index, entry in reversed(rivals(document).items()):
        path = f"/metadata/managedFields/{index}"
        steps += [{"op": "test", "path": path, "value": entry}, {"op": "remove", "path": path}]
    if steps and LAST_APPLIED in at(document, "metadata.annotations", {}):
        steps.append({"op": "remove", "path": f"/metadata/annotations/{LAST_APPLIED.replace('/', '~1')}"})
    return steps


def owned_part(value: Any, fields: Values) -> Any:
    """As much of a value as a record covers."""
    if isinstance(value, dict) and fields:
        return {name: owned_part(item, fields[f"f:{name}"]) for name, item in value.items() if f"f:{name}" in fields}
    if isinstance(value, list) and fields:
        return [owned_part(item, found[1]) for item in value if (found := _item_fields(item, fields))]
    return value


def overlaid(live: Any, declared: Any, fields: Values | None) -> Any:
    """About what an apply would leave, for when the server can't say. `fields` is None for what isn't ours."""
    if isinstance(live, dict) and isinstance(declared, dict) and fields != {}:
        fields = fields or {}
        others = {name: item for name, item in live.items() if f"f:{name}" not in fields}
        return others | {k: overlaid(live.get(k), item, fields.get(f"f:{k}")) for k, item in declared.items()}
    if isinstance(live, list) and isinstance(declared, list) and fields:
        before = {found[0]: item for item in live if (found := _item_fields(item, fields))}
        matches = [(item, _item_fields(item, fields)) for item in declared]
        return [overlaid(before.get(found[0]), item, found[1]) if found else item for item, found in matches]
    return declared


def _item_fields(item: Any, fields: Values) -> tuple[str, Values] | None:
    """A list's item is recorded by its value, or by its keys, of which it may leave one to its default."""
    for label, inner in fields.items():
        if label[:2] == "v:" and json.loads(label[2:]) == item:
            return label, {}
        if label[:2] == "k:" and isinstance(item, dict):
            keys = json.loads(label[2:])
            if keys.keys() & item.keys() and all(item.get(name, value) == value for name, value in keys.items()):
                return label, inner
    return None


def _entries(document: Values) -> list[Values]:
    return document["metadata"].get("managedFields") or []


def _is_ours(entry: Values) -> bool:
    return (entry.get("manager"), entry.get("operation")) == (MANAGER, "Apply")


def _paths(fields: Values, above: _Path = ()) -> Iterator[_Path]:
    for name, inner in fields.items():
        yield from _paths(inner, (*above, name)) if inner else [(*above, name)]
