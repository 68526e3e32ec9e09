"""Buckets, and objects that hold data."""

import pytest

from tests.providers.aws.scenario import OURS, assert_settled, header, named

BUCKET = {"files": named("s3_bucket", "shop-files", versioning=True)}
NAME = {"Bucket": "shop-files"}


def test_half_made(aws, project):
    aws.fail("PutBucketTagging", times=1)
    project.apply(BUCKET, status=1)
    assert aws.inventory() == [("aws.s3_bucket", "shop-files", None)]
    assert project.reconcile().changes == ["adopt files"]
    assert aws.inventory() == [("aws.s3_bucket", "shop-files", OURS)]
    assert aws.client("s3").get_bucket_versioning(**NAME)["Status"] == "Enabled"
    assert_settled(aws, project)


def test_the_mark_is_in_the_create_call(aws, project):
    project.apply(BUCKET)
    (create,) = [call for call in aws.calls if call.operation == "CreateBucket"]
    assert create.params["CreateBucketConfiguration"] == {"Tags": [{"Key": "gitstate:owner", "Value": OURS}]}


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("put_object", {"Key": "a"}),
        ("put_bucket_tagging", {"Tagging": {"TagSet": [{"Key": "team", "Value": "other"}]}}),
        ("put_bucket_versioning", {"VersioningConfiguration": {"Status": "Suspended"}}),
        ("put_bucket_website", {"WebsiteConfiguration": {"IndexDocument": {"Suffix": "index.html"}}}),
        ("put_public_access_block", {"PublicAccessBlockConfiguration": {"BlockPublicAcls": False}}),
    ],
)
def test_a_bucket_that_someone_has_used_is_not_half_made(aws, project, method, params):
    aws.client("s3").create_bucket(**NAME)
    getattr(aws.client("s3"), method)(**NAME, **params)
    assert "adopt: true" in project.apply(BUCKET, status=1).stdout
    assert aws.writes == []


def test_a_name_that_another_account_has(aws, project):
    aws.client("s3", account="210987654321").create_bucket(**NAME)
    refusal = project.apply(BUCKET, status=1)
    assert "belongs to another AWS account" in refusal.stderr and "adopt" not in refusal.stderr
    assert aws.writes == []
    assert project.apply({"files": named("s3_bucket", "shop-files-2")}).changes == ["create files"]


def test_a_bucket_of_ours_that_may_not_be_read_is_not_taken_for_a_strangers(aws, project):
    project.apply(BUCKET)
    aws.fail("HeadBucket")
    assert project.apply({}, status=1).codes() == ["unreadable"]


def test_a_name_that_another_account_takes_during_the_run(aws, project):
    aws.fail("CreateBucket", "BucketAlreadyExists", 409)
    assert "another account has shop-files" in project.apply(BUCKET, status=1).stdout
    assert aws.writes == ["CreateBucket"]


def test_a_changed_region_replaces_the_bucket(aws, project):
    project.apply(BUCKET)
    result = project.apply(BUCKET, header=header("region: eu-west-1"))
    assert result.changes == ["replace files"]
    assert result.change("replace", "files")["diff"]["region"]["forces_replace"]
    assert (aws.inventory(), aws.inventory("eu-west-1")) == ([], [("aws.s3_bucket", "shop-files", OURS)])
    assert_settled(aws, project)


def test_replacing_the_tag_set_keeps_the_mark_and_other_peoples_tags(aws, project):
    project.apply({"files": named("s3_bucket", "shop-files", tags={"old": "1"})})
    s3 = aws.client("s3")
    tags = s3.get_bucket_tagging(**NAME)["TagSet"]
    s3.put_bucket_tagging(**NAME, Tagging={"TagSet": [*tags, {"Key": "billing", "Value": "7"}]})
    project.apply({"files": named("s3_bucket", "shop-files", tags={"new": "2"})})
    assert aws.objects() == [("aws.s3_bucket", "shop-files", {"gitstate:owner": OURS, "billing": "7", "new": "2"})]


def fill_bucket(aws):
    for number in range(15):
        aws.client("s3").put_object(**NAME, Key=f"key-{number}")
        aws.client("s3").delete_object(**NAME, Key=f"key-{number}")


def fill_table(aws):
    aws.client("dynamodb").put_item(TableName="shop", Item={"id": {"S": "1"}})


def fill_queue(aws):
    aws.client("sqs").send_message(QueueUrl="shop", MessageBody="later", DelaySeconds=900)


@pytest.mark.parametrize(
    ("resource", "fill", "words"),
    [
        (BUCKET["files"], fill_bucket, "delete markers"),
        (named("dynamodb_table", "shop", hash_key="id", attributes={"id": "S"}), fill_table, "items"),
        (named("sqs_queue", "shop"), fill_queue, "1 message"),
    ],
    ids=["bucket", "table", "queue"],
)
def test_data_is_deleted_only_by_force(aws, project, resource, fill, words):
    project.apply({"it": resource})
    fill(aws)
    aws.clear()
    assert words in project.apply({}, status=1).stdout
    assert aws.writes == []
    assert project.apply({}, top="removed: {it: force}").changes == ["delete it"]
    assert aws.inventory() == []
    assert aws.refusals == []


def test_an_index_is_rebuilt_on_an_attribute_that_only_it_uses(aws, project):
    def table(projection):
        index = {"name": "by-owner", "hash_key": "owner", "projection_type": projection}
        attributes = {"id": "S", "owner": "S"}
        return {
            "it": named("dynamodb_table", "shop", hash_key="id", attributes=attributes, global_secondary_index=[index])
        }

    project.apply(table("ALL"))
    assert project.apply(table("KEYS_ONLY")).changes == ["update it"]
    (index,) = aws.client("dynamodb").describe_table(TableName="shop")["Table"]["GlobalSecondaryIndexes"]
    assert index["Projection"] == {"ProjectionType": "KEYS_ONLY"}
    assert_settled(aws, project)
