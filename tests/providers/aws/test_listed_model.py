"""Every line of the table of listed types, against botocore's model of its service. No call leaves the process.

Each reply is made up from the model, with every member present. So a path that names no member finds nothing.
"""

import re
from functools import cache
from types import SimpleNamespace

import jmespath
from botocore.exceptions import DataNotFoundError, ParamValidationError
from botocore.model import ServiceModel
from botocore.validate import validate_parameters

from gitstate_aws import models
from gitstate_aws.client import _TOKENS, Client
from gitstate_aws.declared.fitting import members
from gitstate_aws.terraform.listed import TYPES, kind_named
from gitstate_aws.terraform.listed.line import NO_CALL, call_of, line_named, pairs, texts, value_of
from gitstate_aws.terraform.listed.lookup import Listed
from gitstate_aws.terraform.templates import TEMPLATES

DEEPEST = 5
TOKEN = re.compile("(?i)token$|marker$|^position$")


@cache
def service_model(service):
    return ServiceModel(models.loader(None).load_service_model(service, "service-2"), service)


@cache
def paginators(service):
    try:
        return models.loader(None).load_service_model(service, "paginators-1")["pagination"]
    except DataNotFoundError:
        return {}


def made_up(shape, name="", depth=0):
    if shape is None or depth > DEEPEST:
        return None
    if shape.type_name == "structure":
        members = {each: made_up(inner, each, depth + 1) for each, inner in shape.members.items()}
        return {each: value for each, value in members.items() if value is not None}
    if shape.type_name == "list":
        return [item] if (item := made_up(shape.member, name, depth)) is not None else []
    return {"string": f"<{name}>", "map": {"<Key>": "<Value>"}}.get(shape.type_name, 1)


class Modelled(Client):
    """Refuses a request that the model does."""

    def _send(self, operation, parameters, write):
        model = self.transport.boto.meta.service_model.operation_model(operation)
        try:
            if model.input_shape:
                validate_parameters({n: v for n, v in parameters.items() if v is not None}, model.input_shape)
        except ParamValidationError as error:
            assert all("Invalid length" in line for line in str(error).splitlines()[1:]), f"{operation}: {error}"
        self.transport.sent.append((operation, parameters))
        return made_up(model.output_shape) or {}

    def pages(self, operation, unless=(), **parameters):
        """A listing that stopped at its first page would have Terraform make a second object."""
        service = self.transport.boto.meta.service_model
        page, tokens = self.read(operation, **parameters), set(filter(TOKEN.search, members(self.input_of(operation))))
        if tokens and any(map(TOKEN.search, names_in(page))) and operation not in paginators(service.service_name):
            assert {each for name in tokens for each in _TOKENS.get(name, ())} & set(names_in(page)), tokens
        yield page


def connection(sent):
    def client(service, region=None):
        boto = SimpleNamespace(meta=SimpleNamespace(service_model=service_model(service)))
        return Modelled(SimpleNamespace(service="", boto=boto, sent=sent), runtime)

    runtime = SimpleNamespace(map=lambda work, items: list(map(work, items)), attempts=lambda lag: [0], lag=0)
    place = {"account_id": "123456789012", "region": "us-east-1", "partition": "aws"}
    return SimpleNamespace(client=client, runtime=runtime, **place)


def fields(node):
    if node["type"] == "field":
        yield node["value"]
    for child in node["children"]:
        yield from fields(child) if isinstance(child, dict) else ()


def names_in(document):
    for item in document.values() if isinstance(document, dict) else document if isinstance(document, list) else ():
        yield from names_in(item)
    yield from document if isinstance(document, dict) else ()


def unfiltered(api, call):
    """Made-up values fit no filter, so a filter is only held to the members' names."""
    reply = made_up(service_model(api.service).operation_model(call.operation).output_shape)
    assert not call.items or set(fields(jmespath.compile(call.items).parsed)) <= set(names_in(reply))
    call.items = re.sub(r"\[\?(?:[^][]|\[[^]]*\])*\]", "[]", call.items)
    return call


def one_object(api):
    """As `find` gives it."""
    line = api.line
    known = {**{name: f"<{name}>" for name in line.sent}, **api.place}
    first = next(api.items(unfiltered(api, call_of(line.lists)), known))
    item = {**(first if isinstance(first, dict) else {"item": first}), **known}
    for value, _, pattern in (each.partition(":") for each in line.split.split(";") if each):
        assert value_of(value, item)
        item |= {name: f"<{name}>" for name in re.compile(pattern).groupindex}
    if not line.early:
        assert [value for value in line.shown.values() if value_of(value, item) is None] == []
    if line.get:
        item = {**item, **next(api.items(call_of(line.get), item)), **known}
    assert None not in (value_of(value, item) for value in line.shown.values())
    values = [line.id, *line.outputs.values(), *filter(None, [line.state, line.newest])]
    assert [value for value in values if not isinstance(value_of(value, item), str | int)] == []
    assert not line.only or set(fields(jmespath.compile(line.only).parsed)) <= set(names_in(item))
    return api._live(item)


def check(name):
    api = kind_named(name)(connection(sent := []))
    line, live = api.line, one_object(api)
    assert line.untagged or live.tagged, "no tags are read"
    assert not line.holds or list(api.items(unfiltered(api, call_of(line.holds)), api.facts(live)))
    assert not line.each or api._places()
    if not line.untagged and line.tag != NO_CALL:
        name = next(iter(live.tagged))
        api.retag(live, {"added": "value", name: None})
        added, removed = map(repr, sent[-2:])
        assert "'added'" in added and "'value'" in added and name in removed


def test_the_calls_and_paths_fit_the_model():
    problems = {}
    for name in texts():
        try:
            check(name)
        except Exception as error:
            problems[name] = repr(error)
    assert problems == {}


def test_a_parent_gives_what_its_children_are_listed_by():
    for kind in (kind for kind in map(kind_named, texts()) if kind.parent):
        parent = kind.parent
        outputs = parent.line.outputs if issubclass(parent, Listed) else parent.outputs
        assert set(kind.line.inherited.values()) <= {"id", *parent.key, *outputs}, kind.line.name


def test_a_marked_type_can_be_listed_with_nothing_from_the_code():
    for line in (line for line in map(line_named, texts()) if not line.untagged):
        assert set(line.sent) <= {*line.inherited, *pairs(line.each), *pairs(line.default)}, line.name


def test_no_type_is_also_a_template():
    assert TYPES.keys() & TEMPLATES.keys() == set()
