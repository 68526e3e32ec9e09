"""An expression's text as a tree of operations."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import Any

from tree_sitter import Node

from gitstate.config.terraform import hcl
from gitstate.config.terraform.syntax import Malformed, decoded

Operation = tuple[Any, ...]  # its name, and then its operands

_LEVELS = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%"))
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators}
_FLAT = frozenset({"expression", "conditional", "operation", "binary_operation", "unary_operation"})
_WRAPPERS = frozenset({"literal_value", "template_expr", "collection_value", "for_expr", "index", "splat"})
_STEPS = frozenset({"get_attr", "new_index", "legacy_index", "attr_splat", "full_splat"})


@lru_cache(maxsize=65536)
def parse(text: str) -> Operation:
    source = f"value = {text}\n".encode(errors="surrogateescape")
    try:
        return _Parser(source).expression(hcl._root(source).children[0].children[0].children[-1])
    except (Malformed, RecursionError, ValueError, IndexError):
        return ("unread", text)


class _Parser:
    """The grammar groups chains of `? :` from the left, so operators are flattened, and grouped again here."""

    def __init__(self, source: bytes) -> None:
        self._source = source

    def expression(self, node: Node) -> Operation:
        tokens = deque(self._tokens(node))
        result = self._conditional(tokens)
        if tokens:
            raise ValueError
        return result

    def _tokens(self, node: Node) -> Iterator[Node]:
        if node.type in _FLAT or node.type in _WRAPPERS:
            for child in node.children:
                yield from self._tokens(child)
        elif node.type != "comment":
            yield node

    def _conditional(self, tokens: deque[Node]) -> Operation:
        test = self._binary(tokens, 0)
        if not tokens or tokens[0].type != "?":
            return test
        tokens.popleft()
        then = self._conditional(tokens)
        tokens.popleft()
        return ("if", test, then, self._conditional(tokens))

    def _binary(self, tokens: deque[Node], lowest: int) -> Operation:
        left = self._operand(tokens)
        while tokens and (level := _PRECEDENCE.get(tokens[0].type, -1)) >= lowest:
            left = ("binary", tokens.popleft().type, left, self._binary(tokens, level + 1))
        return left

    def _operand(self, tokens: deque[Node]) -> Operation:
        first = tokens.popleft()
        if first.type == "!":
            return ("if", self._operand(tokens), ("value", False), ("value", True))
        if first.type == "-":
            return ("binary", "-", ("value", 0), self._operand(tokens))
        if first.type == "(":
            start = ("group", self._conditional(tokens))
            tokens.popleft()
        else:
            start = self._atom(first)
        steps: list[Operation] = []
        while tokens and tokens[0].type in _STEPS:
            steps += self._steps(tokens.popleft())
        return ("path", start, tuple(steps)) if steps else start

    def _steps(self, node: Node) -> list[Operation]:
        if node.type == "get_attr":
            return [("value", self._text(node.children[-1]))]
        if node.type == "legacy_index":
            return [("value", int(self._text(node)[1:]))]
        if node.type == "new_index":
            return self._inside(node)
        after = [each for child in node.children[1:] for each in self._tokens(child)]
        if node.type == "full_splat":
            return [("splat",), *(step for each in after for step in self._steps(each))]
        inside = list(takewhile(lambda each: each.type in ("get_attr", "legacy_index"), after))  # `.*` ends at a `[`
        own, rest = ([step for each in part for step in self._steps(each)] for part in (inside, after[len(inside) :]))
        return [("splat_of", tuple(own)), *rest]

    def _atom(self, node: Node) -> Operation:
        match node.type:
            case "numeric_lit":
                return ("number", self._text(node))
            case "bool_lit" | "null_lit":
                return ("value", json.loads(self._text(node)))
            case "variable_expr":
                return ("name", self._text(node))
            case "string_lit" | "quoted_template":
                return self._template(node)
            case "tuple":
                return ("list", tuple(self._inside(node)))
            case "object":
                pairs = (self._inside(each) for each in node.children if each.type == "object_elem")
                return ("object", tuple((("value", k[1]) if k[0] == "name" else k, value) for k, value in pairs))
            case "function_call":
                given = [each for each in node.children if each.type == "function_arguments"]
                is_spread = any(child.type == "ellipsis" for each in given for child in each.children)
                arguments = tuple(argument for each in given for argument in self._inside(each))
                return ("call", self._text(node.children[0]), arguments, is_spread)
            case "for_tuple_expr" | "for_object_expr":
                parts = {child.type: child for child in node.children}
                names = tuple(self._text(each) for each in parts["for_intro"].children if each.type == "identifier")
                test = self._inside(parts["for_cond"])[0] if "for_cond" in parts else ("value", True)
                source = self._inside(parts["for_intro"])[0]
                return ("for", names, source, test, tuple(self._inside(node)), "ellipsis" in parts)
        return self._unread(node)

    def _template(self, node: Node) -> Operation:
        marks = [child for child in node.children if child.type != "template_literal"]
        values = marks[1:-1]
        if any(each.type != "template_interpolation" or len(each.children) != 3 for each in values):
            return self._unread(node)
        parts: list[Operation] = []
        for one, other in pairwise(marks):
            if written := decoded(self._source[one.end_byte : other.start_byte]):
                parts.append(("value", _unescaped(written)))
            parts += self._inside(other)
        return ("group", parts[0]) if len(parts) == 1 else ("template", tuple(parts))

    def _unread(self, node: Node) -> Operation:
        """A heredoc, or a template with directives. Its value is left open, with the marks of what it reads."""
        read, pending = [], list(node.children)
        while pending:
            if (child := pending.pop()).type == "expression":
                read.append(self.expression(child))
            else:
                pending += child.children
        return ("unread", self._text(node), *read)

    def _inside(self, node: Node) -> list[Operation]:
        return [self.expression(child) for child in node.children if child.type == "expression"]

    def _text(self, node: Node) -> str:
        return decoded(self._source[node.start_byte : node.end_byte])


def _unescaped(written: str) -> str:
    text: str = json.loads(f'"{written}"', strict=False)
    return text.replace("$${", "${").replace("%%{", "%{")
