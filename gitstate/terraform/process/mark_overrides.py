"""Code that adds gitstate's marks to instances, so that the call which creates an object also marks it.

One variable holds the marks of all instances, by block and key, and each call of a module is handed its part.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.syntax import Block
from gitstate.sdk import TerraformProvider
from gitstate.terraform.process.addresses import steps_of
from gitstate.terraform.process.probes import arguments_of

_VARIABLE = "gitstate_marks"


class Added(NamedTuple):
    table: TerraformProvider
    marks: Mapping[str, str]


def mark_overrides(code: Code, added: Mapping[str, Added]) -> dict[str, dict[str, str]]:
    """From what to add at each address, the files for each module's folder, by the ends of their names."""
    values: dict[str, Any] = {}
    overrides = defaultdict[str, dict[str, str]](dict)  # calls may share a folder
    for address, (table, marks) in added.items():
        part, path = values, list[str]()
        for name, key in steps_of(address):
            part = part.setdefault(name, {}).setdefault("" if key is None else str(key), {})
            path.append(name)
            definition = code.definitions[".".join(path)]
            if name not in overrides[definition.module.folder]:
                overrides[definition.module.folder][name] = _override(name, definition.block, table)
        part.update(marks)
    return {
        folder: {
            "marks.tf.json": json.dumps(
                {"variable": {_VARIABLE: {"default": values if folder == code.folder else {}}}}
            ),
            "marks_override.tf": "".join(blocks.values()),
        }
        for folder, blocks in overrides.items()
    }


def _override(name: str, block: Block, table: TerraformProvider) -> str:
    key = (
        "tostring(count.index)" if "count" in block.arguments else "each.key" if "for_each" in block.arguments else '""'
    )
    own = f'try(var.{_VARIABLE}["{name}"][{key}], {{}})'
    is_call = block.kind == "module"
    body = f"{_VARIABLE} = {own}" if is_call else table.with_marks(block.labels[0], arguments_of(block), own)
    labels = " ".join(f'"{label}"' for label in block.labels)
    return f"{block.kind} {labels} {{\n{body}\n}}\n"
