"""Every type against CloudFormation's schema: what needs a new object, what can't be read, and permissions.

Each type has a file of its name in cloudformation/, with:

type      the CloudFormation type
none      in place of `type`: why there is none
names     our property -> its path in the schema, or null if it has none. Only where the spelling doesn't tell
accepted  a difference, as this test labels it -> why we are right. One reason may serve several labels, with commas
"""

from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from gitstate.sdk import Permissions
from gitstate_aws import AwsProvider
from tests.support.aws.cloudformation import differences, unknown_actions

FILES = {f"aws.{file.stem}": file for file in Path(__file__).with_name("cloudformation").glob("*.yaml")}
every_type = pytest.mark.parametrize("kind", AwsProvider.types, ids=attrgetter("name"))


def problems(kind, entry=None):
    entry = entry or yaml.safe_load(FILES[kind.name].read_bytes())
    assert entry.keys() == {"none"} or {"type"} <= entry.keys() <= {"type", "names", "accepted"}
    assert all(entry.values())
    reasons = {label.strip(): why for labels, why in entry.get("accepted", {}).items() for label in labels.split(",")}
    found = differences(kind, entry) if "type" in entry else {}
    stale = dict.fromkeys(reasons.keys() - found, "There is no such difference: remove it from `accepted`.")
    return {
        label: text for label, text in found.items() if not reasons.get(label) or label.startswith("names ")
    } | stale


@every_type
def test_a_type_agrees_with_its_schema(kind):
    assert kind.name in FILES, f"Add cloudformation/{kind.name.removeprefix('aws.')}.yaml."
    if found := problems(kind):
        pytest.fail("".join(f"\n  {label}: {text}" for label, text in found.items()), pytrace=False)


@every_type
def test_its_permissions_are_actions_of_iam(kind):
    assert unknown_actions(kind) == []


def test_each_file_is_of_a_type():
    assert [name for name in FILES if not AwsProvider.type_named(name)] == []


def altered(name, property=None, **changes):
    kind = AwsProvider.type_named(name)
    if property:
        changes = {"properties": {**kind.properties, property: replace(kind.properties[property], **changes)}}
    return SimpleNamespace(**{n: getattr(kind, n) for n in ("name", "key", "properties", "permissions")} | changes)


@pytest.mark.parametrize(
    ("kind", "label"),
    [
        (altered("aws.iam_role", "path", immutable=False), "updates path"),
        (altered("aws.iam_role", "description", immutable=True), "replaces description"),
        (altered("aws.iam_role", "description", sent_with="path"), "never reads description"),
        (altered("aws.db_instance", "password_wo", sent_with=None), "reads password_wo"),
        (altered("aws.lambda_function", permissions=Permissions()), "lacks iam:PassRole"),
        (altered("aws.sqs_queue", permissions=Permissions(write=("sqs:CreateQueue",))), "lacks sqs:TagQueue"),
    ],
)
def test_a_planted_fault_is_found(kind, label):
    assert label in problems(kind)


def test_a_stale_entry_and_a_misspelled_action_are_found():
    entry = {"type": "AWS::IAM::Role", "names": {"path": "Route", "gone": None}, "accepted": {"updates path": "Why."}}
    assert {"names path", "names gone", "updates path"} <= problems(altered("aws.iam_role"), entry).keys()
    assert unknown_actions(altered("aws.iam_role", permissions=Permissions(("iam:GetRoles",)))) == ["iam:getroles"]
