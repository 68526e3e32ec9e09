"""botocore's service models, loaded once for all sessions and without their documentation."""

from __future__ import annotations

import gzip
import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from botocore.loaders import JSONFileLoader, Loader, create_loader


@cache
def loader(data_path: str | None) -> Any:
    folders = create_loader(data_path).search_paths
    return _Loader(folders, _LeanFiles(), include_default_search_paths=False)


class _Loader(Loader):  # type: ignore[misc]
    def list_available_services(self, type_name: str) -> list[str]:
        """botocore would open all 400 folders for each kind of file. One that lacks the file still fails to load."""
        return [name for folder in self.search_paths if os.path.isdir(folder) for name in os.listdir(folder)]


class _LeanFiles(JSONFileLoader):  # type: ignore[misc]
    """Documentation and ordered dictionaries are most of a model's memory."""

    def load_file(self, file_path: str) -> Any:
        packed = Path(f"{file_path}.json.gz")
        if packed.name != "service-2.json.gz" or not packed.is_file():
            return super().load_file(file_path)
        return json.loads(gzip.decompress(packed.read_bytes()), object_hook=_undocumented)


def _undocumented(node: dict[str, Any]) -> dict[str, Any]:
    if isinstance(node.get("documentation"), str):  # anything else is a member of that name
        node["documentation"] = ""
    return node
