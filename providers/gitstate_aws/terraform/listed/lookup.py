"""A type that only reads and marks, by what its line says. Terraform does the rest."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from gitstate.sdk import Desired, Live, ProviderError, Query, State, Values
from gitstate_aws.client import Client, Reply
from gitstate_aws.declared import Call, Read, Status, TagCalls, described, fitting, paths
from gitstate_aws.declared.calling import Calling, Described
from gitstate_aws.declared.calls import filled
from gitstate_aws.declared.tagging import tags_in
from gitstate_aws.errors import Absent
from gitstate_aws.resource import AwsResource
from gitstate_aws.tags import Tags
from gitstate_aws.terraform.listed.line import NO_CALL, Line, call_of, pairs, parameters_of, value_of

UNSEEN = "whatever is in it, which gitstate can't see"

_GONE = "deleted delete?complete terminated"
_GOING = "deleting delete?in?progress pending?delete pending?deletion terminating"
_NOT_FOUND = re.compile("NotFound|NoSuch|DoesNotExist")
_ABOUT_TAGS = re.compile("tag|keys", re.IGNORECASE)


def field_for(attribute: str) -> str:
    """In a native key, a dot would go into a mapping."""
    return attribute.replace(".", "_")


class Listed(Calling):
    line: ClassVar[Line]
    parent: ClassVar[type[AwsResource] | None] = None

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        return self.steadily(self._find, queries)

    def _find(self, queries: Sequence[Query]) -> list[list[Live]]:
        runtime = self.connection.runtime
        keys = [{**self._defaults, **query.key} for query in queries]
        places = [tuple((name, key.get(name)) for name in self.line.sent) for key in keys]
        by_id = {place for place, query in zip(places, queries, strict=True) if query.id or self.line.early}
        listed = dict(zip(distinct := list(dict.fromkeys(places)), runtime.map(self._listed, distinct), strict=True))
        with_ids = {place: {self._id(each): each for each in self._whole(listed[place])} for place in by_id}

        def answer(query: Query, key: Values, place: tuple[tuple[str, Any], ...]) -> list[Live]:
            if query.id:
                items = [item] if (item := with_ids[place].get(query.id)) else []
            elif self.line.early:
                items = [item for item in with_ids[place].values() if self._has_key(item, key)]
            else:
                items = self._whole([item for item in listed[place] if self._has_key(item, key)])
            if self.line.newest:
                items = sorted(items, key=lambda item: value_of(self.line.newest, item))[-1:]
            return [self._live(item) for item in {self._id(item): item for item in items}.values()]

        return list(runtime.map(lambda each: answer(*each), zip(queries, keys, places, strict=True)))

    def scan(self) -> Iterable[Query]:
        return [Query(self._key(item), id=self._id(item)) for item in self._every() if not self._is_anothers(item)]

    def _every(self) -> list[Reply]:
        line, found = self.line, list[Reply]()
        places: Sequence[Values] = self._places()
        while places:
            listings = self.connection.runtime.map(lambda place: self._listed(place.items()), places)
            found += (items := self._whole([item for listing in listings for item in listing]))
            places = [dict.fromkeys(line.inherited, self._id(item)) for item in items] if line.nests else []
        return found

    def _places(self) -> list[Values]:
        """Whatever the listing can be sent."""
        if self.line.each:
            ((name, parameter),) = pairs(self.line.each).items()
            return [{name: value} for value in fitting.at(self.model_of(self._lists), parameter).enum]
        if not self.parent:
            return [self._defaults]
        api, inherited = self.parent(self.connection), self.line.inherited
        queries = list(api.scan())
        parents = [{**query.key, **({"id": query.id} if query.id else api.predict(query.key))} for query in queries]
        if not all(parent.keys() >= set(inherited.values()) for parent in parents):
            answers = zip(queries, api.find(queries), strict=True)
            parents = [{**query.key, **live.outputs, "id": live.id} for query, lives in answers for live in lives]
        return [{name: parent[output] for name, output in inherited.items()} for parent in parents]

    def _listed(self, place: Iterable[tuple[str, Any]]) -> list[Reply]:
        """Each item with all that a value may name. Under a parent that has gone there are none."""
        known = {**dict(place), **self.place}
        errors = filter(None, self.line.absent.replace("_", " ").split(","))
        unless = [*errors, *(self._not_found(self._lists) if self.line.sent else ())]
        items = (each if isinstance(each, dict) else {"item": each} for each in self.items(self._lists, known, unless))
        return [whole for item in items if (whole := self._split({**item, **known})) and not self._is_gone(whole)]

    def _split(self, item: Reply) -> Reply | None:
        for value, _, pattern in (each.partition(":") for each in self.line.split.split(";") if each):
            if not (parts := re.fullmatch(pattern, value_of(value, item) or "")):
                return None
            item = item | parts.groupdict()
        return item

    def _whole(self, items: list[Reply]) -> list[Reply]:
        """With what `get` adds, and without those that it shows to be gone or of another type."""
        if not self.line.get:
            return items
        get = call_of(self.line.get)
        replies = self.connection.runtime.map(lambda item: list(self.items(get, item, self._not_found(get))), items)
        kept = [*self.line.sent, *self.place]
        wholes = (
            {**item, **reply[0], **{name: item[name] for name in kept}}
            for item, reply in zip(items, replies, strict=True)
            if reply
        )
        return [each for each in wholes if paths.get(each, self.line.only) and not self._is_gone(each)]

    def _has_key(self, item: Reply, key: Values) -> bool:
        def agrees(name: str, shown: Any) -> bool:
            spec, values = self.key[name], shown if isinstance(shown, list) else ["" if shown is None else shown]
            return spec.canonical(key.get(name)) in map(spec.canonical, values)

        return all(agrees(field_for(name), value_of(value, item)) for name, value in self.line.shown.items())

    def _key(self, item: Reply) -> dict[str, Any]:
        shown = {field_for(name): value_of(value, item) for name, value in self.line.shown.items()}
        key = {name: item.get(name) for name in self.line.sent} | shown
        return {name: value for name, value in key.items() if value is not None}

    def _id(self, item: Reply) -> str:
        if (id := value_of(self.line.id, item)) is None:
            raise ProviderError(f"{self.service}:{self._lists.operation} gave an item without `{self.line.id}`")
        return str(id)

    def _is_gone(self, item: Reply) -> bool:
        return bool(self._status and self._status.is_gone(item))

    def _is_anothers(self, item: Reply) -> bool:
        """Listings have AWS's own objects too, and those that other accounts share. Their tags can't be read."""
        arn = value_of(self.line.outputs["arn"], item) if self.line.arn and self.line.tags != NO_CALL else None
        return [*str(arn).split(":"), "", "", "", ""][4] not in ("", self.connection.account_id)

    def _live(self, item: Reply) -> Live:
        outputs = {name: value_of(value, item) for name, value in self.line.outputs.items()}
        is_going = self._status and self._status.of(item)["state"] is State.GOING
        id, tagged = self._id(item), dict[str, str]()
        with suppress(*([ProviderError] if is_going else [])):
            tagged = self._tags({**item, **outputs, "id": id}, item)
        live = self.live(id, tagged, {}, outputs, State.GOING if is_going else State.READY)
        return Described(**vars(live), key=self._key(item), document=item, tagged=tagged)

    def _tags(self, facts: Values, item: Reply) -> dict[str, str]:
        if self.line.untagged:
            return {}
        pages = [item] if self.line.tags == NO_CALL else self.items(self.tag_call(self.line.tags), facts, unless=())
        return {name: value for page in pages for name, value in tags_in(page).items()}

    def tag_call(self, text: str) -> Read:
        """The model says which parameter names the object."""
        call, on = call_of(text), self.line.on
        if "=" in on:
            call.parameters = call.parameters or parameters_of(on)
        elif not call.parameters:
            model = self.model_of(call)
            names = [*model.required_members, *(name for name in model.members if name.lower().endswith("arn"))]
            call.parameters = {next(name for name in names if not _ABOUT_TAGS.search(name)): f"{{{on}}}"}
        return call

    def _tag_calls(self) -> TagCalls:
        if NO_CALL in (self.line.tag, self.line.untag):
            remedy = "Change its `gitstate:` tags by hand."
            raise ProviderError(f"only Terraform's update can write the tags of an aws_{self.line.name}", remedy)
        return TagCalls(self.tag_call(self.line.tag), self.tag_call(self.line.untag))

    def add_tags(self, live: Live, added: Tags) -> None:
        self._tag_calls().put(self, self.facts(live), added)

    def remove_tags(self, live: Live, names: list[str]) -> None:
        self._tag_calls().take_off(self, self.facts(live), names)

    def contents(self, live: Live) -> str | None:
        if not self.line.holds:
            return None if self.line.config else UNSEEN
        ids = self.content_ids(live)
        return (ids[0] if len(ids) == 1 else f"{ids[0]} and {len(ids) - 1} more") if ids else None

    def content_ids(self, live: Live) -> Sequence[str]:
        with suppress(Absent):
            return list(self.items(call_of(self.line.holds), self.facts(live), ())) if self.line.holds else []
        return []

    def is_blank(self, live: Live) -> bool:
        return self.line.built_in and not described(live).tagged

    @classmethod
    def seed(cls, attributes: Values, live: Live) -> Values:
        return {name: value for name, value in {**live.outputs, "id": live.id}.items() if value is not None}

    def client_for(self, call: Call) -> Client:
        return replace(self._client(call), absent=self._not_found(call))

    def _client(self, call: Call) -> Client:
        region = self.line.region if self.connection.partition == "aws" else ""
        return self.connection.client(call.service or self.service, region or None)

    def _not_found(self, call: Call) -> list[str]:
        errors = self._client(call).transport.boto.meta.service_model.operation_model(call.operation).error_shapes
        return [each.error_code for each in errors if _NOT_FOUND.search(each.name)]

    @cached_property
    def _lists(self) -> Read:
        return call_of(self.line.lists)

    @cached_property
    def _status(self) -> Status | None:
        line = self.line
        gone, going = (f"{usual} {own.replace(',', ' ')}" for usual, own in ((_GONE, line.gone), (_GOING, line.going)))
        return Status(line.state, gone=gone, going=going) if line.state else None

    @cached_property
    def _defaults(self) -> dict[str, Any]:
        return {name: filled(template, self.place) for name, template in pairs(self.line.default).items()}

    def create(self, desired: Desired) -> Live:
        raise NotImplementedError

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        raise NotImplementedError

    def remove(self, live: Live, force: bool) -> None:
        raise NotImplementedError
