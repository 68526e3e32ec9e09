"""Replacements, deletes, moves and unfinished runs, where the outcome rests on what AWS's types declare."""

from functools import partial

import pytest

from tests.support.project import HEADER
from tests.support.resources import (
    OURS,
    bucket,
    declaration,
    group,
    instance,
    queue,
    queue_attribute,
    queue_url,
    queues,
    ref,
    stack,
    subnet,
    table,
    vpc,
    vpc_ids,
)


def test_a_changed_name_makes_the_new_object_and_repoints_before_it_deletes(project, aws):
    def version(name):
        redrive = {"deadLetterTargetArn": ref("dead", "arn"), "maxReceiveCount": 3}
        return {"dead": queue(name), "jobs": queue("jobs", redrive_policy=redrive)}

    project.apply(version("dead-1"))
    aws.clear()
    result = project.apply(version("dead-2"))
    assert [(c["action"], c["after"]) for c in result.document["changes"]] == [
        ("create", []),
        ("update", ["c1"]),
        ("delete", ["c2"]),
    ]
    assert aws.writes == ["CreateQueue", "SetQueueAttributes", "DeleteQueue"]
    assert "dead-2" in queue_attribute(aws, "jobs", "RedrivePolicy")


def test_a_replacement_spreads_to_what_cannot_be_repointed(project, aws):
    project.apply(stack())
    before = vpc_ids(aws)["shop"]
    result = project.apply(stack(net=vpc("shop", "10.0.0.0/20")))
    assert result.changes == ["replace net", "replace web", "replace firewall", "replace server"]
    assert result.change("replace", "net")["diff"] == {
        "cidr_block": {"before": "10.0.0.0/16", "after": "10.0.0.0/20", "forces_replace": True}
    }
    assert result.change("replace", "web")["diff"] == {
        "vpc_id": {"before": before, "after": None, "unknown": True, "forces_replace": True}
    }
    assert vpc_ids(aws)["shop"] != before
    assert (len(aws.inventory()), aws.refusals, project.reconcile().changes) == (5, [], [])


def test_a_new_tag_key_with_an_immutable_change_is_a_create_and_a_delete(project, aws):
    project.apply(stack())
    result = project.apply(stack(net=vpc("shop-2", "10.0.0.0/20")))
    assert sorted(result.changes) == [
        "create firewall",
        "create net",
        "delete firewall",
        "delete net",
        "replace server",
        "replace web",
    ]
    assert result.changes[-1] == "delete net"
    assert (list(vpc_ids(aws)), aws.refusals, project.reconcile().changes) == (["shop-2"], [], [])


def test_a_replace_that_a_survivor_would_block_is_refused_with_a_way_out(project, aws):
    project.apply(stack())
    aws.clear()
    result = project.apply(stack(firewall=group("web", description="Another")), status=1)
    assert (result.codes(), aws.writes) == (["in_use"], [])
    assert "server" in result.stderr and "new key" in result.stderr
    assert project.apply(stack(firewall=group("web-2", description="Another"))).changes == [
        "create firewall",
        "update server",
        "delete firewall",
    ]


def test_deleting_what_a_kept_object_is_in_is_refused(project, aws):
    project.apply({"net": vpc("shop"), "web": subnet("web", deletion="keep"), **queues("jobs")})
    aws.clear()
    assert (project.apply(queues("jobs"), status=1).codes(), aws.writes) == (["in_use"], [])


def test_an_instance_that_loses_its_only_group_returns_to_the_default_one(project, aws):
    project.apply(stack())
    server = instance("server")
    del server["properties"]["vpc_security_group_ids"]
    assert project.apply(stack(server=server, firewall=None)).changes == ["update server", "delete firewall"]
    (running,) = aws.client("ec2").describe_instances()["Reservations"][0]["Instances"]
    assert [group["GroupName"] for group in running["SecurityGroups"]] == ["default"]
    assert (aws.refusals, project.reconcile().changes) == ([], [])


def test_every_object_that_holds_data_is_reported_together_with_the_line_that_allows_it(project, aws):
    project.apply({"files": bucket("files", versioning=True), "data": table("data"), **queues("jobs", "stays")})
    aws.client("s3").put_object(Bucket="files", Key="a", Body=b"1")
    aws.client("s3").delete_object(Bucket="files", Key="a")
    aws.client("dynamodb").put_item(TableName="data", Item={"id": {"S": "1"}})
    aws.client("sqs").send_message(QueueUrl=queue_url(aws, "jobs"), MessageBody="1")
    aws.clear()
    result = project.apply(queues("stays", "new"), status=1)
    assert (result.codes(), aws.writes) == (["holds_data"] * 3, [])
    assert all(f"{address}: force" in result.stderr for address in ("files", "data", "jobs"))
    project.apply(queues("stays"), "removed: {files: force, data: force, jobs: force}")
    assert aws.inventory() == [("aws.sqs_queue", "stays", OURS)]


def test_data_that_arrives_after_the_plan_stops_the_delete(project, aws):
    project.apply({"data": table("data")})
    put = partial(aws.client("dynamodb").put_item, TableName="data", Item={"id": {"S": "1"}})
    aws.after = lambda call: call.operation == "CreateQueue" and put()
    assert project.apply(queues("new"), status=1).change("delete", "data")["status"] == "failed"
    assert aws.client("dynamodb").scan(TableName="data")["Count"] == 1


def test_a_move_between_projects_writes_only_tags(project, aws):
    moved = {"files": bucket("files"), "net": vpc("shop"), "firewall": group("web")}
    project.apply(moved)
    project.write({"gitstate.yaml": HEADER})
    project.commit(moved, header=HEADER.replace("shop", "other"), path="other/gitstate.yaml")
    aws.clear()
    project.reconcile()
    assert set(aws.writes) == {"CreateTags", "PutBucketTagging"}
    assert [owner for _, _, owner in aws.inventory()] == ["other/default"] * 3


def test_a_first_commit_rolls_back_to_nothing(project, aws):
    project.commit(stack())
    aws.fail("RunInstances")
    result = project.run("reconcile", "--yes", "--rollback", status=1)
    assert (aws.inventory(), aws.refusals) == ([], [])
    assert "Applied in part: 4 done, 1 failed, 0 skipped." in result.stdout
    assert "Rolled back: 4 changes done." in result.stdout


@pytest.mark.parametrize("opened_by_hand", [None, 22])
def test_a_saved_plan_finishes_an_update_that_stopped_between_two_calls(project, aws, tmp_path, opened_by_hand):
    def network(port):
        rule = {"protocol": "tcp", "from_port": port, "to_port": port, "cidr_blocks": ["10.0.0.0/8"]}
        return {"net": vpc("shop"), "firewall": group("web", ingress=[rule])}

    file = tmp_path / "plan.json"
    apply = partial(project.run, "apply", file, "--yes", "--format", "json")
    project.apply(network(80))
    project.commit(network(443))
    project.run("plan", "HEAD~1..HEAD", "--out", file)
    aws.fail("RevokeSecurityGroupIngress", times=1)
    group_id = apply(status=1).change("update", "firewall")["object_id"]
    if opened_by_hand:
        rule = {"IpProtocol": "tcp", "FromPort": opened_by_hand, "ToPort": opened_by_hand, "CidrIp": "10.0.0.0/8"}
        aws.client("ec2").authorize_security_group_ingress(GroupId=group_id, **rule)
    assert apply(status=None).codes() == (["not_in_saved_plan"] if opened_by_hand else [])


@pytest.mark.parametrize("size", [5, 60])
def test_one_changed_value_takes_the_same_few_calls_at_any_size(project, aws, size):
    resources = {f"q{n}": queue(f"q{n}") for n in range(size)}
    project.apply(resources)
    project.commit(resources | {"q0": queue("q0", delay_seconds=5)})
    aws.clear()
    assert project.reconcile("--changed").changes == ["update q0"]
    assert len(aws.calls) == 6


def test_with_changed_a_bucket_meets_its_own_policy_and_no_other(project, aws):
    def name(n):
        return f"shop-{n}-${{{{ providers.aws.account_id }}}}"

    def policy(n, action="s3:GetObject"):
        statement = {"Effect": "Deny", "Principal": "*", "Action": action, "Resource": f"arn:aws:s3:::{name(n)}/*"}
        return {"Version": "2012-10-17", "Statement": [statement]}

    def apart(n, *action):
        return declaration("aws.s3_bucket_policy", {"bucket": name(n)}, {"policy": policy(n, *action)}, {})

    resources = {"b0": bucket(name(0), policy=policy(0)), "b1": bucket(name(1))}
    resources["p1"] = apart(1) | {"depends_on": ["b1"]}
    project.apply(resources)
    project.commit(resources := resources | {"p1": apart(1, "s3:PutObject") | {"depends_on": ["b1"]}})
    diagnostics = project.reconcile("--changed").document["diagnostics"]
    assert [d["message"].split()[2] for d in diagnostics if d["code"] == "changed_only"] == ["2"]
    project.commit(resources | {"p0": apart(0)})
    assert project.plan("--changed", status=1).codes() == ["clash"]
