"""How a command ends."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gitstate.cli.options import _invocation
from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.report.document import document
from gitstate.report.problems import problem_lines
from gitstate.report.style import emit
from gitstate.sdk import ProviderError, Stopped

if TYPE_CHECKING:
    from gitstate.apply.run import Result
    from gitstate.history.repository import Repository

_PROJECT = re.compile(r"""^( *|\{(?:.*?,)?? *)["']?project["']? *: *["']?([a-z0-9][a-z0-9_-]*)""", re.MULTILINE)


class Finished(Exception):
    """How a command ends: with its result, or with the `problems` that stopped it before it had one."""

    def __init__(self, status: int, result: Result | None = None, problems: Sequence[Diagnostic] = ()) -> None:
        self.status, self.result, self.problems = status, result, problems


@contextmanager
def reporting(output: str) -> Iterator[None]:
    """Turn whatever stops a command into its report and exit status 1."""
    try:
        yield
        return
    except Failure as failure:
        diagnostics = failure.diagnostics
    except ProviderError as problem:
        diagnostics = (error("provider", str(problem), problem.remedy),)
    except (Stopped, KeyboardInterrupt) as stop:
        diagnostics = (error("stopped", f"Nothing was changed: {str(stop) or 'it was interrupted'}."),)
    except BrokenPipeError:
        raise
    except OSError as problem:
        diagnostics = (error("os", str(problem)),)
    if output == "json":
        print(json.dumps(document(diagnostics), indent=2))
    elif output == "markdown":
        from gitstate.report.markdown_parts import failure_comment

        given = _invocation.get().params
        emit([failure_comment(likely_owner(Path(given["directory"]), given["environment"]), diagnostics)], sys.stdout)
    emit(problem_lines(diagnostics), sys.stderr)
    raise Finished(1, problems=diagnostics)


def likely_owner(directory: Path, environment: str | None) -> str:
    """PROJECT/ENVIRONMENT from a config that may not load, so that its fix replaces the comment about its error."""
    from gitstate.config import CONFIG_NAME, DEFAULT_ENVIRONMENT

    try:
        text = (directory / CONFIG_NAME).read_text("utf-8-sig", "replace")
    except OSError:
        text = ""
    outermost = min(_PROJECT.findall(text), key=lambda found: len(found[0]), default=("", directory.resolve().name))
    return f"{outermost[1]}/{environment or DEFAULT_ENVIRONMENT}"


@contextmanager
def repository_at(directory: Path, output: str) -> Iterator[Repository]:
    with reporting(output):
        from gitstate.history.repository import MissingObject, Repository

        try:
            with closing(Repository(directory)) as repository:
                yield repository
        except MissingObject as missing:
            remedy = "A partial clone needs its remote in reach. Otherwise, run `git fsck`."
            raise Failure(error("git", f"The git object {missing} can't be read.", remedy)) from None
