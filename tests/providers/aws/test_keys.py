"""KMS keys that linger or can't be read, and aliases, which carry no mark."""

import json

import boto3
import pytest
from botocore.exceptions import ClientError

from tests.providers.aws.scenario import OURS, assert_settled, named, ref, tagged


def access(action):
    statement = {"Effect": "Allow", "Principal": {"AWS": "123456789012"}, "Action": action, "Resource": "*"}
    return {"Version": "2012-10-17", "Statement": [statement]}


def key(**properties):
    return {"key": tagged("kms_key", "shop", **properties) | {"deletion": "force"}}


ALIAS = {"alias": named("kms_alias", "alias/shop", target_key_id=ref("key.id"))}


def keys(aws):
    kms = aws.client("kms")
    return [kms.describe_key(KeyId=each["KeyId"])["KeyMetadata"] for each in kms.list_keys()["Keys"]]


def states(aws):
    return [each["KeyState"] for each in keys(aws)]


def foreign_key(aws, **tags):
    pairs = [{"TagKey": name, "TagValue": value} for name, value in tags.items()]
    return aws.client("kms").create_key(KeyUsage="ENCRYPT_DECRYPT", Tags=pairs)["KeyMetadata"]["KeyId"]


def test_a_deleted_key_comes_back_as_declared_and_decrypts_again(aws, project):
    kms, old = aws.client("kms"), {"policy": access("kms:*"), "tags": {"old": "1"}, "deletion_window_in_days": 7}
    project.apply({"key": tagged("kms_key", "shop", **old)} | ALIAS)
    sealed = kms.encrypt(KeyId="alias/shop", Plaintext=b"orders")["CiphertextBlob"]
    assert project.apply({}, status=1).codes() == ["holds_data", "mass_delete"]
    project.commit({}, "removed: {'*': force}")
    assert project.reconcile("HEAD~2..HEAD").changes == ["delete alias", "delete key"]
    (deleted,) = keys(aws)
    assert (deleted["DeletionDate"] - deleted["CreationDate"]).days == 7
    marks = {each["TagKey"]: each["TagValue"] for each in kms.list_resource_tags(KeyId=deleted["KeyId"])["Tags"]}
    assert {"gitstate:deletion-window": "7", "gitstate:deleted": "true"}.items() <= marks.items()  # a stored format
    assert_settled(aws, project)

    assert project.apply(key(enable_key_rotation=True) | ALIAS).changes == ["create key", "create alias"]
    assert (states(aws), kms.decrypt(CiphertextBlob=sealed)["Plaintext"]) == (["Enabled"], b"orders")
    assert json.loads(kms.get_key_policy(KeyId=deleted["KeyId"], PolicyName="default")["Policy"])["Id"]
    assert aws.objects()[0] == ("aws.kms_key", "shop", {"Name": "shop", "gitstate:owner": OURS})
    assert_settled(aws, project)


def test_a_restore_that_is_cut_short_is_finished_and_makes_no_second_key(aws, project):
    aws.drop_reply("CreateKey")
    project.apply(key())
    project.apply({})
    aws.fail("EnableKey", times=1)
    project.apply(key(), status=1)
    assert (states(aws), project.reconcile().changes, states(aws)) == (["Disabled"], ["update key"], ["Enabled"])

    aws.client("kms").schedule_key_deletion(KeyId=keys(aws)[0]["KeyId"])  # by hand, so no tag tells of it
    for operation in ("TagResource", "EnableKey"):
        aws.fail(operation, "KMSInvalidStateException", 400, times=1)
    project.reconcile()
    assert states(aws) == ["Enabled"]
    aws.client("kms").disable_key(KeyId=keys(aws)[0]["KeyId"])  # by someone, on purpose
    assert_settled(aws, project)


def test_a_key_that_someone_deleted_is_restored_without_replacing_its_database(aws, project):
    size = {"engine": "postgres", "instance_class": "db.t4g.micro", "allocated_storage": 20, "username": "shop"}
    data = {
        "data": named(
            "db_instance", "shop", **size, kms_key_id=ref("key.arn"), password_wo="hunter-one", password_wo_version=1
        )
        | {"deletion": "force"}
    }
    project.apply(key() | ALIAS | data)
    aws.client("kms").schedule_key_deletion(KeyId=keys(aws)[0]["KeyId"])
    assert "which awaits deletion" in project.run("reconcile", "--dry-run").stdout
    result = project.reconcile()
    assert (result.changes, result.codes("warning"), states(aws)) == (["create key"], [], ["Enabled"])


def test_only_our_own_key_of_the_same_kind_is_restored_and_the_alias_follows(aws, project):
    for mark in ({"gitstate:owner": "bank/prod"}, {}):
        aws.client("kms").schedule_key_deletion(KeyId=foreign_key(aws, Name="shop", **mark))
    project.apply(key() | ALIAS)
    signer = key(key_usage="SIGN_VERIFY", customer_master_key_spec="ECC_NIST_P256")
    aws.fail("CreateAlias", "AlreadyExistsException", 400, times=1)  # its delete is still spreading
    assert project.apply(signer | ALIAS).changes == ["replace key", "update alias"]
    assert states(aws) == ["PendingDeletion"] * 3 + ["Enabled"]
    assert aws.client("kms").describe_key(KeyId="alias/shop")["KeyMetadata"]["KeyUsage"] == "SIGN_VERIFY"
    assert_settled(aws, project)


def test_an_unreadable_key_matters_only_if_it_has_the_declared_tags(aws, project):
    others = [foreign_key(aws, Name=f"bank-{number}") for number in range(4)]
    aws.memory["unreadable keys"] = others[:2]
    two = key() | {"second": tagged("kms_key", "second")}
    project.apply(two)
    assert_settled(aws, project)
    reads = [call.operation for call in aws.calls]
    assert (reads.count("ListResourceTags"), reads.count("DescribeKey"), reads.count("GetResources")) == (6, 2, 1)

    aws.memory["unreadable keys"] = [each["KeyId"] for each in keys(aws)]
    assert "kms:ListResourceTags is denied" in project.reconcile(status=1).stdout
    assert aws.writes == []


def test_a_new_role_is_waited_for_and_a_lockout_is_never_forced(aws, project):
    message = "Policy contains a statement with one or more invalid principals."
    aws.fail("CreateKey", "MalformedPolicyDocumentException", 400, times=2, message=message)
    project.apply(key(policy=access("kms:*")))
    assert "will not allow you to update" in project.apply(key(policy=access("kms:Decrypt")), status=1).stdout
    assert (states(aws), len(aws.refusals)) == (["Enabled"], 1)

    strict, id = boto3.client("kms", "us-east-1", endpoint_url=aws.url), keys(aws)[0]["KeyId"]
    strict.schedule_key_deletion(KeyId=id)
    for call in (strict.enable_key, strict.enable_key_rotation):
        with pytest.raises(ClientError):
            call(KeyId=id)


def test_an_alias_that_points_elsewhere_is_a_conflict_unless_adopted(aws, project):
    theirs = foreign_key(aws, Name="bank")
    aws.client("kms").create_alias(AliasName="alias/shop", TargetKeyId=theirs)
    assert project.apply(key() | ALIAS, status=1).codes() == ["conflict"]
    assert project.apply(key()).changes == ["create key"]
    assert project.apply(key() | {"alias": ALIAS["alias"] | {"adopt": True}}).changes == ["update alias"]
    assert aws.client("kms").describe_key(KeyId="alias/shop")["KeyMetadata"]["KeyId"] != theirs
