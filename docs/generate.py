"""Writes docs/types from the metadata of the providers in this repository. A test fails when the two differ."""

import shutil
import sys
from pathlib import Path

from gitstate.report.types import index_page, type_page
from gitstate.sdk import ResourceType
from gitstate_aws import AwsProvider
from gitstate_aws.terraform.other_names import LEFT_OUT
from gitstate_kubernetes import KubernetesProvider
from gitstate_postgres import PostgresProvider

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.aws.evidence import what_it_has_run_on

FOLDER = Path(__file__).parent / "types"


def page(kind: type[ResourceType]) -> str:
    if not kind.name.startswith("aws."):
        return type_page(kind)
    return type_page(kind).replace("\n```yaml", f"\n{what_it_has_run_on(kind)}\n\n```yaml", 1)


def left_out() -> str:
    intro = "`gitstate types aws_NAME` says how to write one of Terraform's other types. These two need a state:"
    return f"\n## Left out\n\n{intro}\n\n" + "".join(f"- `{name}`: {why}\n" for name, why in LEFT_OUT.items())


def pages() -> dict[str, str]:
    providers = (AwsProvider, KubernetesProvider, PostgresProvider)
    kinds = {kind.name: kind for provider in providers for kind in provider.types}
    return {"README.md": index_page(kinds) + left_out()} | {f"{name}.md": page(kind) for name, kind in kinds.items()}


if __name__ == "__main__":
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
