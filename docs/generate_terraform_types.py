"""Writes docs/terraform-types.md from its heading "The types" on. A test fails when the two differ."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from gitstate.terraform.process.plan_json import resources_in
from gitstate.terraform.rebuild.keys import KeyRule
from gitstate_aws.terraform import listed
from gitstate_aws.terraform.listed.line import Line, line_named
from gitstate_aws.terraform.table import TYPES
from gitstate_aws.terraform.templates import TEMPLATES

PAGE = Path(__file__).with_name("terraform-types.md")
RECORDING = Path(__file__).parents[1] / "tests/providers/aws/estate/shown.json"
TESTS = Path(__file__).parents[1] / "tests/terraform"
HEADING = "## The types\n"

TEXT = """
| found | types | proven |
| --- | --- | --- |
{counts}
### With a native type's look-up

Attributes in bold are the key; the others count where they are set. The owner is told by the object's own mark, by its
parent's, or, where there is neither, by its being just as a commit in history declared it. The native type is what
`discover --from-terraform` writes.

| Terraform type | found by | owner | native type | proven |
| --- | --- | --- | --- | --- |
{native}
### In their service's listing

Names leave out `aws_`. **Those in bold are proven, and the others have never run.** A key is in brackets; a type with
none is found by its address. `°` means that it has no tags, so its parent or history tells its owner. `†` means that
gitstate can't see what it holds, so a delete or a replace needs `force`.

| service | types |
| --- | --- |
{listed}
### By an id that follows from their attributes

These work as [an entry under `keys`](terraform-keys.md) does. Bold and `†` mean the same as above.

{templates}
"""


def proven_types() -> set[str]:
    proven = {each["type"] for each in resources_in(json.loads(RECORDING.read_text())["values"]["root_module"])}
    files = TESTS.glob("*roots/**/*.tf")
    return proven | {name for file in files for name in re.findall(r'(?m)^resource "(\w+)"', file.read_text())}


def native_row(name: str, proven: set[str], marked: set[str]) -> str:
    entry = TYPES[name]
    kind, native = KeyRule(entry), f"[{entry.native.name}](types/{entry.native.name}.md)"
    found_by = ", ".join(f"**`{each}`**" if each in kind.required else f"`{each}`" for each in kind.names)
    by_parent = entry.part or (entry.parent and not entry.marked and entry.parent[1].name in marked)
    owner = "parent" if by_parent else "mark" if entry.marked else "history"
    if entry.part or not entry.in_config:
        native = f"`{entry.becomes}` of {native}" if entry.becomes else "none"
    return (
        f"| `{name}` | {found_by or 'there is only one'} | {owner} | {native} | {'yes' if name in proven else 'no'} |\n"
    )


def short(name: str, proven: set[str], holds_data: bool) -> str:
    text = f"`{name.removeprefix('aws_')}`"
    return (f"**{text}**" if name in proven else text) + "†" * holds_data


def listed_item(line: Line, proven: set[str]) -> str:
    name = f"aws_{line.name}"
    key = ", ".join(TYPES[name].key.values())
    holds_data = not (line.config or line.holds or line.built_in)
    return short(name, proven, holds_data) + "°" * line.untagged + (f" ({key})" if key else "")


def count_row(title: str, names: Iterable[str], proven: set[str]) -> str:
    return f"| {title} | {len(names := set(names))} | {len(names & proven)} |\n"


def page() -> str:
    proven, native = proven_types(), [name for name in TYPES if name not in listed.TYPES]
    marked = {each.native.name for each in TYPES.values() if each.marked and not each.part}
    services = defaultdict(list)
    for line in (line_named(name.removeprefix("aws_")) for name in listed.TYPES):
        services[line.service].append(listed_item(line, proven))
    kinds = {"with a native type's look-up": native, "in their service's listing": listed.TYPES, "by an id": TEMPLATES}
    tables = TEXT.format(
        counts="".join(count_row(title, names, proven) for title, names in kinds.items()),
        native="".join(native_row(name, proven, marked) for name in native),
        listed="".join(f"| {service} | {', '.join(items)} |\n" for service, items in services.items()),
        templates=", ".join(short(name, proven, TEMPLATES[name].holds_data) for name in sorted(TEMPLATES)),
    )
    return PAGE.read_text(encoding="utf-8").partition(HEADING)[0] + HEADING + tables


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
