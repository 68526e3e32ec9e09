"""A `kubernetes_manifest` in a state. Its attributes take any value, so each is stored with its type."""

from __future__ import annotations

from typing import Any

from gitstate.sdk import Live, Values
from gitstate_kubernetes.names import CREATOR, MARK, key_of
from gitstate_kubernetes.object import as_stored
from gitstate_kubernetes.shapes import properties_of


def seed(attributes: Values, live: Live) -> Values:
    """The provider reads `object` afresh, and takes `manifest` for what it last sent, which had the marks."""
    manifest, key = attributes["manifest"], key_of(as_stored(live).document)
    marks = {name: value for name, value in ((MARK, live.owner), (CREATOR, live.creator)) if value}
    annotations = {**manifest["metadata"].get("annotations", {}), **marks}
    sent = {**manifest, "metadata": manifest["metadata"] | ({"annotations": annotations} if annotations else {})}
    place = {name: key[name] for name in ("name", "namespace") if name in key}
    found = {"apiVersion": key["api_version"], "kind": key["kind"], "metadata": place}
    return {name: {"value": value, "type": _type(value)} for name, value in (("manifest", sent), ("object", found))}


def declares(attributes: Values) -> Values:
    manifest = attributes.get("manifest")
    return properties_of(manifest) if isinstance(manifest, dict) and isinstance(manifest.get("metadata"), dict) else {}


def _type(value: Any) -> Any:
    if isinstance(value, dict):
        return ["object", {name: _type(item) for name, item in value.items()}]
    if isinstance(value, list):
        return ["tuple", [_type(item) for item in value]]
    return "bool" if isinstance(value, bool) else "string" if isinstance(value, str) else "number"
