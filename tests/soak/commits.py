"""Real git objects and refs, made and read far quicker than by starting git each time."""

import functools
import hashlib
import os
import re
import zlib

from gitstate.history.repository import GitError, Repository

_ABOUT_REFS = re.compile(r"refs/|HEAD|^branch$|^--(all|branches|remotes|glob|exclude)\b")


class RememberingRepository(Repository):
    """Git's answers about given commits never change, and starting it is most of a run's cost. Refs are loose files."""

    def __init__(self, folder):
        self._remembered = functools.lru_cache(1000)(super().run)
        self._messages = {}
        super().__init__(folder)

    def run(self, *arguments, **options):
        if arguments[0] == "for-each-ref":
            return self._list_refs(*arguments[1:])
        if arguments[0] == "update-ref":
            return self._update_ref(*arguments[1:])
        if options or any(map(_ABOUT_REFS.search, arguments)):
            return super().run(*arguments, **options)
        return self._remembered(*arguments)

    def _list_refs(self, form, *starts):
        assert form == "--format=%(objectname) %(refname)"
        top = len(str(self.git_directory)) + 1
        names = (
            f"{folder[top:]}/{file}" for folder, _, files in os.walk(self.git_directory / "refs") for file in files
        )
        names = sorted(name for name in names if name.startswith(starts) and not name.endswith(".lock"))
        return "\n".join(f"{(self.git_directory / name).read_text().strip()} {name}" for name in names)

    def _update_ref(self, *arguments):
        name, new, old = (arguments[1], None, arguments[2]) if arguments[0] == "-d" else arguments
        ref = self.git_directory / name
        if os.path.exists(f"{ref}.lock") or (ref.read_text().strip() if ref.exists() else "") != old:
            raise GitError("update-ref", f"cannot lock ref '{name}'")
        if new:
            ref.parent.mkdir(parents=True, exist_ok=True)
            ref.write_text(f"{new}\n")
        else:
            ref.unlink()
        return ""

    def make_empty_commit(self, message):
        sha = self._store_commit({}, [], 0, message)
        self._messages[sha] = message
        return sha

    def message(self, commit):
        return self._messages.get(commit) or super().message(commit)

    def store(self, kind, content):
        """As a loose object."""
        data = f"{kind} {len(content)}\0".encode() + content
        sha = hashlib.sha1(data).hexdigest()
        path = self.git_directory / "objects" / sha[:2] / sha[2:]
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(zlib.compress(data))
        return sha

    def store_tree(self, files):
        """`files` has the text of each file, and such a mapping for each folder."""
        entries = (
            (b"40000", name, self.store_tree(item))
            if isinstance(item, dict)
            else (b"100644", name, self.store("blob", item.encode()))
            for name, item in sorted(files.items())
        )
        return self.store("tree", b"".join(b"%s %s\0%s" % (m, n.encode(), bytes.fromhex(sha)) for m, n, sha in entries))

    def store_commit(self, files, parents, second, branch="main"):
        sha = self._store_commit(files, parents, second, "Change")
        (self.git_directory / "refs/heads" / branch).write_text(f"{sha}\n")
        return sha

    def _store_commit(self, files, parents, second, message):
        who = f"test <test@example.invalid> {1_700_000_000 + second} +0000"
        lines = [f"tree {self.store_tree(files)}", *(f"parent {sha}" for sha in parents)]
        return self.store("commit", "\n".join([*lines, f"author {who}", f"committer {who}", "", message, ""]).encode())

    def lose_refs(self, *kinds):
        """All of gitstate's, or those in some folders of `refs/`."""
        for kind in kinds or ["gitstate"]:
            for ref in [ref for ref in (self.git_directory / "refs" / kind).rglob("*") if ref.is_file()]:
                ref.unlink()
