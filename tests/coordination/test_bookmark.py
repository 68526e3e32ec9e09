import pytest

from tests.support.memory.resources import (
    box,
    queue,
    queue_names,
    queues,
)

BOOKMARK = "refs/gitstate/applied/shop/default"
RECORD = "refs/gitstate/runs/shop/default"


def bookmark(repository):
    return repository.git("for-each-ref", "--format=%(objectname)", BOOKMARK) or None


def test_it_moves_only_after_a_complete_run(project, cloud, remote):
    first = project.commit(queues("jobs"))
    project.plan()
    assert remote.git("for-each-ref") == ""
    project.git("push", "--quiet", "origin", "main")
    project.reconcile()
    cloud.fail("create", "memory.queue")
    project.apply(queues("jobs", "mail", "more"), status=1)
    cloud.heal()
    project.reconcile("--exclude", "more")
    assert (bookmark(remote), queue_names(cloud)) == (first, ["jobs", "mail"])
    project.git("push", "--quiet", "origin", "main")
    project.reconcile()
    assert bookmark(remote) == project.git("rev-parse", "HEAD")
    assert remote.git("for-each-ref", "--format=%(refname)", "refs/gitstate").split() == [BOOKMARK, RECORD]
    project.run("destroy", "--yes")
    assert remote.git("for-each-ref", "refs/gitstate") == project.git("for-each-ref", "refs/gitstate") == ""


def test_it_covers_an_amend_and_a_force_push_from_a_fresh_clone(project, cloud, remote, tmp_path):
    project.commit(queues("stays"))
    project.commit(queues("stays", "mistake"))
    project.git("push", "--quiet", "origin", "main")
    project.reconcile()
    project.git("reset", "--quiet", "--soft", "HEAD~1")
    project.commit(queues("stays", "meant"))
    project.git("push", "--quiet", "--force", "origin", "main")
    result = remote.clone(tmp_path / "clone", "--depth=1").reconcile()
    assert (result.changes, result.codes("warning")) == (["create meant", "delete mistake"], ["bookmark_diverged"])


def test_it_covers_a_history_that_was_rewritten_from_the_root(project, cloud):
    project.apply(queues("stays", "old"))
    project.git("checkout", "--quiet", "--orphan", "fresh")
    project.git("branch", "--delete", "--force", "main")
    assert project.apply(queues("stays")).changes == ["delete old"]


def test_it_covers_an_environment_that_lags_past_the_look_back(project, cloud):
    project.apply(queues("stays", "old"))
    for number in range(4):
        project.commit({"stays": queue("stays"), "new": queue("new", delay_seconds=number)})
    project.commit_files({"README": "unrelated"})
    result = project.reconcile("--lookback", "0")
    assert [(change["action"], change["reason"]) for change in result.document["changes"]] == [
        ("create", "history"),
        ("delete", "history"),
    ]


@pytest.mark.parametrize(
    ("options", "status", "names"),
    [([], 1, ["jobs", "mail"]), (["--stale", "skip"], 0, ["jobs", "mail"]), (["--stale", "apply"], 0, ["jobs"])],
)
def test_a_run_that_a_later_one_overtook_is_stale(project, cloud, options, status, names):
    project.commit({})
    project.commit(queues("jobs"))
    project.apply(queues("jobs", "mail"))
    project.reconcile("HEAD~2..HEAD~1", *options, status=status)
    assert queue_names(cloud) == names
    assert bookmark(project) == project.git("rev-parse", "HEAD" if len(names) == 2 else "HEAD~1")


def test_destroy_from_an_old_checkout_honours_the_newer_protection(project, cloud):
    project.commit(queues("jobs"))
    project.apply({"jobs": queue("jobs", deletion="protect")})
    project.git("checkout", "--quiet", "HEAD~1")
    assert project.run("destroy", "--yes", "--format", "json", status=1).codes() == ["protected"]


def test_status_shows_what_is_applied_and_pending_without_credentials(project, cloud, remote, monkeypatch):
    environments = "environments: {dev: {}, prod: {}, pr-*: {}}"
    named = {"jobs": queue("jobs-${{ environment }}")}
    first = project.commit(named, environments)
    project.reconcile("--env", "prod")
    project.reconcile("--env", "pr-7")
    second = project.commit(named | {"mail": queue("mail-${{ environment }}")}, environments)
    project.reconcile("--env", "pr-7")
    project.commit_files({"README": "unrelated"})
    cloud.clear()
    rows = project.run("status", "--format", "json").document["environments"]
    assert [(row["name"], row["state"], row["applied"], row["pending"], row["lock"]) for row in rows] == [
        ("dev", "unknown", None, [], None),
        ("prod", "pending", first, [{"commit": second, "subject": "Change config"}], None),
        ("pr-7", "applied", second, [], None),
    ]
    assert project.run("status", "--env", "prod").stdout.splitlines() == [
        "shop/prod: 1 commit pending",
        f"  applied  {first[:7]}",
        f"  pending  {second[:7]} Change config",
        "  lock     free",
    ]
    assert cloud.calls == []


@pytest.mark.parametrize(
    ("command", "resources"),
    [("destroy", {"data": box("data", size=0)}), ("reconcile", {}), ("reconcile", {"data": box("data", size=1)})],
)
def test_a_branch_that_lacks_the_applied_protection_does_not_lift_it(project, cloud, command, resources):
    project.commit({"data": box("data", size=0)})
    project.git("branch", "older")
    project.apply({"data": box("data", deletion="protect")})
    project.git("switch", "--quiet", "older")
    project.commit_files({"README": "its own commit"})
    project.commit(resources)
    project.git("branch", "--delete", "--force", "main")
    result = project.run(command, "--yes", "--format", "json", status=1)
    assert (result.codes(), result.codes("warning")) == (["protected"], ["bookmark_diverged"])


def test_a_reverse_range_that_the_bookmark_has_passed_is_stale(project, cloud):
    for names in (["a"], ["a", "b"], ["a", "b", "c"]):
        project.apply(queues(*names))
    assert project.plan("HEAD~1..HEAD~2", status=1).codes() == ["stale"]


def test_status_counts_a_revert_as_pending(project, cloud):
    project.apply(queues("jobs"))
    project.commit(queues("jobs", "brief"))
    project.commit(queues("jobs"))
    assert "2 commits pending" in project.run("status").stdout


def test_going_back_to_an_old_removed_entry_does_not_lift_a_newer_protection(project, cloud):
    project.apply(queues("jobs"))
    project.apply({}, "removed: {jobs: force}")
    project.apply({"jobs": queue("jobs", deletion="protect")})
    assert project.reconcile("HEAD..HEAD~1", status=1).codes() == ["protected"]
    project.git("switch", "--quiet", "--create", "older", "HEAD~1")
    project.commit_files({"README": "its own commit"})
    assert project.reconcile("main..older", status=1).codes() == ["protected"]


def test_a_bookmark_that_the_remote_refuses_is_only_a_warning(project, cloud, remote):
    remote.write({"hooks/pre-receive": "#!/bin/sh\n! grep -q refs/gitstate/applied\n"})
    (remote.path / "hooks/pre-receive").chmod(0o755)
    head = project.commit(queues("jobs"))
    project.git("push", "--quiet", "origin", "main")
    assert project.reconcile().codes("warning") == ["bookmark_not_moved"]
    assert (queue_names(cloud), bookmark(remote)) == (["jobs"], None)
    assert project.run("status", "--format", "json").document["environments"][0]["applied"] == head


def test_it_does_not_move_past_a_delete_that_a_failed_read_skipped(project, cloud):
    project.apply(queues("stays"))
    project.commit({"brief": box("brief"), **queues("stays")})
    project.reconcile("--exclude", "stays")
    project.git("update-ref", "-d", "refs/gitstate/runs/shop/default")  # with that run on record, the read is an error
    project.commit(queues("stays"))
    project.commit(queues("stays", "new"))
    cloud.fail("read", "memory.box")
    assert project.reconcile("--lookback", "0").codes("warning") == ["unreadable"]
    cloud.heal()
    assert project.reconcile("--lookback", "0").changes == ["delete brief"]
