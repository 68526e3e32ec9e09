"""A file of code, in either syntax, without some blocks. What is left stays on its line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from gitstate.config.terraform import hcl, hcl_json, json_document
from gitstate.config.terraform.json_document import Node
from gitstate.config.terraform.syntax import Block

_BLANKED = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def edited(path: str, source: bytes, cuts: Iterable[Block], variables: Mapping[str, str] | None = None) -> bytes:
    """`variables` has an expression to put in place of each reference to some variables."""
    spans = {block.span for block in cuts}
    if path.endswith(".json"):
        kept = {span: span not in spans for span in _bodies(hcl_json.parse(source))}
        left = _without(json_document.read(source), kept, variables or {})
        return json_document.written(left) if left else b"{}"
    blanked = bytearray(source)
    for start, end in spans:
        blanked[start:end] = blanked[start:end].translate(_BLANKED)
    return hcl.with_expressions(bytes(blanked), variables) if variables else bytes(blanked)


def _bodies(block: Block) -> Iterator[tuple[int, int]]:
    yield block.span
    for inner in block.blocks:
        yield from _bodies(inner)


def _without(node: Node, kept: Mapping[tuple[int, int], bool], variables: Mapping[str, str]) -> Node | None:
    """What only led to a block that is cut goes too: Terraform takes no label without a body."""
    if not kept.get(node.span, True):
        return None
    if node.members:
        members = tuple(
            (hcl.template_with_expressions(name, variables), left)
            for name, value in node.members
            if (left := _without(value, kept, variables))
        )
        return replace(node, members=members) if members or node.span in kept else None
    if node.items:
        items = tuple(filter(None, (_without(item, kept, variables) for item in node.items)))
        return replace(node, items=items) if items else None
    if variables and (text := node.text):
        return node.saying(hcl.template_with_expressions(text, variables))
    return node
