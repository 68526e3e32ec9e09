"""What can be said against a declaration from botocore's models, and that config's names never depend on them."""

import copy
import json
from operator import attrgetter

import botocore.session
import pytest
from botocore.model import ServiceModel

from gitstate.sdk import Marking
from gitstate_aws import AwsProvider
from gitstate_aws.declared import Create, DeclaredType, Nothing, Patch, Put, Read, extract, fitting, keyed
from gitstate_aws.declared.extraction import extracted, rendered
from gitstate_aws.declared.members import members_of
from gitstate_aws.declared.writing import Writing
from tests.providers.aws import names

SESSION = botocore.session.get_session()
DECLARED = [kind for kind in AwsProvider.types if issubclass(kind, DeclaredType)]
every_declaration = pytest.mark.parametrize("kind", DECLARED, ids=attrgetter("name"))


def operation(kind, call):
    return SESSION.get_service_model(call.service or kind.service).operation_model(call.operation)


def test_names_are_only_ever_added():
    today, recorded = names.today(), names.recorded()
    assert recorded - today == set(), "Users' history has these names, and they can't edit it."
    assert today - recorded == set(), "Run `make extracts`."


@every_declaration
def test_its_extract_has_what_the_model_has(kind):
    committed = extract.load(kind.name)
    assert json.loads(rendered(extracted(kind, SESSION, committed, {}))) == committed, "Run `make extracts`."


def test_no_extract_is_left_over():
    assert {f"aws.{file.stem}" for file in extract.FOLDER.iterdir()} <= {kind.name for kind in DECLARED}


class Changed:
    """Its model of CloudWatch Logs has lost a member and a choice, narrowed a bound, and gained a member."""

    def get_service_model(self, service):
        model = copy.deepcopy(SESSION.get_service_data(service))
        shapes = model["shapes"]
        members = shapes["MetricTransformation"]["members"]
        members["fallbackValue"] = members.pop("defaultValue")
        shapes["MetricTransformation"]["required"] += ["fallbackValue", "unit"]
        shapes["StandardUnit"]["enum"] = ["Seconds", "Fortnights"]
        shapes["MetricName"]["max"] = 10
        del shapes["PutMetricFilterRequest"]["members"]["filterPattern"]
        return ServiceModel(model, service)


def test_a_later_model_adds_to_an_extract_and_takes_nothing_away():
    kind = AwsProvider.type_named("aws.cloudwatch_log_metric_filter")
    before = extract.load(kind.name)
    after = extracted(kind, Changed(), before, {"attributes": {}})
    old, new = (each["records"]["MetricTransformation"] for each in (before, after))
    assert after["members"] == before["members"]
    assert new.pop("fallbackValue") == {"name": "fallback_value", "type": "number"}
    assert new["unit"]["bounds"]["enum"].pop() == "Fortnights"
    assert new == old


def test_a_declaration_must_say_what_its_data_is():
    class Vague(DeclaredType):
        doc = example = ""
        key = {"name": keyed("Name", "Its name.")}
        finds, creates = Read("ListThings"), Create("CreateThing")

    with pytest.raises(TypeError, match=r"aws\.thing must say what its `data` is"):

        class Thing(Vague):
            name = "aws.thing"

    class Other(Vague):
        name = "aws.other"
        data = [Nothing("it is only a name")]

    assert Other.notes == "A delete loses nothing that a commit can't make again: it is only a name."


@every_declaration
def test_its_calls_take_their_parameters(kind):
    for call in filter(None, [*kind.calls(), getattr(kind, "scans", None)]):
        sent = {name for name, value in call.parameters.items() if value is not None}
        assert sent <= fitting.members(operation(kind, call).input_shape).keys(), call.operation


@every_declaration
def test_an_object_that_is_said_to_be_marked_at_once_is(kind):
    if kind.tag_calls and kind.marking is Marking.AT_CREATE and kind.create is Writing.create:
        assert kind.tag_calls.with_create(operation(kind, kind.creates).input_shape, kind.creates, {"a": "b"})
    if "tags" in kind.key and kind.marking is not Marking.AT_CREATE:  # or a kill would leave one that no key finds
        assert kind.create is not Writing.create


@every_declaration
def test_each_property_has_a_call_that_sets_it(kind):
    """Whatever the emulators have. A type that overrides how it writes answers for that in its own tests."""
    if (kind.change, kind.update, kind.adjusted) != (Writing.change, Writing.update, Writing.adjusted):
        return
    named = {name: update for update in kind.updates for name in update.places}
    rest = next((update for update in kind.updates if not update.places), None)
    for name, spec in members_of(kind.properties).items():
        update = named.get(name, rest)
        builds_its_request = update and getattr(type(update), "body", None) not in (Patch.body, Put.body)
        if spec.tag or builds_its_request or (update and {name, "attribute"} & update.call.facts):
            continue
        if (spec.immutable is True and not spec.set_once) or spec.create_only:
            call, path = kind.creates, spec.path
            if name in call.facts or kind.create is not Writing.create or name in named:
                continue
        else:
            assert isinstance(update, Patch), f"no update sets `{name}`"
            call, path = update.call, update.places.get(name) or spec.path
        model = fitting.at(operation(kind, call).input_shape, call.place(path))
        assert model is not None, f"{call.operation} has no place for `{name}`"
        is_cleared = spec.default is None and call is not kind.creates and not isinstance(update, Put)
        if is_cleared and not update.clears and spec.blank is None:
            assert model.type_name not in ("integer", "long", "double", "boolean"), f"nothing clears `{name}`"
            assert not (model.type_name == "string" and model.metadata.get("min")), f"nothing clears `{name}`"
