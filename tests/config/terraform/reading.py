"""Code as gitstate reads it, from a working tree."""

from gitstate.history.repository import Repository
from gitstate.project.project import Project


def code_of(project, files, folder="."):
    project.write(
        {
            f"{folder}/gitstate.yaml": {"version": 1, "project": "in-" + folder.replace("/", "-").replace(".", "top")},
            **files,
        }
    )
    return Project.at(Repository(project.path / folder), None, None).tree.terraform.code
