"""Resource types and connections that call no API, so that the planner can run from git alone."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import combinations
from typing import Any, ClassVar

from gitstate.config import ProviderConfig, Tree, references
from gitstate.diagnostics import Diagnostic
from gitstate.live.connections import Bound, Client, Connections
from gitstate.live.no_calls import NoCalls
from gitstate.sdk import UNKNOWN, Connection, Field, Live, OpenFields, Query, ResourceType, Runtime, Span, Values
from gitstate.values.keys import canonical_key, key_text, whole_parts
from gitstate.values.symbols import TakesSymbols, is_symbolic, symbol, without_symbols


class StandIn(NoCalls, TakesSymbols):
    """The objects of one type in one scope, held in memory. Its metadata is that of the real type."""

    real: ClassVar[type[ResourceType]]

    def __init__(self, scope: str) -> None:
        super().__init__(None)
        self._scope = scope
        self._objects: dict[str, Live] = {}
        self._having: dict[str, set[str]] = defaultdict(set)

    def add(self, key: Values, live: Live) -> None:
        self._objects[live.id] = live
        for part in self._parts({name: live.properties[name] if self.key[name].entries else key[name] for name in key}):
            self._having[part].add(live.id)

    def give(self, object_id: str, owner: str | None) -> None:
        self._objects[object_id] = replace(self._objects[object_id], owner=owner)

    def matching(self, key: Values, object_id: str | None) -> list[Live]:
        if object_id in self._objects:
            return [self._objects[object_id]]
        fewest, *others = sorted((self._having[part] for part in self._parts(key)), key=len)
        return [self._objects[found] for found in sorted(fewest) if all(found in other for other in others)]

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        return [self.matching(query.key, query.id) for query in queries]

    def predict(self, key: Values) -> Values:
        try:
            return self.real.predict(self, key)
        except AttributeError:  # it needs the connection
            names = [name for name, output in self.outputs.items() if output.from_key]
        about = f"{key_text(canonical_key(type(self), key))} in {self._scope}"
        return {name: symbol(f"{name} of {self.name} {about}") for name in (["id", *names] if names else [])}

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        known = {name: None if is_symbolic(value) else value for name, value in live.properties.items()}
        return self.real.obstacle(self, replace(live, properties=known))

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        try:
            return list(cls.real.occupies(values))
        except ValueError:
            return cls.real.occupies(without_symbols(values))

    @classmethod
    def check(cls, key: Values, properties: Values) -> Iterable[tuple[str, str]]:
        return cls.real.check(without_symbols(key), without_symbols(properties))

    def _parts(self, key: Values) -> list[str]:
        """What an object must have to match: the attributes that match whole, and each entry of the others."""
        whole = whole_parts(type(self), key)
        entries = [[name, *entry] for name, value in key.items() if self.key[name].entries for entry in value.items()]
        return [json.dumps(part, sort_keys=True) for part in (whole, *entries)]


@cache
def stand_in(kind: type[ResourceType]) -> type[StandIn]:
    if issubclass(kind, StandIn):
        return kind
    fields = {"key": _tolerant(kind.key), "properties": _tolerant(kind.properties)}
    # StandIn comes first for its methods, and inherits no metadata that could hide the real type's.
    return type(kind.__name__, (StandIn, kind), {"real": kind, **fields})


def with_stand_ins(tree: Tree) -> Tree:
    resources = {address: replace(each, type=stand_in(each.type)) for address, each in tree.resources.items()}
    return replace(tree, resources=resources)


def _tolerant(fields: Mapping[str, Field]) -> Mapping[str, Field]:
    if isinstance(fields, OpenFields):
        return replace(fields, listed=_tolerant(fields.listed))

    def tolerating(function: Callable[..., Any], otherwise: Callable[..., Any], *values: Any) -> Any:
        try:
            return function(*values)
        except (ValueError, TypeError, KeyError, AttributeError):
            if is_symbolic(list(values)):
                return otherwise(*values)
            raise

    return {
        name: replace(
            spec,
            normalize=spec.normalize and partial(tolerating, spec.normalize, lambda value: value),
            immutable=partial(tolerating, spec.immutable, lambda *_: False)
            if callable(spec.immutable)
            else spec.immutable,
        )
        for name, spec in fields.items()
    }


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

    def scope(self, kind: type[ResourceType]) -> str:
        missing = [name for name in self.attributes if name not in self._settings]
        for names in (names for count in range(len(missing) + 1) for names in combinations(missing, count)):
            if scope := self._provider.pinned_scope({**self._settings, **{n: self.attributes[n] for n in names}}, kind):
                return scope
        return "/".join([symbol(self._provider.name + self._login), *map(str, self.attributes.values())])


class StandInConnections(Connections):
    reads_live = False

    def __init__(self, trees: Sequence[Tree]) -> None:
        """`trees` are the project's, newest first. Credentials that they don't pin are taken to lead to one place."""
        super().__init__(Runtime(parallelism=1))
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
        agrees = (
            provider.pinned_scope(own, kind) in (None, provider.pinned_scope(merged, kind)) for kind in provider.types
        )
        return merged if merged == own or all(agrees) else own

    def client(self, config: ProviderConfig, kind: type[ResourceType]) -> Client:
        scope, kind = self.connection(config).scope(kind), stand_in(kind)
        if isinstance(config, Bound) and config.pending:
            scope = f"{config.name} {UNKNOWN.value}"
        if (scope, kind) not in self._places:
            self._places[scope, kind] = Client(scope, kind(scope))
        return self._places[scope, kind]
