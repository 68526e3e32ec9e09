"""Lists every object that the providers can see, whoever owns it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from gitstate.config import ProviderConfig
from gitstate.diagnostics import Diagnostic, some, warning
from gitstate.live.client import Client
from gitstate.live.connections import Connections
from gitstate.live.found import Found
from gitstate.sdk import ProviderError, Query, ResourceType, Runtime, State, Unavailable, Values
from gitstate.values.keys import key_text

_MOST_NAMED = 12
_UNLISTED = Unavailable("No scan lists these objects.")


@dataclass(frozen=True)
class Scan:
    found: tuple[Found, ...]
    diagnostics: tuple[Diagnostic, ...]
    complete: bool
    not_looked_for: tuple[str, ...]  # the types that there is no way to list, in a line for each cause


class ScanListener:
    """Hears how far a scan is, type by type. `started` and `finished` come from several threads."""

    def begun(self, total: int) -> None: ...
    def started(self, name: str) -> None: ...
    def finished(self, name: str, objects: int) -> None: ...
    def ended(self) -> None: ...


QUIET = ScanListener()


def scan(
    connections: Connections,
    configs: Iterable[ProviderConfig],
    *,
    types: Collection[str] = (),
    properties: bool = False,
    listener: ScanListener = QUIET,
) -> Scan:
    """Each type once per scope, through the first of `configs` that reaches it. They must be open.

    `properties` reads all of them but the hidden ones, so a scan never needs permission to read a secret.
    A type that there is no way to list makes the scan incomplete only if `types` asks for it.
    """
    clients: dict[tuple[str, str], Client] = {}
    for config in configs:
        for kind in config.provider.types:
            if not types or kind.name in types:
                client = connections.client(config, kind)
                clients.setdefault((client.scope, kind.name), client)

    def scan_type(client: Client) -> _TypeScan:
        listener.started(client.type.name)
        result = _TypeScan(client, connections.runtime)
        result.run(properties)
        listener.finished(client.type.name, len(result.found))
        return result

    listener.begun(len(clients))
    try:
        results = connections.runtime.map(scan_type, clients.values())
    finally:
        listener.ended()
    passed_over = [each for each in results if isinstance(each.problem, Unavailable) and not types]
    diagnostics = (
        *_not_scanned(each for each in results if each not in passed_over),
        *(each.gap() for each in results if each.unread),
    )
    found = tuple(found for result in results for found in result.found)
    return Scan(found, diagnostics, not diagnostics, tuple(_not_looked_for(passed_over)))


def _not_scanned(results: Iterable[_TypeScan]) -> Iterator[Diagnostic]:
    """One for each cause. Failures that have one remedy have one cause, though each names its own call."""
    causes = defaultdict(list)
    for each in results:
        if each.problem:
            causes[each.client.scope, each.problem.remedy or str(each.problem)].append((each.client.type, each.problem))
    for (scope, _), failures in causes.items():
        names, first = some([kind.name for kind, _ in failures], _MOST_NAMED), failures[0][1]
        others = ", and the others likewise" if len({str(problem) for _, problem in failures}) > 1 else ""
        message = f"{names} in {scope} {'were' if failures[1:] else 'was'} not scanned: {first}{others}"
        yield warning("scan_incomplete", message, first.remedy)


def _not_looked_for(results: Iterable[_TypeScan]) -> Iterator[str]:
    causes = defaultdict[str, set[str]](set)
    for each in results:
        assert each.problem
        causes[each.problem.remedy or str(each.problem)].add(each.client.type.name)
    return (f"{', '.join(sorted(names))}: {cause}" for cause, names in sorted(causes.items()))


class _TypeScan:
    def __init__(self, client: Client, runtime: Runtime) -> None:
        self.client = client
        self._runtime = runtime
        self.found: tuple[Found, ...] = ()
        self.problem: ProviderError | None = None  # why there is no listing
        self.unread: list[tuple[Query, ProviderError]] = []

    def run(self, properties: bool) -> None:
        kind = self.client.type
        try:
            queries = list(self.client.scan())
        except NotImplementedError:
            self.problem = ProviderError("its provider can't list it") if kind.is_listed else _UNLISTED
            return
        except ProviderError as problem:
            self.problem = problem
            return
        read = self._read([replace(q, wanted=_shown(kind, q.key) if properties else frozenset()) for q in queries])
        if properties:  # whether a value is secret can depend on the other properties
            fuller = {
                id: replace(q, wanted=_shown(kind, {**q.key, **f.live.properties})) for id, (q, f) in read.items()
            }
            again = {id: query for id, query in fuller.items() if not query.wanted <= read[id][0].wanted}
            read = {id: pair for id, pair in read.items() if id not in again} | self._read(list(again.values()))
        self.found = tuple(read[id][1] for id in sorted(read))

    def gap(self) -> Diagnostic:
        names, first = sorted(query.id or key_text(query.key) for query, _ in self.unread), self.unread[0][1]
        message = f"{self.client.type.name} in {self.client.scope} was scanned without {some(names)}: {first}"
        return warning("scan_incomplete", message, first.remedy)

    def _read(self, queries: Sequence[Query]) -> dict[str, tuple[Query, Found]]:
        try:
            answers = self.client.find(queries) if queries else ()
        except ProviderError as problem:
            if len(queries) == 1:
                self.unread.append((queries[0], problem))
                return {}
            # One object whose own policy shuts us out must not hide the others.
            parts = self._runtime.map(self._read, [[query] for query in queries])
            return {id: pair for part in parts for id, pair in part.items()}
        return {
            live.id: (query, Found(self.client, query.key, live))
            for query, lives in zip(queries, answers, strict=True)
            for live in lives
            if live.state is not State.GOING
        }


def _shown(kind: type[ResourceType], properties: Values) -> frozenset[str]:
    return frozenset(kind.properties).difference(kind.hidden(properties))
