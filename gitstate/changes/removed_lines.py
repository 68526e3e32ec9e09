"""The lines of config that a refusal shows, ready to paste."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

_PLAIN = re.compile(r"[A-Za-z_][\w.\[\]-]*")


def removed_lines(addresses: Sequence[str], policy: str) -> str:
    """Never a pattern, however long the list: one left in the config would go on covering later mistakes."""
    lines = [f"    {name if _PLAIN.fullmatch(name) else json.dumps(name)}: {policy}" for name in addresses]
    return "\n".join(["  removed:", *lines])
