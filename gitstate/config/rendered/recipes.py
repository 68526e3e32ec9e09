"""The `render` section of gitstate.yaml: each target, and how it is made."""

from __future__ import annotations

import hashlib
import json
import posixpath
import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from gitstate.config import limits
from gitstate.config.expand.includes import Sources
from gitstate.config.problems import Problem, Problems, unknown
from gitstate.config.schemas import grammar
from gitstate.config.tree import CONFIG_NAME
from gitstate.config.yaml.document import Node
from gitstate.diagnostics import Location
from gitstate.history.files import Files, Store

LEDGER_NAME = "gitstate.rendered"

_RENDERERS = {
    "git": ("ref", "path"),
    "run": ("inputs", "commit_secrets"),
    "kustomize": ("hooks", "commit_secrets"),
    "helm": ("release", "namespace", "values", "hooks", "commit_secrets"),
}
_FORMS = {
    "git": (r"[^-].*", "a repository's URL or path"),
    "ref": (r"[^-+\s~^:?*\[\\][^\s~^:?*\[\\]*", "a tag, a branch or a commit"),
    "release": (r"[a-z0-9](?:[-.a-z0-9]{0,51}[a-z0-9])?", "up to 53 lower-case letters, digits, and `-` between them"),
    "namespace": (r"[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?", "up to 63 lower-case letters, digits, and `-` between them"),
}
_PATHS = ("inputs", "kustomize", "helm", "values")


@dataclass(frozen=True, eq=False)
class Recipe:
    folder: str  # of gitstate.yaml, which the paths in `fields` are relative to
    target: str  # from the repository's root
    renderer: str
    fields: dict[str, Any]
    location: Location

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.fields, sort_keys=True).encode()).hexdigest()[:32]

    def path(self, written: str) -> str:
        return joined(self.folder, written)


def read_recipes(store: Store, folder: str) -> dict[str, Recipe]:
    """By target. Only gitstate.yaml itself is read, since the rest of the config may need the targets."""
    problems, recipes = Problems(), dict[str, Recipe]()
    section = Sources(Files(store), problems, limits.Budget()).root(folder)["render"]
    taken: dict[str, str] = {}  # the targets, as a file system that ignores case would see them
    with problems.noting(section.location):
        for name, node in grammar.entries(section, "`render`").items():
            with problems.noting(node.location):
                recipe = _recipe(folder, name, node, problems)
                if (other := taken.setdefault(recipe.target.casefold(), name)) != name:
                    raise _overlap(name, other)
                recipes[recipe.target] = recipe
    for target, recipe in recipes.items():
        for above in folders_above(target.casefold()):
            if above in taken:
                problems.add(_overlap(taken[target.casefold()], taken[above]), recipe.location)
    problems.raise_any()
    return recipes


def _overlap(one: str, other: str) -> Problem:
    return Problem("target_overlap", f"The targets {one} and {other} overlap.", "Give each a place of its own.")


def joined(folder: str, path: str) -> str:
    """From the repository's root, which is itself ""."""
    return "" if (whole := posixpath.normpath(posixpath.join(folder, path))) == "." else whole


def relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def folders_above(path: str) -> list[str]:
    return [str(folder) for folder in PurePosixPath(path).parents[:-1]]


def is_within(path: str, top: str) -> bool:
    return not top or f"{path}/".startswith(f"{top}/")


def is_outside(path: str) -> bool:
    """For one that `joined` gave."""
    return path.startswith("/") or is_within(path, "..")


def why_no_target(folder: str, target: str) -> str:
    """The end of a sentence, or nothing if a project may have this target."""
    if is_outside(target):
        return "is outside the repository"
    if is_within(joined(folder, CONFIG_NAME).casefold(), target.casefold()):
        return f"would replace this {CONFIG_NAME}"
    if reserved := {".git", LEDGER_NAME}.intersection(target.casefold().split("/")):
        return f"has the reserved name {min(reserved)}"
    return "" if target.isprintable() and "\\" not in target else "has a backslash or a control character"


def _recipe(folder: str, name: str, node: Node, problems: Problems) -> Recipe:
    if reason := why_no_target(folder, target := joined(folder, name)):
        remedy = "Name a file or a folder of this repository, relative to this file."
        raise Problem("invalid_target", f"The target `{name}` {reason}.", remedy)
    written = grammar.entries(node, f"The recipe of {name}")
    if len(named := [renderer for renderer in _RENDERERS if renderer in written]) != 1:
        message = f"The recipe of {name} must name one renderer, and names {' and '.join(named) or 'none'}."
        raise unknown("invalid_recipe", message, "" if named else next(iter(written), ""), _RENDERERS)
    known = (renderer := named[0], *_RENDERERS[renderer])
    for field in (field for field in written if field not in known):
        message = f"A `{renderer}` recipe has no field `{field}`."
        raise unknown("unknown_field", message, field, known, written[field].location)
    if isinstance(node["run"].value, str):
        remedy = "Write it like `run: [python, queues.py]`, or `run: [sh, -c, COMMAND]` for a shell."
        raise Problem("wrong_type", "`run` takes a list: the program, and then each argument.", remedy)
    given = {field: child.value for field, child in written.items() if child.value is not None}
    for field in (renderer, "ref") if renderer == "git" else (renderer,):
        if field not in given:
            remedy = "Pin it to a tag or a commit, as in `ref: v1.4.0`." if field == "ref" else ""
            raise Problem("missing_field", f"The recipe of {name} needs a value for `{field}`.", remedy)
    fields = grammar.checked("recipe", given, node, problems)
    for field, value in fields.items():
        if field in ("inputs", "values", "commit_secrets") and isinstance(value, str):
            fields[field] = [value]
        for text in value if isinstance(value, list | dict) else [value]:
            _check_text(folder, field, text, written[field].location)
    return Recipe(folder, target, renderer, fields, node.location)


def _check_text(folder: str, field: str, text: str, location: Location) -> None:
    pattern, what = _FORMS.get(field, ("", ""))
    if "${{" in text:
        message = "A recipe takes no expressions, since one output serves every environment."
        remedy = "Give each environment a target of its own."
    elif "\0" in text:
        message, remedy = f"`{field}` has a null character.", "Remove it."
    elif pattern and not re.fullmatch(pattern, text):
        message, remedy = f"`{field}` must be {what}.", "It can't start with `-`." if text.startswith("-") else ""
    elif field in _PATHS and ("://" in text or is_outside(joined(folder, text))):
        message = f"`{field}` names {text}, which is outside the repository."
        remedy = "Paths are relative to this file. A `git` target can bring in another repository's files."
    elif field == "path" and is_outside(joined("", text)):
        message, remedy = f"`path` names {text}, which is outside that repository.", "Write it from its root."
    else:
        return
    raise Problem("invalid_value", message, remedy, location)
