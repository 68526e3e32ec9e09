"""Reaches a provider whose settings come from objects that this same run may have made or changed."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace

from gitstate.apply.handle import Handle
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
        if not config.pending and client.scope != planned.scope:
            message = f"the provider {config.name} now leads to {client.scope}, and the plan was for {planned.scope}"
            raise ProviderError(message, "Run again to plan from what exists now.")
        return client

    def _at_rest(self, address: str, waiting: Callable[[str], None]) -> Found:
        """A server that an interrupted run left starting has no change, and so no step that waits for it."""
        found, decision = self._objects[address], self._decisions[address]
        if found.live.state is State.READY:
            return found
        subject, timeout = decision.version.subject(found.key), decision.version.declaration.timeout
        handle = Handle(self._connections.runtime, found.client, subject, decision.wanted, timeout, waiting)
        return replace(found, live=handle.persist(lambda: handle.ready(found.live.id)))
