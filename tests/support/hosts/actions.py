"""Runs GitHub workflows and action.yml. Every `run` step is real; other people's actions are stood in for."""

import json
import os
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from urllib.parse import unquote

import pytest
import yaml

from tests.support.hosts.forge import ROOT, TOKEN, bash

_PART = re.compile(r"'[^']*'|!cancelled\(\)|fromJSON\(|[a-z][\w.-]*|&&|\|\|")


@dataclass
class Job:
    status: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict = field(default_factory=dict)

    @property
    def commands(self):
        """Those that the runner would obey, in either of its two forms, as (name, properties, message)."""
        found, resume = [], None
        for line in re.split("[\r\n]", self.log):
            command = re.match(r"\s*::([\w-]+) ?(.*?)::(.*)", line) or re.search(r"##\[([\w-]+) ?(.*?)](.*)", line)
            if command and resume:
                resume = None if command[1] == resume else resume
            elif command and command[1] == "stop-commands":
                resume = command[3]
            elif command:
                properties = {k: unquote(v) for k, v in re.findall("([a-z]+)=([^,]*)", command[2])}
                found.append((command[1], properties, unquote(command[3])))
        return found


class _Array(list):
    def __getitem__(self, index):
        return super().__getitem__(index) if index < len(self) else None


def evaluate(expression, contexts):
    def lookup(path):
        value = contexts
        for name in path.split("."):
            value = value.get(name, "") if isinstance(value, dict) else ""
        return value

    def translate(part):
        fixed = {"&&": "and", "||": "or", "fromJSON(": "loads(", "!cancelled()": "True"}
        return fixed.get(part[0]) or (part[0] if part[0][0] == "'" else repr(lookup(part[0])))

    return eval(
        _PART.sub(translate, expression),
        {"loads": lambda text: _Array(value) if isinstance(value := json.loads(text), list) else value},
    )


def expand(value, contexts):
    if isinstance(value, dict):
        return {name: expand(item, contexts) for name, item in value.items()}
    if isinstance(value, str) and (whole := re.fullmatch(r"\$\{\{ ([^}]*) }}", value)):
        return evaluate(whole[1], contexts)
    assert "${{" not in str(value), "no expression is pasted into other text, and so none into a script"
    return value


class Event:
    def __init__(self, forge, name, base="", head="", source="org/infra", state="open"):
        self.forge, self.name, self.artifacts, self.action = forge, name, {}, ROOT
        sample = Path(__file__).with_name("events") / f"{name.removesuffix('_target')}.json"
        self.text = Template(sample.read_text()).substitute(base=base, head=head, source=source, state=state)
        self.github = {
            "event_name": name,
            "event": json.loads(self.text),
            "sha": base if name == "pull_request_target" else head,
            "ref": "refs/pull/7/merge" if name == "pull_request" else "refs/heads/main",
            "token": TOKEN,
            "repository": "org/infra",
            "actor": "someone",
        }
        self._is_fork = source != "org/infra"

    def run(self, workflow, name, needs=None, **matrix):
        """One job of a file in ci/github: a result for each entry of its matrix that agrees with `matrix`."""
        document = yaml.safe_load((ROOT / "ci/github" / workflow).read_text())
        job = document["jobs"][name]
        needs, wanted = needs or {}, job.get("needs", [])
        assert self.name in document[True]  # YAML's `on` is True
        assert list(needs) == ([wanted] if isinstance(wanted, str) else wanted)
        return self._each(job, {"github": self.github, "needs": {k: _needed(v) for k, v in needs.items()}}, matrix)

    def _each(self, job, contexts, matrix):
        if "if" in job and not evaluate(job["if"], contexts):
            return []
        axes = expand(job.get("strategy", {}).get("matrix", {"include": [{}]}), contexts)
        entries = axes["include"] if "include" in axes else [{k: v} for k, values in axes.items() for v in values]
        assert 0 < len(entries) <= 256, "GitHub fails a job whose matrix is empty or too large"
        if "uses" not in job:
            return [self._job(job, contexts | {"matrix": each}) for each in entries if matrix.items() <= each.items()]
        called = yaml.safe_load((ROOT / "ci/github" / Path(job["uses"]).name).read_text())["jobs"].values()
        calls = ({"github": self.github, "inputs": expand(job["with"], {"matrix": each})} for each in entries)
        return [result for call in calls for inner in called for result in self._each(inner, call, matrix)]

    def call(self, *arguments, status=0, checkout=None, **variables):
        """`gitstate ci` alone, in this process."""
        folder = self.forge.scratch()
        clone = self.forge.check_out(folder / "work", checkout or self.github["sha"])
        with pytest.MonkeyPatch.context() as patch:
            for name, value in (self._variables(folder) | {"GITHUB_TOKEN": TOKEN} | variables).items():
                patch.setenv(name, value)
            result = clone.run("ci", *arguments, status=status)
        return Job(result.status, result.stdout + result.stderr, (folder / "summary").read_text(), _outputs(folder))

    def install(self, home):
        """In place of the action's own installation, which is slow."""
        (home / "path").mkdir(parents=True)
        (home / "path/gitstate").symlink_to(Path(sys.executable).with_name("gitstate"))

    def _job(self, job, contexts):
        folder, result, steps = self.forge.scratch(), Job(), {}
        work, credentials = folder / "work", {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}
        self.install(folder / "gitstate")
        for step in job["steps"]:
            if result.status or ("if" in step and not evaluate(step["if"], contexts)):
                continue
            action, given = step["uses"].partition("@")[0], expand(step.get("with", {}), contexts)
            if action == "actions/checkout":
                self.forge.check_out(work, given.get("ref", self.github["sha"]))
            elif action == "aws-actions/configure-aws-credentials":
                assert not self._is_fork, "a fork must get no role"
                credentials = {}
            elif action == "actions/upload-artifact":
                self.artifacts[given["name"]] = given["path"], (work / given["path"]).read_bytes()
            elif action == "actions/download-artifact":
                path, content = self.artifacts[given["name"]]
                (work / path).write_bytes(content)
            else:
                assert action == "YOUR-ORG/gitstate"
                result = self._action(folder, given, os.environ | credentials)
                steps[step.get("id")] = {"outputs": result.outputs}
        result.outputs = expand(job["outputs"], {"steps": steps}) if "outputs" in job else result.outputs
        return result

    def _action(self, folder, given, environment):
        action, result = yaml.safe_load((ROOT / "action.yml").read_text()), Job()
        contexts = {"github": self.github, "steps": {"python": {"outputs": {"python-path": sys.executable}}}}
        assert given.keys() <= action["inputs"].keys()
        contexts["inputs"] = {name: expand(spec.get("default"), contexts) for name, spec in action["inputs"].items()}
        contexts["inputs"] |= given
        for step in action["runs"]["steps"]:
            if "run" in step and not result.status:
                variables = environment | self._variables(folder) | _as_text(expand(step["env"], contexts))
                result.status, log = bash(expand(step["run"], contexts), folder / "work", variables)
                result.log += log
                result.summary += (folder / "summary").read_text()
                contexts["steps"][step.get("id")] = {"outputs": _outputs(folder)}
        result.outputs = {name: expand(spec["value"], contexts) for name, spec in action["outputs"].items()}
        return result

    def _variables(self, folder):
        for name, text in {"event": self.text, "summary": "", "output": ""}.items():
            (folder / name).write_text(text)
        variables = {
            **{name.upper(): self.github[name] for name in ("event_name", "sha", "ref", "repository", "actor")},
            "EVENT_PATH": folder / "event",
            "STEP_SUMMARY": folder / "summary",
            "OUTPUT": folder / "output",
            "API_URL": self.forge.url,
            "GRAPHQL_URL": f"{self.forge.url}/graphql",
            "SERVER_URL": self.forge.url,
            "ACTIONS": "true",
            "ACTION_PATH": self.action,
            "PATH": folder / "path",
            "RUN_ID": 99,
        }
        return {f"GITHUB_{name}": str(value) for name, value in variables.items()} | {"RUNNER_TEMP": str(folder)}


def _needed(done):
    """One job, or those of a matrix."""
    if isinstance(done, Job):
        return {"outputs": done.outputs}
    return {"result": "skipped" if not done else "failure" if any(job.status for job in done) else "success"}


def _as_text(variables):
    return {name: json.dumps(value) if isinstance(value, bool) else value for name, value in variables.items()}


def _outputs(folder):
    return dict(line.split("=", 1) for line in (folder / "output").read_text().splitlines())
