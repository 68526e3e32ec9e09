import pytest

from tests.support.memory import provider
from tests.support.memory.resources import queue_names, queues

OTHER = "999"


def header(settings):
    return f"version: 1\nproject: shop\nproviders:\n  memory: {{{settings}}}\n"


@pytest.fixture
def switch(project, cloud, monkeypatch):
    """Applies two queues. Then the function makes the same profile lead to another account."""
    monkeypatch.setitem(provider.PROFILES, "mine", provider.ACCOUNT)
    project.apply(queues("jobs", "mail"), header=header("profile: mine"))
    return lambda: monkeypatch.setitem(provider.PROFILES, "mine", OTHER)


@pytest.mark.parametrize("command", [["reconcile", "--yes"], ["destroy", "--yes"], ["drift"]])
@pytest.mark.parametrize("has_record", [True, False])
def test_other_credentials_are_refused(project, cloud, switch, command, has_record):
    if not has_record:
        project.git("update-ref", "-d", "refs/gitstate/runs/shop/default")
    refs = project.git("for-each-ref")
    switch()
    assert project.run(*command, "--format", "json", status=1).codes() == ["scope_changed"]
    assert (queue_names(cloud.at(OTHER)), project.git("for-each-ref")) == ([], refs)


@pytest.mark.parametrize("settings", ["profile: mine, default_tags: {a: b}", "profile: mine, region: west"])
def test_an_edit_to_the_provider_does_not_excuse_them(project, cloud, switch, settings):
    switch()
    assert project.apply(queues("jobs", "mail"), header=header(settings), status=1).codes() == ["scope_changed"]


def test_a_pin_moves_the_project_on_purpose(project, cloud, switch):
    switch()
    assert f'`account: "{OTHER}"`' in project.reconcile(status=1).stderr
    project.apply(queues("jobs", "mail"), header=header(f"profile: mine, account: '{OTHER}'"))
    assert queue_names(cloud.at(OTHER)) == ["jobs", "mail"]


def test_a_commit_may_move_the_provider(project, cloud, switch):
    project.commit(queues("jobs", "mail"), header=header("profile: mine, region: west"))
    project.reconcile("--allow-mass-delete")
    assert (queue_names(cloud), queue_names(cloud.at(f"{provider.ACCOUNT}/west"))) == ([], ["jobs", "mail"])
    assert project.reconcile("HEAD..HEAD").changes == []


def test_the_core_enforces_a_pin_that_the_provider_ignores(project, cloud, monkeypatch):
    careless = classmethod(lambda cls, settings, runtime: provider.MemoryConnection(cloud))
    monkeypatch.setattr(provider.MemoryProvider, "connect", careless)
    result = project.apply(queues("jobs"), header=header(f"account: '{OTHER}'"), status=1)
    assert (result.codes(), queue_names(cloud)) == (["connection"], [])


def test_drift_works_after_a_move_that_failed(project, cloud, switch):
    project.commit(queues("jobs", "mail"), header=header("profile: mine, region: west"))
    cloud.at(f"{provider.ACCOUNT}/west").fail("create", "memory.queue")
    project.reconcile("--allow-mass-delete", status=1)
    assert project.run("drift", "--format", "json").codes("warning") == ["run_unfinished"]
    switch()
    assert project.run("drift", "--format", "json", status=1).codes() == ["scope_changed"]
