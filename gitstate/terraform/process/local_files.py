"""The files of `local_file` and its like. Each copy is new, so what its state says to exist is written into it."""

from __future__ import annotations

import base64
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from gitstate.sdk import Values
from gitstate.terraform.process.state_file import Seed

ARCHIVE = "archive_file"  # its own read makes the file
PATHS = {"local_file": "filename", "local_sensitive_file": "filename", ARCHIVE: "output_path"}


class LocalFiles:
    def __init__(self, top: Path, folder: Path) -> None:
        """`top` is the copy of the repository, and `folder` the root module in it."""
        self._top, self._folder = top, folder
        self._any_top = re.compile(rf"{re.escape(str(top.parents[1]))}/\d+/{re.escape(top.name)}")

    def path(self, written: str) -> Path:
        return Path(os.path.realpath(self._folder / written))

    def in_repository(self, written: str) -> Path | None:
        """From the repository's top, for a file in the copy."""
        path = self.path(written)
        return path.relative_to(self._top) if path.is_relative_to(self._top) else None

    def misplaced(self, type: str, written: object) -> tuple[str, str] | None:
        """Why a resource can't have this path, and what to do."""
        if not isinstance(written, str) or self.in_repository(written):
            return None
        if not os.path.isabs(written) or self._any_top.match(written):
            message = "its path leads out of the repository, where a run would lose the file."
            return message, "Give it a path in the repository, or a whole one."
        is_temporary = any(self.path(written).is_relative_to(self.path(each)) for each in ("/tmp", gettempdir()))
        if type == ARCHIVE and not is_temporary:
            return f"even a plan would write over {written}.", "Give it a path in the repository."
        return None

    def has(self, path: Path, data: bytes | None) -> bool:
        with suppress(OSError):
            return path.read_bytes() == data
        return False

    def content(self, attributes: Values) -> bytes | None:
        with suppress(OSError, ValueError):
            if (text := attributes.get("content", attributes.get("sensitive_content"))) is not None:
                return str(text).encode()
            if "content_base64" in attributes:
                return base64.b64decode(attributes["content_base64"])
            if "source" in attributes:
                return self.path(attributes["source"]).read_bytes()
        return None

    def laid_out(self, seeds: Sequence[Seed]) -> Iterator[Seed]:
        """With the digests that the provider would have noted. Nothing outside the copy is written."""
        for seed in seeds:
            if seed.instance.type not in PATHS:
                yield seed
                continue
            attributes = {name: self._rebased(value) for name, value in seed.attributes.items()}
            if seed.instance.type == ARCHIVE:
                yield replace(seed, attributes=attributes)
            elif "filename" in attributes and (data := self.content(attributes)) is not None:
                self._write(attributes, data)
                digests = {name: text for name, text in _digests(data) if name in (seed.instance.after or {})}
                yield replace(seed, attributes=attributes | digests)

    def _rebased(self, value: Any) -> Any:
        """An earlier commit was evaluated in a copy of its own."""
        return self._any_top.sub(lambda _: str(self._top), value) if isinstance(value, str) else value

    def _write(self, attributes: Values, data: bytes) -> None:
        if self.in_repository(attributes["filename"]) is None:
            return
        path = self.path(attributes["filename"])
        with suppress(OSError, ValueError):  # Terraform then finds no file, and its create says what is wrong
            path.parent.mkdir(int(attributes.get("directory_permission", "777"), 8), parents=True, exist_ok=True)
            create(path, data, int(attributes.get("file_permission", "777"), 8))


def create(path: Path, data: bytes, mode: int) -> None:
    """It never has a wider mode, and never a part of its content."""
    new = path.with_name(f".gitstate-{os.getpid()}")
    new.unlink(missing_ok=True)
    try:
        with open(new, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        new.replace(path)
    finally:
        new.unlink(missing_ok=True)


def _digests(data: bytes) -> Iterator[tuple[str, str]]:
    for name in ("md5", "sha1", "sha256", "sha512"):
        digest = hashlib.new(name, data, usedforsecurity=False)
        yield f"content_{name}", digest.hexdigest()
        yield f"content_base64{name}", base64.b64encode(digest.digest()).decode()
    yield "id", hashlib.sha1(data, usedforsecurity=False).hexdigest()
