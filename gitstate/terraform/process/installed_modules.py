"""The remote modules that Terraform has installed for a root module, and which version of each it took."""

from __future__ import annotations

import json
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import parse_qs

from gitstate.config.terraform.modules import Modules
from gitstate.config.terraform.pin_file import Pin
from gitstate.config.terraform.pins import can_be_pinned, is_fixed, is_from_git, remote_calls

_SUBFOLDER = re.compile(r"(?<![:/])//[^?]*")


class InstalledModules:
    def __init__(self, root: Path, data: str = ".terraform") -> None:
        """`OSError` or `ValueError` if nothing has been installed in the root module's folder."""
        self._root, self._home = root, root / data / "modules"
        listed = json.loads((self._home / "modules.json").read_bytes())["Modules"]
        self._entries = {f"module.{each['Key'].replace('.', '.module.')}": each for each in listed if each["Key"]}

    def folders(self, top: Path) -> dict[str, str]:
        """By the calls' names, as paths from `top`."""
        return {name: os.path.relpath(self._root / each["Dir"], top) for name, each in self._entries.items()}

    def pins(self, code: Modules) -> dict[str, Pin]:
        """For the calls whose code leaves the version open. One whose version can't be told has an empty pin."""
        found = {}
        for name, call in ((name, each.block) for name, each in remote_calls(code).items()):
            source = call.literal("source") or ""
            if not can_be_pinned(call) or (is_fixed(call) and not self.follows_branch(name, source)):
                continue
            if is_from_git(call):
                found[name] = Pin(source, commit=self._git(name, "HEAD"))
            else:
                found[name] = Pin(source, version=self._entries.get(name, {}).get("Version", ""))
        return found

    def follows_branch(self, name: str, source: str) -> bool:
        ref = parse_qs(source.partition("?")[2]).get("ref", [""])[0]
        branch = ref.removeprefix("refs/heads/").removeprefix("origin/")
        return bool(
            ref and self._git(name, f"refs/remotes/origin/{branch}") and not self._git(name, f"refs/tags/{ref}")
        )

    def _git(self, name: str, ref: str) -> str:
        """Terraform clones a repository once, and gives further calls a copy that has no history."""
        if name not in self._entries:
            return ""
        package = _SUBFOLDER.sub("", self._entries[name]["Source"])
        alike = (each for each in self._entries.values() if _SUBFOLDER.sub("", each["Source"]) == package)
        for each in (self._entries[name], *alike):
            if (clone := self._home / each["Key"] / ".git").is_dir():
                command = ["git", f"--git-dir={clone}", "rev-parse", "--verify", "--quiet", ref]
                return subprocess.run(command, capture_output=True, text=True).stdout.strip()
        return ""
