"""A bare repository with one pull request, and the comment APIs of both hosts on loopback."""

import itertools
import json
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs

from tests.support.project import Project

ROOT = Path(__file__).parents[3]
TOKEN = "the-token-of-the-job"
JOB_TOKEN = "what-gitlab-gives-every-job"
BOT = {"login": "github-actions[bot]", "id": 41}
PERSON = {"login": "someone", "id": 5}
ZERO = "0" * 40


class Forge:
    def __init__(self, project, folder):
        self.project, self._folder, self._numbers = project, folder, itertools.count(1)
        self.remote = Project(folder / "remote.git")
        project.git("init", "--quiet", "--bare", "--initial-branch=main", str(self.remote.path))
        self.remote.git("config", "uploadpack.allowAnySHA1InWant", "true")
        project.git("remote", "add", "origin", self.remote.path.as_uri())
        self.comments, self.calls, self.head, self.is_open, self.read_only = [], [], None, True, False
        self._server = HTTPServer(("127.0.0.1", 0), _Handler)
        self._server.forge = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def push(self, branch="main"):
        """Returns the branch's commits before and after."""
        before = self.remote.git("for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}") or ZERO
        self.project.git("push", "--quiet", "--force", "origin", f"HEAD:refs/heads/{branch}")
        after = self.project.git("rev-parse", "HEAD")
        self.head = self.head if branch == "main" else after
        return before, after

    def scratch(self):
        folder = self._folder / f"job-{next(self._numbers)}"
        folder.mkdir()
        return folder

    def check_out(self, folder, commit):
        """One commit and no branch, as both hosts do."""
        clone = Project.init(folder)
        clone.git("remote", "add", "origin", self.remote.path.as_uri())
        clone.git("fetch", "--quiet", "--depth=1", "origin", commit)
        clone.git("checkout", "--quiet", "--detach", commit)
        return clone

    def say(self, body, user=PERSON):
        self.comments.append({"id": len(self.comments) + 1, "body": body, "user": user, "author": user})
        return self.comments[-1]

    def ours(self):
        return [comment["body"] for comment in self.comments if comment["user"] is BOT]

    def answer(self, method, path, query, body):
        route = f"{method} {re.sub(r'^/repos/org/infra|^/api/v4(/projects/3)?', '', path)}"
        self.calls.append(route)
        if route == "POST /graphql":
            return 200, {"data": {"viewer": {"login": BOT["login"]}}}, {}
        if route == "GET /user" and path != "/user":
            return 200, BOT, {}
        if route == "GET /pulls/7":
            return 200, {"state": "open" if self.is_open else "closed", "head": {"sha": self.head}}, {}
        if route == "GET /merge_requests/7":
            return 200, {"state": "opened" if self.is_open else "merged", "sha": self.head}, {}
        if route in ("GET /issues/7/comments", "GET /merge_requests/7/notes"):
            size, page = min(int(query.get("per_page", [20])[0]), 100), int(query.get("page", [1])[0])
            more = page * size < len(self.comments)
            link = {"Link": f'<{self.url}{path}?per_page={size}&page={page + 1}>; rel="next"'} if more else {}
            return 200, self.comments[(page - 1) * size : page * size], link
        if self.read_only:
            return 403, {"message": "Resource not accessible by integration"}, {}
        if body and len(body["body"]) > 65_536:
            return 422, {"message": "Body is too long"}, {}
        if route in ("POST /issues/7/comments", "POST /merge_requests/7/notes"):
            return 201, self.say(body["body"], BOT), {}
        if edited := re.fullmatch(r"(?:PATCH /issues/comments|PUT /merge_requests/7/notes)/(\d+)", route):
            self.comments[int(edited[1]) - 1].update(body)  # a token that may write can edit anyone's
            return 200, self.comments[int(edited[1]) - 1], {}
        return 404, {"message": "Not Found"}, {}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        status, answer, headers = 401, {"message": "Bad credentials"}, {}
        may_read = self.command == "GET" and self.headers["JOB-TOKEN"] == JOB_TOKEN
        if may_read or self.headers["Authorization"] == f"Bearer {TOKEN}":
            status, answer, headers = self.server.forge.answer(self.command, path, parse_qs(query), body)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_PATCH = do_PUT = do_GET

    def log_message(self, *_):
        pass


def bash(script, folder, environment):
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    cached = {"PYTHONDONTWRITEBYTECODE": ""}  # or each step would compile gitstate again
    done = subprocess.run(command, cwd=folder, env=environment | cached, **pipes)
    assert not (folder / "pwned").exists() and TOKEN not in done.stdout and "Traceback" not in done.stdout, done.stdout
    return done.returncode, done.stdout
