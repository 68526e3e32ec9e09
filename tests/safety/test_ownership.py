import pytest

from tests.support.project import HEADER
from tests.support.resources import (
    OURS,
    group,
    queue,
    queue_attribute,
    queue_names,
    queue_owner,
    queue_url,
    queues,
    vpc,
)


def plant(aws, name, owner=None):
    aws.client("sqs").create_queue(QueueName=name, tags={"gitstate:owner": owner} if owner else {"made": "by hand"})


@pytest.mark.parametrize(("owner", "line"), [(None, "adopt: true"), ("other/prod", "adopt: other/prod")])
def test_an_existing_object_is_a_conflict_until_it_is_adopted(project, aws, owner, line):
    plant(aws, "jobs", owner)
    result = project.apply(queues("jobs", "new"), status=1)
    assert (result.codes(), aws.writes) == (["conflict"], [])
    assert line in result.stderr
    result = project.apply({"jobs": queue("jobs", delay_seconds=4, adopt=owner or True)})
    assert result.change("adopt", "jobs")["owner"] == {"before": owner, "after": OURS}
    assert (queue_owner(aws, "jobs"), queue_attribute(aws, "jobs", "DelaySeconds")) == (OURS, "4")


def test_adopt_true_does_not_take_another_owners_object(project, aws):
    plant(aws, "jobs", "other/prod")
    assert project.apply({"jobs": queue("jobs", adopt=True)}, status=1).codes() == ["conflict"]
    assert queue_owner(aws, "jobs") == "other/prod"


def test_reverting_an_adoption_destroys_nothing(project, aws):
    plant(aws, "jobs")
    project.apply({"jobs": queue("jobs", adopt=True)})
    assert project.apply({}).changes == ["release jobs"]
    assert (queue_owner(aws, "jobs"), project.reconcile().changes) == (None, [])


def test_an_adoption_that_would_replace_is_refused(project, aws):
    tags = [{"ResourceType": "vpc", "Tags": [{"Key": "Name", "Value": "shop"}]}]
    aws.client("ec2").create_vpc(CidrBlock="10.9.0.0/16", TagSpecifications=tags)
    result = project.apply({"net": vpc("shop", adopt=True, deletion="force")}, status=1)
    assert (result.codes(), aws.writes) == (["adopt_would_replace"], [])
    assert "10.9.0.0/16" in result.stderr


def test_a_conflict_under_a_new_parent_is_found_once_its_key_is_known(project, aws):
    def squat(call):
        if call.operation == "CreateVpc":
            (made,) = (v for v in aws.client("ec2").describe_vpcs()["Vpcs"] if not v["IsDefault"])
            aws.client("ec2").create_security_group(GroupName="web", Description="theirs", VpcId=made["VpcId"])

    aws.after = squat
    result = project.apply({"net": vpc("shop"), "firewall": group("web")}, status=1)
    assert (result.codes(), aws.writes) == (["conflict"], ["CreateVpc"])


def test_a_delete_needs_both_a_declaration_and_our_mark(project, aws):
    project.apply(queues("taken", "stays"))
    plant(aws, "copied-mark", OURS)
    aws.client("sqs").tag_queue(QueueUrl=queue_url(aws, "taken"), Tags={"gitstate:owner": "other/prod"})
    result = project.apply(queues("stays"))
    assert (result.changes, result.codes("warning")) == ([], ["left_alone"])
    assert queue_names(aws) == ["copied-mark", "stays", "taken"]


def test_the_mark_is_checked_again_just_before_a_delete(project, aws):
    def take(call):
        if call.operation == "CreateQueue":
            aws.client("sqs").tag_queue(QueueUrl=queue_url(aws, "old"), Tags={"gitstate:owner": "other/prod"})

    project.apply(queues("old"))
    aws.after = take
    assert project.apply(queues("new"), status=1).change("delete", "old")["status"] == "failed"
    assert queue_names(aws) == ["new", "old"]


def test_a_copied_repository_with_a_new_name_leaves_the_original_alone(project, aws, tmp_path):
    project.apply(queues("jobs", "mail"))
    copy = project.clone(tmp_path / "copy")
    copy.git("remote", "remove", "origin")
    header = HEADER.replace("shop", "fork")
    assert copy.apply(queues("jobs"), header=header, status=1).codes() == ["conflict"]
    assert copy.apply(queues("forked"), header=header).changes == ["create forked"]
    assert [queue_owner(aws, name) for name in ("jobs", "mail")] == [OURS, OURS]


def test_takes_over_brings_a_former_owners_objects_and_history(project, aws):
    project.apply(queues("jobs", "mail", "old"))
    project.commit(queues("jobs", "mail"))
    result = project.apply(queues("jobs"), "takes_over: [shop/default]", header=HEADER.replace("shop", "store"))
    assert sorted(result.changes) == ["adopt jobs", "delete mail", "delete old"]
    assert [change["reason"] for change in result.document["changes"] if change["action"] == "adopt"] == ["config"]
    assert aws.inventory() == [("aws.sqs_queue", "jobs", "store/default")]
    assert project.reconcile().changes == []


def test_a_rename_that_was_never_applied_is_unfinished_work(project, aws):
    project.apply(queues("jobs"))
    for names in (["jobs"], ["jobs", "mail"]):
        project.commit(queues(*names), "takes_over: [shop/default]", header=HEADER.replace("shop", "store"))
    reasons = {change["address"]: change["reason"] for change in project.reconcile().document["changes"]}
    assert reasons == {"jobs": "history", "mail": "config"}


def test_takes_over_is_refused_while_the_former_owner_is_declared(project, aws):
    project.apply(queues("jobs"))
    project.commit({}, "takes_over: [shop/default]", header=HEADER.replace("shop", "store"), path="store/gitstate.yaml")
    assert project.reconcile("-C", "store", status=1).codes() == ["owner_still_declared"]
    assert queue_owner(aws, "jobs") == OURS


def test_two_projects_with_one_name_are_refused(project, aws):
    project.apply(queues("jobs"))
    project.commit({}, path="copy/gitstate.yaml")
    assert project.reconcile("-C", "copy", status=1).codes() == ["duplicate_project"]
    assert queue_names(aws) == ["jobs"]
