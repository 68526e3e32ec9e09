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
from gitstate.render.manifests import LOADER, as_installed, at
from gitstate.render.programs import Job, output_of

NO_CLUSTER = {"KUBECONFIG": os.devnull, "HELM_NAMESPACE": "default", "HELM_DEBUG": "false"}

_LOCAL = "file://"
_EXACT = re.compile(r"v?\d+\.\d+\.\d+[\w.+-]*")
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
    namespace = fields.get("namespace", "default")
    flags = [f"--namespace={namespace}", "--include-crds", "--skip-tests", *values]
    # Without one, the provider's namespace applies, unless that would part the objects from those in Helm's default.
    hooks = fields.get("hooks", {})
    finish = partial(as_installed, hooks=hooks, namespace=namespace, only_if_used="namespace" not in fields)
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
            if (written := _local_path(name, dependency)) is None or is_outside(folder := joined(chart, written)):
                continue
            if self._inputs.kind(joined(folder, "Chart.yaml")) == "file":
                self.add(folder, (*users, chart))
                local[name] = self._inputs.real(folder)
            else:
                self._inputs.add(joined(folder, "Chart.yaml"))  # it would count if it came
        self._local[chart] = local

    def assemble(self) -> None:
        for chart, local in self._local.items():
            (inside := self._scratch / chart / "charts").mkdir(exist_ok=True)
            missing = [
                (name, dependency)
                for name, dependency in self._dependencies(chart).items()
                if name not in local and dependency.get("repository") and not _copies(inside, name)
            ]
            for name, dependency in missing:
                if _local_path(name, dependency) is not None:
                    message = f"{chart} depends on {dependency['repository']}, which no commit would hold."
                    raise Problem("invalid_input", message, "Put that chart in this repository.")
            if not all(self._take_package(chart, name, dependency) for name, dependency in missing):
                self._helm_dependency("build", chart)
            for name, folder in local.items():
                _replace(inside, name, self._scratch / folder)
            for line in self._helm_dependency("list", chart).splitlines() if local else ():
                if "wrong version" in line and (name := line.split()[0]) in local:
                    message = f"{local[name]} doesn't have the version that {chart or '.'} asks for."
                    raise Problem("invalid_input", message, "Change `version` in one of the two Chart.yaml files.")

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

    def _take_package(self, chart: str, name: str, dependency: Any) -> bool:
        """The one that `helm dependency build` left and git ignores, if it has the pinned version."""
        locked = self._dependencies(chart, ("Chart.lock", "requirements.lock")).get(name)
        versions = (str(at(each, "version")) for each in (dependency, locked))
        package = self._inputs.root / chart / "charts" / f"{name}-{next(filter(_EXACT.fullmatch, versions), '')}.tgz"
        if package.is_file():
            shutil.copy(package, self._scratch / chart / "charts")
        return package.is_file()

    def _helm_dependency(self, verb: str, chart: str) -> str:
        job = Job(["helm", "dependency", verb, f"./{chart}"], self._scratch, NO_CLUSTER, fetches=verb == "build")
        return output_of(job).decode(errors="replace")


def _local_path(name: str, dependency: Any) -> str | None:
    repository = str(dependency.get("repository") or f"{_LOCAL}charts/{name}")
    return repository.removeprefix(_LOCAL) if repository.startswith(_LOCAL) else None


def _replace(charts: Path, name: str, source: Path) -> None:
    for old in (each for each in _copies(charts, name) if each.resolve() != source):
        if old.is_dir() and not old.is_symlink():
            shutil.rmtree(old)
        else:
            old.unlink()
    if source.parent != charts and not _copies(charts, name):
        # The source may be a folder above, as for a chart that tests a library.
        shutil.copytree(source, charts / name, ignore=lambda folder, names: names if Path(folder) == charts else [])


def _copies(charts: Path, name: str) -> list[Path]:
    pattern = re.compile(rf"{re.escape(name)}(-v?\d+\.\d.*)?(\.tgz)?")
    return [path for path in charts.iterdir() if pattern.fullmatch(path.name)]
