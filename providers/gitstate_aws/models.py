"""botocore's service models, loaded once for all sessions and without their documentation."""

from __future__ import annotations

import gzip
import json
from functools import cache
from pathlib import Path
from typing import Any

from botocore.loaders import JSONFileLoader, create_loader


@cache
def loader(data_path: str | None) -> Any:
    shared = create_loader(data_path)
    shared.file_loader = _LeanFiles()
    return shared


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
