"""The values that `discover` may write unasked."""

from __future__ import annotations

from collections.abc import Sequence

from gitstate.sdk import Values
from gitstate_kubernetes.names import is_custom, kind_of

# Where the built-in kinds carry text for some other program to read.
_FREE_TEXT = {
    *("data", "binaryData", "annotations", "env", "args", "command", "httpHeaders"),
    *("parameters", "options", "mountOptions", "volumeAttributes", "url", "repository"),
}


def is_plain(key: Values, path: Sequence[str]) -> bool:
    """Nothing tells what the fields of a custom kind hold."""
    if path[0] in key:
        return True
    return _FREE_TEXT.isdisjoint(path) and (path[0] == "metadata" or not is_custom(kind_of(key)))
