"""The values that `discover` may write unasked. What no type lists as `plain` may be a secret."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from gitstate.sdk import ResourceType, Values
from gitstate_aws.resource import AwsResource

_EVERYWHERE = "tags description comment"
# Conditions that whoever knows their value can meet.
_PASSWORD_CONDITIONS = ("aws:referer", "aws:useragent", "sts:externalid")


def is_plain(kind: type[ResourceType], key: Values, path: Sequence[str]) -> bool:
    if path[0] == "endpoint" and key.get("protocol") in ("http", "https"):  # a webhook's URL is often its password
        return not "".join(urlsplit(key["endpoint"])[2:]).strip("/")
    if path[0] in key:
        return True
    if path[-1].lower() in _PASSWORD_CONDITIONS:
        return False
    assert issubclass(kind, AwsResource)
    patterns = f"{_EVERYWHERE} {kind.plain}".split()
    return kind.is_plain(path) or any(_starts_with(path, pattern.split(".")) for pattern in patterns)


def _starts_with(path: Sequence[str], pattern: list[str]) -> bool:
    return len(path) >= len(pattern) and all(map(fnmatchcase, path, pattern))
