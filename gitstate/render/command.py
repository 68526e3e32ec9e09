"""The `run` renderer: any program's standard output."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from gitstate.config.problems import Problem
from gitstate.config.rendered.recipes import Recipe, is_outside
from gitstate.history.files import FileError
from gitstate.render.inputs import Inputs
from gitstate.render.programs import Job

# No files left among the inputs, and the same order of sets and the same encoding on every machine.
_PYTHON = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8"}


def command_job(recipe: Recipe, inputs: Inputs, scratch: Path) -> Job:
    """It runs in the working tree, where its interpreter's packages may be."""
    for pattern in recipe.fields.get("inputs", ()):
        if not inputs.add_glob(pattern):
            remedy = "Globs are relative to this file, and match only files that git does not ignore."
            raise Problem("empty_inputs", f"`{pattern}` in its `inputs` matches no file.", remedy)
    for path in map(recipe.path, recipe.fields["run"]):
        with suppress(FileError):  # such as a link to an interpreter
            if not is_outside(path) and path != recipe.target and inputs.kind(path) == "file":
                inputs.add(path)
    return Job(recipe.fields["run"], inputs.root / recipe.folder, _PYTHON)
