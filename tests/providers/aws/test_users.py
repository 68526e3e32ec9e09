"""Users, groups, identity providers and the account's own settings: what refuses a delete, and whose they are."""

import json

import pytest

from tests.providers.aws.scenario import assert_settled, named, ref
from tests.providers.aws.test_identity import document, policy

ISSUER = "token.actions.githubusercontent.com"
USER = {"user": named("iam_user", "ann")}


def attached(kind):
    key = {kind: ref(f"{kind}.name"), "policy_arn": ref("policy.arn")}
    return {f"{kind}_reads": {"type": f"aws.iam_{kind}_policy_attachment", "key": key}}


def github(url=f"https://{ISSUER}", **properties):
    return {"github": {"type": "aws.iam_openid_connect_provider", "key": {"url": url}, "properties": properties}}


def test_a_user_with_credentials_or_others_policies_needs_force(aws, project):
    iam = aws.client("iam")
    project.apply(USER)
    key = iam.create_access_key(UserName="ann")["AccessKey"]
    iam.create_login_profile(UserName="ann", Password="not-a-real-one")
    refused = project.apply({}, status=1)
    assert f"a password, the access key {key['AccessKeyId']}" in refused.stdout
    iam.put_user_policy(UserName="ann", PolicyName="theirs", PolicyDocument=json.dumps(document("a")))
    iam.create_group(GroupName="theirs")
    iam.add_user_to_group(GroupName="theirs", UserName="ann")
    project.apply({}, "removed: {user: force}")
    assert (iam.list_users()["Users"], aws.refusals) == ([], [])


def test_a_group_is_held_only_by_members_that_stay(aws, project):
    iam, group = aws.client("iam"), {"group": named("iam_group", "Staff")}
    everything = {"user": named("iam_user", "ann", groups=["Staff"])} | group | policy()
    project.apply(everything | attached("user") | attached("group"))
    assert_settled(aws, project)
    iam.create_user(UserName="bob")
    iam.add_user_to_group(GroupName="Staff", UserName="bob")
    assert "used by aws.iam_user bob." in project.apply(USER, status=1).stdout
    iam.remove_user_from_group(GroupName="Staff", UserName="bob")
    project.reconcile()
    assert (iam.list_groups()["Groups"], iam.list_policies(Scope="Local")["Policies"], aws.refusals) == ([], [], [])


def test_a_provider_has_two_spellings_and_is_held_by_others_roles(aws, project):
    iam, arn = aws.client("iam"), f"arn:aws:iam::123456789012:oidc-provider/{ISSUER}"
    project.apply(github(client_id_list=["sts.amazonaws.com"], thumbprint_list=[]))
    iam.update_open_id_connect_provider_thumbprint(OpenIDConnectProviderArn=arn, ThumbprintList=["a" * 40])
    assert project.apply(github(ISSUER, client_id_list=["sts.amazonaws.com"], thumbprint_list=[])).changes == []
    statement = {"Effect": "Allow", "Principal": {"Federated": arn}, "Action": "sts:AssumeRoleWithWebIdentity"}
    iam.create_role(RoleName="theirs", AssumeRolePolicyDocument=json.dumps({"Statement": [statement]}))
    assert "used by aws.iam_role theirs." in project.apply({}, status=1).stdout
    iam.delete_role(RoleName="theirs")
    assert project.reconcile().changes == ["delete github"]


@pytest.mark.parametrize(
    "kind, declared, call, parameters",
    [
        ("account_alias", {"properties": {"account_alias": "ours"}}, "create_account_alias", {"AccountAlias": "old"}),
        ("account_password_policy", {}, "update_account_password_policy", {"MinimumPasswordLength": 20}),
        ("group", {"key": {"name": "staff"}}, "create_group", {"GroupName": "staff"}),
        (
            "service_linked_role",
            {"key": {"aws_service_name": "ecs.application-autoscaling.amazonaws.com"}},
            "create_service_linked_role",
            {"AWSServiceName": "ecs.application-autoscaling.amazonaws.com"},
        ),
    ],
)
def test_what_was_there_before_is_a_conflict_and_is_never_deleted(aws, project, kind, declared, call, parameters):
    getattr(aws.client("iam"), call)(**parameters)
    assert project.apply({"it": {"type": f"aws.iam_{kind}", **declared}}, status=1).codes() == ["conflict"]
    project.apply({})
    assert aws.writes == []


def test_a_service_linked_role_that_a_run_left_unmarked_is_taken_up(aws, project):
    role = {"it": {"type": "aws.iam_service_linked_role", "key": {"aws_service_name": "spot.amazonaws.com"}}}
    aws.fail("TagRole", times=1)
    project.apply(role, status=1)
    assert project.reconcile().changes == ["adopt it"]
    (made,) = aws.client("iam").list_roles()["Roles"]
    assert not made.get("Description")
