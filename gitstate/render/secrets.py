"""Refuses output that would commit a Kubernetes Secret's values, unless its recipe names that Secret."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any

import yaml

from gitstate.config.problems import Problem
from gitstate.config.rendered.recipes import Recipe
from gitstate.config.yaml.document import decoded
from gitstate.diagnostics import some
from gitstate.render.manifests import LOADER, at, documents

_UNPARSED = re.compile(r"""kind["']?: *["']?Secret\b""")
_VALUES = re.compile(r"""\b(?:data|stringData)["']?:""")
_CONTENT_HASH = re.compile(r"(?<=-)[2456789bcdfghkmt]{10}$")  # which Kustomize adds to a generated name
_WAYS = {
    "helm": "Set the chart's value that names an existing Secret, or that turns this one off. If it has none, list "
    "the chart in an overlay's `helmCharts`, and drop the Secret with `$patch: delete`.",
    "kustomize": "Take it out of the overlay's `secretGenerator` or `resources`, or drop it with `$patch: delete`.",
    "run": "Leave it out of the output.",
}
_INSTEAD = "Declare the Secret as a `kubernetes.object` whose values are `${{ secrets.NAME }}`."


def committed_secrets(output: bytes, recipe: Recipe, is_repeatable: bool) -> Problem | None:
    allowed = recipe.fields.get("commit_secrets", [])
    every = dict.fromkeys(_secrets(decoded(output)))
    if not (
        found := [(name, text) for name, text in every if not (name and any(fnmatchcase(name, a) for a in allowed))]
    ):
        return None
    what = f"the Secret{'s' * (len(found) > 1)} {some([text for _, text in found])}"
    remedy = f"{_WAYS[recipe.renderer]}\n{_INSTEAD}"
    if is_repeatable and all(name for name, _ in found):
        names = [_CONTENT_HASH.sub("*", name) if recipe.renderer == "kustomize" else name for name, _ in found]
        line = f"commit_secrets: {json.dumps(list(dict.fromkeys([*allowed, *names])))}"
        remedy += f"\nOr, if all who can read this repository may see those values, add this to the recipe:\n  {line}"
    return Problem("output_holds_secret", f"its output holds {what}, whose values would be committed.", remedy)


def _secrets(text: str) -> Iterator[tuple[str, str]]:
    """The name of each that has values, if that can be read, and words for it."""
    for document in (each for each in documents(text) if "Secret" in each):
        try:
            values = _json_values(document) or list(yaml.load_all(document, LOADER))
        except (yaml.YAMLError, RecursionError):
            if _UNPARSED.search(document) and _VALUES.search(document):
                yield "", "in a part that is not valid YAML"
            continue
        seen = set()
        for value in values:  # at any depth: in a List, or as a resource of gitstate's own config
            if isinstance(value, dict | list) and id(value) not in seen:
                seen.add(id(value))
                values += value.values() if isinstance(value, dict) else value
                yield from _named(value)


def _named(value: Any) -> Iterator[tuple[str, str]]:
    if at(value, "kind") == "Secret" and at(value, "apiVersion") in ("v1", None):
        candidates = [(at(value, "metadata", "name"), value, False)]
    elif at(value, "kind") == "SecretList" and isinstance(value.get("items"), list):
        candidates = [(at(item, "metadata", "name"), item, False) for item in value["items"]]
    elif at(value, "key", "kind") == "Secret":
        candidates = [(at(value, "key", "name"), value.get("properties"), True)]
    else:
        return
    for name, body, is_config in candidates:
        parts = [part for field in ("data", "stringData") if isinstance(part := at(body, field), dict)]
        held = [(key, text) for part in parts for key, text in part.items() if text not in (None, "", "null", "~")]
        if keys := [str(key) for key, text in held if not (is_config and "${{" in str(text))]:
            yield name if isinstance(name, str) else "", f"{name} ({some(keys)})"


def _json_values(text: str) -> list[Any]:
    """YAML reads neither several in a row nor all of JSON's escapes."""
    values, position = [], 0
    with suppress(ValueError):
        while start := re.compile(r"\S").search(text, position):
            value, position = json.JSONDecoder().raw_decode(text, start.start())
            values.append(value)
        return values
    return []
