"""CloudFormation's templates: how they are sent and compared, and the little that gitstate reads of them."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

import yaml

from gitstate.sdk import Values
from gitstate_aws.declared import Converted, Scalar
from gitstate_aws.fields import TEXT

_MOST_BYTES = 51_200


def _meaning(template: Any) -> Any:
    """JSON as data. YAML stays text, since its tags are CloudFormation's own."""
    if not isinstance(template, str):
        return json.loads(json.dumps(template))
    with suppress(ValueError):
        if isinstance(data := json.loads(template), dict):
            return data
    return template.replace("\r\n", "\n").rstrip() + "\n"


def _body(template: Any) -> str:
    meaning = _meaning(template)
    return meaning if isinstance(meaning, str) else json.dumps(meaning, separators=(",", ":"))


TEMPLATE = Converted({"type": ["object", "string"]}, _body, _meaning)


def is_as_declared(live: Any, declared: Any) -> bool:
    """CloudFormation gives back `?` for each character of YAML that is not ASCII."""
    return bool(
        live == declared or (isinstance(declared, str) and live == declared.encode("ascii", "replace").decode())
    )


def is_too_long(template: Any) -> bool:
    return len(_body(template).encode(errors="replace")) > _MOST_BYTES


def section(template: Any, name: str) -> dict[str, Values]:
    """Such as its `Parameters`. It is empty if the template doesn't parse, which is CloudFormation's to refuse."""
    data = None
    with suppress(yaml.YAMLError):
        data = yaml.load(template, yaml.BaseLoader) if isinstance(template := _meaning(template), str) else template
    entries = data.get(name) if isinstance(data, dict) else None
    return {name: each for name, each in entries.items() if isinstance(each, dict)} if isinstance(entries, dict) else {}


def hidden_parameters(template: Any) -> set[str]:
    return {name for name, each in section(template, "Parameters").items() if str(each.get("NoEcho")).lower() == "true"}


def default_parameters(template: Any) -> Values:
    text = Scalar(TEXT, default="")
    return {
        name: text.read(each["Default"]) for name, each in section(template, "Parameters").items() if "Default" in each
    }
