"""`types --policy`. The stories check it against every call that whole projects make."""

import re

from gitstate_aws import AwsProvider
from tests.support.resources import queue, topic


def allowed(project, *options):
    (statement,) = project.run("types", "--policy", *options).document["Statement"]
    return set(statement["Action"])


def test_it_covers_what_is_declared_and_what_is_still_to_be_deleted(project):
    project.commit({"old": topic("old"), "jobs": queue("jobs", lookup=True)})
    project.commit({"jobs": queue("jobs", lookup=True)})
    assert allowed(project) >= {"sns:DeleteTopic", "sqs:ListQueueTags"}
    assert {action.partition(":")[0] for action in allowed(project)} == {"sns", "sqs"}
    assert not {"sqs:CreateQueue", "sqs:DeleteQueue", "sqs:TagQueue"} & allowed(project)


def test_planning_and_discovering_need_no_write(project):
    project.commit({"jobs": queue("jobs")})
    assert allowed(project, "--for", "plan") < allowed(project, "--for", "discover")
    verbs = ("BatchGet", "Describe", "Get", "List", "Scan", "View", "GET", "Decrypt")
    assert {
        action for action in allowed(project, "--for", "discover") if not action.partition(":")[2].startswith(verbs)
    } == set()


def test_one_that_is_too_large_for_iam_says_so(project):
    assert "6,144" in AwsProvider.policy([f"ec2:DescribeSomething{number}" for number in range(300)])[1]
    project.commit({"jobs": queue("jobs")})
    assert project.run("types", "--policy").stderr == ""


def test_a_large_one_comes_in_parts_that_fit(project):
    project.commit({"jobs": queue("jobs")})
    whole = project.run("types", "--policy", "--for", "discover")
    count = int(re.search(r"from 1 to (\d+)", whole.stderr)[1])
    parts = [project.run("types", "--policy", "--for", "discover", "--part", str(n + 1)) for n in range(count)]
    assert [(len("".join(part.stdout.split())) <= 6144, part.stderr) for part in parts] == [(True, "")] * count
    actions = [action for part in parts for action in part.document["Statement"][0]["Action"]]
    assert actions == whole.document["Statement"][0]["Action"]
    assert "s3:GetObjectAcl" not in actions  # only a type that is never listed needs it
    assert "the last is 1" in project.run("types", "--policy", "--part", "2", status=1).stderr


def test_without_resources_or_with_a_type_it_is_an_error(project):
    project.commit({})
    assert "no resources" in project.run("types", "--policy", status=1).stderr
    assert "whole project" in project.run("types", "aws.vpc", "--policy", status=1).stderr


def test_it_covers_all_history_as_a_first_run_does_unless_it_is_bounded(project):
    project.commit({"old": topic("old")})
    for number in range(52):
        project.commit({"jobs": queue("jobs", delay_seconds=number)})
    assert "sns:DeleteTopic" in allowed(project) - allowed(project, "--lookback", "50")
