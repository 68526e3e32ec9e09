from dataclasses import replace

from gitstate.sdk import Field
from tests.support.memory.provider import TEXT, Box, Kind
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


def test_a_secret_that_the_job_lacks_is_not_compared(project, cloud, monkeypatch):
    resources = {
        "token": parameter("token", "${{ secrets.TOKEN }}", secure=True),
        "alerts": box("alerts", note="${{ parameters.title }}", uses=[ref("token")]),
    }
    project.commit(resources, "parameters: [title]")
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "first-value")
    project.reconcile("--set", "title=Shop")
    monkeypatch.delenv("GITSTATE_SECRET_TOKEN")
    result = drift(project, "--detailed-exitcode", "--set", "title=Shop", status=1)
    assert (result.changes, result.codes("warning"), result.document["complete"]) == ([], ["secret_missing"], False)
    assert result.document["not_compared"] == [{"address": "token", "cause": "secret_missing", "properties": ["value"]}]
    for output in ("text", "markdown"):
        shown = project.run("drift", "--format", output).stdout
        assert "No drift" not in shown and "token  value: a secret is not set" in shown

    cloud.edit("token", value="changed-by-hand")
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "first-value")
    result = drift(project)
    assert result.changes == ["update token"]
    assert "first-value" not in result.stdout
    assert "by-hand" not in result.stdout


def not_compared(project, *arguments, status):
    listed = drift(project, "--detailed-exitcode", *arguments, status=status).document["not_compared"]
    return [(each["address"], each["cause"], *each["properties"]) for each in listed]


def test_what_is_excluded_or_withheld_is_not_compared(project, cloud, monkeypatch):
    project.apply({"jobs": queue("jobs"), "app": box("app", note="x", uses=[ref("jobs")]), "mail": queue("mail")})
    assert not_compared(project, "--exclude", "jobs", status=1) == [("jobs", "excluded"), ("app", "excluded")]
    monkeypatch.setattr(Box, "_live", lambda *args: replace(Kind._live(*args), withheld=frozenset(["note", "size"])))
    assert not_compared(project, status=1) == [("app", "withheld", "note")]
    cloud.remove("mail")
    assert not_compared(project, status=2) == [("app", "withheld", "note")]


def test_a_write_only_value_is_named_and_fails_nothing(project, cloud, monkeypatch):
    fields = {"pin": Field(TEXT, "", sent_with="note")}
    monkeypatch.setattr(Box, "properties", Box.properties | fields)
    project.apply({"app": box("app", note="1", pin="1234")})
    assert not_compared(project, status=0) == [("app", "write_only", "pin")]
    assert "app  pin: write-only" in project.run("drift").stdout


def test_a_failed_read_is_an_error_and_not_a_clean_bill(project, cloud):
    project.apply(queues("jobs"))
    cloud.fail("read", "memory.queue")
    result = project.run("drift", status=1)
    assert "No drift" not in result.stdout
    assert "read of memory.queue failed" in result.stderr


def test_an_unset_parameter_is_a_gap_until_it_is_set_or_skipped(project, cloud):
    resources = {
        "app": box("app", note="${{ parameters.image }}-${{ parameters.build }}"),
        "jobs": queue("jobs", delay_seconds=5, tags={"Image": "${{ parameters.image }}", "Team": "shop"}),
        "mail": queue("mail", tags={"Build": "${{ parameters.build }}"}) | {"ignore": ["tags.Build"]},
    }
    project.commit(resources, "parameters: [image, build]")
    project.reconcile("--set", "image=v1", "--set", "build=7")
    assert not_compared(project, status=1) == [("app", "parameter_unset", "note"), ("jobs", "parameter_unset", "tags")]
    for output in ("text", "markdown"):
        shown = project.run("drift", "--format", output)
        assert "No drift" not in shown.stdout and "INCOMPLETE" in shown.stdout
        assert "--skip-parameter image" in shown.stderr

    image, build = ("--skip-parameter", "image"), ("--skip-parameter", "build")
    partly = [("app", "parameter_unset", "note"), ("jobs", "parameter_skipped", "tags")]
    assert not_compared(project, *image, status=1) == partly
    assert [cause for _, cause, _ in not_compared(project, *image, *build, status=0)] == ["parameter_skipped"] * 2
    assert drift(project, *image, *build).codes("warning") == []
    assert not_compared(project, "--set", "image=v1", "--set", "build=7", status=0) == []
    assert drift(project, "--set", "image=v2", *build).changes == ["update jobs"]
    assert drift(project, "--skip-parameter", "imag", status=1).codes() == ["unknown_parameter"]
    cloud.edit("jobs", delay_seconds=9)
    assert drift(project, *image, *build).changes == ["update jobs"]


def test_a_lookup_that_finds_nothing_is_a_gap(project, cloud):
    project.apply(queues("jobs", "mail"))
    project.apply(queues("mail") | {"jobs": queue("jobs") | {"lookup": True, "properties": None}})
    cloud.remove("jobs")
    assert not_compared(project, status=1) == [("jobs", "unreadable")]
    shown = project.run("drift", "--format", "markdown", status=1).stdout
    assert "No drift" not in shown and "Refused" not in shown
