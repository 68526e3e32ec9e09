"""Turns psycopg's errors into the SDK's. None quotes the statement, which may hold a password's verifier."""

from __future__ import annotations

import psycopg
from psycopg import errors

from gitstate.sdk import AlreadyExists, NotYet, ProviderError, Uncertain

_TAKEN = (errors.DuplicateObject, errors.DuplicateDatabase, errors.DuplicateSchema, errors.UniqueViolation)
_CONTENDED = (errors.LockNotAvailable, errors.DeadlockDetected, errors.SerializationFailure, errors.ObjectInUse)
_MISSING = (errors.UndefinedObject, errors.InvalidSchemaName, errors.InvalidCatalogName)
_RIGHTS = (
    "The provider's user needs CREATEROLE and CREATEDB, and from PostgreSQL 16 the ADMIN option on roles that it did "
    "not make. What a superuser owns takes a superuser."
)


def refusal(error: psycopg.Error) -> ProviderError:
    said = error.diag.message_primary or str(error)
    message = _one_line(f"PostgreSQL: {said}" + (f" ({detail})" if (detail := error.diag.message_detail) else ""))
    if isinstance(error, _TAKEN):
        return AlreadyExists(message)
    if isinstance(error, _CONTENDED) or "tuple concurrently" in said:  # which has no code of its own
        remedy = "Another session is in the way: see pg_stat_activity. Run again, or set a longer `timeout`."
        return NotYet(message, remedy, patience=4)
    if isinstance(error, errors.UndefinedTable):  # dropped since we listed it
        return NotYet(message)
    if isinstance(error, _MISSING):
        return ProviderError(message, "Check the name, or declare it.")
    if isinstance(error, errors.InsufficientPrivilege):
        return ProviderError(message, _RIGHTS)
    if isinstance(error, errors.ReadOnlySqlTransaction):
        return ProviderError(message, "Point the provider's `host` at the primary.")
    if isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08").startswith(("08", "57P")):
        return Uncertain(message, "Run again once the server is back.")
    return ProviderError(message, error.diag.message_hint or "")


def no_connection(error: psycopg.Error) -> ProviderError:
    """libpq gives these no code. Nothing was sent, so a write may be tried again."""
    said = _one_line(str(error).partition("\nMultiple connection attempts")[0]).removeprefix("connection failed: ")
    remedy = "Check the provider's `host`, `port` and `sslmode` (or PGHOST and PGPORT), and that the server is running."
    if "permission denied for database" in said:
        remedy = "Grant CONNECT on that database to the provider's user."
    elif is_full(error):
        remedy = "Run again when the server has connections to spare."
    elif "not currently accepting connections" in said:
        remedy = "Set `allow_connections: true` on that database first."
    elif "password" in said or "role " in said or "pg_hba.conf" in said:
        remedy = "Check the provider's `user`, `password` and `sslmode` (or PGUSER and PGPASSWORD)."
    elif "does not exist" in said:
        remedy = "Set the provider's `database` (or PGDATABASE) to one that config does not manage, such as postgres."
    return NotYet(f"can't connect to PostgreSQL: {said}", remedy)


def is_full(error: psycopg.Error) -> bool:
    return any(words in str(error) for words in ("too many c", "remaining connection slots"))


def _one_line(text: str) -> str:
    return " ".join(text.split())
