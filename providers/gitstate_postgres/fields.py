"""Fields that several types have, and the rules for names and ids."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from gitstate.sdk import Field, Output, Values

TEXT = {"type": "string", "minLength": 1, "pattern": r"^[^\x00]*$"}
NAME = {**TEXT, "title": "name"}
NAMES = {"type": "array", "items": NAME}
_LONGEST_NAME = 63


def text(doc: str, **more: Any) -> Field:
    return Field(TEXT, doc, **more)


def name(doc: str, **more: Any) -> Field:
    return Field(NAME, doc, **more)


def role(doc: str, **more: Any) -> Field:
    return name(doc, holds="postgres.role", **more)


def flag(doc: str, default: bool = False) -> Field:
    return Field({"type": "boolean"}, doc, default=default)


def unordered(items: list[str]) -> list[str]:
    return sorted(set(items))


DATABASE = name("The database that it is in.", required=True, holds="postgres.database", within=True)
CONNECTION_LIMIT = Field(
    {"type": "integer", "minimum": -1, "maximum": 2**31 - 1}, "The most sessions at once; -1 is no limit.", default=-1
)
SCHEMA_ID = Output("The id of its schema.", holds=True)


def id_in(database: str, *parts: str) -> str:
    """The id of something in a database, such as `shop/schema/billing`."""
    return "/".join(part.replace("%", "%25").replace("/", "%2F") for part in (database, *parts))


def names_in(value: Any) -> list[str]:
    """Of a name or a list of them, those that are known."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def overlong_names(fields: dict[str, Field], values: Values) -> Iterator[tuple[str, str]]:
    """The server would cut such a name short without an error, and the key would never find its object."""
    for field, value in values.items():
        names = names_in(value) if fields[field].schema.get("items", fields[field].schema) == NAME else []
        if any(len(each.encode(errors="replace")) > _LONGEST_NAME for each in names):
            yield field, f"a name has at most {_LONGEST_NAME} bytes, and PostgreSQL would cut this one short"
