"""A one-shot that builds a file in the copy, as the Lambda module's packaging does.

A program in an `external` data source names the product and writes its recipe to a `local_file`, and a provisioner
follows that. In a new copy the product is always missing, so the program always asks for it.
"""

from __future__ import annotations

from collections.abc import Collection

from gitstate.config.terraform.code import Code
from gitstate.terraform.process.local_files import PATHS
from gitstate.terraform.rebuild.state_only.kinds import deciding


def is_build(code: Code, block: str) -> bool:
    definition = code.definitions[block]
    if not (definition.block.provisions("create") and (names := deciding(definition.block))):
        return False
    programs = _programs(code, code.sources(block, names))
    recipes = (name for name in code.dependencies(block) if code.definitions[name].type in PATHS)
    is_steady = code.functions(block, names).isdisjoint({"timestamp", "plantimestamp", "uuid"})
    return is_steady and any(
        programs & _programs(code, code.sources(name, frozenset({"filename"}))) for name in recipes
    )


def _programs(code: Code, names: Collection[str]) -> set[str]:
    return {name for name, each in code.named("data").items() if name in names and each.type == "external"}
