"""Makes a declaration's calls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from gitstate.sdk import Live, Values
from gitstate_aws.client import Client, Reply
from gitstate_aws.declared import fitting, paths
from gitstate_aws.declared.calls import Call, Read, filled
from gitstate_aws.declared.members import members_of
from gitstate_aws.resource import AwsResource
from gitstate_aws.tags import Tags


@dataclass(frozen=True)
class Described(Live):
    """With what the API said of it."""

    key: Values = field(default_factory=dict, repr=False, compare=False)
    document: Values = field(default_factory=dict, repr=False, compare=False)
    tagged: Tags = field(default_factory=dict, repr=False, compare=False)  # the reserved ones too


def described(live: Live) -> Described:
    assert isinstance(live, Described), "it doesn't come from this type's `find` or `create`"
    return live


class Calling(AwsResource):
    target: ClassVar[Values] = {}
    """Parameters that name the object beyond its key, for every call that takes them."""

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        """A request as it is to be sent, for an API with rules across its parameters."""
        return request

    def facts(self, live: Live, **more: Any) -> dict[str, Any]:
        """What templates can name."""
        key, document = (live.key, live.document) if isinstance(live, Described) else ({}, {})
        known = {**live.properties, **live.outputs, **key, "id": live.id}
        return {**document, **self.place, **{n: v for n, v in known.items() if v is not None}, **more}

    @property
    def place(self) -> dict[str, Any]:
        connection = self.connection
        return {"account": connection.account_id, "region": connection.region, "partition": connection.partition}

    def client_for(self, call: Call) -> Client:
        if not call.service:
            return self.api
        return replace(self.connection.client(call.service), absent=self.absent, passing=self.passing)

    def model_of(self, call: Call) -> fitting.Model:
        return self.client_for(call).input_of(call.operation)

    def key_places(self, call: Call) -> dict[str, str]:
        """Where the call takes each key attribute that its parameters don't speak of."""
        model = self.model_of(call)
        return {
            name: path
            for name, spec in members_of(self.key).items()
            for path in (spec.path, call.place(spec.path))
            if spec.path and path not in call.parameters and fitting.at(model, path) is not None
        }

    def request(self, call: Call, facts: Values, body: Values | None = None) -> Reply:
        model, request, specs = self.model_of(call), dict(body or {}), members_of(self.key)
        for name, path in self.key_places(call).items():
            if facts.get(name) is not None:
                request = paths.put(request, path, specs[name].to_api(facts[name]))
        named = {name: filled(each, facts) for name, each in self.target.items() if name in fitting.members(model)}
        request |= {name: value for name, value in named.items() if value is not None}
        request = paths.overlaid(request, {name: filled(each, facts) for name, each in call.parameters.items()})
        return dict(fitting.fitted(self.adjusted(call.operation, request, facts), model))

    def send(self, call: Call | str, facts: Values, body: Values | None = None, taken: Sequence[str] = ()) -> Reply:
        call = Call.of(call)
        request = self.request(call, facts, body)
        return self.client_for(call).write(call.operation, unless=call.unless, taken=taken, **request)

    def items(self, read: Read, facts: Values, unless: Sequence[str] | None = None) -> Iterator[Any]:
        """From every page. Unless other errors are given, those of `absent` mean that there are none."""
        return self.items_for(read, self.request(read, facts), unless)

    def items_for(self, read: Read, request: Values, unless: Sequence[str] | None = None) -> Iterator[Any]:
        unless = [*(self.absent if unless is None else unless), *read.unless]
        for page in self.client_for(read).pages(read.operation, unless=unless, **request):
            found = paths.get(page, read.items) if page else None
            yield from (item for item in (found if isinstance(found, list) else [found]) if item is not None)
