"""A copy of a fetched repository, and the edits that a team would make to it."""

from __future__ import annotations

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from gitstate.config.terraform import hcl

_WHO = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
_LOCAL = 'terraform {\n  backend "local" {}\n}\n'
_IGNORED = ".terraform/\n.terraform.lock.hcl\n*.tfstate*\n"


@dataclass(frozen=True)
class Copy:
    top: Path
    root: Path

    @classmethod
    def of(cls, fetched: Path, folder: str, top: Path) -> Copy:
        """With its state in its folder. Its lock files would ask for the registry's builds of the providers."""
        shutil.copytree(fetched, top, symlinks=True, ignore=shutil.ignore_patterns(".git", ".terraform.lock.hcl"))
        copy = cls(top, top / folder)
        (copy.root / "backend_override.tf").write_text(_LOCAL)
        copy.git("init", "--quiet", "--initial-branch=main")
        (top / ".git/info/exclude").write_text(_IGNORED)
        copy.git("init", "--quiet", "--bare", "--initial-branch=main", f"{top}.git")
        copy.git("remote", "add", "origin", f"{top}.git")
        copy.git("add", "--force", "--all")
        copy.commit("Import")
        return copy

    def clone(self, top: Path) -> Copy:
        self.git("clone", "--quiet", f"{self.top}.git", str(top))
        return Copy(top, top / self.root.relative_to(self.top))

    def git(self, *arguments: str) -> None:
        subprocess.run(["git", *_WHO, *arguments], cwd=self.top, check=True, capture_output=True)

    def commit(self, message: str) -> None:
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "-m", message)
        self.git("push", "--quiet", "origin", "main")

    def rename(self, address: str, name: str) -> None:
        kind, old = map(re.escape, address.split("."))
        for path in self.root.glob("*.tf"):
            text = re.sub(rf'(?m)^((?:resource +)?"?{kind}"? +)"{old}"', rf'\1"{name}"', path.read_text())
            path.write_text(re.sub(rf"(?<![\w.])({kind}\.){old}(?![\w-])", rf"\g<1>{name}", text))

    def remove(self, address: str, folder: str) -> None:
        """The outputs that refer to it become null, and a file that is left with no block goes."""
        steps = address.split(".")
        for path in (self.root / folder).glob("*.tf"):
            source = path.read_bytes()
            for block in reversed(hcl.parse(source).blocks):
                start, end = block.span
                if steps in ([block.kind, *block.labels], list(block.labels)) and block.kind != "data":
                    source = source[:start] + source[end:]
                elif block.kind == "output" and any(value.reads(*steps) for _, value in block.walk()):
                    source = b'%soutput "%s" { value = null }%s' % (
                        source[:start],
                        block.labels[0].encode(),
                        source[end:],
                    )
            path.write_bytes(source) if hcl.parse(source).blocks else path.unlink()

    def allow_destroy(self) -> bool:
        """Whether there was a `prevent_destroy` to take out."""
        texts = {path: path.read_text() for path in self.top.rglob("*.tf") if ".terraform" not in path.parts}
        edited = {path: re.sub(r"(prevent_destroy\s*=\s*)true", r"\1false", text) for path, text in texts.items()}
        return bool([path.write_text(text) for path, text in edited.items() if text != texts[path]])
