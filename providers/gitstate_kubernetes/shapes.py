"""From a stored object to its properties, and from declared properties to what is sent."""

from __future__ import annotations

import base64
from contextlib import suppress
from typing import Any

from gitstate.sdk import UNKNOWN, Desired, Values
from gitstate_kubernetes.managed_fields import our_fields, owned_part, wrote_mark
from gitstate_kubernetes.names import CREATOR, LAST_APPLIED, MARK, at, key_of, kind_of
from gitstate_kubernetes.nulls import without_idle_nulls

NOT_PROPERTIES = ("api_version", "apiVersion", "kind", "name", "namespace", "id", "uid", "status", "within")
NOT_DECLARED = (
    *("name", "namespace", "uid", "resourceVersion", "generation", "selfLink", "managedFields"),
    *("creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"),
)
SECRET_PARTS = ("data", "stringData")
_BOOKKEEPING = (
    MARK,
    CREATOR,
    LAST_APPLIED,
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
)


def owner_of(document: Values) -> str | None:
    """Controllers copy annotations to what they make, as from a Deployment to its ReplicaSets. A copy is no mark."""
    mark: str | None = at(document, "metadata.annotations", {}).get(MARK)
    return None if at(document, "metadata.ownerReferences") and not wrote_mark(document) else mark


def creator_of(document: Values) -> str | None:
    creator: str | None = at(document, "metadata.annotations", {}).get(CREATOR)
    return creator


def properties_of(document: Values) -> dict[str, Any]:
    """What a manifest or a stored object says beyond its key, without what the server and its clients note on it."""
    properties = {name: value for name, value in document.items() if name not in NOT_PROPERTIES}
    metadata = {name: value for name, value in properties.pop("metadata").items() if name not in NOT_DECLARED}
    if isinstance(annotations := metadata.get("annotations"), dict):
        metadata["annotations"] = {name: text for name, text in annotations.items() if name not in _BOOKKEEPING}
    metadata = {name: value for name, value in metadata.items() if value != {}}
    return ({"metadata": metadata} if metadata else {}) | properties


def live_properties(document: Values) -> dict[str, Any]:
    if kind_of(key_of(document)) != "secret":
        return properties_of(document)
    # Other tools keep whole copies of a Secret in annotations of their own.
    metadata, ours = document["metadata"], at(our_fields(document), "f:metadata.f:annotations", {})
    annotations = {name: text for name, text in metadata.get("annotations", {}).items() if f"f:{name}" in ours}
    texts = {}
    for name, data in document["data"].items() if isinstance(document.get("data"), dict) else ():
        with suppress(ValueError, TypeError):
            texts[name] = base64.b64decode(data or "").decode()
    shown = {**document, "metadata": {**metadata, "annotations": annotations}}
    return properties_of(shown) | ({"stringData": texts} if texts else {})


def body_of(desired: Desired, namespace: str | None, stored: Values | None) -> dict[str, Any]:
    """What an apply leaves out is removed, so an ignored property is sent as we last left it."""
    key = desired.key
    body = without_idle_nulls({**desired.properties, "apiVersion": key["api_version"], "kind": key["kind"]})
    kept = owned_part(stored, our_fields(stored)) if stored and our_fields(stored) else {}
    ignored = {str(path[0]) for path in desired.ignored if len(path) == 1}
    if kind_of(key) == "secret":
        # Its values can't be made again, so declaring none, as `discover` does, leaves them.
        keeps = not ignored.isdisjoint(SECRET_PARTS) or body.keys().isdisjoint(SECRET_PARTS)
        _fold_string_data(body, kept.get("data", {}) if keeps else {})
    if "aggregationRule" in body:
        body.pop("rules", None)  # a controller fills them in
    body = {name: kept[name] for name in ignored & kept.keys()} | body
    metadata = dict(body["metadata"]) if isinstance(body.get("metadata"), dict) else {}
    annotations = metadata.get("annotations")
    metadata["annotations"] = {**(annotations if isinstance(annotations, dict) else {}), MARK: desired.owner}
    if creator := creator_of(stored) if stored else desired.creator:
        metadata["annotations"][CREATOR] = creator
    metadata |= {"name": key["name"]} | ({"namespace": namespace} if namespace else {})
    return body | {"metadata": metadata}


def _fold_string_data(body: dict[str, Any], kept: Values) -> None:
    """The server would record us as the owner of `stringData`, which it never stores, and so never remove an entry."""
    data, texts = body.get("data", {}), body.pop("stringData", {})
    if UNKNOWN in (data, texts):
        body["data"] = UNKNOWN
    elif kept or data or texts:
        encoded = {
            name: base64.b64encode(text.encode(errors="replace")).decode() if isinstance(text, str) else text
            for name, text in texts.items()
        }
        body["data"] = {**kept, **data, **encoded}
