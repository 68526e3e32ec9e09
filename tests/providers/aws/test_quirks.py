"""Where AWS behaves otherwise than moto."""

import json
import time

import pytest

from gitstate.values.compare import forces_replace
from gitstate_aws import emulator
from gitstate_aws.resources.compute import root_volume
from tests.providers.aws.scenario import NETWORK, OURS, TRUST, assert_settled, group, instances, named, server, subnet


@pytest.fixture
def as_aws(monkeypatch):
    """The provider takes the layer for AWS itself."""
    monkeypatch.setattr(emulator, "is_loopback", lambda url: False)


def allowing(*resources):
    return {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:*", "Resource": list(resources)}]}


def role(**properties):
    return {"it": named("iam_role", "shop", assume_role_policy=TRUST, **properties)}


@pytest.mark.parametrize(
    ("endpoint", "expected"),
    [
        ("http://127.0.0.1:5000", True),
        ("http://127.8.9.10", True),
        ("http://[::1]:5000", True),
        ("https://LocalHost:4566/path", True),
        ("https://sqs.us-east-1.amazonaws.com", False),
        ("https://sqs.us-iso-east-1.c2s.ic.gov", False),
        ("https://sqs.eusc-de-east-1.amazonaws.eu", False),
        ("https://vpce-1.sqs.us-east-1.vpce.amazonaws.com", False),
        ("https://proxy.example", False),
        ("http://192.0.2.1:5000", False),
        ("http://moto:5000", False),
        ("http://localhost.example", False),
        ("http://127.0.0.1.example", False),
        ("http://localhost@proxy.example/127.0.0.1", False),
    ],
)
def test_only_the_text_of_a_loopback_host_marks_an_emulator(endpoint, expected):
    assert emulator.is_loopback(endpoint) is expected


def test_a_blank_bucket_on_aws_is_somebody_elses(aws, project, as_aws):
    aws.client("s3").create_bucket(Bucket="shop-files")
    assert "adopt: true" in project.apply({"it": named("s3_bucket", "shop-files")}, status=1).stdout
    assert aws.writes == []


def test_a_queues_policy_is_not_written_back(aws, project, as_aws):
    project.apply({"it": named("sqs_queue", "shop", policy=allowing("*"))})
    project.apply({"it": named("sqs_queue", "shop", policy=allowing("*"), delay_seconds=5)})
    (call,) = [call for call in aws.calls if call.operation == "SetQueueAttributes"]
    assert call.params["Attributes"] == {"DelaySeconds": "5"}


def test_names_that_iam_takes_for_one_are_removed_before_they_are_added(aws, project):
    project.apply(role(inline_policies={"logs": allowing("*")}, tags={"team": "shop"}))
    aws.clear()
    project.apply(role(inline_policies={"Logs": allowing("*")}, tags={"Team": "shop"}))
    assert aws.writes == ["UntagRole", "TagRole", "DeleteRolePolicy", "PutRolePolicy"]
    assert_settled(aws, project)


@pytest.mark.parametrize(("size", "refused"), [(1, []), (300, ["PutRolePolicy"])])
def test_an_old_policy_goes_first_only_if_both_do_not_fit(aws, project, size, refused):
    document = allowing(*(f"arn:aws:s3:::shop-{number}" for number in range(size)))
    project.apply(role(inline_policies={"old": document}))
    aws.clear()
    project.apply(role(inline_policies={"new": document}))
    assert aws.writes == ["PutRolePolicy", "DeleteRolePolicy", *refused]
    assert aws.client("iam").list_role_policies(RoleName="shop")["PolicyNames"] == ["new"]


def test_old_rules_go_first_if_both_do_not_fit(aws, project):
    def ranges(second, count=40):
        blocks = [f"10.{second}.{number}.0/24" for number in range(count)]
        return NETWORK | {"it": group("it", ingress=[{"protocol": "tcp", "from_port": 443, "cidr_blocks": blocks}])}

    project.apply(ranges(1))
    assert project.apply(ranges(2)).changes == ["update it"]
    aws.clear()
    assert_settled(aws, project)
    assert "RulesPerSecurityGroupLimitExceeded" in project.apply(ranges(2, 61), status=1).stdout


def test_an_instance_with_a_second_interface_changes_its_first(aws, project):
    given = NETWORK | {"web": subnet("web"), "a": group("a"), "b": group("b")}
    project.apply(given | {"server": server("a")})
    ec2, (instance,) = aws.client("ec2"), instances(aws)
    second = ec2.create_network_interface(SubnetId=instance["SubnetId"])["NetworkInterface"]["NetworkInterfaceId"]
    ec2.attach_network_interface(InstanceId=instance["InstanceId"], NetworkInterfaceId=second, DeviceIndex=1)
    project.apply(given | {"server": server("b", source_dest_check=False)})
    changed = [call.params for call in aws.calls if call.operation == "ModifyNetworkInterfaceAttribute"]
    first = instance["NetworkInterfaces"][0]["NetworkInterfaceId"]
    assert [params["NetworkInterfaceId"] for params in changed] == [first, first]


def test_a_start_that_trails_a_change_of_type_is_sent_again(aws, project):
    project.apply({"server": server()})
    message = "LaunchPlan instance type does not match attribute value t3.large"
    aws.fail("StartInstances", "InvalidParameterValue", 400, times=1, message=message)
    project.apply({"server": server(instance_type="t3.large")})
    assert [(each["InstanceType"], each["State"]["Name"]) for each in instances(aws)] == [("t3.large", "running")]


def test_a_root_volume_that_does_not_show_yet_replaces_nothing():
    assert not forces_replace(root_volume.FIELD, {}, {"encrypted": True})
    assert forces_replace(root_volume.FIELD, {"encrypted": False}, {"encrypted": True})


def test_a_group_that_is_gone_under_the_other_code(aws, project):
    project.apply(NETWORK | {"it": group("it")})
    aws.fail("DeleteSecurityGroup", "InvalidSecurityGroupID.NotFound", 400)
    assert project.apply(NETWORK).changes == ["delete it"]


def test_an_undeclared_index_is_no_drift_in_attributes(aws, project):
    project.apply({"it": named("dynamodb_table", "shop", hash_key="id", attributes={"id": "S"})})
    keys = [{"AttributeName": "who", "KeyType": "HASH"}]
    aws.client("dynamodb").update_table(
        TableName="shop",
        AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in ("id", "who")],
        GlobalSecondaryIndexUpdates=[
            {"Create": {"IndexName": "by-who", "KeySchema": keys, "Projection": {"ProjectionType": "ALL"}}}
        ],
    )
    assert_settled(aws, project)


def test_the_default_key_of_a_secret_is_not_returned(aws, project):
    aws.client("secretsmanager").create_secret(Name="shop", Tags=[{"Key": "gitstate:owner", "Value": OURS}])
    secret = named("secretsmanager_secret", "shop", kms_key_id="alias/aws/secretsmanager")
    assert project.apply({"it": secret}).changes == []


def test_a_delivery_policy_with_its_defaults_filled_in(aws, project):
    retries = {"minDelayTarget": 5, "maxDelayTarget": 20, "numRetries": 3}
    project.apply({"it": named("sns_topic", "shop", delivery_policy={"http": {"defaultHealthyRetryPolicy": retries}})})
    retries |= {"numNoDelayRetries": 0, "numMinDelayRetries": 0, "numMaxDelayRetries": 0, "backoffFunction": "linear"}
    http = {
        "defaultHealthyRetryPolicy": retries,
        "disableSubscriptionOverrides": False,
        "defaultRequestPolicy": {"headerContentType": "text/plain; charset=UTF-8"},
    }
    aws.client("sns").set_topic_attributes(
        TopicArn="arn:aws:sns:us-east-1:123456789012:shop",
        AttributeName="DeliveryPolicy",
        AttributeValue=json.dumps({"http": http}),
    )
    assert_settled(aws, project)


def test_a_parameter_is_one_with_or_without_its_slash(aws, project):
    plain, slashed = (named("ssm_parameter", name, type="String", value="x") for name in ("shop", "/shop"))
    project.apply({"one": plain, "other": slashed}, status=1)
    assert aws.writes == []
    project.apply({"other": slashed})
    assert aws.inventory() == [("aws.ssm_parameter", "/shop", OURS)]
    assert_settled(aws, project)
    assert project.apply({}).changes == ["delete other"]
    assert aws.inventory() == []


def test_a_replaced_parameter_waits_for_its_name(aws, project, as_aws, monkeypatch):
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0.5")
    project.apply({"it": named("ssm_parameter", "/shop/it", type="String", value="x", tier="Advanced")})
    times = {}
    aws.on_call = lambda call: times.setdefault(call.operation, time.monotonic())
    result = project.apply({"it": named("ssm_parameter", "/shop/it", type="String", value="x", tier="Standard")})
    assert result.changes == ["replace it"]
    assert times["PutParameter"] - times["DeleteParameter"] >= 0.5
