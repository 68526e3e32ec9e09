"""The `kustomize` renderer: `kustomize build`, on a copy of the files that the overlay leads to."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from gitstate.config.problems import Problem
from gitstate.config.rendered.recipes import Recipe, is_outside, joined
from gitstate.history.files import FileError
from gitstate.render.helm import NO_CLUSTER, Charts
from gitstate.render.inputs import Inputs
from gitstate.render.manifests import LOADER, as_installed, at
from gitstate.render.programs import Job, find_program

_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_PLUGINS = ("generators", "transformers", "validators")  # their files name more files
_NESTING = ("resources", "bases", "components", *_PLUGINS)
_REMEDY = "Kustomize sees only the files of this repository that git does not ignore."


def kustomize_job(recipe: Recipe, inputs: Inputs, scratch: Path) -> Job:
    overlay, walk = recipe.path(recipe.fields["kustomize"]), _Walk(recipe, inputs, scratch)
    if not walk.add(overlay):
        remedy = "Name its folder, relative to this file. Git must not ignore it."
        raise Problem("invalid_input", f"there is no kustomization.yaml in {overlay or '.'}.", remedy)
    inputs.copy_to(scratch)
    command = ["kustomize", "build", f"./{overlay}"]
    if not walk.uses_helm:
        if "hooks" in recipe.fields:
            raise Problem("unknown_hook", "it has `hooks`, and the overlay has no `helmCharts`.", "Remove `hooks`.")
        return Job(command, scratch, remedy=_REMEDY, fetches=walk.fetches)
    find_program("helm", scratch)
    walk.charts.assemble()
    finish = partial(as_installed, hooks=recipe.fields.get("hooks", {}))
    return Job([*command, "--enable-helm"], scratch, NO_CLUSTER, _REMEDY, finish, walk.fetches)


class _Walk:
    """Any text in a kustomization that names a file counts, so no list of fields has to keep up with Kustomize."""

    def __init__(self, recipe: Recipe, inputs: Inputs, scratch: Path) -> None:
        self.uses_helm = self.fetches = False
        self.charts = Charts(inputs, scratch)
        self._recipe, self._inputs = recipe, inputs
        self._seen: set[tuple[str, str | None]] = set()

    def add(self, folder: str, user: str | None = None) -> bool:
        """Whether it has a kustomization. If it gives plugins, `user` is the folder that their paths start from."""
        paths = [path for name in _NAMES if self._kind(path := joined(folder, name)) == "file"]
        for path in paths:
            self._inputs.add(path)
            if (place := (self._inputs.real(folder), user)) not in self._seen:
                self._seen.add(place)
                for document in self._documents(self._inputs.read(path)):
                    self._follow(document, *place)
        return bool(paths)

    def _follow(self, kustomization: Any, folder: str, user: str | None) -> None:
        self._add_named(kustomization, folder)
        for field in _NESTING:
            start = folder if field in _PLUGINS else user
            for text in _texts(at(kustomization, field)):
                if (path := joined(folder, text)) == self._recipe.target:
                    raise Problem("cycle", f"{folder or '.'} reads this target.", "Render it to another place.")
                kind = self._kind(path)
                self.fetches |= kind is None and "\n" not in text
                if kind != "file" and "\n" not in text:
                    self.add(path, start)
                elif start is not None:
                    self._add_named(self._documents(self._inputs.read(path) if kind else text), start)
        home = joined(folder, str(at(kustomization, "helmGlobals", "chartHome") or "charts"))
        for chart in charts if isinstance(charts := at(kustomization, "helmCharts"), list) else ():
            self.uses_helm, name = True, at(chart, "name")
            self.fetches |= bool(at(chart, "repo"))
            for path in (joined(home, f"{name}"), joined(home, f"{name}-{at(chart, 'version')}/{name}")):
                if self._kind(joined(path, "Chart.yaml")) == "file":
                    self.charts.add(path)

    def _add_named(self, value: Any, folder: str) -> None:
        for text in _texts(value):
            for path in {joined(folder, text), joined(folder, text.partition("=")[2])}:  # a generator's `KEY=FILE`
                if path != self._recipe.target and self._kind(path) == "file":
                    self._inputs.add(path)

    def _kind(self, path: str) -> str | None:
        with suppress(FileError):
            return None if is_outside(path) or "\n" in path else self._inputs.kind(path)
        return None

    def _documents(self, text: bytes | str) -> list[Any]:
        """Kustomize reports what is wrong with one."""
        with suppress(yaml.YAMLError):
            return list(yaml.load_all(text, LOADER))
        return []


def _texts(top: Any) -> Iterator[str]:
    pending, seen = [top], set()
    for value in pending:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            pending += value.values() if isinstance(value, dict) else value
