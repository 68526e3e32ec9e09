"""The shipped hook's command, from the root of a repository that has several projects."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.render.configs import config, python, render
from tests.support.project import Project

HOOKS = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
(COMMAND,) = [hook["entry"].split()[1:] for hook in HOOKS if hook["id"] == "gitstate-render"]


@pytest.fixture
def estate(project):
    for name in "ab":
        targets = {"out": python("print(open('in/1').read(), open('unlisted').read())", inputs="in")}
        files = {"gitstate.yaml": config(targets, name), "in/1": name, "unlisted": ""}
        project.write({f"{name}/{path}": content for path, content in files.items()})
    render(project, "--all")
    project.commit_files({})
    return project


def hook(project, status):
    return project.run(*COMMAND, "--format", "json", status=status)


def test_the_hook_runs_every_projects_renderers_in_its_own_folder(estate):
    assert estate.run(*COMMAND).stdout == "a/out is up to date.\nb/out is up to date.\n"
    estate.write({"b/unlisted": "more"})
    estate.git("add", "--all")
    assert hook(estate, 1).codes() == ["target_differs"]


@pytest.mark.parametrize(
    ("left_out", "code"),
    [("b/out", "target_edited"), ("b/in/1", "target_stale"), ("b/gitstate.rendered", "target_edited")],
)
def test_what_was_rendered_must_all_be_staged(estate, left_out, code):
    estate.write({"b/in/1": "c"})
    render(estate, "--all")
    estate.git("add", "--all", "--", ".", f":!{left_out}")
    (problem,) = hook(estate, 1).document["diagnostics"]
    assert problem["code"] == code and f"Stage {left_out}." in problem["remedy"]
    estate.git("add", left_out)
    hook(estate, 0)


def test_work_that_is_not_staged_does_not_stop_a_commit(estate):
    estate.write({"a/in/scratch": "", "b/in/1": None, "b/gitstate.yaml": "[", "c/gitstate.yaml": "["})
    assert hook(estate, 0).document["diagnostics"] == []


def test_a_commit_of_some_paths_is_judged_by_those(estate):
    script = estate.path / ".git/hooks/pre-commit"
    script.parent.mkdir(exist_ok=True)
    script.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, '-m', 'gitstate', *COMMAND])}\n")
    script.chmod(0o755)
    estate.write({"b/in/1": "c"})
    render(estate, "--all")
    done = subprocess.run(["git", "commit", "-m", "Part", "b/in/1"], cwd=estate.path, capture_output=True, text=True)
    assert done.returncode == 1 and "Stage b/out, b/gitstate.rendered." in done.stderr
    estate.git("commit", "--all", "-m", "All")


def test_a_vendored_target_needs_no_network(project, tmp_path):
    (upstream := Project.init(tmp_path / "modules")).commit_files({"a": "a"})
    project.write({"gitstate.yaml": config({"vendor": {"git": "../modules", "ref": "main"}})})
    render(project)
    shutil.rmtree(upstream.path)
    project.git("add", "gitstate.yaml", "gitstate.rendered")
    assert hook(project, 1).codes() == ["target_missing"]
    project.git("add", "vendor")
    assert hook(project, 0).document["diagnostics"] == []
