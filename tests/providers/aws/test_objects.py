"""Objects in buckets, and the settings that are declared apart from their bucket."""

import pytest

from gitstate.sdk import Runtime
from gitstate_aws import AwsProvider
from gitstate_aws.terraform.table import TYPES
from tests.providers.aws.scenario import DISPOSABLE, assert_settled, named, ref
from tests.providers.aws.test_terraform_types import look_up

pytestmark = pytest.mark.slow

FILES = {"files": named("s3_bucket", "shop-files")}
VERSIONED = {"files": named("s3_bucket", "shop-files", versioning=True, region="eu-west-1")}
PAGE = {"Bucket": "shop-files", "Key": "index.html"}
QUEUE = "arn:aws:sqs:us-east-1:123456789012:"


def page(key="index.html", **properties):
    return {"type": "aws.s3_object", "key": {"bucket": ref("files.id"), "key": key}, "properties": properties}


def events(**properties):
    return {"type": "aws.s3_bucket_notification", "key": {"bucket": ref("files.id")}, "properties": properties}


def body(aws):
    return aws.client("s3").get_object(**PAGE)["Body"].read()


def test_a_file_of_the_repository_is_compared_without_a_download(aws, project):
    data = b"\xef\xbb\xbf\x89PNG\r\n\x00\xff"
    (project.path / "logo.png").write_bytes(data)
    project.apply(FILES | {"page": page(content_base64="${{ file_base64('logo.png') }}")})
    assert body(aws) == data
    assert_settled(aws, project)
    assert "GetObject" not in [call.operation for call in aws.calls]

    (project.path / "logo.png").write_bytes(data * 2)
    assert project.apply(FILES | {"page": page(content_base64="${{ file_base64('logo.png') }}")}).changes == [
        "update page"
    ]
    assert body(aws) == data * 2


def test_a_bucket_is_empty_if_the_run_deletes_all_of_its_objects(aws, project):
    project.apply(VERSIONED | {"page": page(content="sha256:0"), "folder": page("index.html/")})
    aws.client("s3").put_object(Bucket="shop-files", Key="invoice-for-ada")
    aws.clear()
    refusal = project.apply({}, status=1)
    assert "holds 3 objects" in refusal.stderr and "ada" not in refusal.stdout + refusal.stderr
    assert aws.writes == []

    (theirs,) = aws.client("s3").list_object_versions(Bucket="shop-files", Prefix="invoice")["Versions"]
    aws.client("s3").delete_object(Bucket="shop-files", Key=theirs["Key"], VersionId=theirs["VersionId"])
    assert sorted(project.reconcile("--allow-mass-delete").changes) == ["delete files", "delete folder", "delete page"]
    assert aws.client("s3").list_buckets()["Buckets"] == []


def test_older_versions_are_data(aws, project):
    other = {"other": page("index.html.bak", content="stays")}
    project.apply(VERSIONED | other | {"page": page(content="one")})
    project.apply(VERSIONED | other | {"page": page(content="two")})
    assert "1 older version" in project.apply(VERSIONED | other, status=1).stderr
    project.apply(VERSIONED | other | {"page": page(content="two") | DISPOSABLE})
    assert project.apply(VERSIONED | other).changes == ["delete page"]
    left = aws.client("s3").list_object_versions(Bucket="shop-files")
    assert [each["Key"] for each in left["Versions"]] == ["index.html.bak"] and "DeleteMarkers" not in left


def test_anothers_upload_is_neither_overwritten_nor_deleted(aws, project):
    project.apply(FILES | {"page": page(content="ours")})
    aws.client("s3").put_object(**PAGE, Body=b"theirs")
    assert "adopt: true" in project.reconcile(status=1).stdout
    project.apply(FILES)
    assert body(aws) == b"theirs"


def test_content_that_no_commit_declared_is_data_even_under_our_mark(aws, project):
    project.apply(FILES | {"page": page(content="ours")})
    aws.client("s3").put_object(**PAGE, Body=b"theirs", Tagging="gitstate:owner=shop/default")
    assert "content that no commit declared" in project.apply(FILES, status=1).stderr


def test_an_adopted_object_keeps_what_config_leaves_out(aws, project):
    files = {"files": named("s3_bucket", "shop-files", object_ownership="ObjectWriter")}
    project.apply(files)
    aws.client("s3").put_object(
        **PAGE, Body=b"theirs", ACL="authenticated-read", ContentType="text/html", Tagging="a=b"
    )
    project.apply(files | {"page": page(cache_control="no-store") | {"adopt": True}})
    head = aws.client("s3").head_object(**PAGE)
    assert (body(aws), head["ContentType"], head["CacheControl"]) == (b"theirs", "text/html", "no-store")
    assert len(aws.client("s3").get_object_acl(**PAGE)["Grants"]) == 2
    assert {"Key": "a", "Value": "b"} in aws.client("s3").get_object_tagging(**PAGE)["TagSet"]
    assert_settled(aws, project)


def test_a_secret_in_the_content_shows_not_even_as_a_hash(aws, project, monkeypatch):
    declared = FILES | {"page": page(content="pin=${{ secrets.PIN }}")}
    for pin in ("hush-1234", "hush-5678"):
        monkeypatch.setenv("GITSTATE_SECRET_PIN", pin)
        result = project.apply(declared) if pin == "hush-1234" else project.reconcile()
        assert not any(word in result.stdout + result.stderr for word in ("hush", "md5:", "sha256:"))
        assert body(aws) == f"pin={pin}".encode()
    assert project.apply(FILES).changes == ["delete page"]


def test_anothers_notification_is_not_overwritten_even_on_our_bucket(aws, project):
    project.apply(FILES)
    theirs = {"QueueConfigurations": [{"QueueArn": f"{QUEUE}theirs", "Events": ["s3:ObjectCreated:*"]}]}
    aws.client("s3").put_bucket_notification_configuration(Bucket="shop-files", NotificationConfiguration=theirs)
    aws.clear()
    ours = events(queue=[{"queue_arn": f"{QUEUE}ours", "events": ["s3:ObjectRemoved:*"]}])
    assert "adopt: true" in project.apply(FILES | {"events": ours}, status=1).stdout
    assert aws.writes == []

    topic = events(topic=[{"topic_arn": f"{QUEUE.replace('sqs', 'sns')}ours", "events": ["s3:ObjectRemoved:*"]}])
    aws.client("s3").put_bucket_notification_configuration(Bucket="shop-files", NotificationConfiguration={})
    project.apply(FILES | {"events": topic})
    both = theirs | {
        "TopicConfigurations": aws.client("s3").get_bucket_notification_configuration(Bucket="shop-files")[
            "TopicConfigurations"
        ]
    }
    aws.client("s3").put_bucket_notification_configuration(Bucket="shop-files", NotificationConfiguration=both)
    assert f"the events for {QUEUE}theirs" in project.apply(FILES, status=1).stderr


def test_a_bucket_goes_with_its_own_notification(aws, project):
    project.apply(FILES | {"events": events(queue=[{"queue_arn": f"{QUEUE}ours", "events": ["s3:ObjectCreated:*"]}])})
    project.apply({}, status=1)
    assert project.reconcile("--allow-mass-delete").changes == ["delete events", "delete files"]


def test_grants_are_lifted_before_acls_are_turned_off(aws, project):
    grants = [
        {"uri": "http://acs.amazonaws.com/groups/s3/LogDelivery", "permission": "WRITE"},
        {"id": "c4" * 32, "permission": "READ"},
    ]
    assert "ACLs are off" in project.apply({"files": named("s3_bucket", "shop-files", acl=grants)}, status=1).stderr
    project.apply({"files": named("s3_bucket", "shop-files", acl=grants, object_ownership="ObjectWriter")})
    assert len(aws.client("s3").get_bucket_acl(Bucket="shop-files")["Grants"]) == 3
    assert_settled(aws, project)
    project.apply({"files": named("s3_bucket", "shop-files", acl="private")})
    assert_settled(aws, project)


def test_terraform_is_told_of_content_that_differs(aws):
    aws.client("s3").create_bucket(Bucket="shop-files")
    aws.client("s3").put_object(Bucket="shop-files", Key="docs/index.html", Body=b"one")
    attributes = {"bucket": "shop-files", "key": "/docs//index.html"}
    (live,) = look_up(AwsProvider.connect({"region": "us-east-1"}, Runtime(4)), "aws_s3_object", attributes)
    seed = TYPES["aws_s3_object"].seed
    assert seed(attributes | {"content": "one"}, live).keys() == {"id", "arn"}
    assert seed(attributes | {"content": "two"}, live)["content"] is None


def test_a_functions_permission_comes_before_the_notification(aws, project):
    function = "arn:aws:lambda:us-east-1:123456789012:function:resize"
    permission = {
        "type": "aws.lambda_permission",
        "key": {"function_name": "resize", "statement_id": "s3"},
        "properties": {"action": "lambda:InvokeFunction", "principal": "s3.amazonaws.com"},
    }
    target = {"lambda_function_arn": function, "events": ["s3:ObjectCreated:*"]}
    aws.fail("CreateBucket", code="AccessDenied")
    result = project.apply(FILES | {"events": events(lambda_function=[target]), "may_call": permission}, status=1)
    changes = {each["address"]: each for each in result.document["changes"]}
    assert changes["may_call"]["id"] in changes["events"]["after"]


def test_anothers_replication_and_inventory_are_data_and_our_own_are_not(aws, project):
    def part(kind, key, **properties):
        return {"type": f"aws.s3_bucket_{kind}", "key": {"bucket": ref("files.id"), **key}, "properties": properties}

    parts = {
        "copies": part(
            "replication_configuration",
            {},
            role="arn:aws:iam::123456789012:role/copier",
            rule=[{"id": "all", "status": "Enabled", "destination": {"bucket": "arn:aws:s3:::shop-copies"}}],
        ),
        "list": part(
            "inventory",
            {"name": "weekly"},
            included_object_versions="All",
            schedule={"frequency": "Weekly"},
            destination={"bucket": {"bucket_arn": "arn:aws:s3:::shop-copies", "format": "CSV"}},
        ),
    }
    project.apply(VERSIONED | parts)
    said = project.apply({}, "removed: {copies: keep, list: keep}", status=1).stderr
    assert ("replication rules" in said, "the inventory weekly" in said) == (True, True)
    project.apply(VERSIONED | parts)
    project.commit({})
    assert len(project.reconcile("--allow-mass-delete").changes) == 3


def test_a_grant_to_the_owner_is_refused_since_no_read_would_show_it(aws, project):
    project.apply(FILES)
    grant = {"id": aws.client("s3").get_bucket_acl(Bucket="shop-files")["Owner"]["ID"], "permission": "FULL_CONTROL"}
    files = named("s3_bucket", "shop-files", acl=[grant], object_ownership="ObjectWriter")
    assert "lists the bucket's owner" in project.apply({"files": files}, status=1).stderr
