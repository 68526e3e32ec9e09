"""A .tf.json file as the same blocks that a native file gives, with each expression in the native syntax.

Only a provider's schema tells a resource's nested block from a mapping. So all but Terraform's own are read as
mappings, which refer to the same things.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from gitstate.config.terraform import hcl, json_document
from gitstate.config.terraform.json_document import Node
from gitstate.config.terraform.syntax import Block, Expression, Malformed, quoted

_COMMENT = "//"
_RESOURCE = {"lifecycle": 0, "provisioner": 1, "connection": 0, "dynamic": 1}
_CONDITIONS = {"precondition": 0, "postcondition": 0}
# For each kind of block, the kinds inside it and their numbers of labels.
_NESTED: dict[str, dict[str, int]] = {
    "": dict.fromkeys(("terraform", "locals", "moved", "import", "removed"), 0)
    | dict.fromkeys(("variable", "output", "module", "provider", "check"), 1)
    | dict.fromkeys(("resource", "data", "ephemeral", "action"), 2),
    "terraform": {"backend": 1, "state_store": 1, "cloud": 0, "encryption": 0, "required_providers": 0},
    **dict.fromkeys(("resource", "data", "ephemeral", "removed"), _RESOURCE),
    "check": {"data": 2, "assert": 0},
    "variable": {"validation": 0},
    **dict.fromkeys(("lifecycle", "output"), _CONDITIONS),
    "provisioner": {"connection": 0},
    "provider": {"dynamic": 1},
    "content": {"dynamic": 1},
    "dynamic": {"content": 0},
}
# Providers' own blocks that generated code repeats, as it does those of a `provider` block.
_REPEATED = {("data", "filter"), ("resource", "tag"), ("resource", "metadata")}
# The arguments whose strings are code, such as an address or a keyword.
_BARE = {
    **dict.fromkeys(("resource", "data", "ephemeral"), ("depends_on", "provider")),
    **dict.fromkeys(("moved", "removed", "import"), ("from", "to", "provider")),
    "module": ("depends_on", "providers"),
    "output": ("depends_on", "sensitive", "ephemeral"),
    "variable": ("type", "sensitive", "ephemeral", "nullable"),
    "lifecycle": ("ignore_changes", "replace_triggered_by", "create_before_destroy", "prevent_destroy", "destroy"),
    "provisioner": ("when", "on_failure"),
    "dynamic": ("iterator",),
}
_ONLY_TEXT = {"variable": ("default", "description"), "output": ("description",)}


@lru_cache(maxsize=256)
def parse(source: bytes) -> Block:
    root = json_document.read(source)
    if root.written:
        raise Malformed(root.line)
    return _block("", (), root)


def _block(kind: str, labels: tuple[str, ...], body: Node) -> Block:
    expressions, blocks = dict[str, Expression](), list[Block]()
    for name, value in _members(body):
        count = _NESTED.get(kind, {}).get(name)
        if (kind == "provider" and name not in ("for_each", "dynamic")) or (kind, name) in _REPEATED:
            count = 0 if _is_like_blocks(value) else None
        if name == _COMMENT:
            continue
        if count is not None:
            blocks += _blocks(name, (), count, value)
        elif kind:
            try:
                expressions[name] = hcl.expression(_native(value, kind, name))
            except (Malformed, RecursionError):
                raise Malformed(value.line) from None
        else:
            raise Malformed(value.line)
    return Block(kind, labels, expressions, tuple(blocks), body.line, body.span)


def _blocks(kind: str, labels: tuple[str, ...], missing: int, value: Node) -> Iterator[Block]:
    if missing:
        for label, inner in _members(value):
            yield from _blocks(kind, (*labels, label), missing - 1, inner)
    elif value.written != "null":
        yield from (_block(kind, labels, body) for body in ((value,) if value.items is None else value.items))


def _members(node: Node) -> Iterator[tuple[str, Node]]:
    """An array of objects is as one object."""
    for each in (node,) if node.items is None else node.items:
        if each.members is None and each.written != "null":
            raise Malformed(each.line)
        yield from each.members or ()


def _is_like_blocks(value: Node) -> bool:
    return all(each.members is not None for each in ((value,) if value.items is None else value.items))


def _native(value: Node, kind: str, argument: str) -> str:
    def string(text: str) -> str:
        if argument in _BARE.get(kind, ()):
            return text[2:-1] if text.startswith("${") and text.endswith("}") else text
        return quoted(text) if argument in _ONLY_TEXT.get(kind, ()) else hcl.from_template(text)

    def entry(key: str, inner: Node) -> str:
        name = string(key)
        is_computed = "${" in key and not name.startswith('"')
        return f"{f'({name})' if is_computed else name} = {_native(inner, kind, argument)}"

    if value.items is not None:
        return f"[{', '.join(_native(item, kind, argument) for item in value.items)}]"
    if value.members is not None:
        return f"{{ {', '.join(entry(*member) for member in value.members)} }}"
    return value.written if value.text is None else string(value.text)
