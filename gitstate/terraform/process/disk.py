"""Real files, such as those of a private copy and the modules that were installed in it."""

from __future__ import annotations

from pathlib import Path

from gitstate.history.files import PathInfo, Store


class Disk(Store):
    def __init__(self, top: Path, commit: str | None, hidden: str = "") -> None:
        """Files named `hidden` are not listed."""
        self._top, self.commit, self._hidden = top, commit, hidden

    def entries(self, folder: str) -> dict[str, PathInfo]:
        paths = (path for path in (self._top / folder).iterdir() if path.name != self._hidden)
        return {path.name: PathInfo("folder" if path.is_dir() else "file") for path in paths}

    def size(self, path: str) -> int:
        return (self._top / path).stat().st_size

    def content(self, path: str) -> bytes:
        return (self._top / path).read_bytes()

    def folders_with(self, name: str) -> list[str]:
        raise NotImplementedError


def write(path: Path, data: bytes) -> None:
    path.unlink(missing_ok=True)  # it may be a link to a file that others share
    path.write_bytes(data)
