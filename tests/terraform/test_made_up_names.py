"""Objects with no tags, whose names the code leaves to Terraform."""

import json

import pytest

from tests.terraform.estate import apply, commit, plan, problems, resource, topic


def policy(action):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": action, "Resource": "*"}]})


TRUST = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "lambda.amazonaws.com"}}
PARENTS = [
    resource("aws_iam_role", "worker", f"assume_role_policy = jsonencode({json.dumps({'Statement': [TRUST]})})"),
    resource("aws_iam_user", "ci", name="ci"),
    resource("aws_cloudwatch_event_rule", "hourly", schedule_expression="rate(1 hour)"),
    topic("alerts"),
]


def inline(label, action, holder="role", *lines):
    parent = {"role": "aws_iam_role.worker.id", "user": "aws_iam_user.ci.name"}[holder]
    return resource(
        f"aws_iam_{holder}_policy", label, f"{holder} = {parent}", f"policy = jsonencode({policy(action)})", *lines
    )


def target(label):
    return resource(
        "aws_cloudwatch_event_target",
        label,
        "rule = aws_cloudwatch_event_rule.hourly.name",
        "arn = aws_sns_topic.alerts.arn",
    )


@pytest.mark.long
def test_they_are_known_by_their_values(project, warm, aws):
    iam = aws.client("iam")
    mine = inline("mine", "s3:*", "user", 'name_prefix = "mine-"')
    commit(project, "".join([*PARENTS, mine, inline("read", "s3:Get*"), inline("write", "s3:Put*"), target("first")]))
    apply(project)
    (role,) = (each["RoleName"] for each in iam.list_roles()["Roles"])

    def policies():
        names = iam.list_role_policies(RoleName=role)["PolicyNames"]
        documents = {name: iam.get_role_policy(RoleName=role, PolicyName=name)["PolicyDocument"] for name in names}
        return {document["Statement"][0]["Action"]: name for name, document in documents.items()}

    before, theirs = policies(), "terraform-20240101000000000000000001"
    iam.put_role_policy(RoleName=role, PolicyName=theirs, PolicyDocument=policy("sqs:*"))
    commit(project, "".join([*PARENTS, mine, inline("read", "s3:List*"), target("renamed")]))
    assert sorted(apply(project).changes) == ["delete aws_iam_role_policy.write", "update aws_iam_role_policy.read"]
    assert policies() == {"s3:List*": before["s3:Get*"], "sqs:*": theirs}

    iam.put_role_policy(RoleName=role, PolicyName=before["s3:Get*"], PolicyDocument=policy("*"))
    assert problems(plan(project, status=1)) == [("ambiguous_key", "aws_iam_role_policy.read")]


@pytest.mark.long
def test_a_removed_one_goes_however_aws_spells_it_but_not_if_it_was_edited(project, warm, aws):
    iam, user = aws.client("iam"), resource("aws_iam_user", "ci", name="ci")
    policies = [inline(name, ["s3:*"], "user", f'name = "{name}"') for name in ("respelled", "edited")]
    commit(project, "".join([user, *policies]))
    apply(project)
    iam.put_user_policy(UserName="ci", PolicyName="respelled", PolicyDocument=policy("s3:*"))
    iam.put_user_policy(UserName="ci", PolicyName="edited", PolicyDocument=policy("sqs:*"))
    commit(project, user)
    assert apply(project).changes == ["delete aws_iam_user_policy.respelled"]
    assert iam.list_user_policies(UserName="ci")["PolicyNames"] == ["edited"]
