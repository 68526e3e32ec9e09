"""`gitstate schema`."""

from __future__ import annotations

import json

from gitstate.cli.options import HERE, Directory, Environment, Format, OutputFormat


def schema(
    directory: Directory = HERE,
    environment: Environment = None,
    unused_format: OutputFormat = Format.json,  # not `output`, or a failure would be printed in the schema's place
) -> None:
    """Print a JSON Schema of gitstate.yaml, for completion in an editor."""
    from gitstate.config import editor_schema

    print(json.dumps(editor_schema(), indent=2))
