"""The ways in which an API changes an object. A declaration lists one for each call, in the order to make them."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

from gitstate.sdk import Live, Values
from gitstate_aws import tags
from gitstate_aws.declared import fitting, paths
from gitstate_aws.declared.calling import Calling, described
from gitstate_aws.declared.calls import Call
from gitstate_aws.declared.members import Member, members_of
from gitstate_aws.declared.shapes import Record
from gitstate_aws.declared.tagging import tag_parameter


class Update(ABC):
    def __init__(self, properties: str) -> None:
        """Names separated by spaces, each with `=Path` if this call has it in another place than the create call.

        With none, it changes every property that no other update names.
        """
        self.places = {name: path for name, _, path in (each.partition("=") for each in properties.split())}

    @abstractmethod
    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        """`changes` are those of its own properties. `wanted` has all of the object's, as they are to be."""

    @abstractmethod
    def calls(self) -> Iterable[Call]: ...


class Patch(Update):
    """A call that leaves alone what it is not given."""

    def __init__(self, call: Call | str, properties: str = "", *, also: str = "", clears: Call | str | None = None):
        """`also` names properties that go with every change. `clears` is the call for when all of them are empty."""
        super().__init__(properties)
        self.call, self.also, self.clears = Call.of(call), also.split(), clears and Call.of(clears)

    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        facts = api.facts(live) | dict(wanted) | dict(described(live).key)
        if isinstance(self.clears, Call) and not any(wanted.get(name) for name in self.places or changes):
            api.send(self.clears.ignoring(api.absent), facts)
        else:
            api.send(self.call, facts, self.body(api, live, wanted, changes))

    def body(self, api: Calling, live: Live, wanted: Values, changes: Values) -> dict[str, Any]:
        body, model = dict[str, Any](), api.model_of(self.call)
        for name, spec, path in self.members(api):
            old = paths.get(described(live).document, spec.path)
            if name in changes:
                value = spec.to_api(changes[name], old)
                body = paths.put(body, path, _blank(spec) if value is None else value)
            elif name in self.also or fitting.is_required(model, path):
                body = paths.put(body, path, spec.to_api(wanted.get(name), old))
        return body

    def members(self, api: Calling) -> Iterable[tuple[str, Member, str]]:
        """With their places. One that the call's own parameters speak of has none."""
        for name, spec in members_of(api.properties).items():
            if not spec.tag and name not in self.call.facts:
                yield name, spec, self.call.place(self.places.get(name) or spec.path)

    def calls(self) -> Iterable[Call]:
        return [each for each in (self.call, self.clears) if isinstance(each, Call)]


class OneByOne(Patch):
    """A call that takes one property at a time. Its parameters may say `{attribute}` and `{value}` for it."""

    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        for name, spec, path in self.members(api):
            if name in changes and "attribute" not in self.call.facts:
                super().apply(api, live, wanted, {name: changes[name]})
            elif name in changes:
                value = spec.to_api(changes[name])
                facts = api.facts(live, attribute=paths.steps(path)[-1], value=_blank(spec) if value is None else value)
                api.send(self.call, facts)


class Put(Patch):
    """A call that resets what it is not given, so it is sent the whole object, with what config doesn't declare."""

    def body(self, api: Calling, live: Live, wanted: Values, changes: Values) -> dict[str, Any]:
        live, model = described(live), api.model_of(self.call)
        kept = fitting.accepted(dict(live.document), fitting.at(model, self.call.within))
        if (place := tag_parameter(fitting.at(model, self.call.within))) in kept:
            tagged = {**live.tagged, **tags.remarked(live, live.owner)}  # the run may have marked it since the read
            kept[place] = {n: value for n, value in tagged.items() if value is not None and not n.startswith("aws:")}
        body = paths.put({}, self.call.within, kept)
        for name, spec, path in self.members(api):
            is_kept = spec.read is None and spec.is_read and path == self.call.place(spec.path)
            if name in changes or (not is_kept and name in wanted and fitting.at(model, path) is not None):
                value = spec.to_api(wanted[name], paths.get(live.document, spec.path))
                if not spec.path and isinstance(spec.shape, Record):  # its members stand by themselves
                    for slot in spec.shape.slots.values():
                        body = paths.put(body, self.call.place(slot.path), None)
                body = paths.put(body, path, unless_empty(spec, value, fitting.is_required(model, path)))
        return body


class Each(Update):
    """A list or a mapping whose items are attached and detached one at a time, or a single value that is.

    Templates see an item as `item`, and a mapping's entry as `item` and `value`. With `at_once`, one call takes all.
    """

    def __init__(
        self, name: str, adds: Call, removes: Call, *, removes_first: bool = False, at_once: int | None = None
    ) -> None:
        """`at_once` is the most items in a call. New ones come first, so that there is no gap, unless they can't."""
        super().__init__(name)
        self.name, self.adds, self.removes, self.removes_first, self.at_once = (
            name,
            adds,
            removes,
            removes_first,
            at_once,
        )

    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        spec = members_of(api.properties)[self.name]
        before, after = (_items(spec, value) for value in (live.properties.get(self.name), changes[self.name]))
        added = [facts for meaning, facts in after.items() if meaning not in before]
        stays = [facts["item"] for facts in after.values() if "value" in facts]  # an entry is overwritten
        removed = [facts for meaning, facts in before.items() if meaning not in after and facts["item"] not in stays]
        work = [(self.adds, added), (self.removes, removed)]
        for call, items in reversed(work) if self.removes_first else work:
            for facts in _grouped(items, self.at_once) if self.at_once else items:
                api.send(call, api.facts(live, **facts))

    def calls(self) -> Iterable[Call]:
        return self.adds, self.removes


def unless_empty(spec: Member, value: Any, is_required: bool) -> Any:
    """Many calls refuse an empty value, and mean the same without it."""
    if is_required:
        return _blank(spec) if value is None else value
    return None if value in ("", []) or (value == {} and not isinstance(spec.shape, Record)) else value


def _blank(spec: Member) -> Any:
    return spec.shape.blank if spec.blank is None else spec.blank


def _items(spec: Member, value: Any) -> dict[str, Mapping[str, Any]]:
    """The facts of each, by its meaning."""
    if isinstance(value, list):
        pairs = [([item], {"item": spec.to_api([item])[0]}) for item in value]
    elif isinstance(value, dict) and not isinstance(spec.shape, Record):
        pairs = [({n: item}, {"item": n, "value": spec.to_api({n: item})[n]}) for n, item in value.items()]  # type: ignore[misc]
    else:
        pairs = [(value, {"item": spec.to_api(value)})] if value else []
    return {json.dumps(spec.canonical(part), sort_keys=True): facts for part, facts in pairs}


def _grouped(items: list[Mapping[str, Any]], size: int) -> Iterable[Mapping[str, Any]]:
    for start in range(0, len(items), size):
        group = items[start : start + size]
        yield {"item": [each["item"] for each in group], "value": {str(e["item"]): e.get("value") for e in group}}
