"""Lists every object that the providers can see, whoever owns it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from gitstate.config import ProviderConfig
from gitstate.diagnostics import Diagnostic, some, warning
from gitstate.live.client import Client
from gitstate.live.connections import Connections
from gitstate.live.found import Found
from gitstate.sdk import ProviderError, Query, ResourceType, Runtime, State, Values
from gitstate.values.keys import key_text


@dataclass(frozen=True)
class Scan:
    found: tuple[Found, ...]
    diagnostics: tuple[Diagnostic, ...]
    complete: bool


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
    """
    clients: dict[tuple[str, str], Client] = {}
    for config in configs:
        for kind in config.provider.types:
            if not types or kind.name in types:
                client = connections.client(config, kind)
                clients.setdefault((client.scope, kind.name), client)

    def scan_type(client: Client) -> Scan:
        listener.started(client.type.name)
        result = _TypeScan(client, connections.runtime).run(properties)
        listener.finished(client.type.name, len(result.found))
        return result

    listener.begun(len(clients))
    try:
        results = connections.runtime.map(scan_type, clients.values())
    finally:
        listener.ended()
    diagnostics = tuple(diagnostic for result in results for diagnostic in result.diagnostics)
    return Scan(tuple(found for result in results for found in result.found), diagnostics, not diagnostics)


class _TypeScan:
    def __init__(self, client: Client, runtime: Runtime) -> None:
        self._client = client
        self._runtime = runtime
        self._unread: list[tuple[Query, ProviderError]] = []

    def run(self, properties: bool) -> Scan:
        client, kind = self._client, self._client.type
        try:
            queries = list(client.scan())
        except NotImplementedError:
            return self._incomplete((), "was not scanned: its provider can't list it")
        except ProviderError as problem:
            return self._incomplete((), f"was not scanned: {problem}", problem.remedy)
        read = self._read([replace(q, wanted=_shown(kind, q.key) if properties else frozenset()) for q in queries])
        if properties:  # whether a value is secret can depend on the other properties
            fuller = {
                id: replace(q, wanted=_shown(kind, {**q.key, **f.live.properties})) for id, (q, f) in read.items()
            }
            again = {id: query for id, query in fuller.items() if not query.wanted <= read[id][0].wanted}
            read = {id: pair for id, pair in read.items() if id not in again} | self._read(list(again.values()))
        found = tuple(read[id][1] for id in sorted(read))
        if not self._unread:
            return Scan(found, (), True)
        names = sorted(query.id or key_text(query.key) for query, _ in self._unread)
        first = self._unread[0][1]
        return self._incomplete(found, f"was scanned without {some(names)}: {first}", first.remedy)

    def _read(self, queries: Sequence[Query]) -> dict[str, tuple[Query, Found]]:
        try:
            answers = self._client.find(queries) if queries else ()
        except ProviderError as problem:
            if len(queries) == 1:
                self._unread.append((queries[0], problem))
                return {}
            # One object whose own policy shuts us out must not hide the others.
            parts = self._runtime.map(self._read, [[query] for query in queries])
            return {id: pair for part in parts for id, pair in part.items()}
        return {
            live.id: (query, Found(self._client, query.key, live))
            for query, lives in zip(queries, answers, strict=True)
            for live in lives
            if live.state is not State.GOING
        }

    def _incomplete(self, found: tuple[Found, ...], what: str, remedy: str = "") -> Scan:
        message = f"{self._client.type.name} in {self._client.scope} {what}"
        return Scan(found, (warning("scan_incomplete", message, remedy),), False)


def _shown(kind: type[ResourceType], properties: Values) -> frozenset[str]:
    return frozenset(kind.properties).difference(kind.hidden(properties))
