from gitstate.sdk import ProviderError
from tests.support.memory.provider import Kind, Net
from tests.support.memory.resources import (
    bin_,
    net,
    node,
    part,
    queue,
    queue_names,
    queues,
    stack,
)
from tests.support.resources import OURS, ref


def leave_behind(project, before, after):
    """Apply both, the second with no sight of the first."""
    project.apply(before)
    project.commit(after)
    project.commit(after, "# and a later commit")
    project.lose_refs()
    assert "delete" not in project.reconcile("--lookback", "0").stdout


def orphans(project, *arguments, **options):
    return project.run("orphans", "--format", "json", *arguments, **options)


def test_it_finds_what_the_look_back_misses_and_deletes_only_that_in_order(project, cloud):
    project.apply(stack())
    for number in range(53):
        project.commit({"jobs": queue("jobs", delay_seconds=number)})
    project.lose_refs()
    assert project.reconcile("--lookback", "50").changes == ["update jobs"]
    applied = project.git("rev-parse", "HEAD")
    project.commit({"jobs": queue("jobs"), "new": queue("new")})
    cloud.plant("memory.queue", {"name": "copy"}, {}, OURS)
    cloud.plant("memory.queue", {"name": "theirs"}, {}, "other/default", stranger=True)
    cloud.clear()

    listed = orphans(project, "--detailed-exitcode", status=2)
    assert listed.changes == ["delete server", "delete web", "delete firewall", "delete net"]
    assert [(item["type"], item["key"]) for item in listed.document["undeclared"]] == [
        ("memory.queue", {"name": "copy"})
    ]
    assert listed.document["complete"] is True
    assert orphans(project, "--delete", status=1).codes() == ["approval_required"]
    assert cloud.sent == []

    assert orphans(project, "--delete", "--yes").changes == listed.changes
    assert ([name for _, name, _ in cloud.inventory()], cloud.breaches) == (["copy", "jobs", "theirs"], [])
    assert project.git("rev-parse", f"refs/gitstate/applied/{OURS}") == applied
    assert "name=copy" in project.run("orphans", "--detailed-exitcode", status=2).stdout


def test_the_usual_guards_hold(project, cloud):
    old = {"safe": queue("safe", deletion="protect"), "files": bin_("files"), "kept": queue("kept", deletion="keep")}
    leave_behind(project, old | queues("jobs", "plain"), queues("jobs"))
    cloud.named("files").data = 1
    cloud.clear()
    assert sorted(orphans(project, "--delete", "--yes", status=1).codes()) == ["holds_data", "protected"]
    assert cloud.sent == []
    result = orphans(project, "--delete", "--yes", "--exclude", "safe", "--exclude", "files")
    assert (result.changes, result.document["undeclared"]) == (["release kept", "delete plain"], [])
    assert queue_names(cloud) == ["jobs", "kept", "safe"]


def test_many_at_once_are_a_mass_delete(project, cloud):
    leave_behind(project, queues("jobs", *"abcdefghij"), queues("jobs"))
    assert orphans(project, "--delete", "--yes", status=1).codes() == ["mass_delete"]
    orphans(project, "--delete", "--yes", "--allow-mass-delete")
    assert queue_names(cloud) == ["jobs"]


def test_what_is_applied_is_no_orphan_from_a_later_commit_or_an_earlier_one(project, cloud):
    project.apply(queues("jobs"))
    project.apply(queues("jobs", "mail"))
    project.commit(queues("jobs"))
    result = orphans(project, "--delete", "--yes")
    assert (result.changes, result.codes("warning"), result.document["undeclared"]) == ([], ["not_an_orphan"], [])
    project.git("checkout", "--quiet", "-b", "branch", "HEAD~2")
    assert orphans(project, "--delete", "--yes", status=1).codes() == ["stale"]
    assert queue_names(cloud) == ["jobs", "mail"]


def test_what_a_survivor_still_uses_stays_until_a_reconcile_moves_it(project, cloud):
    project.commit(stack(), "lock: none")
    project.reconcile()
    project.commit(
        stack(firewall=None, other=part("other"), server=node("server", "web", uses=[ref("other")])), "lock: none"
    )
    cloud.clear()
    result = orphans(project, "--delete", "--yes")
    assert (result.changes, result.codes("warning"), cloud.sent) == ([], ["no_bookmark", "not_an_orphan"], [])


def test_a_type_that_cannot_be_listed_makes_the_result_incomplete(project, cloud):
    leave_behind(project, queues("jobs", "mail") | {"net": net("shop")}, queues("jobs"))
    cloud.fail("read", "memory.bin")
    result = orphans(project)
    assert (sorted(result.changes), result.document["complete"]) == (["delete mail", "delete net"], False)
    assert result.codes("warning") == ["scan_incomplete"]
    text = project.run("orphans")
    assert "incomplete" in text.stdout
    assert "read of memory.bin failed" in text.stderr
    orphans(project, "--delete", "--yes")
    assert orphans(project, "--detailed-exitcode", status=1).changes == []


def test_a_declared_object_that_cannot_be_read_is_not_called_undeclared(project, cloud, monkeypatch):
    def find_only_marks(self, queries):
        if any("note" in query.wanted for query in queries):
            raise ProviderError("reading a note is denied")
        return Kind.find(self, queries)

    leave_behind(project, queues("jobs") | {"net": net("shop", note="declared")}, queues("jobs"))
    monkeypatch.setattr(Net, "find", find_only_marks)
    document = orphans(project).document
    assert (document["changes"], document["undeclared"], document["complete"]) == ([], [], False)
