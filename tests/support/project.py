"""A real git repository with a gitstate project in it, driven through the command line."""

import contextlib
import io
import json
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

HEADER = "version: 1\nproject: shop\nproviders:\n  aws: {region: us-east-1}\n"


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def document(self):
        return json.loads(self.stdout)

    @property
    def changes(self):
        """Each change as "ACTION ADDRESS", in the listed order."""
        return [f"{change['action']} {change['address']}" for change in self.document["changes"]]

    def change(self, action, address):
        (found,) = [c for c in self.document["changes"] if (c["action"], c["address"]) == (action, address)]
        return found

    def codes(self, severity="error"):
        return [d["code"] for d in self.document["diagnostics"] if d["severity"] == severity]


class Project:
    def __init__(self, path: Path):
        self.path = path

    @classmethod
    def init(cls, path):
        path.mkdir(parents=True, exist_ok=True)
        project = cls(path)
        project.git("init", "--quiet", "--initial-branch=main")
        return project

    def clone(self, path, *options):
        self.git("clone", "--quiet", *options, self.path.as_uri(), str(path))
        return Project(path)

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Write path -> text (dedented), bytes, JSON data, or None to remove it."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            if not isinstance(content, str | bytes):
                content = json.dumps(content, indent=1)
            file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())

    def commit_files(self, files, message="Change config"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def commit(self, resources="", top="", header=HEADER, path="gitstate.yaml"):
        """Commit a config whose `resources` are YAML text or a mapping; `top` is more top-level YAML."""
        body = textwrap.dedent(resources) if isinstance(resources, str) else json.dumps(resources, indent=1)
        text = (
            header + textwrap.dedent(top).strip("\n") + "\nresources:\n" + textwrap.indent(body.strip() or "{}", "  ")
        )
        return self.commit_files({path: text + "\n"})

    def run(self, *arguments, status=0, folder="."):
        """Run the command line in this process, which spares each test a second of imports."""
        from gitstate.cli import run

        stdout, stderr = io.StringIO(), io.StringIO()
        with (
            contextlib.chdir(self.path / folder),
            contextlib.redirect_stdout(stdout),
            contextlib.redirect_stderr(stderr),
        ):
            result = Result(run([str(argument) for argument in arguments]), stdout.getvalue(), stderr.getvalue())
        assert status is None or result.status == status, f"exit {result.status}\n{result.stdout}\n{result.stderr}"
        return result

    def spawn(self, *arguments, **options):
        """Start the command line as a process of its own."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-m", "gitstate", *arguments], cwd=self.path, **pipes | options)

    def reconcile(self, *arguments, **options):
        return self.run("reconcile", *arguments, "--yes", "--format", "json", **options)

    def plan(self, *arguments, **options):
        return self.run("reconcile", *arguments, "--dry-run", "--format", "json", **options)

    def apply(self, resources="", top="", *, status=0, **options):
        """Commit, then reconcile."""
        self.commit(resources, top, **options)
        return self.reconcile(status=status)
