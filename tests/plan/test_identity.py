"""Which object a declaration means, and what a changed key or property does to it."""

from tests.support.resources import (
    OURS,
    group,
    instance,
    queue,
    queue_attribute,
    queue_names,
    queue_tags,
    queue_url,
    queues,
    ref,
    stack,
    subnet,
    table,
    vpc,
    vpc_ids,
)


def test_renaming_an_address_and_moving_it_to_another_file_changes_nothing(project, aws):
    project.apply({"net": vpc("shop"), "firewall": group("web")})
    aws.clear()
    project.write({"more/network.yaml": {"resources": {"network": vpc("shop")}}})
    assert project.apply({"web": group("web", "network")}, "include: [more/*.yaml]").changes == []
    assert aws.writes == []


def test_drift_is_repaired_and_what_was_never_declared_is_left(project, aws):
    project.apply({"jobs": queue("jobs", delay_seconds=5), "gone": queue("gone")})
    project.commit_files({"README": "unrelated"})
    sqs = aws.client("sqs")
    sqs.set_queue_attributes(
        QueueUrl=queue_url(aws, "jobs"), Attributes={"DelaySeconds": "9", "VisibilityTimeout": "77"}
    )
    sqs.tag_queue(QueueUrl=queue_url(aws, "jobs"), Tags={"cost": "theirs"})
    sqs.delete_queue(QueueUrl=queue_url(aws, "gone"))
    result = project.reconcile()
    assert [(c["action"], c["reason"], c["diff"]) for c in result.document["changes"]] == [
        ("update", "drift", {"delay_seconds": {"before": 9, "after": 5}}),
        ("create", "drift", {}),
    ]
    assert queue_attribute(aws, "jobs", "VisibilityTimeout") == "77"
    assert queue_tags(aws, "jobs") == {"cost": "theirs", "gitstate:owner": OURS}
    assert project.reconcile().changes == []


def test_a_dropped_value_is_reset_only_while_history_declared_it(project, aws):
    project.apply({"jobs": queue("jobs", delay_seconds=5, visibility_timeout_seconds=60, tags={"a": "1", "b": "1"})})
    aws.client("sqs").set_queue_attributes(QueueUrl=queue_url(aws, "jobs"), Attributes={"VisibilityTimeout": "77"})
    aws.client("sqs").tag_queue(QueueUrl=queue_url(aws, "jobs"), Tags={"b": "by hand"})
    project.commit(queues("jobs"))
    result = project.apply(queues("jobs", "other"))
    assert result.change("update", "jobs")["reason"] == "history"
    assert (queue_attribute(aws, "jobs", "DelaySeconds"), queue_attribute(aws, "jobs", "VisibilityTimeout")) == (
        "0",
        "77",
    )
    assert queue_tags(aws, "jobs") == {"b": "by hand", "gitstate:owner": OURS}


def test_a_changed_tag_key_is_changed_in_place_even_across_skipped_runs(project, aws):
    project.apply({"net": vpc("one"), "firewall": group("web")})
    before = vpc_ids(aws)["one"]
    project.commit({"net": vpc("two"), "firewall": group("web")})
    result = project.apply({"net": vpc("three"), "firewall": group("web")})
    assert result.changes == ["update net"]
    assert vpc_ids(aws) == {"three": before}


def test_a_commit_without_the_address_ends_matching_by_address(project, aws):
    project.apply({"net": vpc("one"), **queues("jobs")})
    project.commit(queues("jobs"))
    assert project.apply({"net": vpc("two"), **queues("jobs")}).changes == ["create net", "delete net"]


def test_an_old_child_is_found_through_its_parents_new_key(project, aws):
    project.apply({"net": vpc("one"), "firewall": group("web")})
    aws.fail("DeleteSecurityGroup")
    assert project.apply({"net": vpc("two")}, status=1).changes == ["update net", "delete firewall"]
    aws.heal()
    assert project.reconcile().changes == ["delete firewall"]
    assert aws.inventory() == [("aws.vpc", "two", OURS)]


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


def test_a_replacement_is_planned_after_a_long_history(project, aws):
    project.apply(stack())
    for number in range(20):
        project.commit(stack(jobs=queue("jobs", delay_seconds=number)))
    project.commit(stack(net=vpc("shop", "10.0.0.0/20")))
    assert project.plan().changes == ["replace net", "replace web", "replace firewall", "replace server"]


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


def test_swapped_keys_are_refused_and_stay_refused(project, aws):
    project.apply({"a": table("one", "x"), "b": table("two", "y"), **queues("jobs")})
    swapped = {"a": table("two", "x"), "b": table("one", "y")}
    aws.clear()
    assert project.apply(swapped | queues("jobs"), status=1).codes() == ["keys_swapped"] * 2
    assert project.apply(swapped | queues("jobs", "more"), status=1).codes() == ["keys_swapped"] * 2
    assert aws.writes == []


def test_two_declarations_of_one_object_are_an_error(project, aws):
    header = "version: 1\nproject: shop\nproviders:\n  aws: {region: us-east-1}\n"
    header += "  same: {type: aws, region: us-east-1, default_tags: {a: b}}\n"
    result = project.apply({"a": queue("jobs"), "b": queue("jobs", provider="same")}, header=header, status=1)
    assert (result.codes(), queue_names(aws)) == (["duplicate_identity"], [])


def test_a_tag_key_that_would_match_another_declaration_is_refused(project, aws):
    narrow = vpc("shop", "10.1.0.0/16") | {"key": {"tags": {"Name": "shop", "tier": "data"}}}
    result = project.apply({"broad": vpc("shop"), "narrow": narrow}, status=1)
    assert (result.codes(), aws.writes) == (["overlapping_keys"], [])


def test_two_live_matches_are_an_error_unless_exactly_one_is_ours(project, aws):
    def plant(**tags):
        listed = [{"Key": key, "Value": value} for key, value in ({"Name": "shop"} | tags).items()]
        aws.client("ec2").create_vpc(
            CidrBlock="10.9.0.0/16", TagSpecifications=[{"ResourceType": "vpc", "Tags": listed}]
        )

    project.apply({"net": vpc("shop")})
    plant()
    assert project.reconcile().changes == []
    plant(**{"gitstate:owner": OURS})
    aws.clear()
    assert project.reconcile(status=1).codes() == ["ambiguous_key"]
    assert project.apply({}, status=1).codes() == ["ambiguous_key"]
    assert aws.writes == []


def test_depends_on_orders_creates_and_reverses_for_deletes(project, aws):
    chain = {"c": queue("c", depends_on=["b"]), "b": queue("b", depends_on=["a"]), "a": queue("a")}
    assert project.apply(chain | queues("stays")).changes[:3] == ["create a", "create b", "create c"]
    aws.clear()
    project.apply(queues("stays"))
    assert [call.params["QueueUrl"][-1] for call in aws.calls if call.write] == ["c", "b", "a"]


def test_a_failure_stops_its_dependents_and_the_last_deletes_and_nothing_else(project, aws):
    project.apply(queues("old", "stays"))
    aws.fail("CreateSubnet")
    result = project.apply(stack(stays=queue("stays"), server=instance("server")), status=1)
    assert {change["address"]: change["status"] for change in result.document["changes"]} == {
        "net": "done",
        "web": "failed",
        "firewall": "done",
        "server": "skipped",
        "jobs": "done",
        "old": "skipped",
    }
    assert "CreateSubnet" in result.stderr and "old" in queue_names(aws)
    aws.heal()
    assert project.reconcile().changes == ["create web", "create server", "delete old"]


def test_one_new_object_declared_by_reference_and_by_id_is_refused_before_it_is_made(project, aws):
    project.apply({"net": vpc("shop")})
    by_id = group("web") | {"key": {"name": "web", "vpc_id": vpc_ids(aws)["shop"]}}
    aws.clear()
    result = project.apply({"net": vpc("shop"), "a": group("web"), "b": by_id}, status=1)
    assert (result.codes(), aws.writes) == (["duplicate_identity"], [])


def test_an_instance_that_loses_its_only_group_returns_to_the_default_one(project, aws):
    project.apply(stack())
    server = instance("server")
    del server["properties"]["vpc_security_group_ids"]
    assert project.apply(stack(server=server, firewall=None)).changes == ["update server", "delete firewall"]
    (running,) = aws.client("ec2").describe_instances()["Reservations"][0]["Instances"]
    assert [group["GroupName"] for group in running["SecurityGroups"]] == ["default"]
    assert (aws.refusals, project.reconcile().changes) == ([], [])
