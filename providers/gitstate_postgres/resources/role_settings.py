"""The settings that a role's sessions start with."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from gitstate.sdk import Field, Values
from gitstate_postgres.fields import NAMES
from gitstate_postgres.statements import Sql, Value

if TYPE_CHECKING:
    from gitstate_postgres.session import Session

_MILLISECONDS = {"type": "integer", "minimum": 0, "maximum": 2**31 - 1}
_UNITS = {"us": 0.001, "": 1, "ms": 1, "s": 1000, "min": 60_000, "h": 3_600_000, "d": 86_400_000}
_DURATION = re.compile(rf"\s*(\d+(?:\.\d*)?)\s*({'|'.join(_UNITS)})\s*")

FIELDS = {
    "search_path": Field({**NAMES, "minItems": 1}, "The schemas that its sessions search, in order.", default=None),
    "statement_timeout": Field(_MILLISECONDS, "Milliseconds that a statement may take; 0 is no limit.", default=None),
    "idle_in_transaction_session_timeout": Field(
        _MILLISECONDS, "Milliseconds that a transaction may sit idle; 0 is no limit.", default=None
    ),
}


def read(settings: Sequence[str] | None) -> Values:
    stored = dict(setting.split("=", 1) for setting in settings or ())
    return {name: _parsed(name, stored[name]) if name in stored else None for name in FIELDS}


def write(session: Session, role: str, changes: Values) -> None:
    for name in FIELDS.keys() & changes.keys():
        if (value := changes[name]) is None:
            session.run("ALTER ROLE {} RESET {}", role, Sql(name))
        else:
            items = value if isinstance(value, list) else [value]
            session.run("ALTER ROLE {} SET {} TO {}", role, Sql(name), [Value(item) for item in items])


def _parsed(name: str, text: str) -> Any:
    if name == "search_path":  # names are quoted as in CSV
        return next(csv.reader([text], skipinitialspace=True))
    return round(float(parts[1]) * _UNITS[parts[2]]) if (parts := _DURATION.fullmatch(text)) else text
