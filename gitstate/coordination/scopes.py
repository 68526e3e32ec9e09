"""A run goes where the last one went, unless a commit sends it elsewhere."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from gitstate.config import ProviderConfig
from gitstate.coordination.record import Scopes
from gitstate.diagnostics import Diagnostic, error, warning
from gitstate.live.connections import Connections
from gitstate.sdk import Connection, ProviderError, ResourceType


@dataclass(frozen=True)
class Route:
    """A planner's account of the providers that it used. Each is known by its name in config."""

    connections: Connections
    now: Mapping[str, ProviderConfig]  # the newest settings of each
    earlier: Sequence[ProviderConfig]  # the settings with which it looked for old objects
    kinds: Mapping[str, Collection[type[ResourceType]]]  # for those that the head uses
    vacant: Collection[str]  # those that find none of the objects which the applied commit declares
    can_pin: bool = True  # False where the settings say what the credentials led to, and not what config asks

    def connection(self, config: ProviderConfig | None) -> Connection | None:
        """None also for a provider inside another's object: it is wherever that object is, even a new one."""
        try:
            return self.connections.connection(config) if config and not config.hosts else None
        except ProviderError:
            return None

    def is_pinned(self, config: ProviderConfig, kind: type[ResourceType]) -> bool:
        """By the commit itself, and not by a secret or a parameter."""
        written = {name: value for name, value in config.settings.items() if name not in config.deferred}
        return self.can_pin and config.provider.pinned_scope(written, kind) is not None


def scopes_of(route: Route, recorded: Scopes) -> Scopes:
    """What to put on record."""
    scopes: dict[str, Mapping[str, str]] = {}
    for name, kinds in route.kinds.items():
        config = route.now[name]
        if connection := route.connection(config):
            names = sorted({*recorded.get(name, ()), *(kind.name for kind in kinds)}, reverse=True)
            known = [*filter(None, map(config.provider.type_named, names))] or [config.provider.types[0]]
            scopes[name] = {kind: scope for scope, kind in {connection.scope(k): k.name for k in known}.items()}
        elif name in recorded and not config.hosts:
            scopes[name] = recorded[name]
    return scopes


def moves(route: Route, recorded: Scopes, owner: str, destroying: bool) -> Iterator[Diagnostic]:
    for name, config in route.now.items():
        if name in recorded:
            yield from _moved(route, config, recorded[name], owner, destroying)
        elif not recorded and name in route.vacant:
            yield from _lost(route, config, owner)


def _moved(
    route: Route, config: ProviderConfig, then: Mapping[str, str], owner: str, destroying: bool
) -> Iterator[Diagnostic]:
    if (connection := route.connection(config)) is None:
        return
    for kind in filter(None, map(config.provider.type_named, then)):
        old, new = then[kind.name], connection.scope(kind)
        earlier = [each for each in route.earlier if each.name == config.name and each.provider is config.provider]
        if old == new or any(_reaches(route, each, kind, old) for each in earlier):
            continue
        message = f"The provider {config.name} leads to {new}, and the last run of {owner} went to {old}."
        remedy = "Use the credentials, region, context or host of that run."
        if destroying:
            remedy += f" If nothing is left there, run `gitstate forget {owner}`."
        elif route.is_pinned(config, kind):
            if not any(
                route.is_pinned(each, kind) for each in earlier
            ):  # or else the plan looks there, or says that it can't
                yield warning("scope_moved", f"{message} Its objects there are not deleted.", "", config.location)
            return
        else:
            remedy += f" To move on purpose, and leave the objects there, {_pinning(route, config, connection, owner)}"
        yield error("scope_changed", message, remedy, config.location)
        return


def _lost(route: Route, config: ProviderConfig, owner: str) -> Iterator[Diagnostic]:
    """A bookmark by itself names no scope, so only the objects can show that this is the same one."""
    connection = route.connection(config)
    kind = next((kind for kind in route.kinds.get(config.name, ()) if not route.is_pinned(config, kind)), None)
    if connection and kind:
        message = (
            f"The provider {config.name} leads to {connection.scope(kind)}, where none of the objects of {owner}'s "
            "applied commit exists."
        )
        pinning = _pinning(route, config, connection, owner)
        remedy = f"Check the credentials, region, context or host. If they are right, {pinning}"
        yield error("scope_changed", message, remedy, config.location)


def _reaches(route: Route, config: ProviderConfig, kind: type[ResourceType], scope: str) -> bool:
    connection = route.connection(config)
    return connection is not None and connection.scope(kind) == scope


def _pinning(route: Route, config: ProviderConfig, connection: Connection, owner: str) -> str:
    pins = [name for name in config.provider.attributes if name in config.provider.settings]
    lines = ", ".join(f"`{name}: {json.dumps(connection.attributes[name])}`" for name in pins)
    forget = f"run `gitstate forget {owner}`."
    return f"give the provider {lines}, or {forget}" if pins and route.can_pin else forget
