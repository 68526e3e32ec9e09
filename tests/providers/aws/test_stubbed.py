"""What moto can't answer, against botocore's Stubber, which checks each request and reply against the API's model."""

import json
from contextlib import ExitStack

import pytest
from botocore.stub import Stubber

from gitstate.sdk import Desired, Live, ProviderError, Query, Runtime, State, Unfinished
from gitstate_aws import AwsProvider
from gitstate_aws.ec2 import having
from gitstate_aws.resources.compute.instance import Instance
from gitstate_aws.resources.databases.dynamodb_table import Table
from gitstate_aws.resources.messaging.sns_topic import Topic
from gitstate_aws.resources.messaging.sqs_queue import Queue
from gitstate_aws.resources.secrets.secretsmanager_secret import Secret
from gitstate_aws.resources.secrets.ssm_parameter import Parameter
from gitstate_aws.resources.storage.s3_bucket import Bucket
from tests.providers.aws.scenario import OURS

KEY = {"name": "shop"}
DESIRED = Desired(KEY, {}, OURS)
BUCKET = {"Bucket": "shop", "ExpectedBucketOwner": "123456789012"}
TABLE = {
    "TableName": "shop",
    "TableArn": "arn:table",
    "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}],
    "AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "S"}],
}


@pytest.fixture
def stubbed(aws):
    connection, stubbers = AwsProvider.connect({"region": "us-east-1"}, Runtime(lag=0)), []

    def make(kind):
        resource = kind(connection)
        stubbers.append(stack.enter_context(Stubber(resource.api.transport.boto)))
        return resource, stubbers[-1]

    with ExitStack() as stack:
        yield make
    for stubber in stubbers:
        stubber.assert_no_pending_responses()


def read(resource, *wanted):
    ((live,),) = resource.find([Query(KEY, frozenset(wanted))])
    return live


def seen(table, stub, described):
    stub.add_response("describe_table", {"Table": described})
    stub.add_response("list_tags_of_resource", {"Tags": []})
    return read(table)


def test_redrive_allow_policy(stubbed):
    queue, stub = stubbed(Queue)
    allowed = {"redrivePermission": "byQueue", "sourceQueueArns": ["arn:a", "arn:b"]}
    stub.add_response("list_queue_tags", {"Tags": {"gitstate:owner": OURS}})
    stub.add_response("get_queue_attributes", {"Attributes": {"RedriveAllowPolicy": json.dumps(allowed)}})
    live = read(queue, "redrive_allow_policy")
    assert live.properties["redrive_allow_policy"] == allowed
    for value, text in (({"redrivePermission": "denyAll"}, '{"redrivePermission":"denyAll"}'), (None, "")):
        stub.add_response("set_queue_attributes", {}, {"QueueUrl": live.id, "Attributes": {"RedriveAllowPolicy": text}})
        queue.update(live, DESIRED, {"redrive_allow_policy": value})


def test_topic_signature_and_tracing(stubbed):
    topic, stub = stubbed(Topic)
    stub.add_response("get_topic_attributes", {"Attributes": {"SignatureVersion": "2"}})
    stub.add_response("list_tags_for_resource", {"Tags": []})
    live = read(topic)
    assert (live.properties["signature_version"], live.properties["tracing_config"]) == (2, "PassThrough")
    for name, value in (("SignatureVersion", "1"), ("TracingConfig", "Active")):
        stub.add_response(
            "set_topic_attributes", {}, {"TopicArn": live.id, "AttributeName": name, "AttributeValue": value}
        )
    topic.update(live, DESIRED, {"signature_version": 1, "tracing_config": "Active"})


def test_a_buckets_system_tags_survive_and_a_stale_read_keeps_the_mark(stubbed):
    bucket, stub = stubbed(Bucket)
    system = {"Key": "aws:cloudformation:stack-name", "Value": "old"}
    stub.add_response("get_bucket_tagging", {"TagSet": [system]})
    wanted = [system, {"Key": "team", "Value": "shop"}, {"Key": "gitstate:owner", "Value": OURS}]
    stub.add_response("put_bucket_tagging", {}, BUCKET | {"Tagging": {"TagSet": wanted}})
    bucket.update(Live("shop", OURS, {"region": "us-east-1", "tags": {}}), DESIRED, {"tags": {"team": "shop"}})


def test_changing_encryption_keeps_blocked_types(stubbed):
    bucket, stub = stubbed(Bucket)
    blocked = {"BlockedEncryptionTypes": {"EncryptionType": ["SSE-C"]}}
    stub.add_response("get_bucket_encryption", {"ServerSideEncryptionConfiguration": {"Rules": [blocked]}})
    rule = blocked | {"ApplyServerSideEncryptionByDefault": {"SSEAlgorithm": "aws:kms"}, "BucketKeyEnabled": False}
    stub.add_response("put_bucket_encryption", {}, BUCKET | {"ServerSideEncryptionConfiguration": {"Rules": [rule]}})
    changes = {"server_side_encryption_configuration": {"sse_algorithm": "aws:kms"}}
    bucket.update(Live("shop", OURS, {"region": "us-east-1"}), DESIRED, changes)


def test_an_object_that_will_not_go_stops_a_forced_delete(stubbed):
    bucket, stub = stubbed(Bucket)
    stub.add_response("list_object_versions", {"Versions": [{"Key": "a", "VersionId": "1"}]})
    stub.add_response("delete_objects", {"Errors": [{"Key": "a", "Code": "AccessDenied", "Message": "Locked"}]})
    with pytest.raises(ProviderError, match="DeleteObjects failed: AccessDenied"):
        bucket.delete(Live("shop", OURS, {"region": "us-east-1"}), force=True)


@pytest.mark.parametrize(
    ("status", "index", "state"),
    [("CREATING", "CREATING", State.BUSY), ("DELETING", "ACTIVE", State.GOING), ("ACTIVE", "CREATING", State.BUSY)],
)
def test_a_table_in_between(stubbed, status, index, state):
    table, stub = stubbed(Table)
    keys = {"KeySchema": TABLE["KeySchema"]}
    described = TABLE | {
        "TableStatus": status,
        "GlobalSecondaryIndexes": [
            keys | {"IndexName": "one", "IndexStatus": index, "Projection": {"ProjectionType": "ALL"}}
        ],
    }
    stub.add_response("describe_table", {"Table": described})
    if status == "ACTIVE":
        stub.add_response("list_tags_of_resource", {"Tags": []})
    else:
        stub.add_client_error("list_tags_of_resource", "ResourceNotFoundException")
    assert read(table).state is state


def test_table_class_and_encryption_change_one_at_a_time(stubbed):
    table, stub = stubbed(Table)
    key = "arn:aws:kms:us-east-1:123456789012:key/1"
    before = {"TableStatus": "ACTIVE", **TABLE}
    encrypted = before | {"SSEDescription": {"Status": "ENABLED", "KMSMasterKeyArn": key}}
    after = encrypted | {"TableClassSummary": {"TableClass": "STANDARD_INFREQUENT_ACCESS"}}
    changes = {
        "table_class": "STANDARD_INFREQUENT_ACCESS",
        "server_side_encryption": {"enabled": True, "kms_key_arn": key},
    }
    desired = Desired(KEY, {"hash_key": "id", "attributes": {"id": "S"}, **changes}, OURS)
    live = seen(table, stub, before)
    encryption = {"Enabled": True, "SSEType": "KMS", "KMSMasterKeyId": key}
    stub.add_response("update_table", {}, {"TableName": "shop", "SSESpecification": encryption})
    with pytest.raises(Unfinished):
        table.update(live, desired, changes)
    live = seen(table, stub, encrypted)
    stub.add_response("update_table", {}, {"TableName": "shop", "TableClass": "STANDARD_INFREQUENT_ACCESS"})
    table.update(live, desired, changes)
    live = seen(table, stub, after)
    assert {name: live.properties[name] for name in changes} == changes
    stub.add_response("update_table", {}, {"TableName": "shop", "SSESpecification": {"Enabled": False}})
    table.update(live, desired, {"server_side_encryption": {"enabled": False, "kms_key_arn": key}})


def test_another_view_type_stops_the_stream_and_starts_a_new_one(stubbed):
    table, stub = stubbed(Table)
    changes = {"stream_view_type": "NEW_IMAGE"}
    desired = Desired(KEY, {"hash_key": "id", "attributes": {"id": "S"}, "stream_enabled": True, **changes}, OURS)
    stopped = {"TableStatus": "ACTIVE", **TABLE}
    live = seen(table, stub, stopped | {"StreamSpecification": {"StreamEnabled": True, "StreamViewType": "KEYS_ONLY"}})
    stub.add_response("update_table", {}, {"TableName": "shop", "StreamSpecification": {"StreamEnabled": False}})
    with pytest.raises(Unfinished):
        table.update(live, desired, changes)
    live = seen(table, stub, stopped)
    started = {"StreamEnabled": True, "StreamViewType": "NEW_IMAGE"}
    stub.add_response("update_table", {}, {"TableName": "shop", "StreamSpecification": started})
    table.update(live, desired, changes)


@pytest.mark.parametrize(("value", "method"), [(True, "monitor_instances"), (False, "unmonitor_instances")])
def test_monitoring(stubbed, value, method):
    instance, stub = stubbed(Instance)
    stub.add_response(method, {}, {"InstanceIds": ["i-1"]})
    instance.update(Live("i-1", OURS, outputs={"instance_state": "running"}), DESIRED, {"monitoring": value})
    stub.assert_no_pending_responses()


@pytest.mark.parametrize("state", ["running", "stopped"])
def test_swapping_an_instance_profile(stubbed, state):
    instance, stub = stubbed(Instance)
    found = [{"AssociationId": "past", "State": "disassociated"}, {"AssociationId": "now", "State": "associated"}]
    stub.add_response("describe_iam_instance_profile_associations", {"IamInstanceProfileAssociations": found})
    profile = {"IamInstanceProfile": {"Name": "two"}}
    if state == "running":
        stub.add_response("replace_iam_instance_profile_association", {}, {"AssociationId": "now"} | profile)
    else:
        stub.add_response("disassociate_iam_instance_profile", {}, {"AssociationId": "now"})
        stub.add_response("associate_iam_instance_profile", {}, {"InstanceId": "i-1"} | profile)
    instance.update(Live("i-1", OURS, outputs={"instance_state": state}), DESIRED, {"iam_instance_profile": "two"})
    stub.assert_no_pending_responses()


@pytest.mark.parametrize(("declared", "rate"), [({"iops": 6000}, {"Iops": 6000}), ({}, {})])
def test_a_change_of_volume_type_repeats_a_declared_rate(stubbed, declared, rate):
    instance, stub = stubbed(Instance)
    devices = [{"DeviceName": "/dev/xvda", "Ebs": {"VolumeId": "vol-1"}}]
    item = {"State": {"Name": "running"}, "RootDeviceName": "/dev/xvda", "BlockDeviceMappings": devices}
    stub.add_response("describe_instances", {"Reservations": [{"Instances": [item | {"InstanceId": "i-1"}]}]})
    stub.add_response("modify_volume", {}, {"VolumeId": "vol-1", "VolumeType": "gp3"} | rate)
    live = Live("i-1", OURS, {"root_block_device": {"volume_type": "io1", "iops": 6000}}, {"instance_state": "running"})
    desired = Desired(KEY, {"root_block_device": {"volume_type": "gp3"} | declared}, OURS)
    instance.update(live, desired, {"root_block_device": {"volume_type": "gp3", "iops": 6000}})


@pytest.mark.parametrize("status", ["ENABLING", "DISABLING"])
def test_a_table_is_busy_while_its_encryption_changes(stubbed, status):
    described = TABLE | {"TableStatus": "ACTIVE", "SSEDescription": {"Status": status}}
    assert seen(*stubbed(Table), described).state is State.BUSY


def test_a_table_that_is_being_made_is_read_until_it_shows_its_mark(stubbed):
    table, stub = stubbed(Table)
    table.connection.runtime.lag = 5
    stub.add_response("describe_table", {"Table": TABLE | {"TableStatus": "CREATING"}})
    stub.add_client_error("list_tags_of_resource", "ResourceNotFoundException")
    for tags in ([], [{"Key": "gitstate:owner", "Value": OURS}]):
        stub.add_response("describe_table", {"Table": TABLE | {"TableStatus": "CREATING"}})
        stub.add_response("list_tags_of_resource", {"Tags": tags})
    assert read(table).owner == OURS


def test_a_public_parameter_has_no_tags_and_no_account(stubbed):
    parameter, stub = stubbed(Parameter)
    name = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64"
    item = {"Name": name, "Type": "String", "Value": "ami-1", "Version": 9}
    stub.add_response("get_parameters", {"Parameters": [item]})
    ((live,),) = parameter.find([Query({"name": name}, frozenset({"value"}))])
    assert (live.properties["value"], live.outputs["arn"]) == ("ami-1", f"arn:aws:ssm:us-east-1::parameter{name}")


def test_clearing_a_secrets_description(stubbed):
    secret, stub = stubbed(Secret)
    stub.add_response("update_secret", {}, {"SecretId": "arn:secret", "Description": ""})
    secret.update(Live("arn:secret", OURS), DESIRED, {"description": ""})
    stub.assert_no_pending_responses()


def test_an_empty_first_page_does_not_mean_an_empty_table(stubbed):
    table, stub = stubbed(Table)
    stub.add_response("scan", {"Count": 0, "LastEvaluatedKey": {"id": {"S": "a"}}})
    stub.add_response("scan", {"Count": 1})
    assert table.contents(Live("shop", OURS)) == "items"


def test_a_later_read_that_misses_the_object_is_not_absence(stubbed):
    topic, stub = stubbed(Topic)
    stub.add_response("get_topic_attributes", {"Attributes": {}})
    stub.add_client_error("list_tags_for_resource", "ResourceNotFound")
    with pytest.raises(ProviderError, match="sns:ListTagsForResource failed"):
        read(topic)


def test_an_error_that_echoes_a_secret_is_cleaned(stubbed):
    parameter, stub = stubbed(Parameter)
    stub.add_client_error("put_parameter", "ValidationException", "Value 'hunter\ntwo' at 'value' failed")
    with pytest.raises(ProviderError, match=r"Value '\(sensitive\)' at"):
        parameter.create(Desired(KEY, {"type": "SecureString", "value": "hunter\ntwo"}, OURS))


def test_the_sdks_own_refusal_names_the_parameter_and_not_its_value(aws):
    client = AwsProvider.connect({"region": "us-east-1"}, Runtime()).client("ssm")
    with pytest.raises(ProviderError) as caught:
        client.write("PutParameter", Name="shop", Value=["hunter"])
    assert str(caught.value) == "ssm:PutParameter failed: InvalidParameter: the SDK refused Value"


def test_what_ec2_lists_against_a_filter_is_dropped(stubbed):
    instance, stub = stubbed(Instance)
    groups = [{"GroupId": id, "VpcId": vpc} for id, vpc in (("sg-theirs", "vpc-2"), ("sg-ours", "vpc-1"))]
    machines = [{"InstanceId": id, "State": {"Name": "running"}} for id in ("i-theirs", "i-ours")]
    stub.add_response("describe_security_groups", {"SecurityGroups": groups})
    stub.add_response("describe_instances", {"Reservations": [{"Instances": machines}]})
    listed = having(instance.api, ("DescribeSecurityGroups", "SecurityGroups"), "vpc-id", ["vpc-1"])
    assert (listed, instance.item("i-ours")) == (groups[1:], machines[1])
