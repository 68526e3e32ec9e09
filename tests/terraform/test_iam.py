"""IAM's users, groups and account settings, under the real provider."""

import json

import pytest

from tests.terraform.estate import apply, commit, plan, resource
from tests.terraform.test_contents import READ

USER, GROUP, POLICY = (
    "user = aws_iam_user.it.name",
    "group = aws_iam_group.it.name",
    "policy_arn = aws_iam_policy.it.arn",
)
STAYING = [
    resource("aws_iam_user", "it", name="ann"),
    resource("aws_iam_group", "it", name="staff"),
    resource("aws_iam_group", "other", name="other"),
]
GOING = [
    resource("aws_iam_policy", "it", f"policy = {READ}", name="read"),
    resource("aws_iam_user_policy", "it", USER, f"policy = {READ}", name="own"),
    resource("aws_iam_group_policy", "it", GROUP, f"policy = {READ}", name="own"),
    resource("aws_iam_user_policy_attachment", "it", USER, POLICY),
    resource("aws_iam_group_policy_attachment", "it", GROUP, POLICY),
    resource("aws_iam_account_password_policy", "it", "minimum_password_length = 14"),
    resource("aws_iam_openid_connect_provider", "it", 'client_id_list = ["sts"]', url="https://login.shop.example/id"),
    resource("aws_iam_account_alias", "it", account_alias="shop"),
    resource("aws_iam_service_linked_role", "it", aws_service_name="autoscaling.amazonaws.com", custom_suffix="it"),
    resource("aws_iam_saml_provider", "it", 'saml_metadata_document = join(" ", range(400))', name="staff"),
]


def membership(*groups):
    listed = ", ".join(f"aws_iam_group.{name}.name" for name in groups)
    return resource("aws_iam_user_group_membership", "it", USER, f"groups = [{listed}]")


@pytest.mark.long
def test_each_is_found_again_and_deleted(project, warm, aws):
    iam = aws.client("iam")
    commit(project, "".join([*STAYING, *GOING, membership("it", "other")]))
    apply(project)
    assert plan(project).changes == []
    commit(project, "".join([*STAYING, membership("other")]), "removed: {aws_iam_account_alias.it: force}")
    deleted = [change for change in apply(project, "--allow-mass-delete").changes if "membership" not in change]
    assert [change.split()[0] for change in deleted] == ["delete"] * len(GOING)
    assert [group["GroupName"] for group in iam.list_groups_for_user(UserName="ann")["Groups"]] == ["other"]
    commit(project, STAYING[2])
    apply(project, "--allow-mass-delete")
    assert (iam.list_users()["Users"], len(iam.list_groups()["Groups"])) == ([], 1)


@pytest.mark.long
def test_members_that_the_code_declares_need_no_force(project, warm, aws):
    trust = {
        "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}]
    }
    may = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:*", "Resource": "*"}]}
    code = [
        resource("aws_iam_user", "ci", name="ci"),
        resource("aws_iam_group", "all", name="all"),
        resource("aws_iam_role", "app", f"assume_role_policy = jsonencode({json.dumps(trust)})", name="app"),
        resource("aws_iam_policy", "read", f"policy = jsonencode({json.dumps(may)})", name="read"),
        resource(
            "aws_iam_group_membership",
            "all",
            "group = aws_iam_group.all.name",
            "users = [aws_iam_user.ci.name]",
            name="all",
        ),
        resource(
            "aws_iam_policy_attachment",
            "read",
            "policy_arn = aws_iam_policy.read.arn",
            "roles = [aws_iam_role.app.name]",
            name="read",
        ),
    ]
    commit(project, "".join(code))
    apply(project)
    project.run("tf", "destroy", "--yes")
    assert (aws.client("iam").list_users()["Users"], aws.client("iam").list_roles()["Roles"]) == ([], [])
