"""The library that only the `postgres` extra installs."""

from importlib import import_module

from gitstate.sdk import ProviderError


def require_library() -> None:
    try:
        import_module("gitstate_postgres.connection")
    except ImportError as error:
        remedy = 'In your clone of gitstate, run: pip install ".[postgres]"'
        raise ProviderError(f"it needs psycopg, which can't be imported: {error}", remedy) from None
