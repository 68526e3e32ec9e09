"""Each gets a short message with the cause and the remedy, exit status 1, and no call to a provider."""

import pytest

from tests.support.memory.resources import (
    queue,
    queues,
)
from tests.support.project import Project
from tests.support.resources import ref


def refused(project, cloud, *arguments):
    result = project.run(*arguments, status=1)
    assert (result.stdout, cloud.calls) == ("", [])
    assert len(result.stderr.splitlines()) <= 6
    return result.stderr


@pytest.mark.parametrize(
    ("span", "words"),
    [
        ("HEAD", "BASE..HEAD"),
        ("..HEAD", "BASE..HEAD"),
        ("a..b..c", "BASE..HEAD"),
        ("nope..HEAD", "`nope` names no commit"),
        ("HEAD~2..HEAD", "`HEAD~2` names no commit"),
        ("HEAD..HEAD~1", "`HEAD~1` names no commit"),
        (f"HEAD..{'0' * 40}", "names no commit"),
        ("HEAD..--output=x", "names no commit"),
    ],
)
def test_a_bad_range(project, cloud, span, words):
    project.commit(queues("jobs"))
    assert words in refused(project, cloud, "reconcile", span, "--yes")


@pytest.mark.parametrize(
    ("resources", "words"),
    [
        ("a: [", "gitstate.yaml:"),
        ({"a": queue("a") | {"type": "memory.queu"}}, "memory.queue"),
        ({"a": queue("a", tags={"b": ref("job")}), "jobs": queue("jobs")}, "`jobs`"),
        ({"a": queue("a", depends_on=["b"]), "b": queue("b", depends_on=["a"])}, "-> b (gitstate.yaml:25) -> a"),
    ],
)
def test_a_head_that_does_not_load(project, cloud, resources, words):
    project.commit(resources)
    assert words in refused(project, cloud, "reconcile", "--yes")


def test_no_repository_no_commit_and_no_config(project, cloud, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    assert "git init" in refused(Project(tmp_path), cloud, "reconcile", "--yes")
    assert "not a folder" in refused(project, cloud, "reconcile", "--yes", "-C", "nowhere")
    assert "no commits" in refused(project, cloud, "reconcile", "--yes")
    project.commit_files({"README": "no config"})
    assert "has no gitstate.yaml" in refused(project, cloud, "reconcile", "--yes")


@pytest.mark.parametrize(
    "arguments",
    [["--lock-timeout", "soon"], ["--set", "x"], ["--set", "x=1"], ["--parallelism=0"], ["--env", "A/b"]],
)
def test_a_bad_option(project, cloud, arguments):
    project.commit(queues("jobs"))
    assert arguments[-1].partition("=")[0] in refused(project, cloud, "reconcile", "--yes", *arguments)


def test_json_output_is_a_document_even_when_nothing_could_be_planned(project):
    project.commit("a: [")
    document = project.reconcile(status=1).document
    assert (document["format_version"], document["changes"]) == (1, [])
    assert (document["diagnostics"][0]["file"], document["diagnostics"][0]["commit"]) == (
        "gitstate.yaml",
        project.git("rev-parse", "HEAD"),
    )


def test_a_repository_that_gitpython_cannot_read(tmp_path, cloud):
    project = Project(tmp_path)
    project.git("init", "--quiet", "--object-format=sha256")
    project.commit(queues("jobs"))
    assert "sha256" in refused(project, cloud, "reconcile", "--yes")
