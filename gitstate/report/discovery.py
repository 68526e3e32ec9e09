"""What `discover` found, as a config file that loads to the same values."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import yaml

from gitstate.config.values import parse_number
from gitstate.diagnostics import Diagnostic
from gitstate.discover.discovery import Discovery
from gitstate.report.style import counted, paint, safe


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = None
        # Only double quotes read the escapes that `paint` writes. Blank lines at a block's end would run into ours.
        if any(safe(line) != line for line in text.split("\n")) or text.endswith("\n\n") or text.isspace():
            style = '"'
        elif "\n" in text:
            style = "|"
        elif parse_number(text) is not None:  # such as 1e3, which is text to other YAML readers
            style = "'"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def summary_lines(discovery: Discovery, all_values: bool) -> list[str]:
    found = f"{counted(len(discovery.resources), 'object')} for {discovery.project}/{discovery.environment} to adopt"
    lines = [f"Found {found}." if discovery.complete else f"INCOMPLETE: found {found}, and there may be more."]
    if not all_values and any(each.code in ("secret_left_out", "secret_needed") for each in discovery.diagnostics):
        lines.append("Text that may be a secret is left out. --all-values writes all that doesn't look like one.")
    return [*lines, "Not looked for:", *(f"  {kinds}" for kinds in discovery.not_looked_for)]


def config_lines(discovery: Discovery, all_values: bool) -> list[str]:
    about: dict[str | None, list[Diagnostic]] = defaultdict(list)
    for diagnostic in discovery.diagnostics:
        about[diagnostic.address].append(diagnostic)
    sources = defaultdict(list)
    for source, address in discovery.sources.items():
        sources[address].append(f"# from {source}")
    lines = ["# Written by `gitstate discover`. Read it before you commit it."]
    lines += [f"# {line}" for line in summary_lines(discovery, all_values)]
    lines += [*_comments(about[None]), "resources:" if discovery.resources else "resources: {}"]
    for position, (address, resource) in enumerate(discovery.resources.items()):
        text = yaml.dump({address: resource}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=math.inf)
        block = [*sources[address], *_comments(about[address]), *text.removesuffix("\n").split("\n")]
        lines += [""] * bool(position) + [line and f"  {line}" for line in block]
    return [paint(line) for line in lines]


def _comments(diagnostics: Iterable[Diagnostic]) -> list[str]:
    return [f"# {text}" for each in diagnostics for text in (f"warning: {each.message}", each.remedy) if text]
