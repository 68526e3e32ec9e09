"""GitLab CI. What a job hands on, it writes to files that the template names as artifacts."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gitstate.diagnostics import Diagnostic
from gitstate.hosts.api import Api, expecting
from gitstate.hosts.host import Comment, Event, Host, PullRequest, RequestApi, RequestState
from gitstate.hosts.schedule import Job, Schedule

_MOST_JOBS = 400  # GitLab.com's free tier allows 500, in this pipeline and all other active ones together
_MOST_NEEDS = 50
_IDLE = {"script": ["exit 0"], "variables": {"GIT_STRATEGY": "none"}}
_GRANT = "Set GITLAB_TOKEN to a token with the `api` scope and the Reporter role. A job's own token can't write notes."
_GRANT_READING = "This GitLab doesn't let a job's own token read the request. Set GITLAB_TOKEN to one that can."


class GitLab(Host):
    def event(self) -> Event:
        # CI_PIPELINE_SOURCE is no guide: in a child pipeline it says only that there is a parent.
        head = self.variable("CI_COMMIT_SHA")
        if not self.environ.get("CI_MERGE_REQUEST_IID"):
            branch, before = self.environ.get("CI_COMMIT_BRANCH"), self.environ.get("CI_COMMIT_BEFORE_SHA", "")
            pushed = before.strip("0") or self.environ.get("CI_PIPELINE_SOURCE") == "push"
            return Event(head, before if branch and pushed else None, branch)
        if self.environ.get("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train":
            return Event(head, f"{head}~1", queued=True)
        number, project, source, target, base = (
            self.variable(f"CI_MERGE_REQUEST_{name}")
            for name in ("IID", "PROJECT_ID", "SOURCE_PROJECT_ID", "TARGET_BRANCH_NAME", "DIFF_BASE_SHA")
        )
        in_fork = project != self.variable("CI_PROJECT_ID")
        with expecting("CI_MERGE_REQUEST_IID"):
            request = PullRequest(int(number), None if in_fork else target, untrusted=source != project)
        # In a merged results pipeline the commit is a merge, and only this variable names the branch's own.
        return Event(self.environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or head, base, request=request)

    def request_api(self, request: PullRequest) -> RequestApi | None:
        token = self.environ.get("GITLAB_TOKEN")
        return self._through(Api(token, _GRANT), request) if token else None

    def request_state(self, request: PullRequest) -> RequestState | None:
        if self.environ.get("GITLAB_TOKEN") or not (token := self.environ.get("CI_JOB_TOKEN")):
            return super().request_state(request)
        return self._through(Api(token, _GRANT_READING, "JOB-TOKEN", ""), request).state()

    def _through(self, api: Api, request: PullRequest) -> RequestApi:
        root, project = self.variable("CI_API_V4_URL"), self.variable("CI_MERGE_REQUEST_PROJECT_ID")
        return _RequestApi(api, root, f"{root}/projects/{project}/merge_requests/{request.number}")

    def job_url(self) -> str:
        return self.variable("CI_JOB_URL")

    def summarize(self, markdown: str) -> None:
        self._write("gitstate-summary.md", markdown)

    def annotate(self, diagnostics: Sequence[Diagnostic]) -> None:
        self._write("gitstate-quality.json", json.dumps([_finding(each) for each in diagnostics if each.location]))

    def output_jobs(self, schedule: Schedule) -> None:
        """A child pipeline, as JSON, which is also YAML. GitLab refuses one without jobs."""
        if len(jobs := _definitions(schedule.apart())) > _MOST_JOBS:
            jobs = _definitions(schedule.fewest())
        nothing = {"nothing is affected": _IDLE}
        always = {"workflow": {"rules": [{"when": "always"}]}}  # or a merge request's child pipeline gets no jobs
        self._write("gitstate-pipeline.yml", json.dumps(always | (jobs or nothing), indent=2))

    def output_counts(self, changes: int, destroys: int) -> None:
        """Nothing could use it: GitLab settles which jobs run before any of them does."""

    def _write(self, name: str, text: str) -> None:
        file = Path(self.variable("CI_PROJECT_DIR"), name)
        file.unlink(missing_ok=True)  # the branch may have a link by this name
        file.write_text(f"{text}\n", encoding="utf-8")


def _definitions(jobs: Sequence[Job]) -> dict[str, Any]:
    """`needs` holds back only a failed job's own consumers, where GitLab's stages would hold back all later jobs."""
    defined: dict[str, Any] = {}
    for job in jobs:
        needs = list(job.needs)
        while len(needs) > _MOST_NEEDS:  # an idle job stands for some of them
            gate = f"before {job.name} ({len(needs)})"
            defined[gate] = _IDLE | _needing(needs[:_MOST_NEEDS])
            needs = [*needs[_MOST_NEEDS:], gate]
        variables = {"GITSTATE_DIRECTORY": {"value": job.directory, "expand": False}, "GITSTATE_ENV": job.environment}
        defined[job.name] = {"extends": ".gitstate-each", "variables": variables} | _needing(needs)
    return defined


def _needing(names: Sequence[str]) -> dict[str, Any]:
    """The user's rules may leave a job out of the pipeline."""
    return {"needs": [{"job": name, "artifacts": False, "optional": True} for name in names]} if names else {}


def _finding(diagnostic: Diagnostic) -> dict[str, Any]:
    """An entry of a code quality report."""
    where = diagnostic.location
    return {
        "description": f"{diagnostic.message} {diagnostic.remedy}".strip(),
        "check_name": f"gitstate/{diagnostic.code}",
        "fingerprint": hashlib.sha256(ascii((diagnostic.code, diagnostic.message, str(where))).encode()).hexdigest(),
        "severity": "blocker" if diagnostic.severity == "error" else "minor",
        "location": where and {"path": where.file, "lines": {"begin": where.line or 1}},
    }


class _RequestApi(RequestApi):
    def __init__(self, api: Api, root: str, request: str) -> None:
        self._api, self._root, self._request = api, root, request

    def state(self) -> RequestState:
        with expecting("The merge request"):
            request = self._api.call("GET", self._request)
            return RequestState(request["state"] not in ("closed", "merged"), request["sha"])

    def comments(self) -> list[Comment]:
        with expecting("A note"):
            notes = self._api.pages(f"{self._request}/notes")
            return [Comment(int(note["id"]), str(note["author"]["id"]), note["body"]) for note in notes]

    def identity(self) -> str:
        with expecting("The token's identity"):
            return str(self._api.call("GET", f"{self._root}/user")["id"])

    def add(self, body: str) -> None:
        self._api.call("POST", f"{self._request}/notes", {"body": body})

    def edit(self, comment: Comment, body: str) -> None:
        self._api.call("PUT", f"{self._request}/notes/{comment.id}", {"body": body})
