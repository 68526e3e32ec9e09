"""The `git` renderer, against repositories on disk."""

import os
import shutil

import pytest

from tests.render.configs import config, problems, refusal, render, statuses, text
from tests.support.memory.resources import queues
from tests.support.project import Project

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 1\n"


@pytest.fixture
def upstream(tmp_path):
    source = Project.init(tmp_path / "modules")
    source.commit_files({"jobs/module.yaml": {"resources": queues("one")}, "jobs/docs/a.md": "a", "LICENSE": "MIT"})
    source.git("tag", "--annotate", "--message=First", "v1")
    return source


def vendor(project, ref="v1", path="jobs", **more):
    recipe = {"git": "../modules", "ref": ref, "path": path}
    project.write({"gitstate.yaml": config({"vendor/jobs": recipe}, **more)})


def vendored(project):
    top = project.path / "vendor/jobs"
    return sorted(path.relative_to(top).as_posix() for path in top.rglob("*"))


def test_a_vendored_module_is_applied_and_upgraded(project, cloud, upstream):
    uses = {"modules": {"jobs": {"source": "./vendor/jobs"}}}
    vendor(project, **uses)
    render(project)
    project.commit_files({})
    assert project.reconcile().changes == ["create jobs.one"]
    upstream.commit_files({"jobs/module.yaml": {"resources": queues("two")}, "jobs/docs/a.md": None})
    upstream.git("tag", "1.10")
    project.write({"gitstate.yaml": text(project, "gitstate.yaml").replace('"v1"', "1.10")})
    assert problems(project) == ["target_stale"]
    render(project)
    project.commit_files({})
    assert project.reconcile().changes == ["create jobs.two", "delete jobs.one"]
    assert vendored(project) == ["module.yaml"]


@pytest.mark.parametrize("files", [{"extra.yaml": "a"}, {"docs/a.md": None}, {"docs/a.md": "b"}])
def test_added_removed_and_edited_files_count(project, upstream, files):
    vendor(project)
    render(project)
    project.commit_files({".gitignore": "*.log", "vendor/jobs/mine.log": "ignored"})
    assert problems(project) == []
    project.write({f"vendor/jobs/{name}": content for name, content in files.items()})
    assert problems(project) == ["target_edited"]
    render(project)
    assert project.git("status", "--porcelain") == "" and "mine.log" in vendored(project)


@pytest.mark.parametrize("length", [8, 40])
def test_a_commit_can_be_the_ref_and_a_file_the_path(project, upstream, length):
    first = upstream.git("rev-parse", "HEAD")
    upstream.commit_files({"LICENSE": "other"})
    vendor(project, first[:length], "LICENSE")
    render(project)
    assert text(project, "vendor/jobs") == "MIT" and first in text(project, "gitstate.rendered")


def test_a_moved_tag_is_refused(project, upstream):
    vendor(project)
    render(project)
    project.commit_files({})
    old, new = upstream.git("rev-parse", "HEAD"), upstream.commit_files({"jobs/docs/a.md": "b"})
    upstream.git("tag", "--force", "v1")
    for options in ([], ["--check"]):
        (problem,) = render(project, *options, status=1).document["diagnostics"]
        assert problem["code"] == "ref_moved" and old in problem["remedy"] and new in problem["remedy"]
    assert project.git("status", "--porcelain") == "" and problems(project) == []
    vendor(project, new)
    render(project)
    assert text(project, "vendor/jobs/docs/a.md") == "b"


def test_a_repository_out_of_reach_stops_only_what_needs_it(project, upstream):
    vendor(project)
    render(project)
    shutil.rmtree(upstream.path)
    assert problems(project) == [] and render(project).codes("warning") == ["fetch_failed"]
    assert render(project, "--check", status=1).codes() == ["fetch_failed"]
    vendor(project, "v2")
    assert render(project, status=1).codes() == ["fetch_failed"] and "module.yaml" in vendored(project)


def test_links_become_files_and_what_would_act_on_our_repository_is_left_out(project, upstream):
    (upstream.path / "jobs/LICENSE").symlink_to("../LICENSE")
    upstream.write({"jobs/run.sh": "true", "jobs/.gitattributes": "* filter=lfs", "jobs/.gitignore": "*.md"})
    (upstream.path / "jobs/run.sh").chmod(0o755)
    upstream.commit_files({"jobs/docs/gitstate.yaml": config({}, "example")})
    vendor(project, "main")
    render(project)
    assert vendored(project) == ["LICENSE", "docs", "docs/a.md", "module.yaml", "run.sh"]
    assert text(project, "vendor/jobs/LICENSE") == "MIT" and os.access(project.path / "vendor/jobs/run.sh", os.X_OK)


@pytest.mark.parametrize("kind", ["link", "submodule", "LFS"])
def test_what_a_commit_does_not_hold_is_refused(project, upstream, kind):
    if kind == "link":
        (upstream.path / "jobs/odd").symlink_to("../../project/gitstate.yaml")
    elif kind == "submodule":
        Project.init(upstream.path / "jobs/odd").commit_files({"a": "a"})
    upstream.commit_files({"jobs/odd": POINTER} if kind == "LFS" else {})
    result = refusal(project, {"vendor": {"git": upstream.path.as_uri(), "ref": "main"}})
    assert result.codes() == ["invalid_source"] and "jobs/odd" in result.stdout


@pytest.mark.parametrize(
    ("fields", "files", "code"),
    [
        ({"ref": "v9"}, {}, "fetch_failed"),
        ({"path": "nowhere"}, {}, "empty_output"),
        ({}, {".gitignore": "*.md"}, "target_ignored"),
        ({}, {"vendor/mine.txt": "mine"}, "target_exists"),
    ],
)
def test_other_refusals(project, upstream, fields, files, code):
    assert refusal(project, {"vendor": {"git": "../modules", "ref": "v1"} | fields}, files).codes() == [code]


def test_a_terraform_project_calls_a_vendored_module(project, upstream):
    upstream.commit_files({"queue/main.tf": 'resource "aws_sqs_queue" "this" {\n  name = "jobs"\n}\n'})
    vendor(project, "main", "queue")
    project.write({"main.tf": 'module "jobs" {\n  source = "./vendor/jobs"\n}\n'})
    assert problems(project) == ["target_missing"]
    render(project)
    assert "is valid: a Terraform project" in project.run("validate").stdout
    project.write({"vendor/jobs/more.tf": ""})
    assert project.run("tf", "plan", "--format", "json", status=1).codes() == ["target_edited"]


def test_inside_a_hook_our_repository_is_left_alone(project, upstream, monkeypatch):
    vendor(project)
    monkeypatch.setenv("GIT_DIR", str(project.path / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(project.path))
    assert statuses(render(project)) == {"vendor/jobs": "written"}
    assert project.git("count-objects").startswith("0 objects")
