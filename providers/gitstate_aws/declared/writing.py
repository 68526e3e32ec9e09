"""How a declared type creates, changes and deletes its objects."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from gitstate.sdk import NO_DEFAULT, Desired, Live, ProviderError, Query, State, Unfinished, Values
from gitstate_aws import emulator, tags
from gitstate_aws.declared import fitting, paths
from gitstate_aws.declared.calling import described
from gitstate_aws.declared.calls import Call, Create, facts_in
from gitstate_aws.declared.data import Data
from gitstate_aws.declared.members import members_of
from gitstate_aws.declared.reading import Reading, Sighting
from gitstate_aws.declared.updates import Update, unless_empty


class Writing(Reading):
    creates: ClassVar[Create]
    updates: ClassVar[Sequence[Update]] = ()
    deletes: ClassVar[Call]

    data: ClassVar[Sequence[Data]]
    """What a delete would lose."""

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._done = defaultdict[str, list[object]](list)  # by id: what an update that is under way has sent

    def create(self, desired: Desired) -> Live:
        call, key, model = self.creates, self.whole_key(desired.key), self.model_of(self.creates)
        body, sent = dict[str, Any](), dict[str, Any]()
        for name, spec in members_of(self.properties).items():
            path, value = call.place(spec.path), desired.properties.get(name)
            is_required = fitting.is_required(model, path)
            value = spec.or_default(value) if spec.always or is_required or name in call.facts else value
            if name in call.facts:
                sent[name] = value
            elif value is not None and not spec.tag and name not in call.later and fitting.at(model, path) is not None:
                sent[name] = value
                body = paths.put(body, path, unless_empty(spec, spec.to_api(value), is_required))
        tagged = tags.at_creation(desired) | _set(self._kept(desired.properties)) if self.tag_calls else {}
        with_tags = self.tag_calls.with_create(model, call, tagged) if self.tag_calls else {}
        facts = {**self.place, **desired.properties, **sent, **self.predict(desired.key), **key}
        reply = self.send(call, facts, paths.overlaid(body, with_tags), call.taken)

        shown = {} if call.item is None else paths.get(reply, call.item) or {}
        shown = self.tidied(shown) if shown else shown
        document = {**(paths.get(body, call.within) or {}), **shown}
        specs = {name: spec for name, spec in members_of(self.properties).items() if spec.is_read}
        properties = {name: sent[name] if name in sent else spec.found_in(shown) for name, spec in specs.items()}
        live = self.described(Sighting(document, key), tagged if with_tags else {}, properties)
        if live.id is None:
            return self._just_made(desired)
        if emulator.drops_tags_of(self.api, call.operation):
            self.add_tags(live, tagged)
        return live if self._is_whole(live) else replace(live, state=State.BUSY)  # so it is read first

    def _is_whole(self, live: Live) -> bool:
        """Whether what the create call left us with will do for the rest of the run."""
        facts, specs = self.facts(live), members_of(self.properties)
        needed = {name for update in self.updates for call in update.calls() for name in call.facts}
        needed = (needed - {*specs, *self.key, "item", "value", "attribute", "token"}) | self.outputs.keys()
        needed |= {name for name, spec in specs.items() if spec.is_read and spec.default is NO_DEFAULT}
        needed |= set(facts_in(dict(self.target)))
        is_filled_in = any(spec.fills_in and facts.get(name) for name, spec in specs.items())
        is_unseen = self.status is not None and not self.status.is_shown(described(live).document)
        return not (is_unseen or is_filled_in) and all(facts.get(name) is not None for name in needed)

    def _just_made(self, desired: Desired) -> Live:
        """For a create call whose reply doesn't give the id."""
        runtime = self.connection.runtime
        for _ in runtime.attempts(runtime.lag):
            (lives,) = self.find([Query(desired.key, frozenset(desired.properties))])
            if live := next((each for each in lives if each.owner in (None, desired.owner)), None):
                return live
        raise ProviderError("it was created, but its key doesn't find it", "Wait, then run again.")

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        # The version of a write-only value is noted last, so that a run which fails sends the value again.
        versions = {spec.sent_with for spec in self.properties.values()}
        early = self._kept({name: value for name, value in changes.items() if name not in versions})
        if "tags" in changes:
            current, wanted = live.properties.get("tags") or {}, tags.declared(changes["tags"])
            early |= {n: value for n, value in {**dict.fromkeys(current), **wanted}.items() if value != current.get(n)}
        if early:
            self.retag(live, early)
            live = replace(described(live), tagged=_set({**described(live).tagged, **early}))
        kept = {"tags", *(name for name, spec in members_of(self.properties).items() if spec.tag)}
        if rest := {name: value for name, value in changes.items() if name not in kept}:
            self.change(live, desired, rest)
        if late := self._kept({name: changes[name] for name in changes if name in versions}):
            self.retag(live, late)
        self._done.pop(live.id, None)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        """With a status, the object is at rest before each call."""
        wanted = {**live.properties, **desired.properties, **changes}
        due = [share for share in self._shares(changes) if share not in self._done[live.id]]
        waits = self.status is not None and not self.status.quick
        for position, (update, own) in enumerate(due):
            if position and waits:
                raise Unfinished(f"{live.id} to take its next change")
            update.apply(self, live, wanted, own)
            self._done[live.id].append((update, own))
            if waits:
                self._until_begun(live, own)

    def _shares(self, changes: Values) -> Iterator[tuple[Update, Values]]:
        unnamed = changes.keys() - {name for update in self.updates for name in update.places}
        if unnamed and all(update.places for update in self.updates):
            raise ProviderError(f"no call sets `{min(unnamed)}` on an object that exists", "Upgrade boto3.")
        for update in self.updates:
            if own := {name: value for name, value in changes.items() if name in (update.places or unnamed)}:
                yield update, own

    def _until_begun(self, before: Live, changes: Values) -> None:
        """An object goes on reading as it was for some seconds, which would end the wait before the work began."""
        runtime = self.connection.runtime
        key = {**described(before).key, **({"tags": {}} if "tags" in self.key else {})}
        query = Query(key, frozenset(changes), before.id)
        names = [name for name in changes if name in before.properties]
        for _ in runtime.attempts(runtime.lag):
            (lives,) = self.find([query])
            now = next((each for each in lives if each.id == before.id), None)
            if now is None or now.state is State.BUSY or not names:
                return
            if any(now.properties.get(name) != before.properties[name] for name in names):
                return

    def remove(self, live: Live, force: bool) -> None:
        for each in self.data:
            each.clear(self, live, force)
        self.send(self.deletes, self.facts(live, force=force))

    def contents(self, live: Live) -> str | None:
        return " and ".join(filter(None, (each.contents(self, live) for each in self.data))) or None

    def parts(self, live: Live) -> dict[str, str]:
        return {id: words for each in self.data for id, words in each.parts(self, live).items()}

    def _kept(self, values: Values) -> dict[str, str | None]:
        """The tags for those of the properties that AWS doesn't store."""
        kept = [(spec, values[n]) for n, spec in members_of(self.properties).items() if spec.tag and n in values]
        return {spec.tag: None if value in (None, spec.default) else _text(value) for spec, value in kept}


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _set(tagged: dict[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in tagged.items() if value is not None}
