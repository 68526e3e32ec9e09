"""Fits a request to the installed botocore's model of its operation, so that a declaration needn't repeat the model."""

from __future__ import annotations

import json
from typing import Any

from gitstate_aws.declared import paths

Model = Any  # one of botocore's shapes, or `None` for an operation that takes nothing


def members(model: Model) -> dict[str, Model]:
    return dict(model.members) if model is not None and model.type_name == "structure" else {}


def at(model: Model, path: str) -> Model:
    """The model of a place in the request, or `None` if there is no such place."""
    for name in paths.steps(path):
        if model is not None and model.type_name == "map":
            model = model.value
        elif model is not None and model.type_name == "list":
            inner = members(model.member)
            model = inner.get(paths.pair_names(inner)[1])
        else:
            model = members(model).get(name)
    return model


def is_required(model: Model, path: str) -> bool:
    for name in paths.steps(path):
        if name not in getattr(model, "required_members", ()):
            return False
        model = model.members[name]
    return bool(path)


def fitted(value: Any, model: Model) -> Any:
    """A mapping becomes pairs, one value a list, a list CloudFront's counted one, and a number text, where wanted."""
    if model is None or value is None:
        return value  # botocore refuses it by name
    inner = members(model)
    if model.type_name == "structure" and not model.is_document_type:
        if "Items" in inner and (isinstance(value, list) or not value.keys() <= inner.keys()):
            value = {"Items": value}
        if not isinstance(value, dict):
            return {next(iter(inner)): value}
        if "Quantity" in inner and "Items" in inner:
            value = {**value, "Quantity": len(value.get("Items", ()))}
        return {name: fitted(item, inner.get(name)) for name, item in value.items()}
    if model.type_name == "list":
        name, text = paths.pair_names(members(model.member))
        if isinstance(value, dict) and name and text:
            value = [{name: key, text: item} for key, item in value.items()]
        return [_item(item, model.member) for item in (value if isinstance(value, list) else [value])]
    if model.type_name == "map" and isinstance(value, dict):
        return {name: fitted(item, model.value) for name, item in value.items()}
    return json.dumps(value) if model.type_name == "string" and isinstance(value, int | float) else value


def _item(value: Any, model: Model) -> Any:
    name = paths.pair_names(members(model))[0]
    return {name: value} if name and isinstance(value, str) else fitted(value, model)


def accepted(value: Any, model: Model) -> Any:
    """What a request can repeat of a document, for a call that resets whatever it is not given. `None` is nothing."""
    if model.type_name == "structure" and not model.is_document_type:
        if not isinstance(value, dict):
            return None
        kept = {name: accepted(item, model.members[name]) for name, item in value.items() if name in model.members}
        return {name: item for name, item in kept.items() if item is not None}
    if model.type_name in ("list", "string") and value in ("", []) and model.metadata.get("min"):
        return None
    if model.type_name == "list":
        items = [accepted(item, model.member) for item in value] if isinstance(value, list) else [None]
        return None if None in items else items
    return None if model.type_name in ("string", "boolean") and isinstance(value, dict | list) else value
