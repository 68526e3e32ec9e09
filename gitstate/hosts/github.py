"""GitHub Actions."""

from __future__ import annotations

import json
import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from itertools import groupby
from pathlib import Path
from typing import Any

from gitstate.diagnostics import Diagnostic
from gitstate.hosts.api import Api, expecting
from gitstate.hosts.host import Comment, Event, Host, PullRequest, RequestApi, RequestState
from gitstate.hosts.schedule import Job, Schedule
from gitstate.report.style import safe

_GRANT = "Give the job `permissions: pull-requests: write`."
_MOST_JOBS = 256  # in one matrix
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class GitHub(Host):
    def event(self) -> Event:
        name, head, ref = (self.variable(f"GITHUB_{part}") for part in ("EVENT_NAME", "SHA", "REF"))
        branch = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None
        with expecting(f"The {name} event"):
            payload = json.loads(Path(self.variable("GITHUB_EVENT_PATH")).read_bytes())
            if "pull_request" in payload:
                return self._request_event(payload["pull_request"])
            if name == "merge_group":
                return Event(payload[name]["head_sha"], payload[name]["base_sha"], queued=True)
            if name == "push" and payload.get("deleted"):  # GITHUB_SHA is then the default branch's tip
                return Event(head, branch=payload["ref"].removeprefix("refs/heads/"))
            base = payload["before"] if name == "push" and branch else None
            return Event(head, base, branch, queued=ref.startswith("refs/heads/gh-readonly-queue/"))

    def _request_event(self, pull: dict[str, Any]) -> Event:
        source = (pull["head"]["repo"] or {}).get("full_name")  # null once a fork is deleted
        # Dependabot's runs get no secrets and a read-only token, like a fork's.
        untrusted = source != pull["base"]["repo"]["full_name"] or self.environ.get("GITHUB_ACTOR") == "dependabot[bot]"
        request = PullRequest(int(pull["number"]), pull["base"]["ref"], untrusted, pull["state"] == "closed")
        return Event(pull["head"]["sha"], pull["base"]["sha"], request=request)

    def request_api(self, request: PullRequest) -> RequestApi | None:
        read_only = request.untrusted and self.variable("GITHUB_EVENT_NAME") != "pull_request_target"
        if read_only or not (token := self.environ.get("GITHUB_TOKEN")):
            return None
        repository = f"{self.variable('GITHUB_API_URL')}/repos/{self.variable('GITHUB_REPOSITORY')}"
        return _RequestApi(Api(token, _GRANT), repository, self.variable("GITHUB_GRAPHQL_URL"), request.number)

    def job_url(self) -> str:
        server, repository, run = (self.variable(f"GITHUB_{part}") for part in ("SERVER_URL", "REPOSITORY", "RUN_ID"))
        return f"{server}/{repository}/actions/runs/{run}"

    def summarize(self, markdown: str) -> None:
        self._append("GITHUB_STEP_SUMMARY", markdown)

    def annotate(self, diagnostics: Sequence[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            where = diagnostic.location
            given = {
                "title": f"gitstate: {diagnostic.code}",
                "file": where and where.file,
                "line": where and where.line,
            }
            properties = ",".join(f"{k}={safe(str(v)).translate(_IN_PROPERTY)}" for k, v in given.items() if v)
            text = "\n".join(map(safe, f"{diagnostic.message}\n{diagnostic.remedy}".rstrip().split("\n")))
            print(f"::{diagnostic.severity} {properties}::{text.translate(_IN_MESSAGE)}")

    def output_jobs(self, schedule: Schedule) -> None:
        """A workflow has a fixed number of stages, and the order within a matrix is not promised."""
        flat = schedule.listed if len(schedule.listed) <= _MOST_JOBS else schedule.by_environment()
        by_stage = (list(jobs) for _, jobs in groupby(schedule.connected(), lambda job: job.stage))
        stages = [[_matrix(jobs[at : at + _MOST_JOBS]) for at in range(0, len(jobs), _MOST_JOBS)] for jobs in by_stage]
        outputs = {"matrix": _matrix(flat), "stages": json.dumps(stages), "any": json.dumps(bool(flat))}
        self._append("GITHUB_OUTPUT", "\n".join(f"{name}={value}" for name, value in outputs.items()))

    def output_counts(self, changes: int, destroys: int) -> None:
        self._append("GITHUB_OUTPUT", f"changes={changes}\ndestroys={destroys}")

    @contextmanager
    def plain_log(self) -> Iterator[None]:
        # The runner obeys `##[command]` anywhere in a line, and reads the two streams in no fixed order.
        token = secrets.token_hex(16)
        print(f"::stop-commands::{token}", flush=True)
        with redirect_stderr(sys.stdout):
            yield
        print(f"::{token}::", flush=True)

    def _append(self, file: str, text: str) -> None:
        with Path(self.variable(file)).open("a", encoding="utf-8") as stream:
            stream.write(f"{text}\n")


def _matrix(jobs: Sequence[Job]) -> str:
    return json.dumps({"include": [job.entry for job in jobs]})


class _RequestApi(RequestApi):
    def __init__(self, api: Api, repository: str, graphql: str, number: int) -> None:
        self._api, self._repository, self._graphql, self._number = api, repository, graphql, number
        self._comments = f"{repository}/issues/{number}/comments"

    def state(self) -> RequestState:
        with expecting("The pull request"):
            pull = self._api.call("GET", f"{self._repository}/pulls/{self._number}")
            return RequestState(pull["state"] == "open", pull["head"]["sha"])

    def comments(self) -> list[Comment]:
        with expecting("A comment"):
            found = self._api.pages(self._comments)
            return [Comment(int(each["id"]), each["user"]["login"], each["body"]) for each in found if each["user"]]

    def identity(self) -> str:
        # `GET /user` refuses a workflow's token and an app's.
        with expecting("The token's identity"):
            return str(self._api.call("POST", self._graphql, {"query": "{viewer{login}}"})["data"]["viewer"]["login"])

    def add(self, body: str) -> None:
        self._api.call("POST", self._comments, {"body": body})

    def edit(self, comment: Comment, body: str) -> None:
        self._api.call("PATCH", f"{self._repository}/issues/comments/{comment.id}", {"body": body})
