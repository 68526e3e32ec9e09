from tests.support.memory.resources import (
    box,
    parameter,
    queue,
    queues,
)
from tests.support.resources import ref


def drift(project, *arguments, **options):
    return project.run("drift", "--format", "json", *arguments, **options)


def test_it_compares_with_the_applied_commit_and_never_writes(project, cloud, remote, tmp_path):
    applied = project.commit({"jobs": queue("jobs", delay_seconds=5), "mail": queue("mail")})
    project.reconcile()
    project.commit({"jobs": queue("jobs", delay_seconds=6), "pending": queue("pending")})
    project.git("push", "--quiet", "origin", "main")
    clone = remote.clone(tmp_path / "clone", "--depth=1")
    assert "No drift." in clone.run("drift", "--detailed-exitcode").stdout

    cloud.edit("jobs", delay_seconds=9)
    cloud.remove("mail")
    refs = remote.git("for-each-ref")
    cloud.clear()
    result = drift(clone, "--detailed-exitcode", status=2)
    assert (result.changes, result.document["head"]) == (["update jobs", "create mail"], applied)
    assert result.change("update", "jobs")["diff"] == {"delay_seconds": {"before": 9, "after": 5}}
    assert {change["reason"] for change in result.document["changes"]} == {"drift"}
    assert (result.document["diagnostics"], cloud.sent, remote.git("for-each-ref")) == ([], [], refs)
    assert f"Drift for shop/default in memory, against {applied[:7]}" in clone.run("drift").stdout
    assert "### Drift for `shop/default`" in clone.run("drift", "--format", "markdown").stdout


def test_without_a_bookmark_it_compares_with_head_and_says_so(project, cloud):
    project.commit(queues("jobs"))
    result = drift(project)
    assert (result.changes, result.codes("warning")) == (["create jobs"], ["no_bookmark"])


def test_it_follows_a_folder_that_moved_after_the_applied_commit(project, cloud):
    project.apply({"jobs": queue("jobs", delay_seconds=5)})
    (project.path / "infra").mkdir()
    project.git("mv", "gitstate.yaml", "infra")
    project.commit_files({})
    cloud.edit("jobs", delay_seconds=9)
    assert drift(project, "-C", "infra").changes == ["update jobs"]


def test_a_secret_or_parameter_that_the_job_lacks_is_no_drift(project, cloud, monkeypatch):
    resources = {
        "token": parameter("token", "${{ secrets.TOKEN }}", secure=True),
        "alerts": box("alerts", note="${{ parameters.title }}", uses=[ref("token")]),
    }
    project.commit(resources, "parameters: [title]")
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "first-value")
    project.reconcile("--set", "title=Shop")
    monkeypatch.delenv("GITSTATE_SECRET_TOKEN")
    result = drift(project, "--detailed-exitcode")
    assert (result.changes, result.codes("warning")) == ([], ["secret_missing"])

    cloud.edit("token", value="changed-by-hand")
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "first-value")
    result = drift(project)
    assert result.changes == ["update token"]
    assert "first-value" not in result.stdout
    assert "by-hand" not in result.stdout


def test_a_failed_read_is_an_error_and_not_a_clean_bill(project, cloud):
    project.apply(queues("jobs"))
    cloud.fail("read", "memory.queue")
    result = project.run("drift", status=1)
    assert "No drift" not in result.stdout
    assert "read of memory.queue failed" in result.stderr
