"""Sets of privileges. In one, `SELECT*` is the right to pass SELECT on, as the server writes it."""

from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Field, Values
from gitstate_postgres.fields import names_in

Rights = frozenset[str]

_EXECUTE = ("EXECUTE",)
BY_TYPE = {
    "database": ("CONNECT", "CREATE", "TEMPORARY"),
    "schema": ("CREATE", "USAGE"),
    "table": ("DELETE", "INSERT", "MAINTAIN", "REFERENCES", "SELECT", "TRIGGER", "TRUNCATE", "UPDATE"),
    "sequence": ("SELECT", "UPDATE", "USAGE"),
    "function": _EXECUTE,
    "procedure": _EXECUTE,
    "routine": _EXECUTE,
    "type": ("USAGE",),
}
_SPELLINGS = {"TEMP": "TEMPORARY", "ALL PRIVILEGES": "ALL"}


def spelled(privileges: Iterable[str]) -> list[str]:
    return sorted({_SPELLINGS.get(name.upper(), name.upper()) for name in privileges})


FIELDS = {
    "privileges": Field(
        {"type": "array", "items": {"type": "string"}, "minItems": 1},
        "Such as `SELECT`, or `ALL`. Others that the role has are left alone.",
        required=True,
        normalize=spelled,
    ),
    "with_grant_option": Field({"type": "boolean"}, "Whether the role may pass them on.", default=False),
}


def declared(properties: Values, object_type: str, version: int) -> Rights:
    """Only words from our own list come out, so they are safe in a statement whatever an old commit says."""
    names, known = set(spelled(names_in(properties.get("privileges")))), set(BY_TYPE[object_type])
    everything = known - ({"MAINTAIN"} if version < 17 else set())
    chosen = names & known | (everything if "ALL" in names else set())
    return frozenset([*chosen, *(f"{name}*" for name in chosen if properties.get("with_grant_option") is True)])


def plain(rights: Rights) -> list[str]:
    return sorted(right for right in rights if not right.endswith("*"))


def passed_on(rights: Rights) -> list[str]:
    return sorted(right[:-1] for right in rights if right.endswith("*"))


def in_words(right: str) -> str:
    """As REVOKE names it."""
    return f"GRANT OPTION FOR {right[:-1]}" if right.endswith("*") else right
