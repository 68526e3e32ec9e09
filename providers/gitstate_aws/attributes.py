"""SQS and SNS keep every setting as text in one mapping of attributes."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from gitstate.sdk import NO_DEFAULT, UNKNOWN, Field, Values
from gitstate_aws import policy
from gitstate_aws.resource import Problems


class Attributes:
    """Properties, each with the name of its attribute."""

    def __init__(self, **table: tuple[str, Field]) -> None:
        self.names = {name: attribute for name, (attribute, _) in table.items()}
        self.fields = {name: spec for name, (_, spec) in table.items()}

    def parse(self, attributes: Mapping[str, str]) -> dict[str, Any]:
        return {name: _parse(spec, attributes.get(self.names[name])) for name, spec in self.fields.items()}

    def render(self, properties: Values) -> dict[str, str]:
        """Empty text removes an attribute."""
        return {
            self.names[name]: _render(self.fields[name], value)
            for name, value in properties.items()
            if name in self.names
        }


def fifo_conflicts(name: Any, properties: Values, switch: str, *fifo_only: str) -> Problems:
    if name is None or name is UNKNOWN:
        return
    fifo = name.endswith(".fifo")
    if properties.get(switch) is (not fifo):
        yield switch, f"`{switch}` must be true exactly when the name ends in .fifo"
    for each in fifo_only:
        if not fifo and properties.get(each) not in (None, False, UNKNOWN):
            yield each, f"`{each}` needs a name that ends in .fifo"


def _parse(spec: Field, text: str | None) -> Any:
    if not text:
        return None if spec.default is NO_DEFAULT else spec.default
    kind = spec.schema["type"]
    if kind == "string":
        return text
    return text.lower() == "true" if kind == "boolean" else json.loads(text)


def _render(spec: Field, value: Any) -> str:
    if value is None:
        return ""
    if spec.normalize is policy.normalize:
        return policy.render(value)
    value = spec.canonical(value)
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
