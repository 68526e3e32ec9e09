"""Finds the references, calls, strings and entries in one expression's tree."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile

from tree_sitter import Node

from gitstate.config.terraform.syntax import (
    SPLAT,
    Call,
    Entry,
    Expression,
    List,
    Malformed,
    Reference,
    Template,
    Term,
    decoded,
)

_BLANKS = re.compile(r"[ \t\r]+")
_ESCAPE = re.compile(r'\\(?:[nrt"\\]|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|\$\$\{|%%\{')
_ESCAPED = {r"\n": "\n", r"\r": "\r", r"\t": "\t", r"\"": '"', "\\\\": "\\", "$${": "${", "%%{": "%{"}
_QUOTED = ("string_lit", "quoted_template")
_STEPS = ("get_attr", "index", "splat", "comment")
_INERT = frozenset(  # most of a tree's nodes, with nothing inside them to find
    {"variable_expr", "identifier", "numeric_lit", "bool_lit", ",", "quoted_template_start", "quoted_template_end"}
    | {".", "tuple_start", "tuple_end", "object_start", "object_end"}
)
_WRAPPERS = frozenset({"literal_value", "template_expr", "collection_value", "operation"})
_NOT_VALUES = ("template_literal", "heredoc_start")


def read_expression(node: Node, source: memoryview, shadowed: frozenset[str]) -> Expression:
    return _Reader(source, shadowed).read(node)


def unquoted(node: Node, source: memoryview) -> str:
    """A name or a label."""
    return decoded(source[node.start_byte : node.end_byte]).strip('"')


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


class _Reader:
    """Each visit yields the nodes to visit before it goes on. So even a deep tree needs no recursion."""

    def __init__(self, source: memoryview, shadowed: frozenset[str]) -> None:
        self._source = source
        self._shadowed = Counter(shadowed)
        self._terms: list[Term] = []
        self._at: dict[tuple[int, int], Term] = {}  # by the bytes that each takes up
        self._marked: list[Node] = []  # the comments and templates that are not inside a template
        self._templates = 0  # that are open

    def read(self, root: Node) -> Expression:
        visits = [self._any(root)]
        while visits:
            if node := next(visits[-1], None):
                while node.type in _WRAPPERS and node.child_count == 1:
                    node = node.children[0]
                visits.append(_VISITS.get(node.type, _Reader._any)(self, node))
            else:
                visits.pop()
        return Expression(self._text(root), tuple(self._terms))

    def _text(self, root: Node) -> str:
        parts, code, position = [], [], root.start_byte
        for node in self._marked:
            code.append(decoded(self._source[position : node.start_byte]))
            position = node.end_byte
            if node.type != "comment":
                parts += [_BLANKS.sub(" ", " ".join(code)), decoded(self._source[node.start_byte : position])]
                code = []
        code.append(decoded(self._source[position : root.end_byte]))
        return "".join([*parts, _BLANKS.sub(" ", " ".join(code))])

    def _add(self, term: Term, first: Node, last: Node) -> None:
        self._terms.append(term)
        self._at[first.start_byte, last.end_byte] = term

    def _values(self, node: Node) -> tuple[Term | None, ...]:
        return tuple(self._at.get(child.byte_range) for child in node.children if child.type == "expression")

    def _any(self, node: Node) -> Iterator[Node]:
        """A name's steps are the nodes after it, and not below it."""
        children = node.children
        yield from (child for child in children if child.type not in _INERT)
        for number, child in enumerate(children):
            if child.type == "variable_expr" and not self._shadowed[name := unquoted(child, self._source)]:
                after = list(takewhile(lambda each: each.type in _STEPS, children[number + 1 :]))
                self._add(Reference((name, *self._steps(after))), child, after[-1] if after else child)

    def _steps(self, nodes: list[Node]) -> Iterator[str | None]:
        pending = nodes[::-1]
        while pending:
            node = pending.pop()
            if node.type == "get_attr":
                yield unquoted(node.children[-1], self._source)
            elif node.type in (".*", "[*]"):
                yield SPLAT
            elif node.type == "legacy_index":
                yield None
            elif node.type == "new_index":
                yield index.literal if isinstance(index := self._values(node)[0], Template) else None
            else:
                pending += reversed(node.children)

    def _comment(self, node: Node) -> Iterator[Node]:
        if not self._templates:
            self._marked.append(node)
        return iter(())

    def _call(self, node: Node) -> Iterator[Node]:
        name, *rest = node.named_children
        yield from rest
        arguments = next((self._values(each) for each in rest if each.type == "function_arguments"), ())
        self._add(Call(unquoted(name, self._source).rpartition(":")[2], arguments), node, node)

    def _list(self, node: Node) -> Iterator[Node]:
        yield from (child for child in node.children if child.type not in _INERT)
        self._add(List(self._values(node)), node, node)

    def _entry(self, node: Node) -> Iterator[Node]:
        key, *between, value = node.named_children
        name: str | None = unquoted(key, self._source) if _is_name(key) else None
        if name is None:
            yield key
            written = self._at.get(key.byte_range) or next(iter(self._values(key)), None)  # it may be in parentheses
            name = written.literal if isinstance(written, Template) else None
        before = len(self._terms)
        yield from (*between, value)
        if name is not None:
            self._terms.append(Entry(name, self._source[value.start_byte : value.end_byte], len(self._terms) - before))

    def _loop(self, node: Node) -> Iterator[Node]:
        """Its variables hide other names everywhere but in the collection that it goes through."""
        names: list[str] = []
        for child in node.named_children:
            yield child
            if child.type in ("for_intro", "template_for_start"):
                names = [unquoted(each, self._source) for each in child.children if each.type == "identifier"]
                self._shadowed.update(names)
        self._shadowed.subtract(names)

    def _template(self, node: Node) -> Iterator[Node]:
        if not self._templates:
            self._marked.append(node)
        # Text is taken from between the other nodes, since a `template_literal` leaves out the spaces at its ends.
        marks = [child for child in node.children if child.type not in _NOT_VALUES]
        texts = [decoded(self._source[one.end_byte : other.start_byte]) for one, other in pairwise(marks)]
        if is_quoted := node.type in _QUOTED:
            if any("\n" in text for text in texts):
                raise Malformed(line_of(node))
            texts = [_ESCAPE.sub(_unescaped, text) for text in texts]
        self._templates += 1
        yield from self._loop(node) if node.type == "template_for" else (m for m in marks if m.type not in _INERT)
        self._templates -= 1
        values = tuple(next(iter(self._values(mark)), None) for mark in marks[1:-1])
        self._add(Template(tuple(texts), values, is_quoted), node, node)


_VISITS: dict[str, Callable[[_Reader, Node], Iterator[Node]]] = {
    "comment": _Reader._comment,
    "function_call": _Reader._call,
    "tuple": _Reader._list,
    "object_elem": _Reader._entry,
    "for_tuple_expr": _Reader._loop,
    "for_object_expr": _Reader._loop,
    **dict.fromkeys((*_QUOTED, "heredoc_template", "template_if", "template_for"), _Reader._template),
}


def _is_name(key: Node) -> bool:
    """A bare name before `=` is text, and refers to nothing."""
    return [child.type for child in key.children] == ["variable_expr"]


def _unescaped(escape: re.Match[str]) -> str:
    if escape[0] in _ESCAPED:
        return _ESCAPED[escape[0]]
    point = int(escape[0][2:], 16)
    return chr(point) if point <= sys.maxunicode and not 0xD800 <= point <= 0xDFFF else escape[0]
