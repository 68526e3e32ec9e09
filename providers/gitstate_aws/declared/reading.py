"""How a declared type finds its objects: it gathers documents, and holds each to the key that was asked."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, ClassVar

from gitstate.sdk import NO_DEFAULT, Live, Query, State, Values
from gitstate_aws import catalog, emulator, tags
from gitstate_aws.client import Reply, batches
from gitstate_aws.declared import fitting, paths
from gitstate_aws.declared.calling import Described
from gitstate_aws.declared.calls import PLACE, Batch, Read, facts_in, filled
from gitstate_aws.declared.filters import Filtered
from gitstate_aws.declared.members import Attribute, Member, members_of
from gitstate_aws.declared.status import Status
from gitstate_aws.declared.tagging import Tagged, tags_in
from gitstate_aws.errors import Absent
from gitstate_aws.tags import Tags


@dataclass(frozen=True)
class Sighting:
    """An object as a listing shows it."""

    document: Reply
    asked: Values  # the key attributes that were sent to get it, which it needn't repeat
    tagged: Tags | None = None  # if they have been read


class Reading(Tagged):
    finds: ClassVar[Read]
    """Gives the objects that may have a key: one by its name, a batch, a parent's, or all."""

    scans: ClassVar[Read | None]
    """Gives every object, if `finds` without a key doesn't. `None` says that nothing does."""

    details: ClassVar[Sequence[Read]] = ()
    status: ClassVar[Status | None] = None

    id: ClassVar[str]
    """A template. By default it is the key's values, with a slash between them."""

    id_suffices: ClassVar[bool] = False
    """With the key `tags`: further reads show all of an object, so one whose id is known needs no listing."""

    built_in: ClassVar[str] = ""
    """An expression that is true of a document that `discover` should pass over."""

    managed_by: ClassVar[str] = ""
    """Where a document names another service that says the object is its own."""

    any_account: ClassVar[bool] = False
    """A parent may be another account's."""

    def tidied(self, document: Reply) -> Reply:
        """A document with its details, as the members are to read it."""
        return document

    def predict(self, key: Values) -> Values:
        facts = self.place | self.whole_key(key)
        templates = {
            n: each.source for n, each in self.outputs.items() if isinstance(each, Attribute) and each.from_key
        }
        if self.is_from_key(self.id):
            templates["id"], facts["id"] = self.id, filled(self.id, facts)
        return {name: filled(template, facts) for name, template in templates.items()}

    @classmethod
    def is_from_key(cls, template: str) -> bool:
        known = {*PLACE, *members_of(cls.key), *(["id"] if template != cls.id and cls.is_from_key(cls.id) else [])}
        return set(facts_in(template)) <= known

    @classmethod
    def whole_key(cls, key: Values) -> dict[str, Any]:
        """With its defaults, and spelled as it is sent."""
        values = {name: (spec, spec.or_default(key.get(name))) for name, spec in members_of(cls.key).items()}
        return {n: spec.spell(value) if spec.spell and value else value for n, (spec, value) in values.items()}

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        for query, (name, spec) in product(queries, members_of(self.key).items()):
            if spec.parent and _is_regional(value := query.key.get(name)):
                self.connection.require_here(str(value), self.any_account)
        return self.steadily(self._find, queries)

    def _find(self, queries: Sequence[Query]) -> list[list[Live]]:
        runtime, index = self.connection.runtime, defaultdict[Any, dict[str, Sighting]](dict)
        is_by_tags = "tags" in self.key
        takes_id = is_by_tags or (isinstance(self.finds, Filtered) and "id" in self.finds.filters)
        sightings = self._present(self.sightings(queries))
        if is_by_tags:
            ids = {query.id for query in queries}
            sightings = runtime.map(self._tagged, (s for s in sightings if None in ids or self._id_of(s) in ids))
        searched = {tuple(sorted(query.key.get("tags", ()))) for query in queries}
        for sighting in filter(None, sightings):
            meaning, id = self._meaning(self._key_of(sighting)), self._id_of(sighting)
            index[id][id] = sighting
            for names in searched:
                index[meaning, names, tuple(map((sighting.tagged or {}).get, names))][id] = sighting

        def matching(query: Query) -> Iterable[Sighting]:
            wanted = dict(sorted(query.key.get("tags", {}).items()))
            by_key = self._meaning(self.whole_key(query.key)), tuple(wanted), tuple(wanted.values())
            return index.get(query.id if query.id and takes_id else by_key, {}).values()

        matches = [list(matching(query)) for query in queries]
        work = [(sighting, query.wanted) for query, each in zip(queries, matches, strict=True) for sighting in each]
        lives = iter(runtime.map(lambda each: self.parse(*each), work))
        return [[live for _ in each if (live := next(lives))] for each in matches]

    def sightings(self, queries: Sequence[Query]) -> Iterable[Sighting]:
        """Every object that may match. More does no harm."""
        read = self.finds
        if isinstance(read, Filtered):
            name = "Filters" if "Filters" in fitting.members(self.model_of(read)) else "Filter"
            base = self.request(read, self.place)
            searches = read.searches(replace(query, key={**query.key, **self._known(query.key)}) for query in queries)
            requests = [(base | {name: [*base.get(name, ()), *each]}, dict[str, Any]()) for each in searches]
            return self._gather(read, requests)
        ids = {query.id for query in queries if query.id and self.id_suffices}
        keys = [self._known(query.key) for query in queries if query.id not in ids]
        known = [Sighting(dict.fromkeys(facts_in(self.id), id), {}) for id in sorted(ids)]
        return [*known, *self._gather(read, self._requests(read, keys))]

    def _known(self, key: Values) -> dict[str, Any]:
        return {name: value for name, value in self.whole_key(key).items() if value is not None}

    def _requests(self, read: Read, keys: Iterable[Values]) -> list[tuple[Reply, dict[str, Any]]]:
        """Each once, with the key attributes that it asks for."""
        batch = next(((name, each) for name, each in read.parameters.items() if isinstance(each, Batch)), None)
        sent = (read.facts | self.key_places(read).keys() | set(facts_in(dict(self.target)))) & self.key.keys()
        sent -= set(facts_in(batch[1])) if batch else set()
        requests: dict[str, tuple[Reply, dict[str, Any], list[Any]]] = {}
        for key in keys:
            is_whole = all(name in key for name, spec in self.key.items() if spec.required)
            request = self.request(read, {**self.place, **(self.predict(key) if is_whole else {}), **key})
            values = request.pop(batch[0], []) if batch else []
            names = self.key.keys() if is_whole and not batch and read.facts & {"id", *self.outputs} else sent
            asked = {name: key[name] for name in names if name in key}
            requests.setdefault(json.dumps([request, asked], sort_keys=True), (request, asked, []))[2].extend(values)
        return [
            (request | ({batch[0]: list(part)} if batch and part else {}), asked)
            for request, asked, values in requests.values()
            for part in (batches(sorted(set(values)), batch[1].size) if batch and values else [[]])
        ]

    def _gather(self, read: Read, requests: Iterable[tuple[Reply, Values]]) -> list[Sighting]:
        batch = next((name for name, each in read.parameters.items() if isinstance(each, Batch)), "")

        def gather(request: Reply, asked: Values) -> list[Sighting]:
            names = request.get(batch, ())
            try:
                return [Sighting(item, asked) for item in self.items_for(read, request, () if names[1:] else None)]
            except Absent:  # one name that is missing says nothing of the others
                return [each for name in names for each in gather(request | {batch: [name]}, asked)]

        return [each for found in self.connection.runtime.map(lambda each: gather(*each), requests) for each in found]

    def _present(self, sightings: Iterable[Sighting]) -> list[Sighting]:
        """With their early details, and without those that have gone."""

        def detailed(sighting: Sighting) -> Sighting | None:
            with suppress(Absent):
                return self._detailed(sighting, early)
            return None

        early = [read for read in self.details if read.early]
        found = self.connection.runtime.map(detailed, sightings) if early else sightings
        return [each for each in found if each and not (self.status and self.status.is_gone(each.document))]

    def _tagged(self, sighting: Sighting) -> Any:
        """`None` if it has just gone: among other people's objects, some always have."""
        assert self.tag_calls
        with suppress(Absent):
            return replace(sighting, tagged=self.tag_calls.of(self, self._facts_of(sighting), sighting.document))
        return None

    def _detailed(self, sighting: Sighting, reads: Iterable[Read]) -> Sighting:
        for read in reads:
            listing = self.items(read, self._facts_of(sighting), unless=())
            items = list(emulator.held(listing) if read.only else listing)
            more = {read.into: items} if read.into else next(iter(items), {})
            sighting = replace(sighting, document=sighting.document | more)
        return sighting

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        """With more reads only for what is wanted. `None` if they show that it has gone."""
        wanted |= {name for name, spec in self.properties.items() if spec.holds}
        skipped = [read for read in self.details if read.only and wanted.isdisjoint(read.only)]
        sighting = self._detailed(sighting, (read for read in self.details if not read.early and read not in skipped))
        if self.status and self.status.is_gone(sighting.document):
            return None
        sighting = replace(sighting, document=self.tidied(sighting.document))
        tagged = sighting.tagged
        if tagged is None and self.tag_calls:
            tagged = self.tag_calls.of(self, self._facts_of(sighting), sighting.document)
        unread = {name for read in skipped for name in read.only}
        specs = {name: spec for name, spec in members_of(self.properties).items() if name not in unread}
        properties = {name: spec.found_in(sighting.document) for name, spec in specs.items() if spec.is_read}
        live = self.described(sighting, tagged or {}, properties)
        if live.state is State.READY:
            return live
        # It may be described without members that it has, and a difference there would replace it.
        fixed = {name: spec for name, spec in specs.items() if spec.is_read and spec.immutable}
        unshown = {name for name, spec in fixed.items() if paths.get(sighting.document, spec.read or spec.path) is None}
        return replace(live, withheld=live.withheld | unshown)

    def described(self, sighting: Sighting, tagged: Tags, properties: Values) -> Described:
        document, facts = sighting.document, self._facts_of(sighting)
        kept = {
            n: s.or_default(s.shape.read(tagged.get(s.tag))) for n, s in members_of(self.properties).items() if s.tag
        }
        outputs = {name: facts.get(name) for name in self.outputs}
        live = self.live(facts["id"], tagged, {**properties, **kept}, outputs)
        if "tags" not in self.properties:
            live = replace(live, properties={**properties, **kept})
        manager = self.managed_by and paths.get(document, self.managed_by)
        more = {"managed_by": manager or live.managed_by, **(self.status.of(document) if self.status else {})}
        return Described(**vars(live) | more, key=self._key_of(sighting), document=document, tagged=tagged)

    def _key_of(self, sighting: Sighting) -> dict[str, Any]:
        """What the document says outranks what was asked."""

        def value(name: str, spec: Member) -> Any:
            shown = spec.shape.read(paths.get(sighting.document, spec.read or spec.path)) if spec.is_read else None
            return spec.or_default(sighting.asked.get(name) if shown is None else shown)

        return {name: value(name, spec) for name, spec in members_of(self.key).items()}

    def _meaning(self, key: Values) -> str:
        try:
            return json.dumps([self.key[name].canonical(value) for name, value in key.items()], sort_keys=True)
        except ValueError:  # another's object, with a key that config can't have
            return repr(key)

    def _facts_of(self, sighting: Sighting) -> dict[str, Any]:
        facts = {**sighting.document, **self.place, **self._key_of(sighting)}
        attributes = {name: each for name, each in self.outputs.items() if isinstance(each, Attribute)}
        facts |= {
            n: paths.get(sighting.document, each.source) for n, each in attributes.items() if not each.is_template
        }
        facts["id"] = filled(self.id, facts)
        return facts | {name: filled(each.source, facts) for name, each in attributes.items() if each.is_template}

    def _id_of(self, sighting: Sighting) -> str:
        return str(self._facts_of(sighting)["id"])

    def scan(self) -> Iterable[Query]:
        read = getattr(self, "scans", None) or self.finds
        queries = {}
        for sighting in self._present(self._gather(read, self._requests(read, self.places_to_scan(read)))):
            if self.is_built_in(sighting.document) and tags.OWNER not in (
                sighting.tagged or tags_in(sighting.document)
            ):
                continue
            key = {n: v for n, v in self._key_of(sighting).items() if v is not None and v != self.key[n].default}
            query = Query(key | {"tags": {}}, id=self._id_of(sighting)) if "tags" in self.key else Query(key)
            queries[repr(query)] = query
        return list(queries.values())

    def is_built_in(self, document: Reply) -> bool:
        """EC2 also lists what other accounts share with this one."""
        is_shared = self.service == "ec2" and document.get("OwnerId") not in (None, self.connection.account_id)
        return is_shared or bool(self.built_in and paths.get(document, self.built_in))

    def places_to_scan(self, read: Read) -> Iterable[Values]:
        """The parts of keys that a listing must be given: each parent, and each value of a choice."""
        model, places = self.model_of(read), self.key_places(read)
        values: dict[str, Iterable[Any]] = {}
        for name, spec in members_of(self.key).items():
            if name in read.facts or fitting.is_required(model, places.get(name, "")):
                if spec.parent:
                    values[name] = self.parents(spec)
                elif "enum" in spec.schema or spec.default is not NO_DEFAULT:
                    values[name] = spec.schema.get("enum", [spec.default])
        return [dict(zip(values, each, strict=True)) for each in product(*values.values())]

    def parents(self, spec: Member) -> list[Any]:
        """What the key attribute would be for each object of the parent's type."""
        api = catalog.known(spec.parent_type)(self.connection)
        attribute = spec.parent.removeprefix(spec.parent_type).lstrip(".") or "id"
        queries = list(api.scan())
        known = [{"id": q.id, **q.key, **({} if q.id else api.predict(q.key))}.get(attribute) for q in queries]
        if None not in known:
            return known
        return [{**live.outputs, "id": live.id}[attribute] for lives in api.find(queries) for live in lives]


def _is_regional(value: Any) -> bool:
    return isinstance(value, str) and value.startswith("arn:") and bool([*value.split(":"), "", ""][3])
