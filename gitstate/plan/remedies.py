"""The lines of config that a refusal shows, ready to paste."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

_PLAIN = re.compile(r"[A-Za-z_][\w.\[\]-]*")
_MOST_LISTED = 12


def removed_lines(addresses: Sequence[str], policy: str) -> str:
    names = ["*"] if len(addresses) > _MOST_LISTED else addresses
    lines = [f"    {name if _PLAIN.fullmatch(name) else json.dumps(name)}: {policy}" for name in names]
    return "\n".join(["  removed:", *lines])
