"""The value that an owner, an address and arguments come to. Objects are named by it, so none of this may change."""

from __future__ import annotations

import base64
import hashlib
import hmac
import json
import string
import uuid
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from gitstate.sdk import Values
from gitstate.terraform.rebuild.state_only.kinds import CLASSES, ID_IS_RESULT

SECRET = "GITSTATE_SECRET_SEED"
SHORTEST_SECRET = 32

_ALPHABETS = string.ascii_uppercase, string.ascii_lowercase, string.digits, "!@#$%&*()-_=+[]{}<>:?"
_SYLLABLES = [first + second for first in "bdfghjklmnprstvz" for second in "aeiou"]
T = TypeVar("T")


class Draws:
    """HMAC-SHA256 of a counter. A name has no key."""

    def __init__(self, subject: object, key: bytes = b"") -> None:
        text = json.dumps(subject, sort_keys=True, separators=(",", ":"))
        self._key, self._count = hmac.digest(key, text.encode(), "sha256"), 0

    def take(self, size: int) -> bytes:
        first, self._count = self._count, self._count + -(-size // 32)
        return b"".join(hmac.digest(self._key, b"%d" % n, "sha256") for n in range(first, self._count))[:size]

    def below(self, limit: int) -> int:
        return int.from_bytes(self.take(32), "big") % limit

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda item: self.take(32))


@cache
def key_of(secret: str) -> bytes:
    """Slow, since its `check_of` is committed."""
    return hashlib.pbkdf2_hmac("sha256", secret.encode(errors="surrogateescape"), b"gitstate.values", 600_000)


def check_of(key: bytes) -> str:
    return Draws("check", key).take(8).hex()


def draw(type: str, attributes: Values, draws: Draws) -> Any:
    """A value as a pin holds it. Raises `ValueError` for arguments that allow none."""
    match type:
        case "random_id" | "random_bytes":
            return draws.take(attributes.get("byte_length") or attributes["length"]).hex()
        case "random_integer":
            if attributes["min"] > attributes["max"]:
                raise ValueError("its `min` is above its `max`")
            return attributes["min"] + draws.below(attributes["max"] - attributes["min"] + 1)
        case "random_pet":
            words = ["".join(draws.pick(_SYLLABLES) for _ in range(3)) for _ in range(attributes.get("length", 2))]
            return attributes.get("separator", "-").join(filter(None, [attributes.get("prefix"), *words]))
        case "random_shuffle":
            items, result = attributes["input"], list[object]()
            while items and len(result) < attributes.get("result_count", len(items)):
                result += draws.shuffled(items)
            return result[: attributes.get("result_count")]
        case "random_uuid" | "random_uuid4":
            return str(uuid.UUID(bytes=draws.take(16), version=4))
    return _text(attributes, draws)


def _text(attributes: Values, draws: Draws) -> str:
    alphabets = dict(zip(CLASSES, _ALPHABETS, strict=True))
    alphabets["special"] = attributes.get("override_special") or alphabets["special"]
    wanted = {"numeric": attributes.get("number", True), **attributes}
    allowed = "".join(letters for name, letters in alphabets.items() if wanted.get(name, True))
    chosen = [draws.pick(alphabets[name]) for name in CLASSES for _ in range(attributes.get(f"min_{name}", 0))]
    if not allowed or len(chosen) > attributes["length"]:
        raise ValueError("no text has its `length` and the characters that it asks for")
    chosen += [draws.pick(allowed) for _ in range(attributes["length"] - len(chosen))]
    return "".join(draws.shuffled(chosen))


def outputs_of(type: str, attributes: Values, value: Any) -> dict[str, Any]:
    """The attributes in which the provider gives a value. Raises `ValueError` if it could not have made this one."""
    if not isinstance(value, {"random_integer": int, "random_shuffle": list}.get(type, str)):
        raise ValueError
    if type in ("random_id", "random_bytes"):
        data, prefix = bytes.fromhex(str(value)), attributes.get("prefix", "")
        plain, safe = base64.b64encode(data).decode(), base64.urlsafe_b64encode(data).decode().rstrip("=")
        if type == "random_bytes":
            return {"base64": plain, "hex": data.hex()}
        forms = {"b64_std": plain, "b64_url": safe, "hex": data.hex(), "dec": str(int.from_bytes(data, "big"))}
        return {"id": safe} | {name: prefix + text for name, text in forms.items()}
    if type == "random_pet":
        return {"id": value}
    return {"result": value, "id": str(value) if type in ID_IS_RESULT else "-" if type == "random_shuffle" else "none"}


def value_in(type: str, attributes: Values) -> Any:
    """The other way, from a state."""
    if type == "random_id":
        return base64.urlsafe_b64decode(attributes["id"] + "==").hex()
    return attributes["id" if type == "random_pet" else "result"]
