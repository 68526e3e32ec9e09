"""Code that makes a plan show what each `provider` block comes to, and so where Terraform's calls go."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.syntax import Block
from gitstate.sdk import TerraformProvider

PROBE = "terraform_data.gitstate_probe"
OUTPUTS = "terraform_data.gitstate_outputs"


@dataclass(frozen=True)
class Probed:
    name: str  # as resources refer to it, such as `aws.west`
    table: TerraformProvider
    block: Block


def probed_blocks(code: Code, tables: Mapping[str, TerraformProvider], also: Collection[str]) -> Iterator[Probed]:
    """Those in use, and `also`. Terraform configures no other, so its credentials may not work."""
    users = [each.block for kind in ("resource", "module") for each in code.named(kind).values()]
    chosen = {alias for block in users for alias in block.providers}
    for name, table in tables.items():
        blocks = {n.removeprefix("provider."): each.block for n, each in code.named("provider").items()}
        blocks = {n: block for n, block in blocks.items() if n.partition(".")[0] == name}
        if not blocks and any(each.type.startswith(f"{name}_") for each in code.named("resource").values()):
            blocks = {name: Block("provider")}
        for alias, block in blocks.items():
            if alias in {name, *also, *chosen} and "for_each" not in block.arguments:
                yield Probed(alias, table, block)


def probe_code(blocks: list[Probed]) -> str:
    parts, inputs = [], []
    for number, each in enumerate(blocks):
        values = _arguments(each.block, frozenset(each.table.arguments))
        for name, reading in each.table.probes.items():
            source, _, attribute = reading.partition(".")
            parts.append(f'data "{source}" "gitstate_{number}_{name}" {{\nprovider = {each.name}\n}}')
            values[name] = f"data.{source}.gitstate_{number}_{name}.{attribute}"
        inputs.append(f"{json.dumps(each.name)} = {_mapping(values)}\n")
    kind, name = PROBE.split(".")
    return "\n".join([*parts, f'resource "{kind}" "{name}" {{\ninput = {{\n{"".join(inputs)}}}\n}}\n'])


def outputs_code(code: Code, names: Collection[str]) -> str:
    """A resource that holds some outputs. As a target, it has Terraform evaluate what they need and nothing else."""
    texts = {name: code.definitions[f"output.{name}"].block.arguments.get("value", "null") for name in sorted(names)}
    kind, label = OUTPUTS.split(".")
    inputs = _mapping({json.dumps(name, ensure_ascii=False): f"(\n{text}\n)" for name, text in texts.items()})
    return f'resource "{kind}" "{label}" {{\ninput = {inputs}\n}}\n'


def _arguments(block: Block, names: frozenset[str] | None = None) -> dict[str, str]:
    """As expressions. The blocks of one kind become a list."""
    values = {name: text for name, text in block.arguments.items() if not names or name in names}
    for name in {nested.name for nested in block.blocks if not names or nested.name in names}:
        values[name] = f"flatten([{', '.join(_list(nested) for nested in block.blocks if nested.name == name)}])"
    return values


def _list(block: Block) -> str:
    if block.kind != "dynamic":
        return f"[{_mapping(_arguments(block))}]"
    content = _mapping(_arguments(next(iter(block.nested("content")), Block(""))))
    entries = f"[for key, value in {block.arguments.get('for_each')} : {{ key = key, value = value }}]"
    return f"[for {block.arguments.get('iterator', block.name)} in {entries} : {content}]"


def _mapping(values: Mapping[str, str]) -> str:
    return "{\n" + "".join(f"{name} = {text}\n" for name, text in values.items()) + "}"
