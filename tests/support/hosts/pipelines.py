"""Runs GitLab pipelines that include ci/gitlab/template.yml. Scripts are real, but for the call of pip."""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import yaml

from tests.support.hosts.forge import ROOT, TOKEN, ZERO, bash


class _Loader(yaml.SafeLoader):
    pass


_Loader.add_constructor("!reference", lambda loader, node: tuple(loader.construct_sequence(node)))


@dataclass
class Job:
    status: int
    log: str
    artifacts: dict


def _merged(*mappings):
    result = {}
    for name, value in (pair for mapping in mappings for pair in mapping.items()):
        both = isinstance(value, dict) and isinstance(result.get(name), dict)
        result[name] = _merged(result[name], value) if both else value
    return result


def _with_includes(document):
    paths = (item.get("file") or item["local"].replace(".gitlab", "ci/gitlab") for item in document.pop("include", []))
    return _merged(*(_with_includes(yaml.load((ROOT / path).read_text(), _Loader)) for path in paths), document)


class Pipeline:
    def __init__(self, forge, document, variables):
        self._forge, self._variables, self._document = forge, variables, _with_includes(document)
        self.done = {}
        names = [name for name in self._document if name[0] != "." and name not in ("variables", "workflow")]
        self.jobs = {name: job for name in names if (job := self._admitted(self._extended(name)))}
        assert self.jobs, "GitLab refuses a pipeline without jobs"

    @classmethod
    def on(cls, forge, file, source, base, head, **variables):
        given = {"GITLAB_CI": "true", "GITLAB_TOKEN": TOKEN, "CI_PIPELINE_SOURCE": source, "CI_COMMIT_SHA": head}
        given |= {"CI_API_V4_URL": f"{forge.url}/api/v4", "CI_JOB_URL": f"{forge.url}/org/infra/-/jobs/99"}
        given |= {"CI_PROJECT_ID": "3", "CI_DEFAULT_BRANCH": "main", "CI_COMMIT_TITLE": "$(touch pwned)"}
        given["CI_COMMIT_BEFORE_SHA"] = base if source == "push" else ZERO
        if source == "merge_request_event":
            request = {"IID": "7", "PROJECT_ID": "3", "SOURCE_PROJECT_ID": "3", "EVENT_TYPE": "detached"}
            request |= {"TARGET_BRANCH_NAME": "main", "DIFF_BASE_SHA": base, "SOURCE_BRANCH_SHA": ""}
            given |= {f"CI_MERGE_REQUEST_{name}": value for name, value in request.items()}
        else:
            given["CI_COMMIT_BRANCH"] = "main"
        return cls(forge, {"include": [{"file": f"ci/gitlab/{file}"}]}, given | variables)

    def child(self, name):
        *files, made = self.jobs[name]["trigger"]["include"]
        document = yaml.safe_load(self.done[made["job"]].artifacts[made["artifact"]]) | {"include": files}
        return Pipeline(self._forge, document, self._variables | {"CI_PIPELINE_SOURCE": "parent_pipeline"})

    def run(self, name, status=0, script=True, **matrix):
        """Without `script`, only its `gitstate ci` runs, in this process, which spares a second of imports."""
        job, folder = self.jobs[name], self._forge.scratch()
        work = self._forge.check_out(folder / "work", self._variables["CI_COMMIT_SHA"])
        for need in (need for need in job.get("needs", []) if isinstance(need, str)):  # the others want no artifacts
            work.write({path: text.encode() for path, text in self.done[need].artifacts.items()})
        assert all(value in job["parallel"]["matrix"][0][axis] for axis, value in matrix.items())
        (folder / "python").write_text('#!/bin/sh\necho "python $*"\n')
        (folder / "python").chmod(0o755)
        path = os.pathsep.join([str(folder), str(Path(sys.executable).parent), os.environ["PATH"]])
        variables = self._seen_by(job) | matrix | {"CI_PROJECT_DIR": str(work.path), "PATH": path}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "CI_"))}
        if script:
            code, log = bash("\n".join(job["script"]), work.path, inherited | variables)
        else:
            with mock.patch.dict(os.environ, inherited | variables, clear=True):
                result = work.run(
                    "ci", "-C", variables.get("GITSTATE_DIRECTORY", "."), variables["GITSTATE_COMMAND"], status=None
                )
            code, log = result.status, result.stdout + result.stderr
        assert code == status, log
        kept = job.get("artifacts", {"paths": [], "reports": {}})
        files = [file for pattern in [*kept["paths"], *kept["reports"].values()] for file in work.path.glob(pattern)]
        self.done[name] = Job(code, log, {file.name: file.read_text() for file in files})
        return self.done[name]

    def _extended(self, name):
        job = self._document[name]
        parents = job.get("extends", [])
        return _merged(*map(self._extended, [parents] if isinstance(parents, str) else parents), job)

    def _admitted(self, job):
        rules, variables = job.get("rules", [{}]), self._seen_by(job)
        for rule in self._document[rules[0]][rules[1]] if isinstance(rules, tuple) else rules:
            condition = re.sub(r"\$(\w+)", lambda name: repr(variables.get(name[1])), rule.get("if", "True"))
            if eval(condition.replace("&&", "and")):
                return _merged(job, rule)
        return None

    def _seen_by(self, job):
        written = self._document.get("variables", {}) | job.get("variables", {})
        return {name: v["value"] if isinstance(v, dict) else v for name, v in written.items()} | self._variables
