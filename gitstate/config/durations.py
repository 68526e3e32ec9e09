"""Lengths of time, as config, options and environment variables write them."""

from __future__ import annotations

import re

_DURATION = re.compile(r"(?=\d)(?:(\d{1,6})h)?(?:(\d{1,6})m)?(?:(\d{1,9}(?:\.\d+)?)(s?))?")


def parse_duration(text: str, *, needs_units: bool = False) -> float | None:
    """The seconds of a text such as `1h30m`, or None. Unless it `needs_units`, a last bare number is seconds."""
    found = _DURATION.fullmatch(text)
    if not found or (needs_units and found[4] == ""):
        return None
    hours, minutes, seconds = (float(part or 0) for part in found.groups()[:3])
    return 3600 * hours + 60 * minutes + seconds
