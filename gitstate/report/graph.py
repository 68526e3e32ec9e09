"""A tree's dependencies as Mermaid, DOT or JSON data. An arrow points from a resource to what it needs."""

from __future__ import annotations

from typing import Any

from gitstate.config import Tree
from gitstate.report.style import safe


def mermaid(tree: Tree) -> str:
    def text(label: str) -> str:
        return "".join(char if char.isalnum() or char in "_.-[] " else f"#{ord(char)};" for char in safe(label))

    ids = _ids(tree)
    nodes = [f'  {ids[a]}["{text(a)}<br>{text(tree[a].type.name)}"]' for a in tree.resources]
    return "\n".join(["flowchart RL", *nodes, *(f"  {ids[a]} --> {ids[b]}" for a, b in _edges(tree))])


def dot(tree: Tree) -> str:
    def text(label: str) -> str:
        return safe(label).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")

    nodes = [f'  "{text(a)}" [label="{text(a)}\\n{text(tree[a].type.name)}"];' for a in tree.resources]
    edges = [f'  "{text(a)}" -> "{text(b)}";' for a, b in _edges(tree)]
    return "\n".join([f'digraph "{tree.owner}" {{', "  rankdir=RL;", "  node [shape=box];", *nodes, *edges, "}"])


def graph_records(tree: Tree) -> list[dict[str, Any]]:
    return [{"address": a, "type": tree[a].type.name, "depends_on": sorted(tree[a].depends_on)} for a in tree.resources]


def _ids(tree: Tree) -> dict[str, str]:
    """Mermaid's ids can't hold brackets, or be a keyword such as `end`."""
    return {address: f"n{number}" for number, address in enumerate(tree.resources, 1)}


def _edges(tree: Tree) -> list[tuple[str, str]]:
    return [(address, other) for address in tree.resources for other in sorted(tree[address].depends_on)]
