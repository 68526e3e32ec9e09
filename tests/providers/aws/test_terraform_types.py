"""The table of Terraform types, against the objects and the state that OpenTofu made from `estate/`."""

import json
import runpy

import pytest

from gitstate.sdk import Live, Query, Runtime
from gitstate.terraform.process.plan_json import known, resources_in
from gitstate.terraform.rebuild.keys import InstanceError, KeyRule
from gitstate_aws import AwsProvider
from gitstate_aws.terraform.table import TYPES
from tests.providers.aws.estate.recording import FOLDER, SHOWN, replay

MADE_UP_IDS = ("aws_acm_certificate_validation", "aws_lb_target_group_attachment")
# Terraform can't read the secrets of the first two, and the last is a part there.
WITHOUT_ENTRY = {"aws.lb_target_group_attachment"}
NEVER_DELETED = ("aws_acm_certificate_validation", "aws_s3_bucket_acl", "aws_secretsmanager_secret_version")


def look_up(connection, type, attributes):
    entry, kind = TYPES[type], KeyRule(TYPES[type])
    naming = kind.naming(attributes)
    query = Query(kind.native_key(naming), entry.wanted, naming.get(entry.by_id))
    return [live for live in entry.native(connection).find([query])[0] if entry.exists(naming, live)]


def test_each_key_finds_the_object_that_terraform_made(aws):
    instances = list(resources_in(replay(aws)["values"]["root_module"]))
    connections = {region: AwsProvider.connect({"region": region}, Runtime(4)) for region in ("us-east-1", "us-west-2")}
    declared, wrong, lingering = {}, [], []
    for instance in instances:
        type, recorded = instance["type"], known(instance["values"])
        connection = connections[recorded.get("region", "us-east-1")]
        declared[type] = attributes = {name: value for name, value in recorded.items() if name != "id"}
        found = look_up(connection, type, attributes)
        assert len(found) == 1, instance["address"]
        seed = dict(TYPES[type].seed(attributes, found[0]))
        if type in (*MADE_UP_IDS, "aws_security_group_rule"):
            del seed["id"]
        recorded["id"] = recorded["id"].replace("._CNAME", "_CNAME")  # the dot that the code had, and the state drops
        wrong += [(instance["address"], name, value) for name, value in seed.items() if value != recorded.get(name)]
        lingering += [type] if TYPES[type].lingers(found[0]) else []
    assert wrong == []
    assert set(lingering) == {*NEVER_DELETED, "aws_kms_key_policy"}  # that policy says no more than a new key's

    def is_there(type, **changed):
        found = look_up(connections["us-east-1"], type, declared[type] | changed)
        return any(type in NEVER_DELETED or not TYPES[type].lingers(live) for live in found)

    aws.client("s3").create_bucket(Bucket="bare")
    assert not [type for type in declared if type.startswith("aws_s3_bucket_") and is_there(type, bucket="bare")]
    others = {
        "aws_apigatewayv2_integration": {"description": "another"},
        "aws_apigatewayv2_route": {"route_key": "GET /checkout"},
        "aws_cloudwatch_event_target": {"event_bus_name": "arn:aws:events:us-east-1:123456789012:event-bus/other"},
        "aws_eip_association": {"instance_id": "i-0123456789abcdef0"},
        "aws_iam_role_policy": {"name": "another"},
        "aws_iam_role_policy_attachment": {"policy_arn": "arn:aws:iam::aws:policy/ReadOnlyAccess"},
        "aws_internet_gateway_attachment": {"vpc_id": "vpc-0123456789abcdef0"},
        "aws_lb_target_group_attachment": {"port": 8081},
        "aws_security_group_rule": {"cidr_blocks": ["10.8.0.0/16", "10.7.0.0/16"]},
        "aws_sns_topic_policy": {"arn": "arn:aws:sns:us-east-1:123456789012:another"},
        "aws_sqs_queue_policy": {"queue_url": declared["aws_sqs_queue_redrive_policy"]["queue_url"]},
    }
    assert [type for type, changed in others.items() if is_there(type, **changed)] == []


def test_a_rule_has_the_id_that_terraform_hashed():
    """Not from a replay, in which the group has another id."""
    instances = resources_in(json.loads(SHOWN.read_text())["values"]["root_module"])
    rules = [known(each["values"]) for each in instances if each["type"] == "aws_security_group_rule"]
    seeds = [TYPES["aws_security_group_rule"].seed(rule, Live(rule["security_group_id"], None)) for rule in rules]
    assert len(rules) == 2 and seeds == [{"id": rule["id"]} for rule in rules]


@pytest.mark.parametrize(
    "type, naming, why",
    [
        ("aws_apigatewayv2_api", {"tags": {"Name": "chat"}, "protocol_type": "WEBSOCKET"}, "only HTTP"),
        ("aws_iam_role_policy", {"role": "app"}, "no `name`"),
        ("aws_secretsmanager_secret_version", {"secret_id": "login", "version_stages": ["OLD"]}, "current version"),
        ("aws_sns_topic_subscription", {"endpoint": "https://shop:hush@shop.example"}, "credentials"),
    ],
)
def test_what_no_look_up_would_find_is_refused(type, naming, why):
    with pytest.raises(InstanceError) as refusal:
        KeyRule(TYPES[type]).native_key(naming)
    assert why in refusal.value.message and "hush" not in refusal.value.message


def test_a_removed_rule_spares_the_ranges_that_another_declares():
    def rule(*ranges, type="ingress", protocol="tcp"):
        traffic = {"type": type, "protocol": protocol, "from_port": 443, "to_port": 443, "cidr_blocks": list(ranges)}
        return {"security_group_id": "sg-1", **traffic}

    def left(old, *others):
        rest = TYPES["aws_security_group_rule"].remainder(old, others, Live("sg-1", None))
        return rest and rest["cidr_blocks"]

    a, b = "10.1.0.0/16", "10.2.0.0/16"
    assert left(rule(a, b), rule(a)) == [b]
    assert left(rule(a), rule(b, a, protocol="6")) is None
    assert left(rule(a, b), rule(a), rule(b)) is None
    assert left(rule(a), rule(a, type="egress")) == [a]


def test_every_native_type_has_an_entry_and_the_page_lists_them():
    natives = {t.name for t in AwsProvider.types if not (t.lookup_only or t.item_of)}
    assert {
        entry.native.name for entry in TYPES.values() if entry.in_config and not entry.part
    } == natives - WITHOUT_ENTRY
    assert all(entry.becomes in entry.native.properties for entry in TYPES.values() if entry.part and entry.becomes)
    generator = runpy.run_path(str(FOLDER.parents[3] / "docs/generate_terraform_types.py"))
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["page"]()
