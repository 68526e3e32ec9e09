"""Terraform's version constraints, such as `~> 5.1, != 5.3.0`."""

from __future__ import annotations

import operator
import re

_VERSION = r"v?(\d{1,18}(?:\.\d{1,18}){0,3})(-[\w.-]+)?(?:\+[\w.-]+)?"
_CONDITION = re.compile(rf"\s*(~>|[<>!]=|[<>=]?)\s*{_VERSION}\s*")
_TESTS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le, "~>": operator.ge}


def is_version(text: str) -> bool:
    return bool(re.fullmatch(_VERSION, text))


def allows(constraint: str, version: str) -> bool:
    """An empty constraint allows any release. One that is malformed allows nothing."""
    if not (given := re.fullmatch(_VERSION, version)):
        return False
    return all(_holds(each, _numbers(given[1]), given[2]) for each in constraint.split(",") if each.strip())


def bounds(constraint: str) -> list[str]:
    """The versions that it names."""
    return [found[2] for each in constraint.split(",") if (found := _CONDITION.fullmatch(each))]


def _holds(condition: str, numbers: tuple[int, ...], prerelease: str | None) -> bool:
    if not (found := _CONDITION.fullmatch(condition)):
        return False
    sign, bound = found[1], _numbers(found[2])
    if sign not in _TESTS:
        return ((numbers, prerelease) == (bound, found[3])) != (sign == "!=")
    if prerelease and not (found[3] and numbers == bound):
        return False
    fixed = found[2].count(".") if sign == "~>" else 0
    ours, theirs = (numbers, not prerelease, prerelease or ""), (bound, not found[3], found[3] or "")
    return bool(_TESTS[sign](ours, theirs)) and numbers[:fixed] == bound[:fixed]


def _numbers(text: str) -> tuple[int, ...]:
    return (*map(int, text.split(".")), 0, 0, 0)[:4]
