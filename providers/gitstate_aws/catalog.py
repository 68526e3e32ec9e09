"""`aws.NAME` is in `resources/FAMILY/NAME.py`, which is imported when config first names it: most projects use few."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from gitstate.sdk import ResourceType

_FOLDER = Path(__file__).with_name("resources")
_FIRST = "aws.sns_topic"  # `init` shows its example, which costs nothing


def type_named(name: str) -> type[ResourceType] | None:
    return _load(name) if name in _modules() else None


def known(name: str) -> type[ResourceType]:
    kind = type_named(name)
    assert kind, f"there is no type {name}"
    return kind


@cache
def _modules() -> dict[str, str]:
    """Those that types share are among them."""
    files = sorted(_FOLDER.glob("*/[a-z]*.py"))
    return {_FIRST: ""} | {
        f"aws.{file.stem}": f"gitstate_aws.resources.{file.parent.name}.{file.stem}" for file in files
    }


@cache
def _load(name: str) -> type[ResourceType] | None:
    classes = (each for each in vars(import_module(_modules()[name])).values() if isinstance(each, type))
    return next((each for each in classes if issubclass(each, ResourceType) and vars(each).get("name") == name), None)


@cache
def _all() -> tuple[type[ResourceType], ...]:
    return tuple(filter(None, map(_load, _modules())))


class AllTypes(Sequence[type[ResourceType]]):
    def __getitem__(self, index: Any) -> Any:
        return known(_FIRST) if index == 0 else _all()[index]

    def __len__(self) -> int:
        return len(_all())
