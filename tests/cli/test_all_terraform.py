"""`--all` where some projects are root modules. This runs OpenTofu."""

import pytest

from tests.support import estate
from tests.support.resources import vpc_ids
from tests.terraform.estate import commit, topic
from tests.terraform.test_other_projects import groups, native, network, web


def states(result):
    return [f"{each['project']} {each['state']}" for each in result.document["projects"]]


@pytest.mark.long
def test_root_modules_run_beside_each_other_and_before_their_consumers(project, warm, aws):
    network(project)
    commit(project, topic("alerts"), folder="alerts", name="alerts")
    estate.commit(project, native("service", {"web": web()}))
    assert states(project.reconcile("--all")) == ["alerts applied", "network applied", "service applied"]
    assert groups(aws) == {"web": vpc_ids(aws)["main"]}

    sns = aws.client("sns")
    sns.delete_topic(TopicArn=sns.list_topics()["Topics"][0]["TopicArn"])
    drift = project.run("drift", "--all", "--detailed-exitcode", "--format", "json", status=2)
    assert states(drift) == ["alerts planned", "network unchanged", "service unchanged"]

    project.run("destroy", "--all", "--yes")
    assert (groups(aws), "main" in vpc_ids(aws)) == ({}, False)
