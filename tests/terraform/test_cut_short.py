"""What the real roots showed: creates and updates that the rebuilt state alone would get wrong."""

import io
import json
import zipfile

import pytest

from tests.terraform.estate import apply, commit, plan, resource

pytestmark = pytest.mark.long


def test_a_group_that_still_has_its_first_rule_after_a_crash_is_made_again(project, warm, aws):
    commit(project, "".join(resource("aws_security_group", name, name=name) for name in ("closed", "too")))
    aws.fail("RevokeSecurityGroupEgress", "UnauthorizedOperation")
    apply(project, status=1)
    aws.heal()
    assert sorted(apply(project).changes) == ["replace aws_security_group.closed", "replace aws_security_group.too"]
    ec2 = aws.client("ec2")
    (group,) = ec2.describe_security_groups(Filters=[{"Name": "group-name", "Values": ["closed"]}])["SecurityGroups"]
    assert group["IpPermissionsEgress"] == []

    # Once it has been applied, such a rule is somebody's own, even after another run has failed.
    everything = [{"IpProtocol": "-1", "IpRanges": [{"CidrIp": "0.0.0.0/0"}]}]
    ec2.authorize_security_group_egress(GroupId=group["GroupId"], IpPermissions=everything)
    commit(project, (project.path / "main.tf").read_text() + resource("aws_security_group", "next", name="next"))
    aws.fail("CreateSecurityGroup", "UnauthorizedOperation")
    apply(project, status=1)
    assert plan(project).changes == ["create aws_security_group.next"]


def test_a_function_from_a_file_is_updated_in_place(project, warm, aws):
    trust = {"Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "lambda"}}]}
    role = aws.client("iam").create_role(RoleName="r", AssumeRolePolicyDocument=json.dumps(trust))["Role"]["Arn"]
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("index.py", "")
    project.write({"code.zip": packed.getvalue()})
    fixed = {"function_name": "f", "role": role, "filename": "code.zip", "handler": "index.f", "runtime": "python3.12"}
    commit(project, resource("aws_lambda_function", "f", **fixed))
    apply(project)
    commit(project, resource("aws_lambda_function", "f", **fixed, description="new"))
    assert plan(project).changes == ["update aws_lambda_function.f"]


def test_a_rule_for_all_traffic_goes_with_its_block(project, warm, aws):
    group = resource("aws_security_group", "it", name="it")
    ports = "from_port = -1", "to_port = -1", "self = true", "security_group_id = aws_security_group.it.id"
    commit(project, group + resource("aws_security_group_rule", "all", *ports, type="ingress", protocol="-1"))
    apply(project)
    commit(project, group)
    assert apply(project).changes == ["delete aws_security_group_rule.all"]
    (found,) = aws.client("ec2").describe_security_groups(GroupNames=["it"])["SecurityGroups"]
    assert found["IpPermissions"] == []


def test_destroy_takes_what_only_the_same_code_reads(project, warm, aws):
    reader = 'data "aws_sns_topic" "it" { name = aws_sns_topic.it.name }\n'
    commit(project, resource("aws_sns_topic", "it", name="it") + reader)
    apply(project)
    assert project.run("tf", "destroy", "--yes", "--format", "json").changes == ["delete aws_sns_topic.it"]
