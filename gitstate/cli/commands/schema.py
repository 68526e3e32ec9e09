"""`gitstate schema`."""

from __future__ import annotations

import json

from gitstate.cli.errors import reporting
from gitstate.cli.options import HERE, Directory, Environment, Format, OutputFormat


def schema(directory: Directory = HERE, environment: Environment = None, output: OutputFormat = Format.json) -> None:
    """Print a JSON Schema of gitstate.yaml, for completion in an editor."""
    with reporting(Format.text):
        from gitstate.config import editor_schema

        print(json.dumps(editor_schema(), indent=2))
