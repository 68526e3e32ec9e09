"""The `helm` renderer: `helm template`, on a copy of the chart, its local dependencies and its values."""

from __future__ import annotations

import os
import posixpath
import re
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from gitstate.config.problems import Problem
from gitstate.config.rendered.recipes import Recipe, is_outside, joined
from gitstate.render.inputs import Inputs
from gitstate.render.manifests import DEFAULT_NAMESPACE, LOADER, as_installed, at
from gitstate.render.programs import Job, output_of

NO_CLUSTER = {"KUBECONFIG": os.devnull, "HELM_NAMESPACE": DEFAULT_NAMESPACE, "HELM_DEBUG": "false"}

_LOCAL = "file://"
_SEEN_BY_GIT = "Paths are relative to this file, and lead to files that git does not ignore."


def helm_job(recipe: Recipe, inputs: Inputs, scratch: Path) -> Job:
    fields, chart = recipe.fields, recipe.path(recipe.fields["helm"])
    is_packaged = inputs.kind(chart) == "file"
    if not is_packaged and inputs.kind(joined(chart, "Chart.yaml")) != "file":
        remedy = f"{_SEEN_BY_GIT} For a chart from a repository, name it in the `dependencies` of a chart here."
        raise Problem("invalid_input", f"there is no chart at {chart or '.'}.", remedy)
    charts = Charts(inputs, scratch)
    charts.add(chart)
    values = []
    for written in fields.get("values", ()):
        if inputs.kind(path := recipe.path(written)) != "file":
            inside = posixpath.join(fields["helm"], written)
            remedy = f"Did you mean `{inside}`?" if inputs.kind(recipe.path(inside)) == "file" else _SEEN_BY_GIT
            raise Problem("invalid_input", f"there is no file of values at {path}.", remedy)
        inputs.add(path)
        values.append('--values="./{}"'.format(path.replace('"', '""')))  # Helm reads the flag as a line of CSV
    if not (release := fields.get("release") or (not is_packaged and at(charts.read(chart, "Chart.yaml"), "name"))):
        raise Problem("missing_field", "its recipe needs a `release`.", "Add one, as in `release: edge`.")
    inputs.copy_to(scratch)
    charts.assemble()
    namespace = fields.get("namespace")
    flags = [f"--namespace={namespace or DEFAULT_NAMESPACE}", "--include-crds", "--skip-tests", *values]
    finish = partial(as_installed, namespace=namespace)
    return Job(["helm", "template", *flags, "--", str(release), f"./{chart}"], scratch, NO_CLUSTER, finish=finish)


class Charts:
    """Puts each chart's dependencies in its charts/, in the copy. An old package of a local one is never used."""

    def __init__(self, inputs: Inputs, scratch: Path) -> None:
        self._inputs, self._scratch = inputs, scratch
        self._local: dict[str, dict[str, str]] = {}  # for each chart, after those that it needs: their folders by name

    def add(self, chart: str, users: tuple[str, ...] = ()) -> None:
        self._inputs.add(chart)
        if (chart := self._inputs.real(chart)) in users:
            raise Problem("cycle", f"the chart {chart} depends on itself.", "Remove one of the dependencies.")
        if chart in self._local or self._inputs.kind(chart) == "file":
            return
        local = {}
        for name, dependency in self._dependencies(chart).items():
            if (repository := str(dependency.get("repository"))).startswith(_LOCAL):
                folder = joined(chart, repository.removeprefix(_LOCAL))
                if not is_outside(folder) and self._inputs.kind(joined(folder, "Chart.yaml")) == "file":
                    self.add(folder, (*users, chart))
                    local[name] = self._inputs.real(folder)
                elif not is_outside(folder):
                    self._inputs.add(joined(folder, "Chart.yaml"))  # it would count if it came
        self._local[chart] = local

    def assemble(self) -> None:
        for chart, local in self._local.items():
            (inside := self._scratch / chart / "charts").mkdir(exist_ok=True)
            remote = {name: each for name, each in self._dependencies(chart).items() if name not in local}
            if missing := [name for name in remote if not _copies(inside, name) and not self._download(chart, name)]:
                if nowhere := [name for name in missing if str(remote[name].get("repository")).startswith(_LOCAL)]:
                    message = f"{chart} depends on {remote[nowhere[0]]['repository']}, which no commit would hold."
                    raise Problem("invalid_input", message, "Put that chart in this repository.")
                output_of(Job(["helm", "dependency", "build", f"./{chart}"], self._scratch, NO_CLUSTER))
            for name, folder in local.items():
                source = self._scratch / folder
                for old in (each for each in _copies(inside, name) if each.resolve() != source.resolve()):
                    shutil.rmtree(old) if old.is_dir() and not old.is_symlink() else old.unlink()
                if source.parent != inside and not _copies(inside, name):
                    shutil.copytree(source, inside / name)

    def read(self, chart: str, name: str) -> Any:
        """Helm reports what is wrong with one."""
        with suppress(yaml.YAMLError):
            path = joined(chart, name)
            return yaml.load(self._inputs.read(path), LOADER) if self._inputs.kind(path) == "file" else None
        return None

    def _dependencies(self, chart: str, files: tuple[str, str] = ("Chart.yaml", "requirements.yaml")) -> dict[str, Any]:
        lists = [found for name in files if isinstance(found := at(self.read(chart, name), "dependencies"), list)]
        named = ((at(each, "name"), each) for found in lists for each in found)
        return {name: each for name, each in named if isinstance(name, str) and re.fullmatch(r"\w[\w.-]*", name)}

    def _download(self, chart: str, name: str) -> bool:
        """Take the package that `helm dependency build` left and git ignores, if it has the pinned version."""
        wanted = self._dependencies(chart, ("Chart.lock", "requirements.lock")).get(name)
        declared = self._dependencies(chart)[name]
        version = declared.get("version")
        if not re.fullmatch(r"v?\d+\.\d+\.\d+[\w.+-]*", str(version)):
            version = at(wanted, "version")
        package = f"{name}-{version}.tgz"
        if str(declared.get("repository")).startswith(_LOCAL) or "/" in package:
            return False
        with suppress(FileNotFoundError):
            return bool(shutil.copy(self._inputs.root / chart / "charts" / package, self._scratch / chart / "charts"))
        return False


def _copies(charts: Path, name: str) -> list[Path]:
    pattern = re.compile(rf"{re.escape(name)}(-v?\d+\.\d.*)?(\.tgz)?")
    return [path for path in charts.iterdir() if pattern.fullmatch(path.name)]
