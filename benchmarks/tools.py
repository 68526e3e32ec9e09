"""How each tool is given the mix, and its command for each piece of work."""

from __future__ import annotations

import sys
from pathlib import Path

from benchmarks import configs, process
from benchmarks.mix import mix

ROOT = Path(__file__).resolve().parents[1]


class Tool:
    """`commands` has those of apply, plan, change, narrow (a change that reads no more than it must) and destroy."""

    commands: dict[str, list[str]]

    def __init__(self, folder: Path, size: int) -> None:
        self.folder, self.size = folder, size

    def declare(self, revision: int) -> None:
        raise NotImplementedError


class Gitstate(Tool):
    def __init__(self, folder: Path, size: int) -> None:
        super().__init__(folder, size)
        process.run(["git", "init", "--quiet"], folder)
        program = str(Path(sys.executable).with_name("gitstate"))
        reconcile = [program, "reconcile", "--yes"]
        self.commands = {
            "apply": reconcile,
            "plan": [program, "plan", "--detailed-exitcode"],
            "change": reconcile,
            "narrow": [*reconcile, "--changed"],
            "destroy": [program, "destroy", "--yes"],
        }

    def declare(self, revision: int) -> None:
        (self.folder / "gitstate.yaml").write_text(configs.gitstate_yaml(mix(self.size, revision)))
        process.run(["git", "add", "."], self.folder)
        author = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        process.run(["git", *author, "commit", "--quiet", "--message", f"Revision {revision}"], self.folder)


class OpenTofu(Tool):
    def __init__(self, folder: Path, size: int, parallelism: int | None = None) -> None:
        super().__init__(folder, size)
        self.declare(0)
        process.run(["tofu", "init", "-no-color"], folder)
        common = ["-no-color", "-input=false", *([f"-parallelism={parallelism}"] if parallelism else [])]
        apply = ["tofu", "apply", "-auto-approve", *common]
        self.commands = {
            "apply": apply,
            "plan": ["tofu", "plan", "-detailed-exitcode", *common],
            "change": apply,
            "narrow": [*apply, "-refresh=false"],
            "destroy": [*apply, "-destroy"],
        }

    def declare(self, revision: int) -> None:
        (self.folder / "main.tf").write_text(configs.main_tf(mix(self.size, revision)))


class Floor(Tool):
    def __init__(self, folder: Path, size: int, prefix: str = "bench") -> None:
        super().__init__(ROOT, size)
        self._prefix = prefix

    def declare(self, revision: int) -> None:
        script, arguments = [sys.executable, "-m", "benchmarks.floor"], [str(self.size), str(revision), self._prefix]
        works = {"apply": "apply", "plan": "plan", "narrow": "change", "destroy": "destroy"}
        self.commands = {work: [*script, name, *arguments] for work, name in works.items()}
