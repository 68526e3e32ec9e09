"""What a key is made from, where a derived value or a `terraform_data` stands in between."""

from __future__ import annotations

from collections.abc import Mapping

from gitstate.config.terraform.code import Code
from gitstate.graphs import reachable
from gitstate.sdk import TerraformProvider
from gitstate.terraform.rebuild.state_only.kinds import RANDOM, deciding

# Data sources that only work on their arguments and on files, as functions do.
_LIKE_FUNCTIONS = frozenset(
    {"template_file", "template_cloudinit_config", "cloudinit_config", "null_data_source", "archive_file", "local_file"}
)


def changing_data(code: Code, tables: Mapping[str, TerraformProvider], sources: set[str]) -> list[str]:
    """The data sources among them that could give another answer tomorrow to the same question."""
    steady = _LIKE_FUNCTIONS.union(*(table.steady for table in tables.values()))
    return sorted(name for name, each in code.named("data").items() if name in sources and each.type not in steady)


def behind(code: Code, sources: set[str]) -> set[str]:
    def further(name: str) -> set[str]:
        block = code.definitions[name].block
        type = block.labels[0] if block.kind == "resource" else ""
        names = deciding(block) if type in RANDOM else frozenset({"input"} if type == "terraform_data" else ())
        return code.sources(name, names) if names else set()

    return reachable(sources, further)
