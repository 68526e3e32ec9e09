"""The files that a Terraform `provider` block names or spells out, such as keys and kubeconfigs."""

from __future__ import annotations

import hashlib
from pathlib import Path

from gitstate.sdk.errors import ProviderError
from gitstate.sdk.fields import Values

_FOLDERS = " folders"  # no argument has such a name


class BlockFiles:
    """For the values that `TerraformProvider.settings` gets. What it keeps is in the run's private folder."""

    def __init__(self, block: Values) -> None:
        self._root: Path = block[_FOLDERS][0]
        self._private: Path = block[_FOLDERS][1]

    @staticmethod
    def within(block: Values, root: Path, private: Path) -> Values:
        """The values for `settings`, of a root module whose copy is in `root`."""
        return {**block, _FOLDERS: (root, private)}

    def path(self, written: str | Path) -> Path:
        """As Terraform's provider takes it. The copy of an earlier commit doesn't last."""
        return self._root / written

    def keep(self, content: str | bytes) -> str:
        """The path of a file with this content, which lasts until the run ends."""
        data = content.encode(errors="replace") if isinstance(content, str) else content
        if not (path := self._private / hashlib.sha256(data).hexdigest()).exists():
            path.touch(0o600)
            path.write_bytes(data)
        return str(path)

    def copy(self, written: str | Path) -> str:
        try:
            return self.keep(self.path(written).read_bytes())
        except OSError as problem:
            remedy = "Correct the path. A relative one must lead to a file that git has."
            raise ProviderError(f"{Path(written).name} can't be read: {problem.strerror}", remedy) from None
