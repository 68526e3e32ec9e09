"""Real git objects and refs, made and read far quicker than by starting git each time."""

import functools
import hashlib
import re
import zlib

from gitstate.history.repository import Repository

_ABOUT_REFS = re.compile(r"-ref$|refs/|HEAD|^branch$|^--(all|branches|remotes|glob|exclude)\b")


class RememberingRepository(Repository):
    """Git's answers about given commits never change, and starting it is most of a run's cost."""

    def __init__(self, folder):
        self._remembered = functools.lru_cache(1000)(super().run)
        super().__init__(folder)

    def run(self, *arguments, **options):
        if options or any(map(_ABOUT_REFS.search, arguments)):
            return super().run(*arguments, **options)
        return self._remembered(*arguments)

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
        who = f"test <test@example.invalid> {1_700_000_000 + second} +0000"
        lines = [f"tree {self.store_tree(files)}", *(f"parent {sha}" for sha in parents)]
        sha = self.store("commit", "\n".join([*lines, f"author {who}", f"committer {who}", "", "Change\n"]).encode())
        (self.git_directory / "refs/heads" / branch).write_text(f"{sha}\n")
        return sha

    def lose_refs(self, *kinds):
        """All of gitstate's, or those in some folders of `refs/`."""
        for kind in kinds or ["gitstate"]:
            for ref in [ref for ref in (self.git_directory / "refs" / kind).rglob("*") if ref.is_file()]:
                ref.unlink()
