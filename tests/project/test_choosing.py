"""Which environment a run is for, and what happens when one is renamed or leaves."""

import pytest

from tests.support.memory.resources import (
    queue,
)
from tests.support.resources import expression

OWN_QUEUE = {"orders": queue("orders-" + expression("environment"))}
THREE = "environments: {dev: {}, prod: {}, pr-*: {}}"


@pytest.mark.parametrize("command", ["reconcile", "plan", "destroy", "outputs", "graph", "unlock"])
def test_an_environment_must_be_named(cloud, project, monkeypatch, command):
    project.commit(OWN_QUEUE, THREE)
    monkeypatch.setenv("GITSTATE_ENV", "")
    result = project.run(command, "--format", "json", status=1)
    assert result.codes() == ["environment_required"]
    assert "dev, prod, pr-*" in result.stderr
    assert cloud.calls == []


def test_the_option_beats_the_variable(cloud, project, monkeypatch):
    project.commit(OWN_QUEUE, THREE)
    monkeypatch.setenv("GITSTATE_ENV", "dev")
    project.reconcile("--env", "pr-12")
    assert cloud.owners() == {"orders-pr-12": "shop/pr-12"}
    project.reconcile()
    assert cloud.owners() == {"orders-dev": "shop/dev", "orders-pr-12": "shop/pr-12"}


@pytest.mark.parametrize(
    ("top", "name", "code"),
    [
        (THREE, "prdo", "unknown_environment"),
        (THREE, "default", "unknown_environment"),
        ("", "prod", "unknown_environment"),
        (THREE, "pr-*", "bad_name"),
        (THREE, "pr-Feature/x", "bad_name"),
        (THREE, "", "bad_name"),
        ("environments: {pr-*: {}, '*-eu': {}}", "pr-eu", "ambiguous_environment"),
    ],
)
def test_a_name_that_fits_no_one_environment(cloud, project, top, name, code):
    project.commit(OWN_QUEUE, top)
    assert project.reconcile("--env", name, status=1).codes() == [code]
    assert cloud.calls == []


def test_two_environments_cannot_share_an_object(cloud, project):
    project.commit({"orders": queue()}, THREE)
    project.reconcile("--env", "dev")
    assert project.reconcile("--env", "prod", status=1).codes() == ["conflict"]
    assert project.run("destroy", "--env", "prod", "--yes", "--format", "json").changes == []
    assert cloud.owners() == {"orders": "shop/dev"}


@pytest.mark.parametrize(("old", "top"), [("staging", "environments: {staging: {}}"), ("default", "")])
def test_a_renamed_environment_takes_over(cloud, project, old, top):
    project.commit({"orders": queue(), "emails": queue("emails")}, top)
    project.reconcile("--env", old)
    project.commit({"orders": queue()}, "environments: {qa: {}}")
    refused = project.reconcile("--env", "qa", status=1)
    assert (refused.codes(), refused.codes("warning")) == (["conflict", "owner_gone"], [])
    assert f"takes_over: [shop/{old}]" in refused.stderr

    project.commit({"orders": queue()}, f"environments: {{qa: {{takes_over: [shop/{old}]}}}}")
    assert project.reconcile("--env", "qa").changes == ["adopt orders", "delete emails"]
    assert project.run("destroy", "--env", old, "--yes", "--format", "json").changes == []
    assert cloud.owners() == {"orders": "shop/qa"}


def test_an_environment_that_is_still_declared_is_not_taken_over(cloud, project):
    project.commit(OWN_QUEUE, "environments: {dev: {}, qa: {takes_over: [shop/dev]}}")
    assert project.reconcile("--env", "qa", status=1).codes() == ["owner_still_declared"]


def test_a_preview_is_destroyed_after_its_glob_has_left(cloud, project):
    project.commit(OWN_QUEUE, THREE)
    project.reconcile("--env", "pr-1")
    project.reconcile("--env", "pr-2")
    project.commit(OWN_QUEUE, "environments: {dev: {}, prod: {}}")
    assert "`pr-*` has left" in project.plan("--env", "dev").stderr
    assert project.reconcile("--env", "pr-1", status=1).codes() == ["unknown_environment"]
    project.run("destroy", "--env", "pr-1", "--yes")
    assert cloud.owners() == {"orders-pr-2": "shop/pr-2"}


def test_protection_outlives_its_environment(cloud, project):
    project.commit(OWN_QUEUE, "environments: {dev: {}, prod: {deletion: protect}}")
    project.reconcile("--env", "prod")
    project.commit(OWN_QUEUE, "environments: {dev: {}}")
    project.run("destroy", "--env", "prod", "--yes", status=1)
    assert cloud.owners() == {"orders-prod": "shop/prod"}
    project.commit(OWN_QUEUE, "environments: {dev: {}}\nremoved: {orders: if_empty}")
    project.run("destroy", "--env", "prod", "--yes")
    assert cloud.owners() == {}
