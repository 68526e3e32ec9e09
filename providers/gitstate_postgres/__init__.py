"""The Postgres provider."""

from gitstate_postgres.provider import PostgresProvider

__all__ = ["PostgresProvider"]
