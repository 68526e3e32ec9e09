"""Symbols: text in angle quotes that stands for a value that exists and that git doesn't know, such as an id.

Unlike `UNKNOWN`, a symbol equals itself, so a reference that has not changed is no change.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import Any

from gitstate.config import KEEP, Computed, Ref, leaves, references, resolve
from gitstate.diagnostics import Failure
from gitstate.sdk import UNKNOWN

_OPEN, _CLOSE = "\u2039", "\u203a"


class SomeEntries(dict[str, Any]):
    """Those that git knows of a looked-up object's tags, or the like. It may have any others."""


def symbol(name: str) -> str:
    return f"{_OPEN}{name}{_CLOSE}"


def is_symbolic(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(is_symbolic, [*value, *value.values()] if isinstance(value, dict) else value))
    return isinstance(value, str) and _OPEN in value


def without_symbols(value: Any) -> Any:
    """As a type's rules may see it: a symbol has none of the form of the value that it stands for."""
    if isinstance(value, dict) and not is_symbolic(list(value)):
        return {name: without_symbols(item) for name, item in value.items()}
    if isinstance(value, list):
        return [without_symbols(item) for item in value]
    return UNKNOWN if is_symbolic(value) else value


def resolve_over_symbols(value: Any, lookup: Callable[[Ref], Any], *hiding: Any) -> Any:
    """Like `resolve` with `keep_nulls`. An expression that needs to look inside a symbol gives a new symbol."""
    if isinstance(value, dict):
        return {name: resolve_over_symbols(item, lookup, *hiding) for name, item in value.items()}
    if isinstance(value, list):
        return [resolve_over_symbols(item, lookup, *hiding) for item in value]

    def plainly(ref: Ref) -> Any:
        return dict(worth) if isinstance(worth := lookup(ref), SomeEntries) else worth

    sources = [lookup(ref) for ref in references(value)]
    has_symbols = is_symbolic(sources)
    try:
        if is_symbolic(result := resolve(value, plainly, *hiding, keep_nulls=True)) or not has_symbols:
            return result
    except Failure:
        if not (has_symbols or any(isinstance(source, SomeEntries) for source in sources)):
            raise
    if isinstance(value, Computed) and value.operation == "index" and isinstance(value.operands[0], Ref):
        whole, place = lookup(value.operands[0]), value.operands[1]
        if isinstance(whole, str) and whole.endswith(_CLOSE) and isinstance(place, int):
            return f"{whole[:-1]}[{place}]{_CLOSE}"
    gap = next((gap for gap in (KEEP, UNKNOWN) if any(leaf is gap for leaf in leaves(sources))), None)
    return gap or symbol(f"computed {hashlib.sha256(repr(_formula(value, lookup)).encode()).hexdigest()[:8]}")


def _formula(value: Any, lookup: Callable[[Ref], Any]) -> Any:
    """An expression with values in place of addresses, so that it is the same after a rename."""
    if isinstance(value, Ref):
        return lookup(value)
    if isinstance(value, Computed):
        return value.operation, _formula(value.operands, lookup)
    if isinstance(value, dict):
        return sorted((name, _formula(item, lookup)) for name, item in value.items())
    if isinstance(value, list):
        return [_formula(item, lookup) for item in value]
    return getattr(value, "level", value)
