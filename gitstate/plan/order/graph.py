"""The steps of a plan as a graph on networkx, kept free of cycles."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import networkx as nx

from gitstate.changes.model import LAST, Step

Edge = tuple[Step, Step]  # the first must finish before the second starts


class StepGraph:
    def __init__(self, steps: Iterable[Step], required: Iterable[Edge]) -> None:
        self._graph: nx.DiGraph[Step] = nx.DiGraph()
        self._graph.add_nodes_from(steps)
        self._graph.add_edges_from(required)

    def followers(self, step: Step) -> Iterator[Step]:
        return self._graph.successors(step)

    def break_cycles(self) -> list[tuple[list[Step], Edge | None]]:
        """Each cycle, and the edge from a make to a remove that was cut, if it has one."""
        tangles, broken = _tangles(self._graph), []
        while tangles:
            tangle = self._graph.subgraph(tangles.pop())
            cycle = [edge[0] for edge in nx.find_cycle(tangle)]
            edges = list(pairwise([*cycle, cycle[0]]))
            detach = next((edge for edge in edges if (edge[0].kind, edge[1].kind) == ("make", "remove")), None)
            broken.append((cycle, detach))
            self._graph.remove_edge(*(detach or edges[0]))
            tangles += _tangles(tangle)
        return broken

    def add_where_acyclic(self, edges: Sequence[Edge]) -> None:
        fresh = [edge for edge in dict.fromkeys(edges) if not self._graph.has_edge(*edge)]
        self._graph.add_edges_from(fresh)
        tangle_of = {step: index for index, part in enumerate(_tangles(self._graph)) for step in part}
        doubtful = [(a, b) for a, b in fresh if a in tangle_of and tangle_of[a] == tangle_of.get(b)]
        self._graph.remove_edges_from(doubtful)
        for first, second in doubtful:
            if not nx.has_path(self._graph, second, first):
                self._graph.add_edge(first, second)

    def put_deletes_last(self) -> None:
        steps = list(self._graph)
        self._graph.add_node(LAST)
        self._graph.add_edges_from((step, LAST) for step in steps if step.kind != "remove")
        early = nx.ancestors(self._graph, LAST)
        self._graph.add_edges_from((LAST, step) for step in steps if step.kind == "remove" and step not in early)

    def waits_for(self) -> dict[Step, tuple[Step, ...]]:
        rank = {step: index for index, step in enumerate(self._graph)}
        steps = nx.lexicographical_topological_sort(self._graph, key=rank.__getitem__)
        return {step: tuple(self._graph.predecessors(step)) for step in steps}


def outside_cycles(edges: Sequence[Edge]) -> list[Edge]:
    tangles = _tangles(nx.DiGraph(edges))
    return [edge for edge in edges if edge[0] != edge[1] and not any(set(edge) <= tangle for tangle in tangles)]


def _tangles(graph: nx.DiGraph[Step]) -> list[set[Step]]:
    return [part for part in nx.strongly_connected_components(graph) if len(part) > 1]
