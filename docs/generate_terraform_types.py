"""Writes the table at the end of docs/terraform-types.md. A test fails when the two differ."""

import json
import re
from pathlib import Path

from gitstate.terraform.process.plan_json import resources_in
from gitstate.terraform.rebuild.keys import KeyRule
from gitstate_aws.terraform.table import TYPES

PAGE = Path(__file__).with_name("terraform-types.md")
RECORDING = Path(__file__).parents[1] / "tests/providers/aws/estate/shown.json"
ROOTS = Path(__file__).parents[1] / "tests/terraform/roots"
HEADER = "| Terraform type | found by | owner | native type | proven |\n"


def row(name: str, proven: set[str]) -> str:
    entry = TYPES[name]
    kind, native = KeyRule(entry), f"[{entry.native.name}](types/{entry.native.name}.md)"
    found_by = ", ".join(f"**`{each}`**" if each in kind.required else f"`{each}`" for each in kind.names)
    marked = (each.native.name for each in TYPES.values() if each.marked and not each.part)
    by_parent = entry.part or (entry.parent and not entry.marked and entry.parent[1].name in marked)
    owner = "parent" if by_parent else "mark" if entry.marked else "history"
    if entry.part:
        native = f"`{entry.becomes}` of {native}" if entry.becomes else "none"
    return (
        f"| `{name}` | {found_by or 'there is only one'} | {owner} | {native} | {'yes' if name in proven else 'no'} |\n"
    )


def page() -> str:
    proven = {each["type"] for each in resources_in(json.loads(RECORDING.read_text())["values"]["root_module"])}
    proven |= {name for file in ROOTS.glob("*/*.tf") for name in re.findall(r'(?m)^resource "(\w+)"', file.read_text())}
    prose = PAGE.read_text(encoding="utf-8").partition(HEADER)[0]
    return prose + HEADER + "| --- | --- | --- | --- | --- |\n" + "".join(row(name, proven) for name in TYPES)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
