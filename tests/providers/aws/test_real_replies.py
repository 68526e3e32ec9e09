"""What AWS is recorded or documented to do, and moto doesn't."""

import pytest
from botocore.stub import Stubber

from gitstate.sdk import Live, ProviderError, Query, Runtime, State
from gitstate_aws import AwsProvider
from gitstate_aws.resources.databases.dynamodb_table import Table
from gitstate_aws.resources.messaging.sqs_queue import Queue
from gitstate_aws.resources.storage.s3_bucket import Bucket
from gitstate_aws.transport import Transport
from tests.providers.aws import test_databases, test_stubbed
from tests.providers.aws.scenario import DISPOSABLE, OURS, assert_settled, instances, named, server
from tests.providers.aws.test_balancing import ZONES, balancer, listener
from tests.providers.aws.test_containers import service, service_stack
from tests.providers.aws.test_stubbed import BUCKET, DESIRED, TABLE, read, seen
from tests.support.aws.services.databases import database

stubbed = test_stubbed.stubbed
SHOP = Live("shop", OURS, {"region": "us-east-1"})


def sent(aws, operation):
    return [call.params for call in aws.calls if call.operation == operation]


def connect(region="us-east-1"):
    return AwsProvider.connect({"region": region}, Runtime(lag=0))


def test_a_large_request_is_not_held_to_the_time_for_connecting(aws, monkeypatch):
    client, limits = connect().client("s3"), []
    send = type(client.transport.boto._endpoint.http_session).send

    def noting(session, request):
        limits.append(session._timeout.connect_timeout)
        return send(session, request)

    monkeypatch.setattr("botocore.httpsession.URLLib3Session.send", noting)
    client.write("CreateBucket", Bucket="shop")
    client.write("PutObject", Bucket="shop", Key="code", Body=bytes(100_000))
    assert limits == [3, 1800]


@pytest.mark.parametrize(
    ("region", "endpoint", "expected"),
    [
        ("us-east-1", "https://sqs-fips.us-east-1.amazonaws.com", "https://sqs.us-east-1.amazonaws.com"),
        ("us-east-1", "https://sqs.us-east-1.api.aws", "https://sqs.us-east-1.amazonaws.com"),
        ("us-east-1", "https://vpce-1.sqs.us-east-1.vpce.amazonaws.com", "https://sqs.us-east-1.amazonaws.com"),
        (
            "cn-north-1",
            "https://sqs.cn-north-1.api.amazonwebservices.com.cn",
            "https://sqs.cn-north-1.amazonaws.com.cn",
        ),
        ("us-east-1", "http://moto:5000", "http://moto:5000"),
    ],
)
def test_a_queues_url_is_the_same_on_every_machine(aws, monkeypatch, region, endpoint, expected):
    queue = Queue(connect(region))
    monkeypatch.setattr(Transport, "endpoint", endpoint)  # only its text: nothing is sent
    assert queue.predict({"name": "shop"})["url"] == f"{expected}/123456789012/shop"


def test_a_table_that_is_going_has_no_keys(stubbed):
    going = {"TableName": "shop", "TableArn": "arn:table", "TableStatus": "DELETING"}
    assert seen(*stubbed(Table), going | {"GlobalSecondaryIndexes": [{"IndexName": "one"}]}).state is State.GOING


def test_an_index_that_is_going_has_no_projection(stubbed):
    index = {"IndexName": "one", "IndexStatus": "DELETING", "KeySchema": TABLE["KeySchema"]}
    live = seen(*stubbed(Table), TABLE | {"TableStatus": "ACTIVE", "GlobalSecondaryIndexes": [index]})
    assert (live.state, live.properties["global_secondary_index"]) == (State.BUSY, [])


def test_an_archived_table_is_read_and_counts_as_data(stubbed):
    table, stub = stubbed(Table)
    stub.add_response("describe_table", {"Table": TABLE | {"TableStatus": "ARCHIVED"}})
    stub.add_client_error("list_tags_of_resource", "ResourceNotFoundException")
    assert table.contents(read(table, "ttl", "point_in_time_recovery")) == "archived items"


def test_an_index_key_of_several_attributes(aws, project):
    def table(*keys, **index):
        index["key_schema"] = [{"attribute_name": name, "key_type": kind} for name, kind in keys]
        types = dict.fromkeys(["id", *(name for name, _ in keys)], "S")
        indexes = [{"name": "by-place"} | index]
        return {"it": named("dynamodb_table", "shop", hash_key="id", attributes=types, global_secondary_index=indexes)}

    def keys():
        (index,) = aws.client("dynamodb").describe_table(TableName="shop")["Table"]["GlobalSecondaryIndexes"]
        return [(key["AttributeName"], key["KeyType"]) for key in index["KeySchema"]]

    town, land, day = ("town", "HASH"), ("land", "HASH"), ("day", "RANGE")
    project.apply(table(day, town))
    assert_settled(aws, project)
    project.apply(table(town, day, land))
    assert keys() == [town, land, day]
    assert_settled(aws, project)
    project.apply(table(land, town, day))
    assert keys() == [land, town, day]
    assert "needs `hash_key`" in project.apply(table(day), status=1).stdout
    assert "takes the place of" in project.apply(table(town, hash_key="id"), status=1).stdout


def test_a_region_that_takes_no_tags_with_a_new_bucket(aws, project):
    aws.fail("CreateBucket", "UnsupportedArgument", 400, times=1)
    project.apply({"it": named("s3_bucket", "shop", tags={"team": "web"})})
    assert ["CreateBucketConfiguration" in each for each in sent(aws, "CreateBucket")] == [True, False]
    assert aws.inventory() == [("aws.s3_bucket", "shop", OURS)]
    assert_settled(aws, project)


@pytest.mark.parametrize(
    ("name", "namespace"), [("shop-123456789012-us-east-1-an", "account-regional"), ("shop-an", None)]
)
def test_a_bucket_in_the_accounts_namespace(aws, project, name, namespace):
    project.apply({"it": named("s3_bucket", name)})
    assert [each.get("BucketNamespace") for each in sent(aws, "CreateBucket")] == [namespace]


def test_a_buckets_domain_is_its_partitions(aws):
    connection = connect()
    connection.partition = "aws-iso"
    aws.client("s3").create_bucket(Bucket="shop")
    ((live,),) = Bucket(connection).find([Query({"name": "shop"})])
    assert live.outputs["bucket_regional_domain_name"] == "shop.s3.us-east-1.c2s.ic.gov"


@pytest.mark.parametrize("status", ["Enabled", "Disabled"])
def test_a_bucket_with_abac_is_tagged_through_s3_control(stubbed, status):
    bucket, stub = stubbed(Bucket)
    stub.add_response("get_bucket_tagging", {"TagSet": [{"Key": "old", "Value": "1"}, {"Key": "kept", "Value": "1"}]})
    stub.add_client_error("put_bucket_tagging", "BadRequest")
    stub.add_response("get_bucket_abac", {"AbacStatus": {"Status": status}})
    target = {"AccountId": "123456789012", "ResourceArn": "arn:aws:s3:::shop"}
    with Stubber(bucket.connection.client("s3control").transport.boto) as control:
        if status == "Enabled":
            control.add_response("tag_resource", {}, target | {"Tags": [{"Key": "new", "Value": "2"}]})
            control.add_response("untag_resource", {}, target | {"TagKeys": ["old"]})
            bucket.retag(SHOP, {"old": None, "new": "2"})
        else:
            with pytest.raises(ProviderError, match="PutBucketTagging failed"):
                bucket.retag(SHOP, {"new": "2"})
        control.assert_no_pending_responses()


SIZE = {"TransitionDefaultMinimumObjectSize": "varies_by_storage_class"}
RULES = {"Rules": [{"ID": "old", "Status": "Enabled", "Filter": {"Prefix": ""}, "Expiration": {"Days": 9}}]}
ROUTES = {"RoutingRules": [{"Redirect": {"HostName": "shop.example"}}]}
FORMAT = {"TargetBucket": "logs", "TargetPrefix": "", "TargetObjectKeyFormat": {"PartitionedPrefix": {}}}
LOGS = FORMAT | {"TargetGrants": [{"Grantee": {"Type": "CanonicalUser", "ID": "1"}, "Permission": "READ"}]}


@pytest.mark.parametrize(
    ("noun", "changes", "current", "expected"),
    [
        (
            "lifecycle_configuration",
            {"lifecycle_rule": [{"id": "old", "expiration": {"days": 9}}]},
            SIZE,
            SIZE | {"LifecycleConfiguration": RULES},
        ),
        (
            "website",
            {"website": {"index_document": "a"}},
            ROUTES,
            {"WebsiteConfiguration": ROUTES | {"IndexDocument": {"Suffix": "a"}}},
        ),
        (
            "website",
            {"website": {"redirect_all_requests_to": "a"}},
            ROUTES,
            {"WebsiteConfiguration": {"RedirectAllRequestsTo": {"HostName": "a"}}},
        ),
        (
            "logging",
            {"logging": {"target_bucket": "logs", "target_prefix": "a"}},
            {"LoggingEnabled": LOGS},
            {"BucketLoggingStatus": {"LoggingEnabled": LOGS | {"TargetPrefix": "a"}}},
        ),
        (
            "logging",
            {"logging": {"target_bucket": "other"}},
            {"LoggingEnabled": LOGS},
            {"BucketLoggingStatus": {"LoggingEnabled": FORMAT | {"TargetBucket": "other"}}},
        ),
    ],
)
def test_a_buckets_write_keeps_what_config_cannot_say(stubbed, noun, changes, current, expected):
    bucket, stub = stubbed(Bucket)
    stub.add_response(f"get_bucket_{noun}", current)
    stub.add_response(f"put_bucket_{noun}", {}, BUCKET | expected)
    bucket.update(SHOP, DESIRED, changes)
    stub.assert_no_pending_responses()


def test_a_service_goes_back_to_its_launch_type_in_place(aws, project):
    project.apply(service_stack("web:1", launch_type="EC2"))
    project.apply(service_stack("web:1", capacity_provider_strategy=[{"capacity_provider": "group", "weight": 1}]))
    aws.clear()
    assert project.apply(service_stack("web:1", launch_type="EC2")).changes == ["update web"]
    (request,) = sent(aws, "UpdateService")
    assert (request["capacityProviderStrategy"], request["forceNewDeployment"]) == ([], True)
    assert_settled(aws, project)


def test_a_maximum_of_100_percent_turns_rebalancing_off(aws, project):
    tight = {"deployment_minimum_healthy_percent": 0, "deployment_maximum_percent": 100}
    project.apply(service_stack("web:1", **tight))
    assert service(aws)["availabilityZoneRebalancing"] == "DISABLED"
    project.apply(service_stack("web:1"))
    aws.client("ecs").update_service(cluster="shop", service="web", availabilityZoneRebalancing="ENABLED")
    project.apply(service_stack("web:1", **tight))
    assert service(aws)["availabilityZoneRebalancing"] == "DISABLED"


@pytest.mark.parametrize("protection", ["disable_api_stop", "disable_api_termination"])
def test_a_protected_instance_is_refused_before_any_write(aws, project, protection):
    project.apply({"server": server(**{protection: True})})
    aws.clear()
    assert f"`{protection}: false`" in project.apply({"other": named("sqs_queue", "shop")}, status=1).stdout
    assert aws.writes == []


def test_stop_protection_is_lifted_before_a_stop_and_set_after_it(aws, project):
    def order():
        calls = (call for call in aws.calls if call.operation == "StopInstances" or "DisableApiStop" in call.params)
        return [call.params.get("DisableApiStop", {}).get("Value", "stop") for call in calls]

    project.apply({"server": server()})
    project.apply({"server": server(instance_type="t3.small", disable_api_stop=True)})
    refused = project.apply({"server": server(instance_type="t3.large", disable_api_stop=True)}, status=1)
    project.apply({"server": server(instance_type="t3.large")})
    assert (refused.codes(), order()) == (["rejected"], ["stop", True, False, "stop"])
    assert instances(aws)[0]["InstanceType"] == "t3.large"


def test_a_stopped_database_can_take_no_final_snapshot(aws, project):
    project.apply({"it": test_databases.config()["it"] | DISPOSABLE})
    database(aws.memory, "shop").status = "stopped"
    aws.clear()
    assert ("start-db-instance" in project.apply({}, status=1).stdout, aws.writes) == (True, [])


def test_a_listener_that_turns_to_https_is_given_a_policy(aws, project):
    certificate = aws.client("acm").request_certificate(DomainName="shop.example")["CertificateArn"]
    base, secure = ZONES | {"front": balancer()}, listener(443)
    project.apply(base | {"it": secure})
    secure["properties"] |= {"protocol": "HTTPS", "certificate_arn": certificate}
    project.apply(base | {"it": secure})
    assert [each["SslPolicy"] for each in sent(aws, "ModifyListener")] == ["ELBSecurityPolicy-2016-08"]
