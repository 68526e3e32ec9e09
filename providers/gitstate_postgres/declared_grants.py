"""The grants and default privileges that a run's commits declare for a server, through any of its providers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from gitstate.sdk import Desired, Runtime

if TYPE_CHECKING:
    from gitstate_postgres.connection import PostgresConnection

_declared: WeakKeyDictionary[Runtime, dict[tuple[str, str], list[Desired]]] = WeakKeyDictionary()  # by server and type


def remember(connection: PostgresConnection, type_name: str, declarations: Iterable[Desired]) -> None:
    _declared.setdefault(connection.runtime, {})[connection.attributes["server_id"], type_name] = list(declarations)


def on(connection: PostgresConnection) -> list[Desired]:
    known = _declared.get(connection.runtime, {}).items()
    return [each for (server, _), group in known if server == connection.attributes["server_id"] for each in group]
