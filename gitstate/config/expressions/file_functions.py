"""Files of the same commit, as the functions `file`, `file_base64`, `template` and `archive` read them."""

from __future__ import annotations

import base64
import io
import posixpath
import stat
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from gitstate.config import limits
from gitstate.config.problems import Problem
from gitstate.history.files import FileError, Files, FileTooLarge, is_lfs_pointer

_STEPS_PER_FILE = 50


def beside(file: str, path: str) -> str:
    """A path that a file names, from the repository's root."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), path))


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except FileTooLarge as cause:
        raise Problem("limit", f"{cause}.", "Make it smaller, or split it.") from None
    except FileError as cause:
        remedy = "Paths are relative to the file that names them, and lead to files that are in this repository."
        raise Problem("unreadable_file", f"{cause}.", remedy) from None


class FileFunctions:
    def __init__(self, files: Files, budget: limits.Budget, past: bool) -> None:
        self._files = files
        self._past = past
        self._budget = budget
        self._texts: dict[str, str] = {}
        self._encoded: dict[str, str] = {}
        self._archives: dict[str, str] = {}

    def text(self, path: str) -> str:
        if path not in self._texts:
            try:
                self._texts[path] = self._read(path, limits.FILE_BYTES).decode("utf-8-sig")
            except UnicodeDecodeError:
                raise Problem("encoding", f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
        return self._texts[path]

    def encoded(self, path: str) -> str:
        if path not in self._encoded:
            self._encoded[path] = base64.b64encode(self._read(path, limits.FILE_BYTES)).decode()
        return self._encoded[path]

    def archive(self, folder: str) -> str:
        """A zip as base64. It is not compressed, because the bytes that deflate gives vary with the zlib in use."""
        if folder not in self._archives:
            with reading():
                names = self._files.walk(folder)
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w") as archive:
                for name in names:
                    self._add(archive, name, posixpath.join(folder, name))
                    if buffer.tell() > limits.ARCHIVE_BYTES:
                        remedy = "Build and upload it in CI, and pass its name as a parameter."
                        raise limits.exceeded("The number of bytes in this archive", limits.ARCHIVE_BYTES, remedy)
            self._archives[folder] = base64.b64encode(buffer.getvalue()).decode()
        return self._archives[folder]

    def _add(self, archive: zipfile.ZipFile, name: str, path: str) -> None:
        if not name.isascii() and name.encode(errors="replace").decode() != name:
            raise Problem("encoding", f"The name of the file {path!a} is not UTF-8.", "Rename it.")
        data = self._read(path, limits.ARCHIVE_BYTES)
        entry = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
        entry.create_system = 3  # Unix, wherever this runs
        entry.external_attr = (stat.S_IFREG | (0o755 if self._files.is_executable(path) else 0o644)) << 16
        archive.writestr(entry, data)

    def _read(self, path: str, limit: int) -> bytes:
        with reading():
            data = self._files.read(path, limit, is_data=True)
        self._budget.spend(_STEPS_PER_FILE, len(data))
        if not self._past and is_lfs_pointer(data):
            message = f"{path} is stored in Git LFS, so a commit holds only a pointer to its content."
            remedy = "Take it out of LFS in .gitattributes, and run `git add --renormalize` on it. Or upload it in CI."
            raise Problem("lfs_pointer", message, remedy)
        return data
