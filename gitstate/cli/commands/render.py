"""`gitstate render`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from gitstate.cli.errors import Ending
from gitstate.cli.options import HERE, Directory, Format, OutputFormat, repository_at
from gitstate.cli.printing import print_json
from gitstate.diagnostics import Failure, error, errors_in
from gitstate.report.problems import problem_lines, problem_record
from gitstate.report.style import emit, paint

_LINES = {
    "written": "Rendered {}.",
    "unchanged": "{} is up to date.",
    "removed": "Deleted {}, which has left `render`.",
}


def render(
    directory: Directory = HERE,
    output: OutputFormat = Format.text,
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and fail if a target would change.")] = False,
    staged: Annotated[bool, typer.Option("--staged", help="Check the index, with no need of a network.")] = False,
    every: Annotated[bool, typer.Option("--all", help="Each project in or below the folder.")] = False,
) -> Ending:
    """Make the files that the `render` section lists, for you to commit. It runs the repository's code."""
    from gitstate.config import CONFIG_NAME
    from gitstate.config.rendered.recipes import is_within
    from gitstate.history.stores import IndexStore, WorkingStore
    from gitstate.render.rendering import Rendering
    from gitstate.render.staged import check_staged

    with repository_at(directory) as repository:
        store, top = IndexStore(repository) if staged else WorkingStore(repository), repository.folder
        folders = [each for each in store.folders_with(CONFIG_NAME) if is_within(each, top)] if every else [top]
        try:
            if staged:
                outcomes, problems = check_staged(repository, store, folders)
            else:
                rendering = Rendering(repository, store, folders, check)
                rendering.run()
                outcomes, problems = rendering.outcomes, rendering.diagnostics
        except KeyboardInterrupt:
            raise Failure(error("stopped", "It was interrupted, and some targets may have been written.")) from None
    problems = list(dict.fromkeys(problems))
    if output is Format.json:
        print_json(targets=[each._asdict() for each in outcomes], diagnostics=list(map(problem_record, problems)))
    else:
        lines = [paint(_LINES[status].format(target)) for target, status in outcomes if status in _LINES]
        emit(lines if outcomes or problems else ["There is nothing to render."], sys.stdout)
    emit(problem_lines(problems), sys.stderr)
    return Ending(1 if errors_in(problems) else 0, problems)
