"""Reaches a provider whose settings come from objects that this same run may have made or changed."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace

from gitstate.apply.handle import Handle
from gitstate.live.connections import Bound, Reach
from gitstate.live.found import Found
from gitstate.plan.model import Plan
from gitstate.plan.read.lineage import Entry
from gitstate.plan.read.provider_settings import bound_to
from gitstate.sdk import ProviderError, State
from gitstate.values.inputs import Inputs


class Reaching:
    def __init__(self, plan: Plan, objects: Mapping[str, Found], inputs: Inputs) -> None:
        """`objects` is filled in as the run goes."""
        self._plan, self._objects, self._inputs = plan, objects, inputs
        self._lock = threading.Lock()

    def of(self, entry: Entry, waiting: Callable[[str], None]) -> Reach:
        """For a head declaration, once all that it depends on is done."""
        config, planned = entry.declaration.provider, entry.identity.reach
        assert planned and self._plan.lineage
        if not (isinstance(config, Bound) and config.parents):
            return planned
        now = bound_to(config.written, {a: self._at_rest(a, waiting) for a in config.parents}, self._inputs)
        if now.pending:
            raise ProviderError(f"the settings of the provider {config.name} are still unknown", "Run again.")
        with self._lock:
            reach = self._plan.lineage.connections.reach_new(now, entry.declaration.type)
        if not config.pending and reach.scope != planned.scope:
            message = f"the provider {config.name} now leads to {reach.scope}, and the plan was for {planned.scope}"
            raise ProviderError(message, "Run again to plan from what exists now.")
        return reach

    def _at_rest(self, address: str, waiting: Callable[[str], None]) -> Found:
        """A server that an interrupted run left starting has no change, and so no step that waits for it."""
        found, target = self._objects[address], self._plan.targets[address]
        if found.live.state is State.READY:
            return found
        assert self._plan.lineage
        runtime, timeout = self._plan.lineage.connections.runtime, target.entry.declaration.timeout
        handle = Handle(runtime, found.reach, found.key, target.wanted, timeout, waiting)
        return replace(found, live=handle.persist(lambda: handle.ready(found.live.id)))
