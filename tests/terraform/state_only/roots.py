"""Shorthand for root modules that need no cloud."""

import json

from gitstate.config.terraform.code import Code
from gitstate.history.files import Files
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore

VALUES = "gitstate.values.json"


def commit(project, *blocks, top="", name="shop", **files):
    config = f"version: 1\nproject: {name}\n{top}\n"
    return project.commit_files({"gitstate.yaml": config, "main.tf": "\n".join(blocks), **files})


def code_of(project, *blocks, **files):
    head = commit(project, *blocks, **files)
    return Code(Files(CommitStore(Repository(project.path), head)), "", (), True)


def moved(old, new):
    return f"moved {{\nfrom = {old}\nto = {new}\n}}\n"


def errors(result):
    return [each for each in result.document["diagnostics"] if each["severity"] == "error"]


def follow(project, result):
    """Commit the lines that the refusals give, as a user would."""
    path = project.path / VALUES
    document = json.loads(path.read_text()) if path.exists() else {"format_version": 1, "environments": {"default": {}}}
    for each in errors(result):
        (line,) = [line for line in each["remedy"].splitlines() if line.strip().startswith('"')]
        document["environments"]["default"] |= json.loads(f"{{{line}}}")
    project.commit_files({VALUES: document})
