"""How a job's `arguments` and `parameters` combine with what its event decides."""

import pytest

from tests.support.hosts.actions import Event

HEADER = "version: 1\nproject: shop\nproviders: {memory: {}}\n"

pytestmark = pytest.mark.usefixtures("cloud")


def push(project, forge, note="plain", top=""):
    project.commit({"a": {"type": "memory.box", "key": {"name": "a"}, "properties": {"note": note}}}, top, HEADER)
    return Event(forge, "push", *forge.push())


def test_arguments_override_the_options_of_the_job(project, forge, cloud):
    old = push(project, forge, "old")
    push(project, forge, "new").call("reconcile")
    assert "stale" in old.call("reconcile").summary
    old.call("reconcile", "--arguments=--stale fail", status=1)
    assert cloud.named("a").properties["note"] == "new"
    assert "--lock-timeout is `soon`" in old.call("reconcile", "--arguments=--lock-timeout soon", status=1).summary
    job = old.call("reconcile", "--arguments=--stale apply --format json")
    assert cloud.named("a").properties["note"] == "old" and '"format_version"' in job.log


def test_arguments_choose_neither_the_range_nor_the_folder(project, forge, cloud):
    push(project, forge, "old")
    event = push(project, forge, "new")
    span = "{before}..{after}".format(**event.github["event"])
    refused = event.call("reconcile", "--arguments=HEAD~1..HEAD~1", status=1)
    assert "unexpected extra argument" in refused.log and "refused its arguments" in refused.summary
    assert "Usage: gitstate reconcile" in event.call("reconcile", "--arguments=-h").log and not cloud.writes
    assert f"gitstate reconcile {span}\n" in event.call("reconcile", "--arguments=-C elsewhere").log
    assert cloud.named("a").properties["note"] == "new"


def test_arguments_add_to_the_parameters(project, forge, cloud):
    event = push(project, forge, "${{ parameters.x }}/${{ parameters.y }}", "parameters: [x, y]")
    twice = event.call("reconcile", "--parameters=x=1\ny=2", "--arguments=--set y=3", status=1)
    assert "give each name once" in twice.summary
    event.call("reconcile", "--parameters=x=1", "--arguments=--set 'y=2 3'")
    assert cloud.named("a").properties["note"] == "1/2 3"


def test_a_job_ends_with_the_status_of_its_command(project, forge):
    event = push(project, forge)
    assert event.call("plan", "--arguments=--detailed-exitcode", status=2).outputs["changes"] == "1"
    assert "Missing argument" in event.call("apply", status=1).log
    assert "--parallelism" in event.call("plan", "--arguments=--parallelism 0", status=1).log


def test_affected_hands_on_its_matrix_whatever_the_format(project, forge):
    matrix = '{"include": [{"project": "shop", "environment": "default", "directory": ".", "stage": 0}]}'
    job = push(project, forge).call("affected", "--arguments=--format text")
    assert (job.outputs["matrix"], job.outputs["any"]) == (matrix, "true") and matrix in job.log
