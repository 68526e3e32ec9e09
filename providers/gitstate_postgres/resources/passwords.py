"""A role's password as a SCRAM-SHA-256 verifier, which stays the same for as long as the password does."""

from __future__ import annotations

import hashlib
import hmac
import re
import stringprep
import unicodedata
from base64 import b64decode, b64encode
from typing import TYPE_CHECKING

from gitstate_postgres.statements import Value

if TYPE_CHECKING:
    from gitstate_postgres.session import Session

_VERIFIER = re.compile(r"SCRAM-SHA-256\$(\d+):([A-Za-z0-9+/=]+)\$[A-Za-z0-9+/]{43}=:[A-Za-z0-9+/]{43}=")


def write(session: Session, server: str, role: str, password: str) -> None:
    """Only a superuser can see that there is nothing to write. For others, the salt follows from the role."""
    stored = _stored(session, role)
    if not _VERIFIER.fullmatch(password):
        fresh = session.verifier(password)
        # libpq hashes one of these two spellings, and takes no salt.
        hashed = next((each for each in (password, _prepared(password)) if _is_for(fresh, each)), None)
        if hashed is None:
            password = fresh
        elif _is_for(stored, hashed):
            return
        else:
            salt = hashlib.sha256(f"{server}/{role}".encode()).digest()[:16]
            password = _verifier(hashed, _recipe(fresh)[0], salt)
    if password != stored:
        session.run("ALTER ROLE {} PASSWORD {}", role, Value(password))


def _stored(session: Session, role: str) -> str:
    if not session.rows("SELECT has_table_privilege('pg_authid', 'SELECT') AS may")[0]["may"]:
        return ""
    return session.rows("SELECT rolpassword FROM pg_authid WHERE rolname = %(role)s", role=role)[0]["rolpassword"] or ""


def _prepared(password: str) -> str:
    """SASLprep's mapping and normalization (RFC 4013)."""
    spaced = (" " if stringprep.in_table_c12(each) else each for each in password)
    return unicodedata.normalize("NFKC", "".join(each for each in spaced if not stringprep.in_table_b1(each)))


def _recipe(verifier: str) -> tuple[int, bytes]:
    _, rounds, salt, *_ = re.split("[$:]", verifier)
    return int(rounds), b64decode(salt)


def _is_for(verifier: str, password: str) -> bool:
    return bool(_VERIFIER.fullmatch(verifier)) and _verifier(password, *_recipe(verifier)) == verifier


def _verifier(password: str, rounds: int, salt: bytes) -> str:
    """As in RFC 5802 and RFC 5803."""
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(errors="surrogateescape"), salt, rounds)
    stored_key = hashlib.sha256(hmac.digest(salted, b"Client Key", "sha256")).digest()
    parts = (b64encode(each).decode() for each in (salt, stored_key, hmac.digest(salted, b"Server Key", "sha256")))
    return "SCRAM-SHA-256${}:{}${}:{}".format(rounds, *parts)
