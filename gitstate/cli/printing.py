"""What several commands print."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Any

from gitstate.diagnostics import warning
from gitstate.report.document import FORMAT_VERSION
from gitstate.report.problems import problem_lines
from gitstate.report.style import emit

if TYPE_CHECKING:
    from gitstate.project.project import Project


def warn_of_terraform(project: Project) -> None:
    """For a command that knows only gitstate's own resources, and so has nothing to show."""
    if project.tree.terraform:
        message = f"{project.header.project} is a Terraform project, whose code this command doesn't read."
        remedy = "Terraform's own commands can, with the file that `gitstate tf state --out FILE` writes."
        emit(problem_lines([warning("terraform_project", message, remedy, project.where)]), sys.stderr)


def print_json(**fields: Any) -> None:
    print(json.dumps({"format_version": FORMAT_VERSION, **fields}, indent=2))
