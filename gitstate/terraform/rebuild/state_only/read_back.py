"""Finds a credential in what a store holds, from where a marker lands in what the code would write there."""

from __future__ import annotations

import json
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

_SHORTEST, _USUAL = 8, 24


class Wanted(NamedTuple):
    address: str
    attribute: str
    length: int | None  # if its arguments say


def marker(length: int | None) -> str:
    """As long as the value, for the sake of providers that check that."""
    size = max(length or _USUAL, _SHORTEST)
    return f"g{secrets.token_hex(size)}"[:size]


def found_in(declared: Any, stored: Any, markers: Mapping[str, Wanted]) -> Iterator[tuple[Wanted, str]]:
    if isinstance(declared, dict) and isinstance(stored, dict):
        for name, value in declared.items():
            yield from found_in(value, stored.get(name), markers)
    elif isinstance(declared, list) and isinstance(stored, list) and len(declared) == len(stored):
        for value, other in zip(declared, stored, strict=True):
            yield from found_in(value, other, markers)
    elif isinstance(declared, str) and isinstance(stored, str) and any(each in declared for each in markers):
        documents = None
        with suppress(ValueError, RecursionError):
            documents = json.loads(declared), json.loads(stored)
        yield from found_in(*documents, markers) if documents else _in_text(declared, stored, markers)


def _in_text(declared: str, stored: str, markers: Mapping[str, Wanted]) -> Iterator[tuple[Wanted, str]]:
    """Nothing, unless the text can be split in only one way."""
    pieces = re.split(f"({'|'.join(sorted(markers, key=len, reverse=True))})", declared)
    wanted = [markers[each] for each in pieces[1::2]]

    def split(any_length: str) -> tuple[str, ...]:
        holes = [f"(.{{{each.length}}})" if each.length else any_length for each in wanted]
        pattern = "".join(re.escape(text) + hole for text, hole in zip(pieces[::2], [*holes, ""], strict=True))
        return match.groups() if (match := re.fullmatch(pattern, stored, re.DOTALL)) else ()

    if (values := split("(.+)")) == split("(.+?)"):
        yield from ((each, value) for each, value in zip(wanted, values, strict=False) if value not in markers)
