"""An object's bytes, compared by whichever of their hashes S3 shows."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gitstate.sdk import Values
from gitstate_aws.client import Reply
from gitstate_aws.fields import text

_HASHED = re.compile(r"\(bytes with ((?:sha256|md5|etag):[\w-]+(?: md5:\w+)?)\)")


def is_hashed(value: Any) -> bool:
    return isinstance(value, str) and bool(_HASHED.fullmatch(value))


def hashed(data: bytes) -> str:
    md5 = hashlib.md5(data, usedforsecurity=False).hexdigest()
    return f"(bytes with sha256:{hashlib.sha256(data).hexdigest()} md5:{md5})"


def shown_in(head: Reply) -> str | None:
    """The hashes of an upload in parts are not those of its bytes, and neither is the ETag under a KMS key."""
    with suppress(ValueError):
        if len(digest := base64.b64decode(head.get("ChecksumSHA256", ""), validate=True)) == 32:
            return f"(bytes with sha256:{digest.hex()})"
    etag = head.get("ETag", "").strip('"')
    is_md5 = re.fullmatch("[0-9a-f]{32}", etag) and head.get("ServerSideEncryption", "AES256") == "AES256"
    return f"(bytes with md5:{etag})" if is_md5 else None


def unknown(head: Reply) -> str:
    """It equals no declared content."""
    return f"(bytes with etag:{re.sub(r'[^0-9a-z-]', '', head.get('ETag', '')) or 'none'})"


def matches(live: str, declared: str) -> bool:
    shown, known = (
        set(found[1].split()) if (found := _HASHED.fullmatch(each)) else {each} for each in (live, declared)
    )
    return shown <= known


def _decoded(value: str) -> bytes:
    try:
        return base64.b64decode("".join(value.split()), validate=True)
    except ValueError:
        raise ValueError("expected base64, as `file_base64('PATH')` gives") from None


_BYTES: dict[str, Callable[[str], bytes]] = {"content": str.encode, "content_base64": _decoded}


def bytes_of(properties: Values) -> bytes | None:
    """`None` if they declare none."""
    given = ((read, properties.get(name)) for name, read in _BYTES.items())
    return next((read(value) for read, value in given if isinstance(value, str) and not is_hashed(value)), None)


def _field(name: str, doc: str) -> Any:
    def normalize(value: str) -> str:
        return value if is_hashed(value) else hashed(_BYTES[name](value))

    return text(doc, normalize=normalize, satisfies=matches, abridged=True, open_ended=True)


FIELDS = {
    "content": _field("content", "Text, which is stored as UTF-8. Plans show its hashes."),
    "content_base64": _field("content_base64", "Instead: any bytes, as `file_base64` and `archive` give them."),
}
