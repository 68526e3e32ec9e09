"""Connections that call no API, so that the planner can run from git alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

from gitstate.config import ProviderConfig, Tree, references
from gitstate.diagnostics import Diagnostic
from gitstate.live.client import Client
from gitstate.live.connections import Bound, Connections, pending_scope
from gitstate.offline.memory import MemoryApi
from gitstate.sdk import Connection, Provider, ResourceType, Runtime, Values
from gitstate.values.keys import key_text
from gitstate.values.symbols import symbol


def _written(config: ProviderConfig) -> dict[str, Any]:
    """Without credentials, and with a symbol for an endpoint that comes from another object."""
    deferred = {name: symbol(" ".join(sorted(map(str, references(value))))) for name, value in config.deferred.items()}
    settings = {**config.settings, **deferred}
    return {name: value for name, value in settings.items() if not config.provider.settings[name].sensitive}


class _Settings(Connection):
    """What a provider's settings say of where its objects are, with symbols for what only credentials would."""

    def __init__(self, config: ProviderConfig, settings: Values) -> None:
        self._provider, self._settings = config.provider, settings
        names = config.provider.attributes
        # Two providers that pin nothing, but log in differently, are taken for two places.
        login = key_text({k: v for k, v in sorted(settings.items()) if isinstance(v, str | int) and k not in names})
        self._login = f" of {login}" if login else ""
        self.attributes = {name: settings.get(name, symbol(name + self._login)) for name in names}

    def fact(self, name: str) -> str:
        pins = [str(self._settings[each]) for each in self.attributes if each in self._settings]
        place = f" in {'/'.join(pins)}" if pins and self._provider.facts[name].varies else ""
        return symbol(name + self._login + place)

    def scope(self, kind: type[ResourceType]) -> str:
        missing = [name for name in self.attributes if name not in self._settings]
        for names in (names for count in range(len(missing) + 1) for names in combinations(missing, count)):
            if scope := self._provider.pinned_scope({**self._settings, **{n: self.attributes[n] for n in names}}, kind):
                return scope
        return "/".join([symbol(self._provider.name + self._login), *map(str, self.attributes.values())])


class OfflineConnections(Connections):
    offline = True

    def __init__(self, trees: Sequence[Tree]) -> None:
        """`trees` are the project's, newest first. Credentials that they don't pin are taken to lead to one place."""
        super().__init__(Runtime(parallelism=1))
        self.memory: dict[Client, MemoryApi] = {}  # where objects are put for the planner to find
        self._trees = trees
        self._own_configs = {id(config) for tree in trees for config in tree.providers.values()}
        self._known: dict[int, tuple[ProviderConfig, Connection]] = {}  # holding a config keeps its id its own
        self._places: dict[tuple[str, type[ResourceType]], Client] = {}

    def open(self, configs: Iterable[ProviderConfig]) -> list[Diagnostic]:
        return []

    def connection(self, config: ProviderConfig) -> Connection:
        config = config.written if isinstance(config, Bound) else config
        if id(config) not in self._known:
            self._known[id(config)] = config, _Settings(config, self._completed(config))
        return self._known[id(config)][1]

    def _completed(self, config: ProviderConfig) -> Values:
        """Its settings, with those of the provider's other versions wherever that contradicts no pin."""
        provider, own = config.provider, _written(config)
        namesakes = (tree.providers.get(config.name) for tree in reversed(self._trees))
        newest = {
            k: v for other in namesakes if other and other.provider is provider for k, v in _written(other).items()
        }
        if id(config) not in self._own_configs:
            return {name: newest[name] for name in provider.attributes if name in newest} | own
        merged = newest | {name: own[name] for name in provider.attributes if name in own}
        if merged == own:
            return own
        kinds = self._declared_types.get(provider) or [provider.types[0]]
        agrees = (provider.pinned_scope(own, kind) in (None, provider.pinned_scope(merged, kind)) for kind in kinds)
        return merged if all(agrees) else own

    @cached_property
    def _declared_types(self) -> Mapping[type[Provider], set[type[ResourceType]]]:
        """Only these have a scope that matters, and asking about a provider's others would import them all."""
        kinds = defaultdict(set)
        for declaration in (each for tree in self._trees for each in tree.resources.values()):
            kinds[declaration.provider.provider].add(declaration.type)
        return kinds

    def client(self, config: ProviderConfig, kind: type[ResourceType]) -> Client:
        is_pending = isinstance(config, Bound) and config.pending
        scope = pending_scope(config) if is_pending else self.connection(config).scope(kind)
        if (scope, kind) not in self._places:
            self._places[scope, kind] = client = Client(kind, scope, api := MemoryApi(kind, scope))
            self.memory[client] = api
        return self._places[scope, kind]
