import json

import pytest

from gitstate.coordination import records
from tests.support.memory.resources import bin_, box, lookup, queue, queue_names, queues
from tests.support.resources import ref

RECORD = "refs/gitstate/runs/shop/default"
BOOKMARK = "refs/gitstate/applied/shop/default"


def push(project, *more):
    project.git("push", "--quiet", "origin", *(more or ["main"]))


def record(repository):
    return json.loads(repository.git("log", "--format=%B", RECORD))


def fail(project, cloud, resources, *arguments):
    """Commit, and run until everything but a box is made."""
    commit = project.commit(resources | {"late": box("late")})
    cloud.fail("create", "memory.box")
    project.reconcile(*arguments, status=1)
    cloud.heal()
    return commit


def rewrite(project, resources):
    project.git("reset", "--quiet", "--soft", "HEAD~1")
    return project.commit(resources)


def test_the_record_comes_before_the_first_write_and_uploads_no_file(project, cloud, remote):
    project.write({".git/hooks/pre-push": "#!/bin/sh\ntouch hooked\n"})
    (project.path / ".git/hooks/pre-push").chmod(0o755)
    first = project.commit(queues("jobs"))
    project.reconcile()
    second = fail(project, cloud, queues("jobs"))
    assert (record(remote)["applied"], record(remote)["attempted"]) == (first, [second])
    assert project.run("status", "--format", "json").document["environments"][0]["attempted"] == [second]
    assert "blob" not in remote.git("cat-file", "--batch-all-objects", "--batch-check")
    assert remote.git("rev-list", "--all", "--count") == "1"
    assert not (project.path / "hooked").exists()


def test_a_tracking_branch_does_not_show_that_the_remote_has_a_commit(project, cloud, remote):
    project.commit(queues("jobs"))
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.reconcile()
    assert remote.git("for-each-ref", "--format=%(refname)") == RECORD


def test_a_record_that_cannot_be_written_stops_the_run(project, cloud, remote):
    remote.write({"hooks/pre-receive": "#!/bin/sh\n! grep -q refs/gitstate/runs\n"})
    (remote.path / "hooks/pre-receive").chmod(0o755)
    assert (project.apply(queues("jobs"), status=1).codes(), queue_names(cloud)) == (["push_refused"], [])


def test_what_a_failed_run_made_is_removed_after_an_amend_and_a_collection(project, cloud):
    project.apply(queues("jobs"))
    fail(project, cloud, queues("jobs", "tpyo"))
    rewrite(project, queues("jobs", "typo"))
    project.git("update-ref", "-d", "ORIG_HEAD")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "--quiet", "--prune=now")
    assert project.reconcile("--lookback", "0").changes == ["create typo", "delete tpyo"]
    assert project.git("for-each-ref", "--format=%(refname)", "refs/gitstate").split() == [BOOKMARK, RECORD]


def test_a_pushed_attempt_reaches_a_shallow_clone_after_a_force_push(project, cloud, remote, tmp_path):
    project.commit(queues("jobs"))
    project.commit(queues("jobs", "tpyo") | {"late": box("late")})
    push(project)
    project.reconcile("--exclude", "late")
    rewrite(project, queues("jobs"))
    push(project, "--force", "main")
    remote.git("gc", "--quiet", "--prune=now")
    assert remote.clone(tmp_path / "clone", "--depth=1").reconcile().changes == ["delete tpyo"]


def test_an_attempted_protection_outlives_its_amend(project, cloud):
    project.apply(queues("jobs", "mail"))
    fail(project, cloud, queues("jobs") | {"mail": queue("mail", deletion="protect")})
    rewrite(project, queues("jobs"))
    assert project.reconcile(status=1).codes() == ["protected"]


@pytest.mark.parametrize("way", ["push", "forget", "insist"])
def test_a_commit_that_was_never_pushed_stops_other_clones(project, cloud, remote, tmp_path, way):
    project.commit(queues("jobs"))
    push(project)
    clone = remote.clone(tmp_path / "clone")
    project.apply(queues("jobs", "mail"))
    clone.commit(queues("jobs", "more"))
    assert clone.reconcile("--stale", "skip", status=1).codes() == ["commit_unseen"]
    assert clone.run("drift", "--format", "json", status=1).codes() == ["commit_unseen"]
    assert queue_names(cloud) == ["jobs", "mail"]
    if way == "push":
        push(project)
        assert clone.reconcile(status=1).codes() == ["other_branch"]
    else:
        if way == "forget":
            clone.run("forget", "shop/default")
        assert clone.reconcile(*(["--stale", "apply"] if way == "insist" else [])).changes == ["create more"]


def test_an_older_job_is_stale_after_a_newer_one_failed(project, cloud):
    project.apply(queues("jobs", "mail"))
    project.commit(queues("jobs"))
    fail(project, cloud, queues("jobs", "mail"))
    assert project.reconcile("HEAD~2..HEAD~1", "--stale", "skip").codes("warning") == ["stale"]
    assert project.reconcile("HEAD..HEAD~1").changes == ["delete mail"]


def test_attempts_in_one_line_do_not_pile_up(project, cloud, monkeypatch):
    monkeypatch.setattr(records, "_MOST_ATTEMPTED", 2)
    project.apply(queues("jobs"))
    amended = fail(project, cloud, queues("jobs", "tpyo"))
    project.git("reset", "--quiet", "--hard", "HEAD~1")
    commits = [fail(project, cloud, queues("jobs", name)) for name in "abc"]
    assert record(project)["attempted"] == [commits[2], commits[1], amended]


def test_a_client_that_moves_only_the_bookmark_is_believed(project, cloud):
    project.apply(queues("jobs"))
    attempted = fail(project, cloud, queues("jobs", "tpyo"))
    amended = rewrite(project, queues("jobs"))
    project.git("update-ref", BOOKMARK, amended)
    (status,) = project.run("status", "--format", "json").document["environments"]
    assert (status["applied"], status["attempted"]) == (amended, [attempted])
    assert project.reconcile().changes == ["delete tpyo"]
    project.git("update-ref", "-d", BOOKMARK)
    assert project.run("status", "--format", "json").document["environments"][0]["applied"] is None


def test_a_record_of_a_later_format_is_refused_until_it_is_forgotten(project, cloud):
    project.commit(queues("jobs"))
    later = project.git("commit-tree", "-m", '{"format_version": 2}', project.git("rev-parse", "HEAD^{tree}"))
    project.git("update-ref", RECORD, later)
    assert project.reconcile(status=1).codes() == ["record_unreadable"]
    project.run("forget", "shop/default")
    assert project.reconcile().changes == ["create jobs"]


def test_a_fork_asks_the_other_remotes_and_survives_a_dead_one(project, cloud, remote, tmp_path):
    project.commit(queues("jobs", "mail"))
    push(project)
    developer = remote.clone(tmp_path / "fork.git", "--bare").clone(tmp_path / "developer")
    developer.git("remote", "add", "upstream", remote.path.as_uri())
    developer.git("remote", "add", "dead", (tmp_path / "nowhere").as_uri())
    project.commit(queues("jobs"))
    push(project)
    project.reconcile()
    result = developer.reconcile(status=1)
    assert (result.codes(), result.codes("warning")) == (["stale"], ["remote_not_asked"])


def test_another_remotes_record_stops_counting_once_a_run_has_seen_to_it(project, cloud, remote, tmp_path):
    zone = cloud.plant("memory.box", {"name": "zone"}, {"note": ""})
    shared = queues("jobs") | {"zone": lookup("box", name="zone")}
    project.commit(shared | {"www": {"type": "memory.pin", "key": {"name": "www", "parent": ref("zone")}}})
    push(project)
    project.reconcile()
    fork = remote.clone(tmp_path / "fork.git", "--bare").clone(tmp_path / "developer")
    fork.git("remote", "add", "upstream", remote.path.as_uri())
    assert fork.apply(shared).changes == ["delete www"]
    cloud.plant("memory.pin", {"name": "www", "parent": zone.id}, {"note": ""})
    assert fork.apply(shared | queues("mail")).changes == ["create mail"]
    fork.git("remote", "set-url", "upstream", (tmp_path / "down").as_uri())
    fork.reconcile()
    fork.git("remote", "set-url", "upstream", remote.path.as_uri())
    assert fork.reconcile().changes == []


@pytest.mark.parametrize(("top", "changes"), [("", ["delete files"]), ("removed: {files: keep}", [])])
def test_what_a_run_created_and_never_marked_goes_with_its_block(project, cloud, top, changes):
    project.apply(queues("jobs"))
    cloud.fail("mark", "memory.bin")
    project.apply(queues("jobs") | {"files": bin_("files")}, status=1)
    cloud.heal()
    assert cloud.named("files").owner is None
    assert project.apply(queues("jobs"), top).changes == changes


def test_a_blank_object_that_no_unfinished_run_declared_stays(project, cloud):
    project.apply(queues("jobs"))
    project.commit(queues("jobs") | {"files": bin_("files")})
    cloud.plant("memory.bin", {"name": "files"}, {"note": ""})
    assert project.apply(queues("jobs")).changes == []


def test_the_clones_own_record_moves_to_its_first_remote(project, cloud, tmp_path):
    project.apply(queues("jobs"))
    project.apply(queues("jobs", "tpyo"))
    project.git("init", "--quiet", "--bare", str(tmp_path / "new.git"))
    project.git("remote", "add", "origin", str(tmp_path / "new.git"))
    rewrite(project, queues("jobs"))
    assert project.reconcile().changes == ["delete tpyo"]
    assert project.git("for-each-ref", RECORD, BOOKMARK) == ""


@pytest.mark.parametrize("top", ["", "lock: none"])
def test_with_no_record_all_history_is_read_unless_it_is_bounded(project, cloud, monkeypatch, tmp_path, top):
    monkeypatch.setattr("gitstate.cli.planning.LOOKBACK", 1)
    project.apply(queues("jobs", "old"), top)
    project.lose_refs()
    for number in range(4):
        project.commit({"jobs": queue("jobs", delay_seconds=number)}, top)
    assert project.plan("--lookback", "1").changes == ["update jobs"]
    project.run("plan", "HEAD~1..HEAD", "--out", tmp_path / "plan")
    applied = project.run("apply", tmp_path / "plan", "--yes", "--format", "json")
    assert applied.changes == ["update jobs", "delete old"]


class TestBranches:
    @pytest.fixture
    def behind(self, project, cloud):
        """`feature` is checked out, and lacks main's applied commit."""
        project.apply(queues("jobs"))
        project.git("branch", "feature")
        project.apply(queues("jobs", "orders"))
        project.git("switch", "--quiet", "feature")
        project.commit_files({"README": "a typo"})

    def test_a_head_that_lacks_what_a_branch_holds_is_refused_unless_the_range_says_so(self, project, behind):
        assert project.reconcile("--stale", "skip", status=1).codes() == ["other_branch"]
        assert project.plan("main...feature").changes == []
        assert project.run("plan", "--format", "json").codes("warning") == ["bookmark_diverged"]
        assert project.reconcile("main..feature").changes == ["delete orders"]

    def test_taking_over_from_an_old_branch_is_refused_too(self, project, cloud, behind):
        project.commit(queues("jobs"), "takes_over: [shop/default]", project.header.replace("shop", "store"))
        assert project.reconcile(status=1).codes() == ["other_branch"]

    def test_a_squash_of_an_applied_branch_follows_it(self, project, cloud):
        project.apply(queues("jobs"))
        project.git("switch", "--quiet", "--create", "feature")
        project.apply(queues("jobs", "draft"))
        project.commit(queues("jobs", "final"))
        project.git("switch", "--quiet", "main")
        project.commit_files({"README": "meanwhile"})
        project.git("merge", "--quiet", "--squash", "feature")
        project.commit_files({})
        assert project.apply(queues("jobs", "later")).changes == ["create later", "delete draft"]

    def test_an_amend_may_run_before_its_force_push_but_a_reset_may_not(self, project, cloud, remote):
        project.commit(queues("jobs"))
        project.commit(queues("jobs", "tpyo"))
        push(project)
        project.reconcile()
        project.write({"gitstate.yaml": (project.path / "gitstate.yaml").read_text().replace("tpyo", "typo")})
        project.git("commit", "--quiet", "--all", "--amend", "--no-edit")
        assert project.reconcile().changes == ["create typo", "delete tpyo"]
        push(project, "--force", "main")
        rewrite(project, queues("jobs", "other"))
        assert project.reconcile(status=1).codes() == ["other_branch"]

    @pytest.mark.parametrize("span", ["HEAD~1..main", "main~1..HEAD", "main...HEAD"])
    def test_a_name_that_a_tag_and_a_branch_share_is_an_error(self, project, cloud, span):
        project.commit(queues("jobs"))
        project.git("tag", "main")
        project.commit(queues("jobs", "mail"))
        assert "ambiguous" in project.plan(span, status=1).stderr
        assert len(project.plan(span.replace("main", "heads/main")).changes) == 2
