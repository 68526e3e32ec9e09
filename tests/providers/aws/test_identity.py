"""Managed policies and instance profiles, and what holds them."""

import json

import boto3
import pytest
from botocore.exceptions import ClientError

from tests.providers.aws.scenario import TRUST, assert_settled, named, ref, server

ARN = "arn:aws:iam::123456789012:policy/shop"


def document(bucket):
    statement = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": f"arn:aws:s3:::{bucket}/*"}
    return {"Version": "2012-10-17", "Statement": [statement]}


def policy(name="shop", bucket="assets", **properties):
    return {"policy": named("iam_policy", name, policy=document(bucket), **properties)}


def role(**properties):
    return {"role": named("iam_role", "shop", assume_role_policy=TRUST, **properties)}


def test_the_oldest_version_makes_room_and_all_go_with_the_policy(aws, project):
    iam = aws.client("iam")
    project.apply(policy())
    for number in range(4):
        iam.create_policy_version(PolicyArn=ARN, PolicyDocument=json.dumps(document(f"draft-{number}")))
    project.apply(policy(bucket="images"))
    versions = {v["VersionId"]: v["IsDefaultVersion"] for v in iam.list_policy_versions(PolicyArn=ARN)["Versions"]}
    assert versions == {"v1": False, "v3": False, "v4": False, "v5": False, "v6": True}

    with pytest.raises(ClientError, match="more than one version"):
        boto3.client("iam", "us-east-1", endpoint_url=aws.url).delete_policy(PolicyArn=ARN)
    aws.clear()
    project.apply({})
    assert (aws.inventory(), aws.refusals) == ([], [])


def test_a_policy_in_use_is_renamed_but_not_replaced(aws, project):
    user = role(managed_policy_arns=[ref("policy.arn")])
    project.apply(policy(path="/team/") | user)
    aws.clear()
    refused = project.apply(policy(path="/team/", description="New") | user, status=1)
    assert (refused.codes(), aws.writes) == (["in_use"], [])
    result = project.apply(policy("shop-2", description="New") | user)
    assert result.changes == ["create policy", "update role", "delete policy"]
    assert_settled(aws, project)


def test_a_policy_that_others_use_needs_force_and_a_boundary_is_never_lifted(aws, project):
    iam = aws.client("iam")
    project.apply(policy())
    for name in "abcd":
        iam.create_user(UserName=name)
        iam.attach_user_policy(UserName=name, PolicyArn=ARN)
    aws.clear()
    project.commit({})
    (refusal,) = project.reconcile("--dry-run", status=1).document["diagnostics"]
    assert refusal["message"].endswith("used by " + ", ".join(f"aws.iam_user {name}" for name in "abcd") + ".")
    assert (refusal["code"], "policy: force" in refusal["remedy"]) == ("in_use", True)
    iam.create_role(RoleName="capped", AssumeRolePolicyDocument="{}", PermissionsBoundary=ARN)
    assert "is used by aws.iam_role capped." in project.apply({}, "removed: {policy: force}", status=1).stdout
    assert aws.writes == []
    iam.delete_role(RoleName="capped")
    project.reconcile()
    assert (aws.inventory(), aws.refusals) == ([], [])


def test_a_strangers_policy_at_another_path_is_a_conflict(aws, project):
    aws.client("iam").create_policy(PolicyName="SHOP", Path="/bank/", PolicyDocument=json.dumps(document("bank")))
    assert project.apply(policy(), status=1).codes() == ["conflict"]


def test_an_instance_waits_for_its_profile_which_holds_its_role(aws, project):
    rest = {
        "profile": named("iam_instance_profile", "shop", role=ref("role.name")),
        "server": server(iam_instance_profile=ref("profile.name")),
    }
    project.apply(role() | rest)
    assert aws.writes[-3:] == ["AddRoleToInstanceProfile", "RunInstances", "RunInstances"]
    assert project.apply(role(path="/other/") | rest, status=1).codes() == ["in_use"]
    project.commit(role() | rest)
    result = project.run("destroy", "--yes", "--format", "json")
    assert result.changes == ["delete server", "delete profile", "delete role"]
    assert (aws.inventory(), aws.refusals) == ([], [])
