"""Terraform's write-only arguments. No plan shows their values, so only the code says where those come from."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.syntax import Expression, Reference

VERSION = "_version"
PASSED_ON = re.compile(r"(var|local|module\.[\w-]+)\.[\w-]+")
_MAKERS = re.compile("random_|^tls_private_key$")


def arguments(code: Code, block: str) -> list[str]:
    """Those that a resource sets. Each is sent when the argument with `VERSION` after its name changes."""
    written = code.definitions[block].block.arguments
    return [name for name in written if name.endswith("_wo") and name + VERSION in written]


def origins(code: Code, block: str, argument: str) -> set[str]:
    """The root variables, resources, data sources and ephemeral resources that an argument is made from."""

    def is_origin(name: str) -> bool:
        definition = code.definitions[name]
        kind = definition.block.kind
        return kind in ("resource", "data", "ephemeral") or (kind == "variable" and not definition.module.call)

    return set(filter(is_origin, code.sources(block, frozenset({argument}))))


def makings(code: Code, block: str, argument: str, keys: Collection[str]) -> set[str]:
    """The expressions that an argument is made of, other than those that only pass a value on.

    Of a mapping, only the entries count that something picks: by name, or by one of the instance's `keys`.
    """

    def picked(whole: Expression, path: Iterable[str | None]) -> set[Expression]:
        parts = {whole}
        for step in filter(None, path):
            parts = {entry for part in parts for entry in part.entries(step)} or parts
        return parts - {whole}

    variables = (each.block.expressions for each in code.named("variable").values())
    types = {each.get(name) for each in variables for name in ("type", "nullable")}
    found = set(code.expressions(block, frozenset({argument}))) - types
    paths = {(*keys, *each.steps[2:]) for value in found for each in value.all(Reference) if each.steps[2:]} or {
        (*keys,)
    }
    parts = (part for whole in found for part in {p for path in paths for p in picked(whole, path)} or {whole})
    return {part.text for part in parts if not PASSED_ON.fullmatch(part.text)}


def is_made_up(code: Code, names: set[str]) -> bool:
    """Whether one of these origins gives a new value in each run."""
    blocks = (code.definitions[name].block for name in names)
    return any(block.kind == "ephemeral" and _MAKERS.search(block.labels[0]) for block in blocks)
