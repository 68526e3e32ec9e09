"""AWS objects that are there before a look-up or an entry under `keys` is asked about them."""

import pytest

from tests.terraform.estate import OWNER, apply, commit, plan, problems, resource

pytestmark = pytest.mark.long


def test_an_entry_finds_what_has_no_address_mark_and_a_failed_read_may_mean_absent(project, warm, aws):
    marks = [{"ResourceType": "vpc", "Tags": [{"Key": "gitstate:owner", "Value": OWNER}]}]
    vpc = aws.client("ec2").create_vpc(CidrBlock="10.0.0.0/16", TagSpecifications=marks)["Vpc"]["VpcId"]
    files = aws.client("efs").create_file_system(CreationToken="files")["FileSystemId"]
    code = resource("aws_vpc", "main", cidr_block="10.0.0.0/16")
    code += resource("aws_efs_backup_policy", "files", 'backup_policy { status = "ENABLED" }', file_system_id=files)
    commit(project, code, f"terraform:\n  keys:\n    aws_vpc:\n      id: {vpc}")
    assert sorted(plan(project).changes) == [
        "create aws_efs_backup_policy.files",
        "update aws_vpc.main",
    ]


def test_an_entry_that_turns_wrong_does_not_undo_the_earlier_object(project, warm, aws):
    code = resource("aws_iot_thing", "lamp", name="lamp")
    commit(project, code, 'terraform: {keys: {aws_iot_thing: "{name}"}}')
    apply(project)
    commit(project, code, 'terraform: {keys: {aws_iot_thing: "x-{name}"}}')
    assert problems(apply(project, status=1)) == [("wrong_id", "aws_iot_thing.lamp")]
    assert [each["thingName"] for each in aws.client("iot").list_things()["things"]] == ["lamp"]
