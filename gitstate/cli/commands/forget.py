"""`gitstate forget`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from gitstate.cli.options import HERE, Directory, Environment, Format, OutputFormat, repository_at, runtime_with
from gitstate.cli.printing import print_json
from gitstate.diagnostics import Failure, did_you_mean, error
from gitstate.report.style import emit, paint


def forget(
    owner: Annotated[str, typer.Argument(metavar="PROJECT/ENV", help="The owner to let go.")],
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accepted for scripts: this never asks.")] = False,
) -> None:
    """Remove an owner's record and bookmark. Its objects stay as they are, with their marks."""
    from gitstate.coordination.locks import lock_beside
    from gitstate.coordination.record import erase, recorded_owners
    from gitstate.history.refs import places_in
    from gitstate.project.headers import checked_name
    from gitstate.report.problems import problem_lines

    project, _, name = owner.partition("/")
    name = checked_name(name or environment or "default", "an environment")
    owner = f"{checked_name(project, 'a project')}/{name}"
    with repository_at(directory) as repository:
        recorded = {refs: recorded_owners(refs) for refs in places_in(repository)}
        if not (places := [refs for refs, owners in recorded.items() if owner in owners]):
            known = sorted({each for owners in recorded.values() for each in owners})
            raise Failure(error("no_record", f"{owner} has no record.", did_you_mean(owner, known)))
        for refs in places:
            with lock_beside(refs, owner).held(runtime_with(), 0, lambda note: emit(problem_lines([note]), sys.stderr)):
                erase(refs, owner)
    if output is Format.json:
        print_json(project=project, environment=name)
    else:
        emit([paint(f"Forgot {owner}. Its objects are as they were.")], sys.stdout)
