"""A state that plain Terraform wrote. Nothing of its content gets into a message."""

from __future__ import annotations

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from gitstate.config import Tree
from gitstate.config.terraform.state_blocks import backend_block
from gitstate.diagnostics import Failure, error
from gitstate.sdk import Values
from gitstate.terraform.process.checkout import Toolchain
from gitstate.terraform.process.old_backend import OldBackend

_LOCAL = "terraform.tfstate"


@dataclass(frozen=True, eq=False)
class Stated:
    """An instance that the state has."""

    address: str
    place: tuple[object, ...]  # as `Instance.place`
    type: str
    attributes: Values
    is_deposed: bool


@dataclass(frozen=True)
class RealState:
    instances: list[Stated]
    text: bytes  # without what data sources once read

    @classmethod
    def parse(cls, data: bytes) -> RealState:
        try:
            document = json.loads(data)  # which tells UTF-8 from UTF-16, with or without a BOM
            managed = [resource for resource in document["resources"] if resource["mode"] == "managed"]
            instances = [_stated(resource, each) for resource in managed for each in resource["instances"]]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            remedy = "Give what `state pull` prints in a folder that has one."
            raise Failure(error("no_state", "This is not a Terraform state.", remedy)) from None
        return cls(instances, json.dumps({**document, "resources": managed}).encode())


def selected_workspace(folder: Path) -> str:
    """The one that plain Terraform would use there."""
    noted = _data_folder(folder) / "environment"
    return os.environ.get("TF_WORKSPACE") or (noted.read_text().strip() if noted.is_file() else "") or "default"


def local_state(folder: Path, workspace: str) -> Path:
    return folder / _LOCAL if workspace == "default" else folder / f"{_LOCAL}.d" / workspace / _LOCAL


def has_backend(folder: Path) -> bool:
    """Whether `init` has set one up there."""
    return (_data_folder(folder) / _LOCAL).is_file()


def state_in(program: str, folder: Path, workspace: str) -> RealState:
    if not (data := _own_state(program, folder, workspace)):
        remedy = "Run Terraform's `init` here first, or name a file that holds the state."
        raise Failure(error("no_state", f"There is no state here for the workspace `{workspace}`.", remedy))
    return RealState.parse(data)


def states_of(toolchain: Toolchain, tree: Tree) -> list[Stated]:
    """The instances of the folder's own state, and of the backend's even where the folder is not set up for that."""
    assert tree.terraform
    folder = toolchain.repository.root / tree.folder
    workspace = tree.environment if tree.terraform.workspaces else selected_workspace(folder)
    is_here = has_backend(folder) or local_state(folder, workspace).is_file()
    texts = [_own_state(toolchain.program, folder, workspace)] if is_here else []
    found = [each for text in texts if text for each in RealState.parse(text).instances]
    if not found and backend_block(tree.terraform.code) and not has_backend(folder):
        text = OldBackend(toolchain, tree).pull()
        return RealState.parse(text).instances if text else []
    return found


def _own_state(program: str, folder: Path, workspace: str) -> bytes:
    """Of the user's own folder. Only Terraform can read one that is in a backend, or encrypted."""
    local = local_state(folder, workspace)
    if not has_backend(folder) and local.is_file() and b'"encrypted_data"' not in (data := local.read_bytes()):
        return data
    return _pulled(program, folder, workspace).strip()


def _pulled(program: str, folder: Path, workspace: str) -> bytes:
    chosen = {} if workspace == selected_workspace(folder) else {"TF_WORKSPACE": workspace}
    command = [program, "state", "pull", "-no-color"]
    done = subprocess.run(command, cwd=folder, env=os.environ | chosen, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        message = f"`{Path(program).name} state pull` failed.\n{done.stderr.decode(errors='replace').strip()}"
        raise Failure(error("no_state", message, "Run its `init` here first, or name a file that holds the state."))
    return done.stdout


def _data_folder(folder: Path) -> Path:
    return folder / (os.environ.get("TF_DATA_DIR") or ".terraform")


def _stated(resource: Values, instance: Values) -> Stated:
    place = resource.get("module", ""), resource["type"], resource["name"], instance.get("index_key")
    key = "" if place[3] is None else f"[{json.dumps(place[3], ensure_ascii=False)}]"
    address, is_deposed = ".".join(filter(None, place[:3])) + key, "deposed" in instance
    return Stated(address + " (deposed)" * is_deposed, place, resource["type"], {**instance["attributes"]}, is_deposed)
