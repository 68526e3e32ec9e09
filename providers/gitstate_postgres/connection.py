"""One server: who it is, and sessions in its databases.

No session outlives its piece of work, so none of ours is idle in a database that is to be dropped or copied.
"""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import psycopg
from psycopg.rows import dict_row

from gitstate.sdk import Connection, ProviderError, ResourceType, Runtime, Values
from gitstate_postgres.databases import HALF_DROPPED, NEWBORN
from gitstate_postgres.failures import is_full, no_connection, refusal
from gitstate_postgres.session import Session
from gitstate_postgres.statements import Row

T = TypeVar("T")

_MOST_SESSIONS = 4
_OLDEST_VERSION = 13
_HOST_AND_PORT = re.compile(r"(?:\[(.+)\]|([^:/,]+))(?::(\d+))?")
# A statement that waits for a lock makes the application queue behind it, so it gives up soon and is sent again.
_SETUP = "SET search_path = pg_catalog, pg_temp; SET lock_timeout = '2s'; SET TimeZone = 'UTC'"
_SERVER = """
    SELECT system_identifier::text AS id, pg_is_in_recovery() AS standby, pg_postmaster_start_time()::text AS started,
        current_user AS user, current_database() AS database
    FROM pg_control_system()
"""
_DATABASES = f"""
    SELECT datname AS name, datallowconn AND has_database_privilege(oid, 'CONNECT') AS open
    FROM pg_database WHERE datconnlimit <> {HALF_DROPPED} AND (datallowconn OR datconnlimit <> {NEWBORN})
"""

_seen: WeakKeyDictionary[Runtime, dict[str, tuple[str, str]]] = WeakKeyDictionary()  # id -> where, and up since when


class PostgresConnection(Connection):
    def __init__(self, settings: Values, runtime: Runtime) -> None:
        self.runtime = runtime
        self._parameters = _parameters(settings)
        self._slots = threading.BoundedSemaphore(_MOST_SESSIONS)
        self._writing = threading.Lock()
        with self._open(None) as connection:
            session, place = Session(connection), f"{connection.info.host}:{connection.info.port}"
            (server,) = session.rows(_SERVER)
        if session.version < _OLDEST_VERSION:
            raise ProviderError(f"{place} runs PostgreSQL {session.version}.", f"It takes {_OLDEST_VERSION} or later.")
        if settings.get("server_id", server["id"]) != server["id"]:
            raise ProviderError(
                f"the server at {place} has the id {server['id']}, and config pins {settings['server_id']}.",
                "Check `host` and PGHOST. A major upgrade changes the id: see docs/postgres.md.",
            )
        self.user: str = server["user"]
        self.database: str = server["database"]
        self.attributes = {"server_id": server["id"]}
        self.warnings = list(_warnings(server, place, runtime))

    def scope(self, kind: type[ResourceType]) -> str:
        return str(self.attributes["server_id"])

    @contextmanager
    def reading(self, database: str | None = None) -> Iterator[Session]:
        """Sessions must not be nested: each holds one of a few slots."""
        with self._open(database) as connection:
            yield Session(connection)

    @contextmanager
    def writing(self, database: str | None = None, *, atomic: bool = True) -> Iterator[Session]:
        """One at a time, since the server refuses two changes to one catalog row rather than queue them."""
        with self._writing, self._open(database) as connection:
            self.runtime.before_write()
            with connection.transaction() if atomic else nullcontext():
                yield Session(connection)

    def databases(self) -> dict[str, bool]:
        """Each database, and whether it lets us in."""
        with self.reading() as session:
            return {row["name"]: row["open"] for row in session.rows(_DATABASES)}

    def read_each(
        self, databases: Iterable[str | None], read: Callable[[Session, str | None], T]
    ) -> dict[str | None, T]:
        """Leaves out the databases that don't exist. `None` is the provider's own."""

        def one(database: str | None) -> T:
            with self.reading(database) as session:
                return read(session, database)

        wanted = set(databases)
        present = list(wanted & {None, *self.databases()} if wanted - {None} else wanted)
        return dict(zip(present, self.runtime.map(one, present), strict=True))

    @contextmanager
    def _open(self, database: str | None) -> Iterator[psycopg.Connection[Row]]:
        with self._slots, closing(self._connect(database)) as connection:
            try:
                connection.execute(_SETUP)
                yield connection
            except psycopg.Error as error:
                raise refusal(error) from None

    def _connect(self, database: str | None) -> psycopg.Connection[Row]:
        parameters: dict[str, Any] = self._parameters | ({"dbname": database} if database else {})
        for _ in self.runtime.attempts(self.runtime.lag):
            try:
                return psycopg.connect(autocommit=True, row_factory=dict_row, **parameters)
            except UnicodeError:  # from encoding the name for its look-up
                message = "can't connect to PostgreSQL: the host is not a host name, or a setting is not valid text"
                raise ProviderError(message, "Check the provider's `host` (or PGHOST) for an empty part.") from None
            except psycopg.Error as error:
                problem = no_connection(error)
                if not is_full(error):
                    break
        raise problem


def _parameters(settings: Values) -> dict[str, Any]:
    """What is left out, libpq takes from its variables and files."""
    names = ("host", "port", "user", "password", "sslmode", "sslrootcert", "sslcert", "sslkey")
    parameters = {name: settings[name] for name in names if name in settings}
    if parts := _HOST_AND_PORT.fullmatch(settings.get("host", "")):
        parameters["host"] = parts[1] or parts[2]
        if parts[3] and parameters.setdefault("port", int(parts[3])) != int(parts[3]):
            raise ProviderError(f"`host` has the port {parts[3]}, and `port` is {settings['port']}.", "Remove one.")
    if "database" in settings or not os.environ.keys() & {"PGDATABASE", "PGSERVICE"}:
        parameters["dbname"] = settings.get("database", "postgres")
    if "PGCONNECT_TIMEOUT" not in os.environ:
        parameters["connect_timeout"] = 15
    return parameters | {"client_encoding": "utf8", "fallback_application_name": "gitstate", "keepalives_idle": 30}


def _warnings(server: Row, place: str, runtime: Runtime) -> Iterator[str]:
    if server["standby"]:
        yield f"The PostgreSQL server at {place} is a standby: it may lag, and it refuses every change."
    other, started = _seen.setdefault(runtime, {}).setdefault(server["id"], (place, server["started"]))
    if other != place and started != server["started"]:
        yield (
            f"The PostgreSQL servers at {' and '.join(sorted([place, other]))} have one id, as copies do, so their "
            "objects can't be told apart. Manage each in a project or an environment of its own."
        )
