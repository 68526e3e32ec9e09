"""How the values under `terraform.variables` reach Terraform. None is ever an argument, and no secret is in a file."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.syntax import Block
from gitstate.sdk import UNKNOWN, Values, is_known

# Terraform takes no unknown value for a variable. But a plan doesn't know the time, nor the type of what is made of it.
NOT_KNOWN = "jsondecode(timestamp())"

_NOT_ASKED = ("count", "for_each", "provider", "depends_on", "region")
_AS_TEXT = ("string", "number", "bool", '"string"')  # for any other type, TF_VAR_ holds an expression


@dataclass(frozen=True)
class Given:
    """By the variables' names. A value may hold `UNKNOWN`."""

    values: Values = field(default_factory=dict)
    hidden: frozenset[str] = frozenset()
    unsteady: Mapping[str, str] = field(default_factory=dict)  # each with what in it a native key could not have

    @cached_property
    def unknown(self) -> frozenset[str]:
        """As the code names them."""
        return frozenset(f"var.{name}" for name, value in self.values.items() if not is_known(value))

    def file(self) -> bytes:
        """A .tfvars.json, in which text is only text."""
        plain = {name: value for name, value in self.values.items() if is_known(value) and name not in self.hidden}
        return json.dumps(plain).encode()

    def environment(self, code: Code) -> dict[str, str]:
        secrets = {name: value for name, value in self.values.items() if name in self.hidden and is_known(value)}
        texts = {}
        for name, value in secrets.items():
            is_text = isinstance(value, str) and (_type_of(code, name) or "string") in _AS_TEXT
            texts[f"TF_VAR_{name}"] = value if is_text else expression(value)
        return texts

    def overrides(self, code: Code) -> bytes:
        """A variable with no type would take a list's or a mapping's text for a string."""
        others = (name for name in sorted(self.hidden) if not isinstance(self.values[name], str))
        untyped = [name for name in others if f"var.{name}" not in self.unknown and not _type_of(code, name)]
        return "".join(f"variable {expression(name)} {{\ntype = any\n}}\n" for name in untyped).encode()

    def stand_ins(self, code: Code) -> dict[str, str]:
        """An expression to put in place of each variable that is not known. A list keeps its length and known items."""
        found = {}
        for name in (each.removeprefix("var.") for each in self.unknown):
            text = NOT_KNOWN if name in self.hidden else expression(self.values[name])
            found[name] = f"toset({text})" if _type_of(code, name).startswith("set(") else f"({text})"
        return found


def expression(value: Any) -> str:
    """On one line."""
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{expression(name)} = {expression(item)}' for name, item in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(expression, value))}]"
    if isinstance(value, str):
        letters = (f"\\u{ord(letter):04x}" if letter < " " or letter in '"\\$%' else letter for letter in value)
        return f'"{"".join(letters)}"'
    return NOT_KNOWN if value is UNKNOWN else json.dumps(value)


def data_override(block: Block, arguments: Values) -> str:
    """For an override file. Tags that the block gives in filters move to its argument, and other filters stay."""
    if not is_known(dict(arguments)):  # any one argument that is unknown puts the read off
        written = (name for name in block.expressions if name not in _NOT_ASKED)
        arguments = {next(written, next(iter(arguments))): UNKNOWN}
    lines = [f"{name} = {expression(value)}" for name, value in arguments.items()]
    if is_known(dict(arguments)) and block.nested("filter"):
        kept = [each for each in block.nested("filter") if not (each.literal("name") or "").startswith("tag:")]
        lines += ["\n".join(["filter {", *each.texts(), "}"]) for each in kept]
        lines += [] if kept else ['dynamic "filter" {\nfor_each = []\ncontent {\nname = ""\nvalues = []\n}\n}']
    return "\n".join([f"data {' '.join(map(expression, block.labels))} {{", *lines, "}\n"])


def _type_of(code: Code, name: str) -> str:
    return code.definitions[f"var.{name}"].block.arguments.get("type", "")
