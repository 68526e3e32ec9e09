"""A real git repository with a gitstate project in it, driven through the command line."""

from __future__ import annotations

import contextlib
import io
import json
import subprocess
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from gitstate import cli
from gitstate.sdk import Values


def require(holds: object, complaint: str) -> None:
    """An `assert` that `python -O` keeps."""
    if not holds:
        raise AssertionError(complaint)


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def document(self) -> Any:
        return json.loads(self.stdout)

    @property
    def changes(self) -> list[str]:
        """Each change as "ACTION ADDRESS", in the listed order."""
        return [f"{change['action']} {change['address']}" for change in self.document["changes"]]

    def change(self, action: str, address: str) -> Any:
        (found,) = [c for c in self.document["changes"] if (c["action"], c["address"]) == (action, address)]
        return found

    def codes(self, severity: str = "error") -> list[str]:
        return [d["code"] for d in self.document["diagnostics"] if d["severity"] == severity]


class Project:
    header = ""  # of each config that `commit` writes

    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def init(cls, path: Path) -> Self:
        path.mkdir(parents=True, exist_ok=True)
        project = cls(path)
        project.git("init", "--quiet", "--initial-branch=main")
        return project

    def git(self, *arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=self.path, capture_output=True, text=True)
        require(done.returncode == 0, done.stderr)
        return done.stdout.strip()

    def write(self, files: Mapping[str, Any]) -> None:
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

    def commit_files(self, files: Mapping[str, Any], message: str = "Change config") -> str:
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def commit(
        self, resources: str | Values = "", top: str = "", header: str | None = None, path: str = "gitstate.yaml"
    ) -> str:
        """Commit a config whose `resources` are YAML text or a mapping; `top` is more top-level YAML."""
        body = textwrap.dedent(resources) if isinstance(resources, str) else json.dumps(resources, indent=1)
        start = (self.header if header is None else header) + textwrap.dedent(top).strip("\n")
        return self.commit_files({path: f"{start}\nresources:\n{textwrap.indent(body.strip() or '{}', '  ')}\n"})

    def run(self, *arguments: object, status: int | None = 0, folder: str = ".") -> Result:
        """Run the command line in this process, which spares each run a second of imports."""
        stdout, stderr = io.StringIO(), io.StringIO()
        with (
            contextlib.chdir(self.path / folder),
            contextlib.redirect_stdout(stdout),
            contextlib.redirect_stderr(stderr),
        ):
            result = Result(cli.run([str(argument) for argument in arguments]), stdout.getvalue(), stderr.getvalue())
        complaint = f"`gitstate {' '.join(map(str, arguments))}` exited with {result.status}, not {status}"
        require(status in (None, result.status), f"{complaint}:\n{result.stdout}\n{result.stderr}")
        return result

    def reconcile(self, *arguments: object, **options: Any) -> Result:
        return self.run("reconcile", *arguments, "--yes", "--format", "json", **options)
