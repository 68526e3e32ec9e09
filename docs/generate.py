"""Writes docs/types from the metadata of the providers in this repository. A test fails when the two differ."""

import shutil
from pathlib import Path

from gitstate.report.types import index_page, type_page
from gitstate_aws import AwsProvider
from gitstate_kubernetes import KubernetesProvider
from gitstate_postgres import PostgresProvider

FOLDER = Path(__file__).parent / "types"


def pages() -> dict[str, str]:
    providers = (AwsProvider, KubernetesProvider, PostgresProvider)
    kinds = {kind.name: kind for provider in providers for kind in provider.types}
    return {"README.md": index_page(kinds)} | {f"{name}.md": type_page(kind) for name, kind in kinds.items()}


if __name__ == "__main__":
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
