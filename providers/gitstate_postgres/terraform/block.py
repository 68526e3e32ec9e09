"""A `provider "postgresql"` block, as our own settings."""

from __future__ import annotations

import os

from gitstate.sdk import BlockFiles, ProviderError, Values
from gitstate_postgres.library import require_library

# Ours, then the argument, its variable and its default. libpq has other defaults, so each is spelled out.
_SETTINGS = {
    "host": ("host", "PGHOST", "localhost"),
    "port": ("port", "PGPORT", 5432),
    "user": ("username", "PGUSER", "postgres"),
    "password": ("password", "PGPASSWORD", None),
    "database": ("database", "PGDATABASE", "postgres"),
    "sslmode": ("sslmode", "PGSSLMODE", None),
}
_TOKENS = ("aws_rds_iam_auth", "azure_identity_auth")
ARGUMENTS = (*(each[0] for each in _SETTINGS.values()), *_TOKENS, "scheme", "ssl_mode", "sslrootcert", "clientcert")


def check(block: Values) -> None:
    require_library()
    unusable = [f"`{name}`" for name in _TOKENS if _is_set(block.get(name))]
    if unusable := unusable + (["the scheme gcppostgres"] if block.get("scheme") == "gcppostgres" else []):
        remedy = "Give the block a `host`, and a `password` or a `clientcert`. A token may be the password."
        raise ProviderError(f"gitstate's look-ups can't log in with {unusable[0]}", remedy)


def settings(block: Values) -> Values:
    ours = {name: block.get(theirs) or os.environ.get(env) or usual for name, (theirs, env, usual) in _SETTINGS.items()}
    ours["sslmode"] = ours["sslmode"] or block.get("ssl_mode") or "require"
    files = BlockFiles(block)
    if authorities := block.get("sslrootcert"):
        ours["sslrootcert"] = authorities if authorities == "system" else files.copy(authorities)
    for client in block.get("clientcert", ()):
        keep = files.keep if _is_set(client.get("sslinline")) else files.copy
        ours |= {"sslcert": keep(client["cert"]), "sslkey": keep(client["key"])}
    if not str(ours["port"]).isdecimal():
        raise ProviderError("its `port` is not a number", "Correct it, or PGPORT.")
    return {name: str(value) for name, value in ours.items() if value} | {"port": int(str(ours["port"]))}


def _is_set(flag: object) -> bool:
    """The block's values are as written, and Terraform takes text for a flag."""
    return flag in (True, "true")
