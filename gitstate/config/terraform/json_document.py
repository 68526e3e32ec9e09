"""A JSON file as Terraform takes it: an object may repeat a name, and each value has a place in the file."""

from __future__ import annotations

import json
import json.decoder
import json.scanner
import re
from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from gitstate.config.terraform.syntax import Malformed

_Scan = Callable[[str, int], tuple[Any, int]]


@dataclass(frozen=True)
class Node:
    line: int
    span: tuple[int, int]  # in characters
    written: str = ""  # unless it is an object or an array
    members: tuple[tuple[str, Node], ...] | None = None
    items: tuple[Node, ...] | None = None

    @property
    def text(self) -> str | None:
        return str(json.loads(self.written)) if self.written.startswith('"') else None

    def saying(self, text: str) -> Node:
        return replace(self, written=json.dumps(text))


def read(source: bytes) -> Node:
    """The standard library's own parser, in its Python form, which lets us see where each value is."""
    text = source.decode("utf-8-sig", "surrogateescape")
    breaks = [found.start() for found in re.finditer("\n", text)]

    def placed(scan: _Scan) -> _Scan:
        def scanned(text: str, start: int) -> tuple[Node, int]:
            value, end = scan(text, start)
            place = bisect(breaks, start) + 1, (start, end)
            if isinstance(value, tuple):
                return Node(*place, members=value), end
            return Node(*place, items=tuple(value)) if isinstance(value, list) else Node(*place, text[start:end]), end

        return scanned

    parser: Any = json.decoder
    decoder: Any = json.JSONDecoder(object_pairs_hook=tuple, parse_int=str, parse_float=str)
    decoder.parse_object = lambda at, strict, scan, *rest: parser.JSONObject(at, strict, placed(scan), *rest)
    decoder.parse_array = lambda at, scan: parser.JSONArray(at, placed(scan))
    decoder.scan_once = placed(json.scanner.py_make_scanner(decoder))  # type: ignore[attr-defined]
    try:
        root: Node = decoder.decode(text)
    except json.JSONDecodeError as problem:
        raise Malformed(problem.lineno) from None
    except RecursionError:
        raise Malformed(1) from None
    return root


def written(root: Node) -> bytes:
    """Each value is on the line that it had."""
    line = 1

    def parts(node: Node, name: str = "") -> Iterator[str]:
        nonlocal line
        yield "\n" * (node.line - line) + name
        line = max(line, node.line)
        if node.written:
            yield node.written
            return
        inner = [(f"{json.dumps(key)}: ", value) for key, value in node.members or ()]
        yield "{" if node.items is None else "["
        for number, (key, value) in enumerate([*inner, *(("", item) for item in node.items or ())]):
            yield ", " if number else ""
            yield from parts(value, key)
        yield "}" if node.items is None else "]"

    return "".join(parts(root)).encode(errors="surrogateescape")
