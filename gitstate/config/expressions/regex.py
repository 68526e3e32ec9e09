"""Regular expressions that come from config. RE2 runs them, because it can't be made to backtrack."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from gitstate.config import limits
from gitstate.config.problems import Problem

_GROUP = re.compile(r"\$(?:\$|([0-9])|\{([0-9]{1,2})\})")


@lru_cache(maxsize=64)
def _compiled(pattern: str) -> Any:
    import re2  # type: ignore[import-untyped]

    if len(pattern) > limits.PATTERN_LENGTH:
        raise limits.exceeded("The length of this regular expression", limits.PATTERN_LENGTH)
    options = re2.Options()
    options.log_errors = False
    options.max_mem = 1 << 20
    try:
        if re.search(r"(?<!\\)(?:\\\\)*\\C", pattern):  # it matches one byte, and so can cut a character in two
            raise re2.error(b"invalid escape sequence")
        return re2.compile(pattern, options)
    except re2.error as cause:
        reason = cause.args[0].decode(errors="replace").partition(":")[0]
        remedy = "Use RE2's syntax, which has no look-around and no backreferences."
        raise Problem("bad_pattern", f"This regular expression is not valid: {reason}.", remedy) from None


def _cost(compiled: Any, text: str) -> int:
    if len(text) > limits.PATTERN_TEXT:
        raise limits.exceeded("The length of the text that a regular expression reads", limits.PATTERN_TEXT)
    return 10 + int(compiled.programsize) * (len(text) + 30) // 100


def matches(budget: limits.Budget, text: str, pattern: str) -> bool:
    compiled = _compiled(pattern)
    budget.spend(_cost(compiled, text))
    return compiled.search(text) is not None


def replace(budget: limits.Budget, text: str, pattern: str, replacement: str) -> str:
    compiled = _compiled(pattern)
    if re.search(r"\\[0-9]", replacement):
        raise Problem("bad_pattern", "A replacement names a group with `$`, not with a backslash.", "Write `$1`.")
    groups = [int(found[1] or found[2]) for found in _GROUP.finditer(replacement) if found.lastindex]
    if max(groups, default=0) > compiled.groups:
        remedy = "Add the group, or write `$$` for a dollar sign."
        raise Problem("bad_pattern", "The replacement names a group that the regular expression lacks.", remedy)
    budget.spend(cost := _cost(compiled, text))
    length = len(text)

    def expand(match: Any) -> str:
        nonlocal length
        budget.spend(cost + len(groups))  # each further search may read all the rest again
        length += len(replacement) + len(groups) * len(match[0])
        limits.check_result(text=length)
        return _GROUP.sub(lambda g: (match[int(g[1] or g[2])] or "") if g.lastindex else "$", replacement)

    return str(compiled.sub(expand, text))
