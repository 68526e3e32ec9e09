import json

from tests.support.project import HEADER
from tests.support.resources import declaration, queue, queues, subnet, vpc


def log(project, address, *arguments, **options):
    """Each event, oldest first, as (commit, event, {what: (before, after)})."""
    commits = project.run("log", address, *arguments, "--format", "json", **options).document["commits"]
    return [
        (c["commit"], c["event"], {n: (d["before"], d["after"]) for n, d in (c["settings"] | c["diff"]).items()})
        for c in reversed(commits)
    ]


def test_one_object_through_renames_moves_keys_and_removal(project):
    moved = "infra/gitstate.yaml"
    made = project.commit({"jobs": queue("jobs", delay_seconds=1)})
    project.commit({"jobs": queue("jobs", delay_seconds="1")} | queues("other"))
    renamed = project.commit({"work": queue("jobs", delay_seconds=1), "jobs": queue("newcomer")})
    project.commit_files({"gitstate.yaml": "["})
    rekeyed = project.commit({"work": queue("work", delay_seconds=2, deletion="keep")})
    module = {"resources": {"main": queue("work", delay_seconds=2, deletion="keep")}}
    project.write({"gitstate.yaml": None, "infra/q/module.yaml": module})
    relocated = project.commit("", "modules: {q: {source: ./q}}", path=moved)
    module["resources"]["main"]["properties"] = {}
    edited = project.commit_files({"infra/q/module.yaml": module})
    removed = project.commit("", path=moved)
    back = project.commit({"again": queue("work")}, path=moved)
    expected = [
        (made, "added", {"delay_seconds": (None, 1)}),
        (renamed, "changed", {"address": ("jobs", "work")}),
        (
            rekeyed,
            "changed",
            {"key": ({"name": "jobs"}, {"name": "work"}), "deletion": ("if_empty", "keep"), "delay_seconds": (1, 2)},
        ),
        (relocated, "changed", {"address": ("work", "q.main"), "file": ("gitstate.yaml", "infra/q/module.yaml")}),
        (edited, "changed", {"delay_seconds": (2, None)}),
        (removed, "removed", {}),
        (back, "added", {}),
    ]
    assert log(project, "again", folder="infra") == log(project, "work", folder="infra") == expected
    assert log(project, "again", "--lookback", 3, folder="infra") == expected[-3:]
    assert [event[:2] for event in log(project, "jobs", folder="infra")] == [(renamed, "added"), (rekeyed, "removed")]
    assert "members: q.main" in project.run("log", "q", folder="infra", status=1).stderr
    assert "Did you mean `work`" in project.run("log", "wrok", folder="infra", status=1).stderr


def test_a_branch_keeps_its_author_whose_text_is_inert(project, monkeypatch):
    made = project.commit({"net": vpc("a"), "spare": vpc("b"), "web": subnet("web")})
    project.commit({"main": vpc("a"), "spare": vpc("b"), "web": subnet("web", "main")})
    project.git("switch", "--quiet", "--create", "branch")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_AUTHOR_NAME", "a\x1b[2Jb\u202e")
        patch.setenv("GIT_AUTHOR_DATE", "2024-02-03T04:05:06+01:00")
        text = (project.path / "gitstate.yaml").read_text().replace("resources.main", "resources.spare")
        repointed = project.commit_files({"gitstate.yaml": text}, "Move\x1b]0;x\x07 it")
    project.git("switch", "--quiet", "main")
    project.commit_files({"gitstate.yaml": "# moved on\n" + (project.path / "gitstate.yaml").read_text()})
    project.git("merge", "--quiet", "--no-edit", "branch")
    first, second = log(project, "web")
    assert first[0] == made
    assert second == (repointed, "changed", {"vpc_id": ("\u2039main.id\u203a", "\u2039spare.id\u203a")})
    heading = project.run("log", "web").stdout.split("\n")[0]
    assert heading == rf"{repointed[:7]}  2024-02-03  a\x1b[2Jb\u202e  Move\x1b]0;x\x07 it"


def test_a_value_that_was_ever_sensitive_is_hidden(project, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_KEY", "hunter-three")
    for kind, value in (("String", "hunter-one"), ("SecureString", "hunter-two"), ("String", "${{ secrets.KEY }}")):
        parameter = declaration("aws.ssm_parameter", {"name": "/key"}, {"type": kind, "value": value}, {})
        project.commit_files({"gitstate.yaml": HEADER + f"resources: {json.dumps({'key': parameter})}"})
    assert [event[2]["value"] for event in log(project, "key")] == [(None, None)] * 3
    text = project.run("log", "key").stdout
    assert text.count("value: (sensitive)") == 3 and "hunter" not in text
