"""Finds instances' objects with the providers' own types: in bulk, and each key once in a run."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gitstate.config import ProviderConfig
from gitstate.diagnostics import Location, some
from gitstate.live.connections import Connections, Reach
from gitstate.sdk import Live, Query, Runtime, State, TerraformProvider, Values
from gitstate.terraform.process.plan_json import Instance, dig
from gitstate.terraform.rebuild.keys import Kind, Kinds, Refusal
from gitstate.values.keys import canonical_key


@dataclass(frozen=True, eq=False)
class Ask:
    """What an instance's key comes to."""

    kind: Kind
    naming: Values
    reach: Reach
    query: Query

    @property
    def slot(self) -> str:
        """Equal for two instances that mean one object, even one that does not exist yet."""
        native = self.kind.entry.native if self.kind.entry else None
        return self.identity([canonical_key(native, self.query.key) if native else None, self.query.id])

    def identity(self, which: object) -> str:
        entry = self.kind.entry
        part = [entry.part, [dig(self.naming, name) for name in entry.also]] if entry and entry.part else None
        return json.dumps([self.reach.scope, entry.native.name if entry else None, which, part], sort_keys=True)


class Lookups:
    def __init__(self, kinds: Kinds, runtime: Runtime) -> None:
        self.connections = Connections(runtime)
        self._kinds, self._runtime = kinds, runtime
        self._answers: dict[str, Sequence[Live]] = {}

    def config(
        self, table: TerraformProvider, name: str, settings: Values, instance: Instance | None = None
    ) -> ProviderConfig:
        own = instance.attributes if instance else {}
        settings = {**settings, **{each: own[each] for each in table.overrides if each in own}}
        return ProviderConfig(name, self._kinds.providers[table.name], settings, Location(""))

    def read(self, asks: Sequence[Ask], afresh: bool = False) -> None:
        """A read that fails raises."""
        groups: dict[tuple[str, type], dict[str, Ask]] = defaultdict(dict)
        for ask in asks:
            if afresh or _question(ask) not in self._answers:
                groups[ask.reach.scope, type(ask.reach.api)][_question(ask)] = ask

        def find(group: dict[str, Ask]) -> Sequence[Sequence[Live]]:
            return next(iter(group.values())).reach.api.find([ask.query for ask in group.values()])

        for group, answers in zip(groups.values(), self._runtime.map(find, groups.values()), strict=True):
            self._answers.update(zip(group, answers, strict=True))

    def objects(self, ask: Ask) -> list[Live]:
        assert ask.kind.entry
        return [live for live in self._answers[_question(ask)] if ask.kind.entry.exists(ask.naming, live)]


def the_object(objects: Sequence[Live], owners: Collection[str], is_old: bool) -> Live | None:
    """Of several, the only one with our mark. Only one with our mark is of any concern to an old commit."""
    ours = [live for live in objects if live.owner in owners]
    if len(objects) > 1 and (len(ours) > 1 or not (ours or is_old)):
        message = f"its key matches several objects: {some([live.id for live in ours or objects])}."
        raise Refusal("ambiguous_key", message, "Give it a key of its own, or delete or retag those it doesn't mean.")
    live = next(iter(ours if len(objects) > 1 else objects), None)
    if live and live.state is State.GOING:
        if not is_old:
            raise Refusal("busy", f"its object, {live.id}, is being deleted.", "Run again once it is gone.")
        return None
    return live


def _question(ask: Ask) -> str:
    query, reader = ask.query, type(ask.reach.api).__qualname__  # a table may use a subclass that reads more
    return json.dumps([ask.reach.scope, reader, query.key, query.id, sorted(query.wanted)], sort_keys=True)
