"""A function's code: a zip in config, a zip in S3, or an image."""

from __future__ import annotations

import base64
import hashlib
from typing import Any

from gitstate.sdk import Desired, Field, ProviderError, Values
from gitstate_aws.client import Client, Reply
from gitstate_aws.fields import list_of, one_of, present, text
from gitstate_aws.resource import Problems
from gitstate_aws.tags import Tags

_HASHED = "sha256:"
SOURCES = ("code", "s3_key", "image_uri")
_S3 = {"s3_bucket": "S3Bucket", "s3_key": "S3Key", "s3_object_version": "S3ObjectVersion"}
_TAGS = {name: f"gitstate:{name.replace('_', '-')}" for name in (*_S3, "source_code_hash")}
_UNREADABLE = ("AccessDenied", "NoSuchBucket", "NoSuchKey", "NoSuchVersion", "InvalidObjectState")
_TAG_TEXT = r"^[\w .:/=+@-]{1,256}$"


def _digest(data: bytes) -> str:
    return base64.b64encode(hashlib.sha256(data).digest()).decode()


def _hashed(value: str) -> str:
    if value.startswith(_HASHED):
        return value
    try:
        data = base64.b64decode(value)
    except ValueError:
        data = b""
    if not data.startswith(b"PK\x03\x04"):
        raise ValueError("expected a zip with at least one file, as `archive('FOLDER')` gives")
    return _HASHED + _digest(data)


def _other_package(before: Any, after: Any) -> bool:
    """A zip's properties read as `None` on an image, and the other way round."""
    return before is None


FIELDS = {
    "code": text(
        "A zip as base64, from `archive`. Plans show its hash.",
        normalize=_hashed,
        abridged=True,
        immutable=_other_package,
        open_ended=True,
    ),
    "s3_bucket": text("Instead: a bucket in the same region that has the zip.", r"^[a-z0-9.-]{3,63}$", open_ended=True),
    "s3_key": text("The zip's key.", _TAG_TEXT, immutable=_other_package, open_ended=True),
    "s3_object_version": text("The zip's version.", _TAG_TEXT, open_ended=True),
    "source_code_hash": text(
        "The SHA-256 of the zip in S3, as base64. A new one loads the same key again.",
        r"^[A-Za-z0-9+/]{43}=$",
        open_ended=True,
    ),
    "image_uri": text("Instead: an image in ECR.", r"^\S+$", immutable=_other_package, open_ended=True),
    "architectures": Field(
        {**list_of(one_of("x86_64", "arm64")), "minItems": 1, "maxItems": 1}, "The processor.", default=["x86_64"]
    ),
}


def parse(reply: Reply) -> dict[str, Any]:
    """From GetFunction. Lambda forgets where in S3 the code came from, so tags say it, while its hash holds."""
    item, tagged = reply["Configuration"], reply.get("Tags", {})
    found = dict.fromkeys(FIELDS) | {"architectures": item.get("Architectures", ["x86_64"])}
    if item.get("PackageType") == "Image":
        return found | {"image_uri": reply.get("Code", {}).get("ImageUri", "")}
    if not (digest := item.get("CodeSha256")):
        return found
    noted = {name: tagged.get(tag) or None for name, tag in _TAGS.items()}
    key = noted["s3_key"] if noted["source_code_hash"] == digest else None
    return found | noted | {"code": _HASHED + digest, "source_code_hash": digest, "s3_key": key or ""}


def render(properties: Values) -> dict[str, Any]:
    if "image_uri" in properties:
        return {"ImageUri": properties["image_uri"]}
    if properties.get("s3_key"):
        return present({member: properties.get(name) for name, member in _S3.items()})
    if properties.get("code", _HASHED).startswith(_HASHED):
        raise ProviderError("this change needs the function's code", "Declare `code`, `s3_key` or `image_uri`.")
    return {"ZipFile": base64.b64decode(properties["code"])}


def digest_in_s3(s3: Client, bucket: str, key: str, version: str | None) -> str | None:
    """`None` if the zip can't be read: a plan needs no access, and may precede the upload."""
    reply = s3.read("GetObject", unless=_UNREADABLE, Bucket=bucket, Key=key, VersionId=version)
    return _digest(reply["Body"]) if reply else None


def follows_its_key(desired: Desired) -> bool:
    """Whether config asks for whatever zip its key in S3 has now."""
    named = {*desired.properties, *(path[0] for path in desired.ignored)}
    return "s3_key" in desired.properties and named.isdisjoint(("s3_object_version", "source_code_hash"))


def origin(properties: Values, digest: str) -> Tags:
    """The tags that record where code with this hash came from."""
    if properties.get("source_code_hash", digest) != digest:
        raise ProviderError(f"the zip in S3 has the hash {digest}", "Correct `source_code_hash`, or upload the zip.")
    facts = {**properties, "source_code_hash": digest}
    return {tag: facts.get(name, "") for name, tag in _TAGS.items()}


def conflicts(properties: Values) -> Problems:
    given = [name for name in SOURCES if name in properties]
    if len(given) > 1:
        yield given[1], "give only one of `code`, `s3_key` and `image_uri`"
    for name in ("s3_bucket", "s3_object_version", "source_code_hash"):
        if name in properties and "s3_key" not in properties:
            yield name, f"`{name}` needs `s3_key`"
    if "s3_key" in properties and "s3_bucket" not in properties:
        yield "s3_key", "`s3_key` needs `s3_bucket`"
    if "image_uri" in properties:
        yield from ((name, f"an image has no `{name}`") for name in ("runtime", "handler") if name in properties)
        if properties.get("layers"):
            yield "layers", "an image has no `layers`"
    elif given:
        if not {"runtime", "handler"} <= properties.keys():
            yield given[0], f"`{given[0]}` needs `runtime` and `handler`"
        if "image_config" in properties:
            yield "image_config", "`image_config` needs `image_uri`"
