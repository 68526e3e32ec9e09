"""One connection for each distinct set of provider settings, old or new."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gitstate.config import ProviderConfig, Ref, Tree
from gitstate.config.lookup_types import named_type
from gitstate.diagnostics import Diagnostic, Failure, error, warning
from gitstate.live.client import Client, NoObjects
from gitstate.live.lookups import client_for
from gitstate.live.resolver import Referent, Resolver
from gitstate.sdk import UNKNOWN, Connection, ProviderError, ResourceType, Runtime, Values
from gitstate.values.inputs import Inputs

_UNBOUND = ProviderError("its settings come from secrets or objects that this command does not read")
_UNPIN = "Use the credentials that lead there, or change the setting."


@dataclass(frozen=True, kw_only=True)
class Bound(ProviderConfig):
    """A provider whose deferred settings have been worked out, as far as its parents allow."""

    written: ProviderConfig
    pending: bool = False  # the object that it would connect to doesn't exist, and so neither do its own
    problem: ProviderError | None = None  # why nothing can be said of that
    seen: Mapping[str, tuple[str, str, str]] = field(default_factory=dict)  # the object at each of its parents

    @classmethod
    def of(cls, written: ProviderConfig, values: Values, **more: Any) -> Bound:
        settings = {**written.settings, **values}
        return cls(
            written.name, written.provider, settings, written.location, written.deferred, written=written, **more
        )


class Connections:
    offline = False

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self._connections: dict[str, Connection | ProviderError] = {}
        self._current: dict[str, ProviderConfig] = {}
        self._clients: dict[tuple[str, type[ResourceType]], Client] = {}
        self.opened: dict[str, ProviderConfig] = {}  # the head's, by name
        self.asked: dict[tuple[str, str, type[ResourceType]], ProviderConfig] = {}  # by name, settings and type

    def open(self, configs: Iterable[ProviderConfig]) -> list[Diagnostic]:
        """Connect the head's providers, and return their warnings."""
        configs = list(configs)
        self.opened = {config.name: config for config in configs} | self.opened
        wanted = {_fingerprint(config): config for config in configs if not _is_pending(config)}
        self._current |= wanted
        errors, warnings = [], []
        for config, result in zip(wanted.values(), self.runtime.map(self._connect, wanted.values()), strict=True):
            if isinstance(result, ProviderError):
                errors.append(error("connection", f"Provider {config.name}: {result}", result.remedy, config.location))
            else:
                warnings += [warning("provider", text, location=config.location) for text in result.warnings]
        if errors:
            raise Failure(*errors)
        return warnings

    def connection(self, config: ProviderConfig) -> Connection:
        result = self._connect(config)
        if isinstance(result, ProviderError):
            raise result.with_traceback(None)
        return result

    def resolver(self, tree: Tree, referent: Callable[[str], Referent], inputs: Inputs | None = None) -> Resolver:
        """For the references of one commit."""

        def provider_attribute(ref: Ref) -> Any:
            connection = self.connection(tree.providers[ref.name])
            return connection.fact(ref.attribute) if ref.fact else connection.attributes[ref.attribute]

        return Resolver(referent, provider_attribute, inputs, self.offline)

    def client(self, config: ProviderConfig, kind: type[ResourceType]) -> Client:
        """Old settings use the head's credentials for the same scope: a profile or role of their time may be gone."""
        fingerprint = _fingerprint(config)
        self.asked[config.name, fingerprint, named_type(kind)] = config
        if (fingerprint, kind) not in self._clients:
            if _is_pending(config):
                client = Client(kind, pending_scope(config), NoObjects())
            elif named_type(kind) is not kind:
                client = client_for(kind, self.client(config, named_type(kind)))
            elif fingerprint in self._current:
                client = self._own(config, kind)
            elif same := [c for c in self._current.values() if _fingerprint(c, True) == _fingerprint(config, True)]:
                client = self.client(same[0], kind)
            else:
                scope = config.provider.pinned_scope(config.settings, kind) or self.connection(config).scope(kind)
                current = (self.client(c, kind) for c in self._current.values() if c.provider is config.provider)
                client = next((other for other in current if other.scope == scope), None) or self._own(config, kind)
            self._clients[fingerprint, kind] = client
        return self._clients[fingerprint, kind]

    def accepts(self, config: ProviderConfig, *, again: bool = False) -> bool:
        """Whether the settings give a connection. `again` doesn't go by an earlier failure."""
        if again and isinstance(self._connections.get(_fingerprint(config)), ProviderError):
            del self._connections[_fingerprint(config)]
        return not isinstance(self._connect(config), ProviderError)

    def client_once_up(self, config: ProviderConfig, kind: type[ResourceType]) -> Client:
        """For a server that this run has made or changed, whose name or password can take a moment to work."""
        for _ in self.runtime.attempts(self.runtime.lag):
            if not isinstance(self._connect(config), ProviderError):
                break
            del self._connections[_fingerprint(config)]
        self._current[_fingerprint(config)] = config
        return self.client(config, kind)

    def _own(self, config: ProviderConfig, kind: type[ResourceType]) -> Client:
        connection = self.connection(config)
        scope = connection.scope(kind)
        if (pinned := config.provider.pinned_scope(config.settings, kind)) not in (None, scope):
            raise ProviderError(f"the provider {config.name} leads to {scope}, and config pins {pinned}", _UNPIN)
        return Client(kind, scope, kind(connection))

    def _connect(self, config: ProviderConfig) -> Connection | ProviderError:
        if config.deferred and (problem := config.problem if isinstance(config, Bound) else _UNBOUND):
            return problem
        fingerprint = _fingerprint(config)
        if fingerprint not in self._connections:
            try:
                self._connections[fingerprint] = _within_pins(
                    config, config.provider.connect(config.settings, self.runtime)
                )
            except ProviderError as problem:
                self._connections[fingerprint] = problem
        return self._connections[fingerprint]


def _within_pins(config: ProviderConfig, connection: Connection) -> Connection:
    for name in config.provider.attributes:
        if name in config.settings and str(found := connection.attributes[name]) != str(config.settings[name]):
            raise ProviderError(f"its `{name}` is {found}, and config pins {config.settings[name]}", _UNPIN)
    return connection


def pending_scope(config: ProviderConfig) -> str:
    return f"{config.name} {UNKNOWN.value}"


def _is_pending(config: ProviderConfig) -> bool:
    return isinstance(config, Bound) and config.pending


def _fingerprint(config: ProviderConfig, without_credentials: bool = False) -> str:
    fields = config.provider.settings  # a Terraform block may give settings that config doesn't have
    hidden = {name for name, field in fields.items() if field.sensitive} if without_credentials else ()
    settings = {k: v for k, v in config.settings.items() if k not in hidden}
    # What is left of settings that couldn't be worked out may be another provider's whole settings.
    is_whole = not config.deferred or (isinstance(config, Bound) and not config.pending and not config.problem)
    state = [] if is_whole else [config.name, _is_pending(config), str(getattr(config, "problem", ""))]
    return json.dumps([config.provider.name, settings, *state], sort_keys=True)
