"""The remote modules that Terraform's `init` has left in the folder."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.pins import pin_for
from gitstate.config.terraform.root_module import RootModule
from gitstate.history.files import Files
from gitstate.terraform.assess.folder import DiskStore, Folder

_WORD = re.compile(r"\w+")
_EXACT = re.compile(r"=? *v?(\d+\.\d+\.\d+\S*)")


def with_installed(folder: Folder, module: RootModule) -> Code:
    """A copy that is not of the source and version which the code now asks for stays closed."""
    here, code = folder.top / folder.path, module.code
    listed = _listed(here) if code.closed else {}
    while listed:
        folders = {call: (here / each["Dir"]).resolve() for call, each in listed.items()}
        inside = {call: path for call, path in folders.items() if path.is_relative_to(folder.top) and path.is_dir()}
        paths = {call: path.relative_to(folder.top).as_posix() for call, path in inside.items()}
        opened = Code(
            Files(DiskStore(folder.top, here)), code.folder, module.var_files, code.is_tofu, paths, code.given
        )
        calls = opened.named("module")
        stale = [call for call in listed if call in calls and not _is_current(opened, call, listed[call])]
        stale += [each.call for each in opened.modules if each.call in listed and not each.files and each.call]
        if not stale:
            return opened
        listed = {call: each for call, each in listed.items() if call not in stale}
    return code


def _listed(here: Path) -> dict[str, dict[str, Any]]:
    manifest = here / (os.environ.get("TF_DATA_DIR") or ".terraform") / "modules" / "modules.json"
    try:
        entries = json.loads(manifest.read_bytes())["Modules"]
        usable = (each for each in entries if each["Key"] and isinstance(each["Dir"], str))
        return {f"module.{each['Key'].replace('.', '.module.')}": each for each in usable}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def _is_current(code: Code, name: str, entry: dict[str, Any]) -> bool:
    """Terraform notes a source in its full form, which only adds words."""
    call = code.definitions[name].block
    pin = pin_for(code.module_pins, name, call)
    exact = _EXACT.fullmatch((pin.version if pin else call.literal("version")) or "")
    asked, noted = (iter(_WORD.findall(str(each))) for each in (call.literal("source") or "", entry.get("Source")))
    return all(word in noted for word in asked) and (not exact or exact[1] == entry.get("Version"))
