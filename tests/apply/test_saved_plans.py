import json

import pytest

from tests.support.resources import group, queue, queue_attribute, queue_names, queue_url, queues, stack, vpc


@pytest.fixture
def file(tmp_path):
    return tmp_path / "plan.json"


def apply(project, file, *options, status=0):
    return project.run("apply", file, "--yes", "--format", "json", *options, status=status)


def test_a_saved_plan_survives_a_squash_merge_in_another_clone(project, aws, file, tmp_path):
    project.apply(queues("stays", "old"))
    project.git("switch", "--quiet", "--create", "feature")
    project.commit(stack(stays=queue("stays")))
    aws.clear()
    project.run("plan", "main...feature", "--out", file)
    assert aws.writes == []
    project.git("switch", "--quiet", "main")
    project.git("merge", "--quiet", "--squash", "feature")
    project.commit_files({"README": "not config"})
    project.git("branch", "--quiet", "-D", "feature")
    clone = project.clone(tmp_path / "clone", "--depth=1")
    assert len(apply(clone, file).changes) == 6
    assert (queue_names(aws), apply(clone, file).changes) == (["jobs", "stays"], [])


def test_it_is_refused_once_the_config_has_changed(project, aws, file):
    project.commit(queues("jobs"))
    project.run("plan", "HEAD~1..HEAD", "--out", file)
    project.commit(queues("jobs", "more"))
    assert (apply(project, file, status=1).codes(), aws.writes) == (["plan_outdated"], [])


@pytest.mark.parametrize("attribute", ["DelaySeconds", "VisibilityTimeout"])
def test_a_change_that_it_does_not_hold_is_refused(project, aws, file, attribute):
    project.apply({"jobs": queue("jobs", delay_seconds=1, visibility_timeout_seconds=60)})
    project.commit({"jobs": queue("jobs", delay_seconds=2, visibility_timeout_seconds=60), **queues("new")})
    project.run("plan", "HEAD~1..HEAD", "--out", file)
    aws.client("sqs").set_queue_attributes(QueueUrl=queue_url(aws, "jobs"), Attributes={attribute: "7"})
    aws.clear()
    assert (apply(project, file, status=1).codes(), aws.writes) == (["not_in_saved_plan"], [])


def test_a_saved_create_does_not_allow_an_adoption(project, aws, file):
    project.commit({"jobs": queue("jobs", adopt=True)})
    project.run("plan", "HEAD~1..HEAD", "--out", file)
    aws.client("sqs").create_queue(QueueName="jobs")
    assert (apply(project, file, status=1).codes(), aws.writes) == (["not_in_saved_plan"], [])


def test_it_finishes_a_run_that_failed_part_way(project, aws, file):
    project.commit(stack())
    project.run("plan", "HEAD~1..HEAD", "--out", file)
    aws.fail("CreateSecurityGroup")
    apply(project, file, status=1)
    aws.heal()
    assert apply(project, file).changes == ["create firewall", "create server"]


def test_it_keeps_its_range_parameters_and_exclusions(project, aws, file):
    project.commit(
        {"jobs": queue("jobs", delay_seconds="${{ parameters.delay }}"), **queues("skip")}, "parameters: [delay]"
    )
    project.commit(queues("later"))
    project.run("plan", "HEAD~2..HEAD~1", "--out", file, "--set", "delay=8", "--exclude", "skip")
    assert apply(project, file).changes == ["create jobs"]
    assert queue_attribute(aws, "jobs", "DelaySeconds") == "8"


def test_only_an_accepted_plan_of_commits_is_saved(project, aws, file):
    project.apply({"jobs": queue("jobs", deletion="protect")})
    project.commit({})
    assert "needs a range" in project.run("plan", "--out", file, status=1).stderr
    project.run("plan", "HEAD~1..HEAD", "--out", file, status=1)
    assert not file.exists()


def test_a_file_as_an_editor_saves_it_still_applies(project, aws, file):
    project.commit(queues("jobs"))
    project.run("plan", "HEAD~1..HEAD", "--out", file)
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert apply(project, file).changes == ["create jobs"]


@pytest.mark.parametrize("content", ["", "[]", "[" * 100_000, json.dumps({"format_version": 2}), None], ids=range(5))
def test_a_file_that_is_no_saved_plan_is_an_error(project, aws, file, content):
    project.commit(queues("jobs"))
    if content is not None:
        file.write_text(content)
    assert (apply(project, file, status=1).codes(), aws.calls) == (["plan_file"], [])


def test_a_plan_of_a_merge_is_refused_until_the_merge_is_made(project, aws, file):
    project.apply(queues("jobs"))
    project.git("switch", "--quiet", "--create", "feature")
    project.commit({})
    project.git("switch", "--quiet", "main")
    project.run("plan", "main...feature", "--out", file)
    assert (apply(project, file, status=1).codes(), queue_names(aws)) == (["plan_outdated"], ["jobs"])


@pytest.mark.parametrize("opened_by_hand", [None, 22])
def test_it_finishes_an_update_that_stopped_between_two_calls(project, aws, file, opened_by_hand):
    def network(port):
        rule = {"protocol": "tcp", "from_port": port, "to_port": port, "cidr_blocks": ["10.0.0.0/8"]}
        return {"net": vpc("shop"), "firewall": group("web", ingress=[rule])}

    project.apply(network(80))
    project.commit(network(443))
    project.run("plan", "HEAD~1..HEAD", "--out", file)
    aws.fail("RevokeSecurityGroupIngress", times=1)
    group_id = apply(project, file, status=1).change("update", "firewall")["object_id"]
    if opened_by_hand:
        rule = {"IpProtocol": "tcp", "FromPort": opened_by_hand, "ToPort": opened_by_hand, "CidrIp": "10.0.0.0/8"}
        aws.client("ec2").authorize_security_group_ingress(GroupId=group_id, **rule)
    assert apply(project, file, status=None).codes() == (["not_in_saved_plan"] if opened_by_hand else [])
