"""Reaches a provider whose settings come from objects that this same run may have made or changed."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from gitstate.apply.handle import Handle
from gitstate.config import ProviderConfig
from gitstate.live.client import Client
from gitstate.live.connections import Bound
from gitstate.live.found import Found
from gitstate.plan.planner import Planned
from gitstate.plan.read.lineage import Version
from gitstate.plan.read.provider_settings import bound_to, with_working_login
from gitstate.sdk import ProviderError, State
from gitstate.values.inputs import Inputs


class LateProviders:
    def __init__(self, planned: Planned, objects: Mapping[str, Found], inputs: Inputs) -> None:
        """`objects` is filled in as the run goes."""
        self._decisions, self._connections = planned.decisions, planned.lineage.connections
        self._objects, self._inputs = objects, inputs
        self._addresses = {found.id: address for address, found in objects.items()}
        self._lock = threading.Lock()

    def client(self, version: Version, waiting: Callable[[str], None]) -> Client:
        """For a head declaration, once all that it depends on is done."""
        config, planned = version.declaration.provider, version.client
        if not (isinstance(config, Bound) and config.parents):
            return planned
        parents = {address: self._at_rest(address, waiting) for address in config.parents}
        now = bound_to(config.written, parents, self._inputs)
        if now.pending:
            raise ProviderError(f"the settings of the provider {config.name} are still unknown", "Run again.")
        with self._lock:
            now = with_working_login(now, parents, self._inputs, self._connections, again=True)
            client = self._connections.client_once_up(now, version.declaration.type)
            client.recall_from(planned)
        if not config.pending and client.scope != planned.scope:
            message = f"the provider {config.name} now leads to {client.scope}, and the plan was for {planned.scope}"
            raise ProviderError(message, "Run again to plan from what exists now.")
        return client

    def with_present_login(self, version: Version, client: Client) -> Client:
        """For a declaration of any commit: the same server, whose password the run may have changed since the plan."""
        config = version.declaration.provider
        if not (isinstance(config, Bound) and config.parents) or config.pending or config.problem:
            return client
        parents = {
            name: self._objects[self._addresses[id]] for name, id in config.seen.items() if id in self._addresses
        }
        if parents.keys() != config.parents:
            return client
        with self._lock, suppress(ProviderError):  # the step's own error says more
            now = bound_to(config.written, parents, self._inputs)
            if now.settings != config.settings and _is_same_server(now, config):
                now = with_working_login(now, parents, self._inputs, self._connections, again=True)
                if self._connections.accepts(now):
                    other = self._connections.client_once_up(now, client.type)
                    other.recall_from(client)
                    return other if other.scope == client.scope else client
        return client

    def _at_rest(self, address: str, waiting: Callable[[str], None]) -> Found:
        """A server that an interrupted run left starting has no change, and so no step that waits for it."""
        found, decision = self._objects[address], self._decisions[address]
        if found.live.state is State.READY:
            return found
        subject, timeout = decision.version.subject(found.key), decision.version.declaration.timeout
        handle = Handle(self._connections.runtime, found.client, subject, decision.wanted, timeout, waiting)
        return replace(found, live=handle.persist(lambda: handle.ready(found.live.id)))


def _is_same_server(one: ProviderConfig, other: ProviderConfig) -> bool:
    plain = (name for name, spec in one.provider.settings.items() if not spec.sensitive)
    return all(one.settings.get(name) == other.settings.get(name) for name in plain)
