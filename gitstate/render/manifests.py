"""Makes a chart's manifests mean what `helm install` would make of them, and keeps the rest of their text."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from typing import Any

import yaml

from gitstate.config.problems import Problem
from gitstate.render.hooks import Hooks
from gitstate.render.nodes import Edit, child, edited, setting, text_at
from gitstate.render.programs import Note

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # every scalar is text

_START = re.compile(r"^(?=---(?:\s|$))", re.MULTILINE)
# Only to keep the output tidy: the provider, like kubectl, ignores a namespace on a kind that has none.
_UNSPACED = re.compile(
    r"Namespace|PersistentVolume|ClusterRole(Binding)?|CustomResourceDefinition|APIService|CSIDriver|FlowSchema"
    r"|PriorityLevelConfiguration|(Ingress|Priority|Runtime|Storage|Device|VolumeAttributes)Class"
    r"|(Mutating|Validating)(WebhookConfiguration|AdmissionPolicy(Binding)?)"
)


def documents(text: str) -> list[str]:
    """Joined, they are the text again."""
    return _START.split(text)


def at(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def as_installed(
    output: bytes, note: Note, hooks: Mapping[str, str], namespace: str = "", only_if_used: bool = False
) -> bytes:
    """Objects that name no namespace get this one. With `only_if_used`, only if another object names it."""
    try:
        parts = [(text, _objects(yaml.compose(text, LOADER))) for text in documents(output.decode())]
    except (yaml.YAMLError, UnicodeDecodeError) as cause:
        reason = getattr(cause, "problem", None) or "it is not UTF-8 text"
        raise Problem("renderer_failed", f"its output is not valid YAML: {reason}.") from None
    everything = [each for _, objects in parts for each in objects]
    if only_if_used and not any(text_at(each, "metadata", "namespace") == namespace for each in everything):
        namespace = ""
    unspaced = {
        (text_at(each, "spec", "group"), text_at(each, "spec", "names", "kind"))
        for each in everything
        if text_at(each, "kind") == "CustomResourceDefinition" and text_at(each, "spec", "scope") == "Cluster"
    }
    ordered = Hooks([objects[0] for _, objects in parts if len(objects) == 1], hooks, note)
    parts = [(text, objects) for text, objects in parts if objects and objects[0] not in ordered.left_out]
    release = hashlib.sha256("".join(text for text, _ in parts).encode()).hexdigest()[:16]

    def edits(node: yaml.Node) -> list[Edit]:
        return [*_edits(node, namespace, unspaced), *ordered.edits(node, release)]

    return "".join(edited(text, (e for each in objects for e in edits(each))) for text, objects in parts).encode()


def _objects(node: yaml.Node | None) -> list[yaml.MappingNode]:
    if isinstance(items := child(node, "items"), yaml.SequenceNode) and text_at(node, "kind").endswith("List"):
        return [each for item in items.value for each in _objects(item)]
    return [node] if isinstance(node, yaml.MappingNode) and node.value else []


def _edits(node: yaml.Node, namespace: str, unspaced: set[tuple[str, str]]) -> list[Edit]:
    edits, metadata = [], child(node, "metadata")
    group, kind = text_at(node, "apiVersion").rpartition("/")[0], text_at(node, "kind")
    is_built_in = "." not in group or group.endswith(".k8s.io")
    has_none = (group, kind) in unspaced or (is_built_in and _UNSPACED.fullmatch(kind))
    if namespace and not has_none and text_at(metadata, "namespace") in ("", "null", "~"):
        edits += setting(metadata, ["namespace"], namespace)
    notes = child(metadata, "annotations")
    if text_at(notes, "helm.sh/resource-policy").strip().lower() == "keep" and not child(notes, "gitstate/deletion"):
        edits += setting(notes, ["gitstate/deletion"], "keep")
    return edits
