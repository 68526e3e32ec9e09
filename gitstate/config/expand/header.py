"""What gitstate.yaml says by itself: the version, the project and its environments."""

from __future__ import annotations

from fnmatch import fnmatchcase
from pathlib import Path

from gitstate.config import limits
from gitstate.config.problems import Problem, Problems
from gitstate.config.schemas import grammar
from gitstate.config.schemas.coercion import coerce
from gitstate.config.tree import CONFIG_NAME, DEFAULT_ENVIRONMENT, Header
from gitstate.config.yaml.document import Node, parse_start

_NAME_RULE = "Use lower-case letters, digits, `-` and `_`, starting with a letter or digit."
_NO_QUOTES = str.maketrans("", "", "\"'")


def header_of(root: Node, problems: Problems) -> Header:
    """The header, which is good only if no problem was noted."""
    project, lock, environments = "", None, {}
    with problems.noting(root["version"].location):
        if root["version"].value is None:
            raise Problem("missing_field", "`version` is missing.", "Start the file with `version: 1`.")
        if repr(root["version"].value) not in ("1", "'1'"):
            remedy = "Write `version: 1`, or upgrade gitstate."
            raise Problem("unsupported_version", "This release of gitstate reads only version 1.", remedy)
    with problems.noting(root["project"].location):
        if root["project"].value is None:
            raise Problem("missing_field", "`project` is missing.", "Add a line such as `project: shop`.")
        project = grammar.checked("project", root["project"].value, root["project"], problems)
        if not grammar.NAME.fullmatch(project):
            raise Problem("invalid_name", f"`{project}` is not a valid name for a project.", _NAME_RULE)
    with problems.noting():
        lock = grammar.checked("lock", root["lock"].value, root["lock"], problems)
    with problems.noting():
        environments = grammar.entries(root["environments"], "`environments`")
    for name, node in environments.items():
        if not grammar.ENVIRONMENT.fullmatch(name):
            message = f"`{name}` is not a valid name for an environment."
            problems.add(Problem("invalid_name", message, f"{_NAME_RULE} `*` makes it a glob."), node.location)
    return Header(project, tuple(environments), lock)


def likely_project(folder: Path) -> str | None:
    """The project that a folder's config names, even if it doesn't load."""
    try:
        with (folder / CONFIG_NAME).open("rb") as file:
            text = file.read(limits.FILE_BYTES).decode("utf-8-sig", "replace")
    except OSError:
        return None
    # An error may come before the name. A line is then read by itself, and the least indented is the header's.
    lines = sorted((line for line in text.splitlines() if "project" in line), key=lambda s: len(s) - len(s.lstrip()))
    parts = [text, *(part for line in lines for part in (line, line.translate(_NO_QUOTES)))]  # one may be unclosed
    names = (coerce(parse_start(part).get("project"), grammar.SCHEMAS["project"]) for part in parts)
    return next((name for name in names if isinstance(name, str) and grammar.NAME.fullmatch(name)), None)


def declares(header: Header, environment: str) -> bool:
    return bool(_matching(header, environment)) if header.environments else environment == DEFAULT_ENVIRONMENT


def environment_node(root: Node, header: Header, environment: str) -> Node:
    """The settings of an environment: null if it has none, or is not declared."""
    first, *others = _matching(header, environment) or [""]
    if others:
        message = f"The environment `{environment}` matches both `{first}` and `{others[0]}`."
        remedy = "Make the globs distinct, or list it by its exact name."
        raise Problem("ambiguous_environment", message, remedy, root["environments"][others[0]].location)
    return root["environments"][first]


def _matching(header: Header, environment: str) -> list[str]:
    if not grammar.NAME.fullmatch(environment):
        return []
    if environment in header.environments:
        return [environment]
    return [pattern for pattern in header.environments if fnmatchcase(environment, pattern)]
