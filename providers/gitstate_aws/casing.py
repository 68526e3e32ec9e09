"""Config's snake_case against the API's PascalCase or camelCase, for structures whose names otherwise agree."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any


def to_api(value: Any) -> Any:
    return _renamed(value, pascal)


def to_camel(value: Any) -> Any:
    return _renamed(value, camel)


def from_api(value: Any) -> Any:
    return _renamed(value, lambda name: re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower())


def pascal(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def camel(name: str) -> str:
    return name[:1] + pascal(name)[1:]


def _renamed(value: Any, rename: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {rename(name): _renamed(item, rename) for name, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_renamed(item, rename) for item in value]
    return value
