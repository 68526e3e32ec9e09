"""Turns the files that `manifests` names into resources."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gitstate.sdk import Declared, Files, Mistake, Values
from gitstate_kubernetes.documents import Document, Malformed, documents_in
from gitstate_kubernetes.names import (
    CRD,
    CREATOR,
    DEFAULT_NAMESPACE,
    MARK,
    at,
    defined_kind,
    is_global,
    key_of,
    kind_of,
    path_of,
)
from gitstate_kubernetes.nulls import without_idle_nulls
from gitstate_kubernetes.object import NAMESPACE, Object
from gitstate_kubernetes.shapes import NOT_PROPERTIES, properties_of
from gitstate_kubernetes.stages import in_stages

_TEXT = {"type": "string", "minLength": 1}
_TEXTS = {"type": ["array", "string"], "items": _TEXT}
_OPTIONS = {
    "adopt": {"type": ["boolean", "string"]},
    "deletion": {"enum": ["if_empty", "force", "protect", "keep"]},
    "depends_on": _TEXTS,
    "timeout": _TEXT,
}
_FIELDS = {"path": _TEXT, "namespace": NAMESPACE, **_OPTIONS}
_SOURCE = {"type": ["string", "object"], "properties": _FIELDS, "required": ["path"], "additionalProperties": False}
SCHEMA = {"type": ["array", "string"], "items": _SOURCE}

_ANNOTATIONS = {f"gitstate/{name.replace('_', '-')}": name for name in (*_OPTIONS, "ignore", "stage")}
_ADVICE = "In a manifest that is an annotation, `gitstate/adopt` or `gitstate/deletion`. Or set it under `manifests`."
_SUFFIXES = (".yaml", ".yml", ".json")


def manifests(settings: Values, files: Files) -> Iterator[Declared | Mistake]:
    found = list(_read(settings, files))
    declared = [item for item in found if isinstance(item, Declared)]
    definitions = (item.properties for item in declared if kind_of(item.key) == CRD)
    unspaced = {defined_kind(each) for each in definitions if at(each, "spec.scope") == "Cluster"}
    for item in found:
        if isinstance(item, Declared) and kind_of(item.key) in unspaced:
            item = replace(item, key={name: value for name, value in item.key.items() if name != "namespace"})
        yield item


def _read(settings: Values, files: Files) -> Iterator[Declared | Mistake]:
    sources, seen = settings.get("manifests", []), set()
    for source in sources if isinstance(sources, list) else [sources]:
        source = source if isinstance(source, dict) else {"path": source}
        if not isinstance(pattern := source.get("path"), str) or not source.keys() <= _FIELDS.keys():
            yield Mistake("`manifests` takes globs, and mappings with a `path`.")
            continue
        paths = _manifest_files(files, pattern) or _manifest_files(files, f"{pattern}/*")
        if not paths:
            remedy = "Globs are relative to this file. To delete the last of its objects, take the glob out too."
            yield Mistake(f"`{pattern}` matches no .yaml, .yml or .json file.", remedy)
        defaults = {"namespace": settings.get("namespace", DEFAULT_NAMESPACE), **source}
        for path in (path for path in paths if path not in seen):
            seen.add(path)
            items: list[Declared | Mistake] = []
            try:
                for document in documents_in(files.read(path)):
                    items += _objects(document, path, defaults, {})
            except Malformed as problem:
                items.append(Mistake(str(problem), problem.remedy, path, problem.line))
            yield from in_stages(items)


def _manifest_files(files: Files, pattern: str) -> list[str]:
    paths = files.glob(pattern)
    return [path for path in paths if path.endswith(_SUFFIXES) and posixpath.basename(path) != "gitstate.yaml"]


def _objects(document: Document, path: str, defaults: Values, typed: Values) -> Iterator[Declared | Mistake]:
    """`typed` is what a list such as `PodList` says of its items."""
    value = document.value
    if isinstance(value, dict):
        value = without_idle_nulls({**typed, **{name: part for name, part in value.items() if part is not None}})
    if value in (None, {}):
        return
    kind = at(value, "kind") if isinstance(value, dict) else None
    if kind == "List" and value.keys() <= {"apiVersion", "kind", "metadata"}:
        return
    if isinstance(kind, str) and kind.endswith("List") and isinstance(value.get("items"), list):
        typed = {"apiVersion": value.get("apiVersion"), "kind": kind.removesuffix("List")} if kind != "List" else {}
        for item in document.items:
            yield from _objects(item, path, defaults, typed)
    elif fault := _fault(value, posixpath.basename(path)):
        yield Mistake(*fault, path, document.line)
    else:
        yield _declared(value, document, path, defaults)


def _fault(value: Any, file_name: str) -> tuple[str, str] | None:
    if not isinstance(value, dict):
        return "A manifest must be a mapping.", "Put `---` between objects, or leave this file out of the glob."
    if str(value.get("apiVersion", file_name)).startswith(("kustomize.config.k8s.io/", "kustomization.")):
        return "This is a kustomization.", "List it under `render` in gitstate.yaml, and leave it out of the glob."
    if value.get("kind") == "List":  # taking it for an empty one would delete its objects
        return "A List must have its objects in a list under `items`.", "Check the spelling, and the dashes."
    metadata = value["metadata"] if isinstance(value.get("metadata"), dict) else {}
    if "name" not in metadata and "generateName" in metadata:
        return "An object with `generateName` could never be found again.", "Give it a `name`."
    required = {"apiVersion": value.get("apiVersion"), "kind": value.get("kind"), "metadata.name": metadata.get("name")}
    for name, text in (*required.items(), ("metadata.namespace", metadata.get("namespace", ""))):
        if text is None:
            return f"This manifest has no `{name}`.", "Add it, or leave this file out of the glob."
        if not isinstance(text, str):
            return f"`{name}` must be text.", "Quote it."
    if stray := [name for name in value if name in NOT_PROPERTIES and name not in ("apiVersion", "kind", "status")]:
        return f"A manifest can't have `{stray[0]}` at its top level.", "Check its indentation."
    notes = metadata["annotations"] if isinstance(metadata.get("annotations"), dict) else {}
    if odd := [name for name in notes if name.startswith("gitstate/") and name not in (*_ANNOTATIONS, MARK, CREATOR)]:
        return f"There is no annotation `{odd[0]}`.", f"Use one of: {', '.join(_ANNOTATIONS)}."
    if not re.fullmatch(r"-?[0-9]{1,9}", str(notes.get("gitstate/stage", 0))):
        return "`gitstate/stage` must be a whole number.", "Lower stages go first. Without one, an object's is 0."
    return None


def _declared(value: Values, document: Document, path: str, defaults: Values) -> Declared:
    """The address has the namespace only if the file does, so it is the same in every environment."""
    key, metadata = key_of(value), dict(value["metadata"])
    kind, written, name = kind_of(key), key.pop("namespace", None), key.pop("name")
    key |= {"name": name} if is_global(kind) else {"namespace": written or defaults["namespace"], "name": name}
    options = {option: defaults[option] for option in _OPTIONS if option in defaults}
    if isinstance(notes := metadata.get("annotations"), dict):
        metadata["annotations"] = {note: text for note, text in notes.items() if note not in _ANNOTATIONS}
        for option, text in ((option, notes[note]) for note, option in _ANNOTATIONS.items() if note in notes):
            options[option] = str(text).replace(",", " ").split() if option in ("depends_on", "ignore") else text
    address = path_of(kind, None if is_global(kind) else written, name)
    properties = properties_of({**value, "metadata": metadata})
    return Declared(address, Object, key, properties, path, document.line, options, document.lines, _ADVICE)
