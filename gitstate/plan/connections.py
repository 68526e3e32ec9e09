"""One connection for each distinct set of provider settings, old or new."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass

from gitstate.config import ProviderConfig
from gitstate.diagnostics import Diagnostic, Failure, error, warning
from gitstate.sdk import Connection, ProviderError, ResourceType, Runtime


@dataclass(frozen=True, eq=False)
class Reach:
    """How to reach the objects of one type in one scope."""

    scope: str
    api: ResourceType


class Connections:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self._connections: dict[str, Connection | ProviderError] = {}
        self._current: dict[str, ProviderConfig] = {}
        self._reaches: dict[tuple[str, type[ResourceType]], Reach] = {}

    def open(self, configs: Iterable[ProviderConfig]) -> list[Diagnostic]:
        """Connect the head's providers, and return their warnings."""
        wanted = {_fingerprint(config): config for config in configs}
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

    def reach(self, config: ProviderConfig, kind: type[ResourceType]) -> Reach:
        """Old settings use the head's credentials for the same scope: a profile or role of their time may be gone."""
        fingerprint = _fingerprint(config)
        if (fingerprint, kind) not in self._reaches:
            if fingerprint in self._current:
                reach = self._own(config, kind)
            else:
                scope = config.provider.pinned_scope(config.settings, kind) or self.connection(config).scope(kind)
                current = (self.reach(c, kind) for c in self._current.values() if c.provider is config.provider)
                reach = next((other for other in current if other.scope == scope), None) or self._own(config, kind)
            self._reaches[fingerprint, kind] = reach
        return self._reaches[fingerprint, kind]

    def _own(self, config: ProviderConfig, kind: type[ResourceType]) -> Reach:
        connection = self.connection(config)
        return Reach(connection.scope(kind), kind(connection))

    def _connect(self, config: ProviderConfig) -> Connection | ProviderError:
        fingerprint = _fingerprint(config)
        if fingerprint not in self._connections:
            try:
                self._connections[fingerprint] = config.provider.connect(config.settings, self.runtime)
            except ProviderError as problem:
                self._connections[fingerprint] = problem
        return self._connections[fingerprint]


def _fingerprint(config: ProviderConfig) -> str:
    return json.dumps([config.provider.name, config.settings], sort_keys=True)
