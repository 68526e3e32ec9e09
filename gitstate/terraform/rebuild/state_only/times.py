"""What the `time` provider makes of the moment at which a resource was created."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from gitstate.sdk import Values
from gitstate.terraform.rebuild.state_only.kinds import UNITS

_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)")


def start_of(type: str) -> str:
    """The attribute that holds that moment."""
    return "base_rfc3339" if type == "time_offset" else "rfc3339"


def now() -> str:
    return _text(datetime.now(UTC))


def has_passed(moment: str) -> bool:
    return datetime.fromisoformat(moment) <= datetime.now(UTC)


def outputs_at(type: str, attributes: Values, moment: Any) -> dict[str, Any]:
    """Raises `ValueError` unless the moment is RFC 3339."""
    if not isinstance(moment, str) or not _RFC_3339.fullmatch(moment):
        raise ValueError
    start = datetime.fromisoformat(moment)
    prefix = "offset" if type == "time_offset" else "rotation"
    years, months, days, hours, minutes, seconds = (attributes.get(f"{prefix}_{unit}", 0) for unit in UNITS)
    year, month = divmod((start.year + years) * 12 + start.month - 1 + months, 12)
    # As in Go, a day that the month lacks runs over into the next.
    end = start.replace(year, month + 1, 1) + timedelta(start.day - 1 + days, seconds, hours=hours, minutes=minutes)
    end = datetime.fromisoformat(attributes["rotation_rfc3339"]) if "rotation_rfc3339" in attributes else end
    parts = {name: getattr(end, name) for name in ("year", "month", "day", "hour", "minute", "second")}
    ends = {"time_offset": {"rfc3339": _text(end)}, "time_rotating": {"rotation_rfc3339": _text(end)}}
    return {"id": _text(start), start_of(type): moment, "unix": int(end.timestamp()), **parts, **ends.get(type, {})}


def _text(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")
