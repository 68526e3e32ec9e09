"""The backend that a root module had before gitstate ran it, reached from a folder that has no other code."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path

from gitstate.config import Tree
from gitstate.config.terraform.state_blocks import backend_block
from gitstate.config.terraform.syntax import Block
from gitstate.diagnostics import Failure, error
from gitstate.terraform.process import program
from gitstate.terraform.process.checkout import Toolchain
from gitstate.terraform.process.variables import expression

_LOCK_TIMEOUT = "-lock-timeout=2m"


class OldBackend:
    def __init__(self, toolchain: Toolchain, tree: Tree) -> None:
        assert tree.terraform
        self._toolchain, self._folder = toolchain, toolchain.scratch.fresh()
        self._environment = program.environment(toolchain.scratch.path)
        if tree.terraform.workspaces:
            self._environment["TF_WORKSPACE"] = tree.environment
        self._folder.mkdir()
        (self._folder / "main.tf").write_text(_settings(tree, toolchain.repository.root), errors="surrogateescape")
        self._run("init", "-no-color")

    def pull(self) -> bytes:
        """Empty if it has no state."""
        return self._run("state", "pull", "-no-color").strip()

    def push(self, state: object) -> None:
        """Under the backend's lock. Terraform refuses it unless it follows the state that is there."""
        (path := self._folder / "pushed.json").write_text(json.dumps(state))
        self._run("state", "push", "-no-color", _LOCK_TIMEOUT, str(path))

    def _run(self, *arguments: str) -> bytes:
        command, pipes = [self._toolchain.program, *arguments], {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with self._toolchain.scratch.spawn(command, cwd=self._folder, env=self._environment, **pipes) as process:
            output, said = process.communicate()
        if process.returncode:
            name = " ".join([Path(self._toolchain.program).name, *arguments[: arguments.index("-no-color")]])
            message = f"The outputs are not published: `{name}` failed.\n{said.decode(errors='replace').strip()[:4000]}"
            remedy = "What the `backend` block leaves out goes under `backend`, in the `terraform` section."
            raise Failure(error("not_published", message, remedy))
        return output


def _settings(tree: Tree, top: Path) -> str:
    """The code's own `backend` and `encryption`, with what gitstate.yaml adds."""
    assert tree.terraform
    code, given = tree.terraform.code, tree.terraform.states.backend
    block = backend_block(code) or Block("backend", ("local",))
    nested = {name: value for name, value in given.items() if name == "workspaces" and isinstance(value, dict)}
    arguments = {**block.arguments, **{name: expression(value) for name, value in given.items() if name not in nested}}
    if block.labels == ("local",):  # its paths start from the real folder
        for name, default in (("path", "terraform.tfstate"), ("workspace_dir", "terraform.tfstate.d")):
            if path := given.get(name) or (block.literal(name) if name in block.expressions else default):
                arguments[name] = expression(os.path.join(top, tree.folder, path))
    inner = [_text(each) for each in block.blocks if each.kind not in nested]
    inner += [_braces(name, {n: expression(v) for n, v in values.items()}, []) for name, values in nested.items()]
    sections = (section for module, section in code.unnamed("terraform") if not module.call)
    encryption = [_text(each) for section in sections for each in section.nested("encryption")]
    return _braces("terraform", {}, [_braces(_header(block), arguments, inner), *encryption])


def _text(block: Block) -> str:
    return _braces(_header(block), dict(block.arguments), list(map(_text, block.blocks)))


def _header(block: Block) -> str:
    return " ".join([block.kind, *map(expression, block.labels)])


def _braces(header: str, arguments: dict[str, str], blocks: list[str]) -> str:
    return "\n".join([f"{header} {{", *(f"{name} = {text}" for name, text in arguments.items()), *blocks, "}\n"])
