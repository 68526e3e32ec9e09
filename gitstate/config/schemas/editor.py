"""One JSON Schema for config files, for completion and checking in editors."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from gitstate.config.lookup_types import can_find_by_id, filters
from gitstate.config.registry import installed_providers, resource_types
from gitstate.config.schemas import grammar
from gitstate.config.schemas.coercion import BOOLEANS
from gitstate.sdk import Field, OpenFields, ResourceType

_COMPUTED = {"$ref": "#/$defs/computed"}
_LOOP = {"anyOf": [{"type": ["object", "array"]}, _COMPUTED]}
_NAMES = {"pattern": f"^{grammar.IDENTIFIER.pattern}$"}
_PROJECT = {"pattern": f"^{grammar.NAME.pattern}$"}
_HAS_EXPRESSION = r"\$\{\{"
_KEPT = ("enum", "const", "pattern", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")


def editor_schema() -> dict[str, Any]:
    """It accepts whatever `load` does. `load` refuses more, since it also sees what expressions give."""
    fields: dict[str, Any] = {name: _value(schema) for name, schema in grammar.SCHEMAS.items()}
    fields |= {
        "version": {"enum": [1, "1"]},
        "project": {"type": ["string", "integer"], **_PROJECT},
        "variables": _named(True),
        "outputs": _named(True),
        "inputs": _named(True),
        "for_each": _LOOP,
        "key": _value({"type": "object"}),
        "properties": _value({"type": "object"}),
        "resources": _named({"$ref": "#/$defs/resource"}),
        "providers": _providers(),
    }

    def block(docs: Mapping[str, str]) -> dict[str, Any]:
        described = {name: {**fields[name], "description": doc} for name, doc in docs.items()}
        return {"type": ["object", "null"], "properties": described, "additionalProperties": False}

    call = block(grammar.CALL_FIELDS)
    call["properties"]["provider"] = _value({**grammar.TEXTS, "description": grammar.CALL_FIELDS["provider"]})
    fields["modules"] = _named(call | {"required": ["source"]})
    fields["projects"] = _named(block(grammar.PROJECT_FIELDS)) | {"propertyNames": _PROJECT}
    environment = block({name: grammar.ROOT_FIELDS[name] for name in grammar.ENVIRONMENT_FIELDS})
    fields["environments"] = _named(environment) | {"propertyNames": {"pattern": f"^{grammar.ENVIRONMENT.pattern}$"}}
    types = resource_types()
    fields["type"] = {"enum": sorted(types)}
    by_type = [
        {
            "if": {"properties": {"type": {"const": name}}, "required": ["type"]},
            "then": {"properties": {"key": _fields(_key(kind)), "properties": _fields(kind.properties)}},
        }
        for name, kind in sorted(types.items())
    ]
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "gitstate.yaml, and the files that it includes",
        **block(grammar.ROOT_FIELDS),
        "dependentRequired": {"version": ["project"], "project": ["version"]},
        "$defs": {
            "computed": {"type": ["string", "null"], "pattern": _HAS_EXPRESSION},
            "resource": block(grammar.RESOURCE_FIELDS) | {"required": ["type"], "allOf": by_type or [{}]},
        },
    }
    return _with_shared_forms(schema)


def _with_shared_forms(schema: dict[str, Any]) -> dict[str, Any]:
    """Each form of a value is written once. Types repeat many, and some of those are large."""
    names: dict[str, str] = {}

    def shared(node: Any) -> Any:
        if isinstance(node, list):
            return [shared(item) for item in node]
        if not isinstance(node, dict):
            return node
        result = {word: shared(item) for word, item in node.items()}
        if node.get("if") is _COMPUTED:
            name = names.setdefault(json.dumps(result["else"]), f"form{len(names)}")
            result["else"] = {"$ref": f"#/$defs/{name}"}
        return result

    whole: dict[str, Any] = shared(schema)
    whole["$defs"] |= {name: json.loads(form) for form, name in names.items()}
    return whole


def _key(kind: type[ResourceType]) -> Mapping[str, Field]:
    id = Field({"type": "string"}, "For `lookup: true`: the object's id, in place of the other attributes.")
    return {"id": id, **filters(kind)} if can_find_by_id(kind) else filters(kind)


def _named(schema: Any) -> dict[str, Any]:
    return {"type": ["object", "null"], "propertyNames": _NAMES, "additionalProperties": schema}


def _providers() -> dict[str, Any]:
    settings = {
        name: _fields({**provider.settings, "type": Field({"const": name}, "The provider that this is a name for.")})
        for name, provider in installed_providers().items()
    }
    for schema in settings.values():
        schema["else"]["properties"]["for_each"] = {**_LOOP, "description": grammar.CALL_FIELDS["for_each"]}
    by_type = [{"if": {"properties": {"type": {"const": name}}}, "then": then} for name, then in settings.items()]
    return _named({"type": "object", "required": ["type"], "allOf": by_type or [{}]}) | {"properties": settings}


def _fields(fields: Mapping[str, Field]) -> dict[str, Any]:
    properties = {name: {**field.schema, "description": field.doc} for name, field in fields.items()}
    return _value({"type": "object", "properties": properties, "additionalProperties": isinstance(fields, OpenFields)})


def _value(schema: Any) -> dict[str, Any]:
    """A schema loosened to what may be written: an expression, a null, or a scalar that coerces."""
    described = {"description": schema["description"]} if "description" in schema else {}
    return {**described, "if": _COMPUTED, "else": _written(schema)}


def _written(schema: Mapping[str, Any]) -> dict[str, Any]:
    loose = {word: schema[word] for word in _KEPT if word in schema}
    if any(
        not isinstance(choice, str) or not choice[:1].isalpha() or choice in BOOLEANS for choice in _choices(schema)
    ):
        spellings = [str(choice) for choice in _choices(schema)]
        loose = {"examples": _choices(schema), "anyOf": [{"enum": spellings}, {"type": ["number", "boolean"]}]}
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        loose["allOf"] = [{"anyOf": [_written(branch) for branch in branches]}]
    if isinstance(schema.get("items"), Mapping):
        loose["items"] = _value(schema["items"])
    if "properties" in schema:
        loose["properties"] = {
            name: _value(inner) for name, inner in schema["properties"].items() if inner is not False
        }
    if (others := schema.get("additionalProperties", True)) is not True and "patternProperties" not in schema:
        loose["additionalProperties"] = others and _value(others)
        loose["patternProperties"] = {_HAS_EXPRESSION: True}
    if "type" in schema:
        kinds = {schema["type"]} if isinstance(schema["type"], str) else set(schema["type"])
        if "string" in kinds:
            kinds |= {"number", "boolean"}
        elif "boolean" in kinds or kinds & {"integer", "number"}:
            words = [*(BOOLEANS if "boolean" in kinds else ()), *(["-?[0-9].*"] if kinds - {"boolean"} else ())]
            loose["pattern"] = f"^({'|'.join(words)})$"
            kinds.add("string")
        loose["type"] = sorted(kinds)
    return loose


def _choices(schema: Mapping[str, Any]) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))
