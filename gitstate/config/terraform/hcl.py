"""An HCL file as blocks, read with tree-sitter. It is imported only when there is Terraform code to read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser

from gitstate.config.terraform.grammar_gaps import spellings
from gitstate.config.terraform.syntax import (
    Block,
    Expression,
    Malformed,
    Reference,
    Template,
    TooDeep,
    decoded,
    escaped,
)
from gitstate.config.terraform.terms import line_of, read_expression, unquoted

_HCL = Language(tree_sitter_hcl.language())
_NESTING = 100  # of blocks
_ADDRESSES = ("depends_on", "provider", "providers")
_OPENING, _CLOSING = b"x = <<GITSTATE_END\n.", b".\nGITSTATE_END\n"  # inside them, a template is as in JSON
_CODE_IN_TEXT = re.compile(r"template_(?:interpolation|if_intro|else_intro|if_end|for_start|for_end)")
_ONE_VALUE = re.compile(r"\$\{~?\s*(.*?)\s*~?\}", re.DOTALL)


@lru_cache(maxsize=1024)
def parse(source: bytes) -> Block:
    """A file, as a block with no kind."""
    return _filled(Block(""), _root(source), memoryview(source), frozenset(), 0)


def with_expressions(source: bytes, variables: Mapping[str, str]) -> bytes:
    """The file with an expression in place of each reference to one of some variables."""
    edited, view = bytearray(source), memoryview(source)
    for start, end, name in sorted(_variables_read(_root(source), view), reverse=True):
        if name in variables:
            edited[start:end] = variables[name].encode()
    return bytes(edited)


@lru_cache(maxsize=4096)
def expression(text: str) -> Expression:
    source = f"x = {text}".encode(errors="surrogatepass")
    written = _filled(Block(""), _root(source), memoryview(source), frozenset(), 0).expressions
    if list(written) != ["x"]:
        raise Malformed(1)
    return written["x"]


def from_template(text: str) -> str:
    """The native expression for a string of a JSON file. Its text gets escapes, and the code in it stays as it is."""
    if "${" not in text and "%{" not in text:
        return f'"{escaped(text)}"'
    source = _OPENING + text.encode(errors="surrogatepass") + _CLOSING
    parts, position, pending = [], len(_OPENING), [_root(source)]
    while pending:
        if _CODE_IN_TEXT.fullmatch((node := pending.pop()).type):
            start = source.index(b"{", node.start_byte) - 1
            parts += [escaped(decoded(source[position:start])), decoded(source[start : node.end_byte])]
            position = node.end_byte
        else:
            pending += reversed(node.children)
    parts.append(escaped(decoded(source[position : -len(_CLOSING)])))
    if parts[::2] == ["", ""] and (only := _ONE_VALUE.fullmatch(parts[1])):
        return f"(\n{only[1]}\n)" if "\n" in parts[1] else only[1]
    return f'"{"".join(parts)}"'


def template_with_expressions(text: str, variables: Mapping[str, str]) -> str:
    """As `with_expressions`, for a string of a JSON file. One that is no template, such as a comment, stays."""
    if variables and "var" in text:
        with suppress(Malformed):
            source = with_expressions(_OPENING + text.encode(errors="surrogatepass") + _CLOSING, variables)
            return decoded(source[len(_OPENING) : -len(_CLOSING)])
    return text


def _root(source: bytes) -> Node:
    for spelling in spellings(source):
        root = Parser(_HCL).parse(spelling).root_node
        if not root.has_error:
            return root
    raise Malformed(_line_of_error(root))


def _variables_read(root: Node, source: memoryview) -> Iterator[tuple[int, int, str]]:
    pending = [root]
    while pending:
        children = [child for child in pending.pop().children if child.type != "comment"]
        pending += children
        for first, step in pairwise(children):
            if (first.type, step.type) == ("variable_expr", "get_attr") and unquoted(first, source) == "var":
                yield first.start_byte, step.end_byte, unquoted(step.children[-1], source)


def _filled(block: Block, node: Node, source: memoryview, shadowed: frozenset[str], depth: int) -> Block:
    """`shadowed` are the iterators of the dynamic blocks around it."""
    if depth > _NESTING:
        raise TooDeep(block.line, _NESTING)
    members = []
    for child in node.children:
        if child.type == "object":  # the grammar takes a file of JSON too
            raise Malformed(line_of(child))
        members += child.children if child.type == "body" else []
    written = {unquoted(each.children[0], source): each.children[-1] for each in members if each.type == "attribute"}
    inside = shadowed
    if block.kind == "dynamic":
        inside |= {unquoted(written["iterator"], source) if "iterator" in written else block.name}
    expressions = {
        name: read_expression(value, source, shadowed if name == "for_each" else inside)
        for name, value in written.items()
    }
    if depth == 1 and block.kind != "locals":
        expressions |= {name: _with_quoted_addresses(expressions[name]) for name in _ADDRESSES if name in expressions}
    blocks = []
    for each in (member for member in members if member.type == "block"):
        kind, *labels = (unquoted(word, source) for word in each.children if word.type in ("identifier", "string_lit"))
        if any("\n" in label for label in labels):
            raise Malformed(line_of(each))
        header = Block(kind, tuple(labels), line=line_of(each), span=each.byte_range)
        blocks.append(_filled(header, each, source, inside, depth + 1))
    return replace(block, expressions=expressions, blocks=tuple(blocks))


def _with_quoted_addresses(expression: Expression) -> Expression:
    """Terraform still takes `depends_on = ["a.b"]`, with a warning."""
    references = []
    for address in filter(None, (each.literal for each in expression.all(Template))):
        with suppress(Malformed):
            file = parse(f"address = {address}".encode(errors="surrogateescape"))
            references += [each for _, value in file.walk() for each in value.all(Reference)]
    return replace(expression, terms=(*expression.terms, *references))


def _line_of_error(root: Node) -> int:
    """Of the first token that can't stand where it does, or of the last that the parser dropped to get past it."""
    pending, last, dropped_to = [root], root, root.end_byte
    while pending and (node := pending.pop()).start_byte < dropped_to:
        if node.is_error:
            dropped_to = min(dropped_to, node.end_byte)
        if node.child_count:
            pending += reversed(node.children)
        elif node.type == "template_literal":
            if last.type == "quoted_template_start" and node.end_point[0] > last.end_point[0]:
                break  # the grammar lets a string that is never closed run on
        elif node.type != "comment":
            last = node
            if node.is_missing or node.is_error or node.grammar_id not in _expected(node.parse_state):
                break
    return line_of(last)


@cache
def _expected(state: int) -> frozenset[int]:
    symbols = _HCL.lookahead_iterator(state) if state else None  # the parser recovers in state 0
    return frozenset(symbols.symbols() if symbols else ())
