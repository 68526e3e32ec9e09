import json

import pytest

from tests.support.memory.resources import (
    firewall,
    queue,
    queue_names,
    queues,
    stack,
)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "plan.json"


def apply(project, file, *options, status=0):
    return project.run("apply", file, "--yes", "--format", "json", *options, status=status)


def test_a_saved_plan_survives_a_squash_merge_in_another_clone(project, cloud, file, tmp_path):
    project.apply(queues("stays", "old"))
    project.git("switch", "--quiet", "--create", "feature")
    project.commit(stack(stays=queue("stays")))
    cloud.clear()
    project.run("plan", "main...feature", "--out", file)
    assert cloud.sent == []
    project.git("switch", "--quiet", "main")
    project.git("merge", "--quiet", "--squash", "feature")
    project.commit_files({"README": "not config"})
    project.git("branch", "--quiet", "-D", "feature")
    clone = project.clone(tmp_path / "clone", "--depth=1")
    assert len(apply(clone, file).changes) == 6
    assert (queue_names(cloud), apply(clone, file).changes) == (["jobs", "stays"], [])


def test_it_is_refused_once_the_config_has_changed(project, cloud, file):
    project.commit(queues("jobs"))
    project.run("plan", "HEAD~1..HEAD", "--out", file)
    project.commit(queues("jobs", "more"))
    assert (apply(project, file, status=1).codes(), cloud.sent) == (["plan_outdated"], [])


@pytest.mark.parametrize("attribute", ["delay_seconds", "timeout_seconds"])
def test_a_change_that_it_does_not_hold_is_refused(project, cloud, file, attribute):
    project.apply({"jobs": queue("jobs", delay_seconds=1, timeout_seconds=60)})
    project.commit({"jobs": queue("jobs", delay_seconds=2, timeout_seconds=60), **queues("new")})
    project.run("plan", "HEAD~1..HEAD", "--out", file)
    cloud.edit("jobs", **{attribute: 7})
    cloud.clear()
    assert (apply(project, file, status=1).codes(), cloud.sent) == (["not_in_saved_plan"], [])


def test_a_saved_create_does_not_allow_an_adoption(project, cloud, file):
    project.commit({"jobs": queue("jobs", adopt=True)})
    project.run("plan", "HEAD~1..HEAD", "--out", file)
    cloud.plant("memory.queue", {"name": "jobs"}, {})
    assert (apply(project, file, status=1).codes(), cloud.sent) == (["not_in_saved_plan"], [])


def test_it_finishes_a_run_that_failed_part_way(project, cloud, file):
    project.commit(stack())
    project.run("plan", "HEAD~1..HEAD", "--out", file)
    cloud.fail("create", "firewall")
    apply(project, file, status=1)
    cloud.heal()
    assert apply(project, file).changes == ["create firewall", "create server"]


def test_it_keeps_its_range_parameters_and_exclusions(project, cloud, file):
    project.commit(
        {"jobs": queue("jobs", delay_seconds="${{ parameters.delay }}"), **queues("skip")}, "parameters: [delay]"
    )
    project.commit(queues("later"))
    project.run("plan", "HEAD~2..HEAD~1", "--out", file, "--set", "delay=8", "--exclude", "skip")
    assert apply(project, file).changes == ["create jobs"]
    assert cloud.value("jobs", "delay_seconds") == 8


def test_only_an_accepted_plan_of_commits_is_saved(project, cloud, file):
    project.apply({"jobs": queue("jobs", deletion="protect")})
    project.commit({})
    assert "needs a range" in project.run("plan", "--out", file, status=1).stderr
    project.run("plan", "HEAD~1..HEAD", "--out", file, status=1)
    assert not file.exists()


def test_a_file_as_an_editor_saves_it_still_applies(project, cloud, file):
    project.commit(queues("jobs"))
    project.run("plan", "HEAD~1..HEAD", "--out", file)
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert apply(project, file).changes == ["create jobs"]


@pytest.mark.parametrize("content", ["", "[]", "[" * 100_000, json.dumps({"format_version": 2}), None], ids=range(5))
def test_a_file_that_is_no_saved_plan_is_an_error(project, cloud, file, content):
    project.commit(queues("jobs"))
    if content is not None:
        file.write_text(content)
    assert (apply(project, file, status=1).codes(), cloud.calls) == (["plan_file"], [])


def test_a_plan_of_a_merge_is_refused_until_the_merge_is_made(project, cloud, file):
    project.apply(queues("jobs"))
    project.git("switch", "--quiet", "--create", "feature")
    project.commit({})
    project.git("switch", "--quiet", "main")
    project.run("plan", "main...feature", "--out", file)
    assert (apply(project, file, status=1).codes(), queue_names(cloud)) == (["plan_outdated"], ["jobs"])


@pytest.mark.parametrize("opened_by_hand", [None, 22])
def test_it_finishes_an_update_that_stopped_between_two_calls(project, cloud, file, opened_by_hand):
    project.apply({"web": firewall((80, "office"))})
    project.commit({"web": firewall((443, "office"))})
    project.run("plan", "HEAD~1..HEAD", "--out", file)
    ports = filter(None, [80, 443, opened_by_hand])
    cloud.edit("web", rules=[{"port": port, "sources": ["office"]} for port in ports])
    assert apply(project, file, status=None).codes() == (["not_in_saved_plan"] if opened_by_hand else [])
