"""`make extracts`: brings `extracts/` up to the installed botocore. It adds names and values, and never takes one away.

A new member is named as in Terraform's schema, if the file of `tofu providers schema -json` is given and has it.
"""

from __future__ import annotations

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import botocore.session

from gitstate.sdk import Values
from gitstate_aws import catalog
from gitstate_aws.declared import extract, fitting
from gitstate_aws.declared.calls import Call
from gitstate_aws.declared.members import Member, members_of
from gitstate_aws.declared.type import DeclaredType
from gitstate_aws.declared.updates import Each

_KINDS = {"long": "integer", "float": "number", "double": "number", "blob": "string", "timestamp": "time"}
_BOUNDS = {"string": "Length", "list": "Items", "integer": "imum", "number": "imum"}
_MOST_CHOICES = 30  # longer lists, such as instance types, grow faster than releases come


def extracted(kind: type[DeclaredType], session: Any, old: Values, terraform: Values) -> dict[str, Any]:
    """`terraform` is the block of its resource there, or empty."""
    walk = _Walk(kind, old["records"])
    members: dict[str, Values] = {}
    for name, spec in members_of({**kind.key, **kind.properties}).items():
        if spec.is_extracted:
            models = (model for model in _models(kind, session, name, spec) if _has_all(model, spec))
            if (model := next(models, None)) is not None:
                members[name] = _widened(
                    walk.member(name, spec, model, _inner(terraform, name)), old["members"].get(name)
                )
            elif name in old["members"]:
                members[name] = walk.kept(old["members"][name])
            else:
                raise LookupError(f"{kind.name}: no call has `{spec.path}`. Correct it, or give `{name}` a shape.")
    return {"members": members, "records": dict(sorted(walk.records.items()))}


def _has_all(model: fitting.Model, spec: Member) -> bool:
    item = model.member if model is not None and model.type_name == "list" else model
    return item is not None and all(fitting.at(item, path) is not None for path in spec.picks.values())


def _models(kind: type[DeclaredType], session: Any, name: str, spec: Member) -> Iterator[fitting.Model]:
    def at(call: Call, path: str) -> fitting.Model:
        operation = session.get_service_model(call.service or kind.service).operation_model(call.operation)
        return fitting.at(operation.input_shape, call.place(path))

    yield at(kind.creates, spec.path)
    for update in kind.updates:
        if not isinstance(update, Each) and (name in update.places or not update.places):
            yield from (at(call, update.places.get(name) or spec.path) for call in update.calls())
    if name in kind.key:
        yield from (at(call, spec.path) for call in kind.calls())


class _Walk:
    def __init__(self, kind: type[DeclaredType], old: Values) -> None:
        self._kind, self._old = kind, old
        self.records: dict[str, dict[str, Any]] = {}

    def member(self, name: str, spec: Member, model: fitting.Model, terraform: Values) -> Values:
        if not spec.picks:
            return self._entry(model, terraform)
        is_list = model.type_name == "list"
        model, before = model.member if is_list else model, self._old.get(name, {})
        self.records[name] = {
            path: {"name": pick}
            | ({"required": True} if fitting.is_required(model, path) else {})
            | _widened(self._entry(fitting.at(model, path), _inner(terraform, pick)), before.get(path))
            | {"name": pick}
            for pick, path in spec.picks.items()
        }
        entry = {"type": "record", "of": name}
        return {"type": "list", "of": entry} if is_list else entry

    def kept(self, entry: Values) -> Values:
        """What the model no longer has."""
        if isinstance(inner := entry.get("of"), dict):
            self.kept(inner)
        elif inner and inner not in self.records:
            self.records[inner] = self._old[inner]
            for each in self._old[inner].values():
                self.kept(each)
        return entry

    def _entry(self, model: fitting.Model, terraform: Values) -> dict[str, Any]:
        kind = _KINDS.get(model.type_name, model.type_name)
        if kind == "structure" and model.is_document_type:
            return {"type": "document"}
        if kind == "structure" and model.members.keys() == {"Quantity", "Items"}:
            return self._entry(model.members["Items"], terraform)
        if kind == "structure":
            self._record(model, terraform)
            return {"type": "record", "of": model.name}
        entry: dict[str, Any] = {"type": kind}
        if kind in ("list", "map"):
            entry["of"] = self._entry(model.member if kind == "list" else model.value, terraform)
        bounds = {f"{end}{_BOUNDS[kind]}": model.metadata.get(end) for end in ("min", "max") if kind in _BOUNDS}
        bounds = {word: value for word, value in bounds.items() if value or (value == 0 and "imum" in word)}
        bounds.pop("minItems", None)  # an empty list is left out of the call
        if 0 < len(model.metadata.get("enum", ())) <= _MOST_CHOICES:
            bounds = {"enum": list(model.metadata["enum"])}
        return entry | ({"bounds": bounds} if bounds else {})

    def _record(self, model: fitting.Model, terraform: Values) -> None:
        if model.name in self.records:
            return
        before = self._old.get(model.name, {})
        slots = self.records[model.name] = {}
        for path, inner in model.members.items():
            said = self._kind.nested.get(f"{model.name}.{path}") or self._kind.nested.get(path) or extract.Nested()
            if path == "Quantity" or said.omit or (inner.metadata.get("deprecated") and path not in before):
                continue
            taken = {each["name"] for each in [*before.values(), *slots.values()]}
            name = before.get(path, {}).get("name") or _name(path, terraform, taken)
            entry = {"type": "document"} if said.shape else self._entry(inner, _inner(terraform, said.name or name))
            required = path in model.required_members and (not before or before.get(path, {}).get("required"))
            slots[path] = {"name": name} | ({"required": True} if required else {}) | _widened(entry, before.get(path))
        slots |= {path: self.kept(entry) for path, entry in before.items() if path not in model.members}


def _widened(new: Values, old: Values | None) -> dict[str, Any]:
    """So that it accepts whatever it did."""
    if old is None or old["type"] != new["type"]:
        return dict(new)
    result = {name: value for name, value in new.items() if name != "bounds"}
    if isinstance(new.get("of"), dict):
        result["of"] = _widened(new["of"], old["of"])
    now, before = new.get("bounds", {}), old.get("bounds", {})
    bounds = {word: _wider(word, before[word], now[word]) for word in before if word in now}
    return result | ({"bounds": bounds} if bounds else {})


def _wider(word: str, before: Any, now: Any) -> Any:
    if word == "enum":
        return list(dict.fromkeys([*before, *now]))
    return min(before, now) if word.startswith("min") else max(before, now)


def _name(path: str, terraform: Values, taken: set[str]) -> str:
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", "_", path).lower()
    theirs = [name for name in _names(terraform) if name not in taken]
    for spelling in (lambda name: name.replace("_", ""), _stem):
        if name := next((name for name in theirs if spelling(name) == spelling(words)), None):
            return name
    return words


def _stem(name: str) -> str:
    return re.sub(r"(ies|y|e?s|e|list)$", "", name.replace("_", "").replace("configuration", "config"))


def _names(block: Values) -> list[str]:
    return [*block.get("attributes", ()), *block.get("block_types", ())]


def _inner(block: Values, name: str) -> Values:
    """A nested block, or an attribute whose type is an object or a collection of them."""
    if name in block.get("block_types", ()):
        return dict(block["block_types"][name]["block"])
    kind = block.get("attributes", {}).get(name, {}).get("type")
    while isinstance(kind, list):
        kind = kind[1]
    return {"attributes": {each: {"type": inner} for each, inner in kind.items()}} if isinstance(kind, dict) else {}


def rendered(data: Values) -> str:
    """With a line for each member, so that a diff shows what was added."""

    def block(entries: Values, indent: str, show: Any) -> str:
        lines = ",\n".join(f"{indent} {json.dumps(name)}: {show(value)}" for name, value in entries.items())
        return f"{{\n{lines}\n{indent}}}" if entries else "{}"

    records = block(data["records"], " ", lambda slots: block(slots, "  ", json.dumps))
    return f'{{\n "members": {block(data["members"], " ", json.dumps)},\n "records": {records}\n}}\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("types", nargs="*", help="by default, all")
    parser.add_argument("--terraform-schema", type=Path)
    options, session = parser.parse_args(), botocore.session.get_session()
    providers = (
        json.loads(options.terraform_schema.read_bytes())["provider_schemas"] if options.terraform_schema else {}
    )
    blocks = {name: each["block"] for one in providers.values() for name, each in one["resource_schemas"].items()}
    for kind in map(catalog.known, options.types) if options.types else catalog.AllTypes():
        if issubclass(kind, DeclaredType):
            data = extracted(kind, session, extract.load(kind.name), blocks.get(kind.name.replace(".", "_"), {}))
            if data["members"]:
                extract.path_of(kind.name).write_text(rendered(data), encoding="utf-8")


if __name__ == "__main__":
    main()
