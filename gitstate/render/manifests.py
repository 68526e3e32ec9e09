"""Makes a chart's manifests mean what `helm install` would make of them, and keeps the rest of their text."""

from __future__ import annotations

import json
import re
from typing import Any

import yaml

from gitstate.config.problems import Problem
from gitstate.diagnostics import some
from gitstate.render.programs import Note

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # every scalar is text

_START = re.compile(r"^(?=---(?:\s|$))", re.MULTILINE)
_DEPLOYING_HOOKS = {"pre-install", "post-install", "pre-upgrade", "post-upgrade", "crd-install"}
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


def as_installed(output: bytes, note: Note, namespace: str = "", only_if_used: bool = False) -> bytes:
    """Objects that name no namespace get this one. With `only_if_used`, only if another object names it."""
    try:
        parts = [(text, _objects(yaml.compose(text, LOADER))) for text in documents(output.decode())]
    except (yaml.YAMLError, UnicodeDecodeError) as cause:
        reason = getattr(cause, "problem", None) or "it is not UTF-8 text"
        raise Problem("renderer_failed", f"its output is not valid YAML: {reason}.") from None
    everything = [each for _, objects in parts for each in objects]
    if only_if_used and not any(_text(each, "metadata", "namespace") == namespace for each in everything):
        namespace = ""
    unspaced = {
        (_text(each, "spec", "group"), _text(each, "spec", "names", "kind"))
        for each in everything
        if _text(each, "kind") == "CustomResourceDefinition" and _text(each, "spec", "scope") == "Cluster"
    }
    kept, hooks, dropped = [], list[str](), list[str]()
    for text, objects in parts:
        if events := _text(objects[0], "metadata", "annotations", "helm.sh/hook") if len(objects) == 1 else "":
            deploys = _DEPLOYING_HOOKS.intersection(events.lower().replace(",", " ").split())
            name = f"{_text(objects[0], 'kind')} {_text(objects[0], 'metadata', 'name')} ({events})"
            (hooks if deploys else dropped).append(name)
            if not deploys:
                continue
        edits = [edit for each in objects for edit in _edits(each, namespace, unspaced)]
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        kept += [text] if objects else []
    if dropped:
        note("hooks_left_out", f"these hooks are left out, since they don't run on an install: {some(dropped)}.")
    if hooks:
        advice = "They don't run before or after the rest, unless `depends_on` says so."
        note("hooks_kept", f"these hooks become ordinary objects: {some(hooks)}.\n{advice}")
    return "".join(kept).encode()


def _objects(node: yaml.Node | None) -> list[yaml.MappingNode]:
    if isinstance(items := _child(node, "items"), yaml.SequenceNode) and _text(node, "kind").endswith("List"):
        return [each for item in items.value for each in _objects(item)]
    return [node] if isinstance(node, yaml.MappingNode) and node.value else []


def _edits(node: yaml.Node, namespace: str, unspaced: set[tuple[str, str]]) -> list[tuple[int, int, str]]:
    edits, metadata = [], _child(node, "metadata")
    group, kind = _text(node, "apiVersion").rpartition("/")[0], _text(node, "kind")
    is_built_in = "." not in group or group.endswith(".k8s.io")
    has_none = (group, kind) in unspaced or (is_built_in and _UNSPACED.fullmatch(kind))
    if namespace and not has_none and _text(metadata, "namespace") in ("", "null", "~"):
        edits += _setting(metadata, "namespace", namespace)
    notes = _child(metadata, "annotations")
    if _text(notes, "helm.sh/resource-policy").strip().lower() == "keep" and not _child(notes, "gitstate/deletion"):
        edits += _setting(notes, "gitstate/deletion", "keep")
    return edits


def _setting(mapping: yaml.Node | None, name: str, value: str) -> list[tuple[int, int, str]]:
    """Each edit is a start, an end and the text that goes between them."""
    if not isinstance(mapping, yaml.MappingNode) or not mapping.value:
        return []
    entry = f"{name}: {json.dumps(value)}"
    if written := [(key, old) for key, old in mapping.value if key.value == name]:
        return [(key.start_mark.index, old.end_mark.index, entry) for key, old in written]
    first = mapping.value[0][0].start_mark
    return [(first.index, first.index, entry + (", " if mapping.flow_style else "\n" + " " * first.column))]


def _child(node: yaml.Node | None, *path: str) -> yaml.Node | None:
    for name in path:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        node = next((value for key, value in reversed(pairs) if key.value == name), None)
    return node


def _text(node: yaml.Node | None, *path: str) -> str:
    return found.value if isinstance(found := _child(node, *path), yaml.ScalarNode) else ""
