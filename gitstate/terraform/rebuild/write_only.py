"""Terraform's write-only arguments. No plan shows their values, so only the code says where those come from."""

from __future__ import annotations

import re

from gitstate.config.terraform.code import Code

VERSION = "_version"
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


def is_made_up(code: Code, names: set[str]) -> bool:
    """Whether one of these origins gives a new value in each run."""
    blocks = (code.definitions[name].block for name in names)
    return any(block.kind == "ephemeral" and _MAKERS.search(block.labels[0]) for block in blocks)
