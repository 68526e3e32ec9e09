"""What a key is made from, where a derived value or a `terraform_data` stands in between."""

from __future__ import annotations

from gitstate.config.terraform.code import Code
from gitstate.graphs import reachable
from gitstate.terraform.rebuild.state_only.kinds import RANDOM, deciding


def behind(code: Code, sources: set[str]) -> set[str]:
    def further(name: str) -> set[str]:
        block = code.definitions[name].block
        type = block.labels[0] if block.kind == "resource" else ""
        names = deciding(block) if type in RANDOM else frozenset({"input"} if type == "terraform_data" else ())
        return code.sources(name, names) if names else set()

    return reachable(sources, further)
