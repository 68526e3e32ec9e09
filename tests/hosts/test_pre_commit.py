"""The shipped hooks, run by `git commit` through the pre-commit tool."""

import os
import subprocess
import sys
from pathlib import Path

import yaml

from tests.support.project import HEADER, Project
from tests.support.resources import queue, queues

MANIFEST = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"


def test_the_hooks_show_and_stop_commits(project, tmp_path, monkeypatch):
    def commit(where, *options):
        done = subprocess.run(["git", "commit", "-m", "x", *options], cwd=where.path, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    source = Project.init(tmp_path / "hooks")
    revision = source.commit_files({MANIFEST.name: MANIFEST.read_bytes()})
    # With `system`, it runs the gitstate under test, and builds no environment of its own.
    hooks = [{"id": hook["id"], "language": "system"} for hook in yaml.safe_load(MANIFEST.read_text())]
    config = {"repos": [{"repo": str(source.path), "rev": revision, "hooks": hooks}]}
    project.write(
        {
            ".pre-commit-config.yaml": config,
            "other/gitstate.yaml": HEADER.replace("shop", "other"),
            "shared/module.yaml": {"resources": queues("jobs")},
            "infra/more/data.yaml": {"resources": {"data": queue("data", deletion="protect")}},
            "infra/more/mail.yaml": {"resources": queues("mail")},
        }
    )
    project.commit("", "include: [more/*.yaml]\nmodules: {m: {source: ../shared}}", path="infra/gitstate.yaml")
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], cwd=project.path, check=True, capture_output=True)

    # `git commit PATH` has an index of its own, which lacks the staged file that doesn't load.
    project.write({"other/gitstate.yaml": "["})
    project.git("add", "--all")
    project.write({"shared/module.yaml": {"resources": {"jobs": queue("jobs", delay_seconds=7)}}})
    status, output = commit(project, "shared")
    assert status == 0 and "update m.jobs" in output and "0 -> 7" in output and "other/default" not in output
    status, output = commit(project)
    assert status == 1 and "hook id: gitstate-validate" in output and "other/gitstate.yaml" in output

    # A commit that only deletes, with `-a`, in a worktree, where git also exports GIT_DIR.
    project.git("worktree", "add", "--quiet", str(tmp_path / "worktree"))
    worktree = Project(tmp_path / "worktree")
    worktree.write({"infra/more/data.yaml": None})
    status, output = commit(worktree, "--all")
    assert status == 1 and "DELETE data" in output and "deletion: protect" in output
    assert worktree.git("rev-parse", "HEAD") == project.git("rev-parse", "HEAD")
