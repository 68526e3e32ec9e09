"""Streams, Athena and backup vaults: what they hold, and what a sweep can't show."""

import pytest

from gitstate.sdk import Runtime
from gitstate_aws import AwsProvider
from gitstate_aws.terraform.table import TYPES
from tests.providers.aws.scenario import DISPOSABLE, assert_settled, named, ref
from tests.providers.aws.test_terraform_types import look_up
from tests.support.aws.conduct import STAND_INS

pytestmark = pytest.mark.slow

BUCKET = {"role_arn": "arn:aws:iam::123456789012:role/shop", "bucket_arn": "arn:aws:s3:::shop-events"}
QUERY = {"Name": "errors", "Database": "logs", "QueryString": "SELECT 'theirs'", "WorkGroup": "shop"}


def sent(aws, operation):
    return [call.params for call in aws.calls if call.operation == operation]


@pytest.mark.parametrize(
    ("kind", "service", "method", "params", "words"),
    [
        (
            "kinesis_stream",
            "kinesis",
            "put_record",
            {"StreamName": "shop", "Data": b"1", "PartitionKey": "a"},
            "records",
        ),
        ("athena_database", "glue", "create_table", {"DatabaseName": "shop", "TableInput": {"Name": "a"}}, "tables"),
        ("athena_workgroup", "athena", "create_named_query", QUERY, "the saved query"),
    ],
)
def test_data_refuses_a_delete(aws, project, kind, service, method, params, words):
    project.apply({"it": named(kind, "shop")})
    getattr(aws.client(service), method)(**params)
    aws.clear()
    assert f"holds {words}" in project.apply({}, status=1).stderr
    assert aws.writes == []


def test_a_vault_loses_its_recovery_points_only_by_force(aws, project, monkeypatch):
    points = [{"RecoveryPointArn": "arn:aws:ec2:us-east-1::snapshot/snap-1"}]
    monkeypatch.setitem(STAND_INS, "backup:ListRecoveryPointsByBackupVault", [lambda *_: {"RecoveryPoints": points}])
    monkeypatch.setitem(STAND_INS, "backup:DeleteRecoveryPoint", [lambda *_: points.clear() or {}])
    project.apply({"vault": named("backup_vault", "shop")})
    assert "recovery points" in project.apply({}, status=1).stderr
    project.apply({"vault": named("backup_vault", "shop") | DISPOSABLE})
    assert project.apply({}).changes == ["delete vault"] and points == []


def test_a_query_that_someone_saved_in_our_workgroup_is_not_replaced(aws, project):
    group = {"group": named("athena_workgroup", "shop")}
    project.apply(group)
    aws.client("athena").create_named_query(**QUERY)
    query = {
        "type": "aws.athena_named_query",
        "key": {"workgroup": ref("group.name"), "name": "errors"},
        "properties": {"database": "logs", "query": "SELECT 1"},
    }
    aws.clear()
    assert "adopt: true" in project.apply(group | {"query": query}, status=1).stdout
    assert aws.writes == []


@pytest.mark.parametrize(
    ("kind", "attributes", "id"),
    [
        ("athena_database", {"name": "shop"}, "shop"),
        ("kinesis_stream", {"name": "shop"}, "arn:aws:kinesis:us-east-1:123456789012:stream/shop"),
        ("s3_account_public_access_block", {}, "123456789012"),
    ],
)
def test_terraform_finds_it(aws, project, kind, attributes, id):
    project.apply({"it": {"type": f"aws.{kind}"} | ({"key": attributes} if attributes else {})})
    (live,) = look_up(AwsProvider.connect({"region": "us-east-1"}, Runtime(4)), f"aws_{kind}", attributes)
    assert TYPES[f"aws_{kind}"].seed(attributes, live)["id"] == id


def test_shards_at_most_double_at_a_time(aws, project):
    project.apply({"clicks": named("kinesis_stream", "shop")})
    project.apply({"clicks": named("kinesis_stream", "shop", shard_count=5)})
    assert [each["TargetShardCount"] for each in sent(aws, "UpdateShardCount")] == [2, 4, 5]


def test_the_largest_record_is_sent_with_the_create(aws, project):
    aws.fail("CreateStream", code="AccessDeniedException")
    project.apply({"clicks": named("kinesis_stream", "shop", max_record_size_in_kib=2048)}, status=1)
    assert sent(aws, "CreateStream")[0]["MaxRecordSizeInKiB"] == 2048


def test_a_delivery_streams_key_is_sent_and_never_shown(aws, project, monkeypatch):
    def stream(version):
        endpoint = {"url": "https://logs.shop.example", "s3_configuration": BUCKET}
        secret = {"access_key_wo": "${{ secrets.KEY }}", "access_key_wo_version": version}
        return named(
            "kinesis_firehose_delivery_stream",
            "shop",
            destination="http_endpoint",
            http_endpoint_configuration=endpoint,
            **secret,
        )

    for version in (1, 2):
        monkeypatch.setenv("GITSTATE_SECRET_KEY", f"hush-hush-{version}")
        result = project.apply({"logs": stream(version)})
        assert "hush" not in result.stdout + result.stderr
    ((create,), (update,)) = sent(aws, "CreateDeliveryStream"), sent(aws, "UpdateDestination")
    assert create["HttpEndpointDestinationConfiguration"]["EndpointConfiguration"]["AccessKey"] == "hush-hush-1"
    assert update["HttpEndpointDestinationUpdate"]["EndpointConfiguration"]["AccessKey"] == "hush-hush-2"
    assert_settled(aws, project)
    assert "still wait" in project.apply({}, status=1).stderr


def test_the_parameters_that_firehose_adds_to_a_processor_are_no_change(aws, project):
    def stream(**parameters):
        listed = [{"parameter_name": name, "parameter_value": value} for name, value in parameters.items()]
        processing = {"enabled": True, "processors": [{"type": "Lambda", "parameters": listed}]}
        settings = BUCKET | {"processing_configuration": processing}
        return named(
            "kinesis_firehose_delivery_stream", "shop", destination="extended_s3", extended_s3_configuration=settings
        )

    function = "arn:aws:lambda:us-east-1:123456789012:function:tidy"
    project.apply({"logs": stream(LambdaArn=function)})
    listed = [
        {"ParameterName": n, "ParameterValue": v} for n, v in {"LambdaArn": function, "NumberOfRetries": "3"}.items()
    ]
    aws.client("firehose").update_destination(
        DeliveryStreamName="shop",
        CurrentDeliveryStreamVersionId="1",
        DestinationId="destinationId-000000000001",
        ExtendedS3DestinationUpdate={
            "ProcessingConfiguration": {"Enabled": True, "Processors": [{"Type": "Lambda", "Parameters": listed}]}
        },
    )
    assert_settled(aws, project)
    assert project.apply({"logs": stream(LambdaArn=function, NumberOfRetries="5")}).changes == ["update logs"]
