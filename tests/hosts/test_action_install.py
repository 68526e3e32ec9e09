"""What the action and the examples must ask of the host."""

import os
import subprocess

import yaml

from tests.support.hosts.actions import ROOT

# It runs only with its library, and makes an environment whose programs are copies of itself.
PYTHON = """#!/bin/bash
[ "$LD_LIBRARY_PATH" = "$EXPECTED" ] || { echo "no libpython in $LD_LIBRARY_PATH" >&2; exit 127; }
if [ "$3" = venv ]; then mkdir -p "$4/bin"; cp "$0" "$4/bin/python"; cp "$0" "$4/bin/gitstate"; fi
echo "$@"
"""


def test_the_runners_python_finds_its_library_in_every_step(tmp_path):
    python = tmp_path / "tool cache/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(PYTHON)
    python.chmod(0o755)
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][1]
    variables = {"PATH": os.environ["PATH"], "LD_LIBRARY_PATH": "/own", "EXPECTED": f"{tmp_path}/tool cache/lib:/own"}
    given = {"PYTHON": python, "RUNNER_TEMP": tmp_path, "GITHUB_PATH": tmp_path / "path", "GITHUB_ACTION_PATH": ROOT}
    subprocess.run(["bash", "-e", "-c", step["run"]], env=variables | given, check=True)
    later = [f"{(tmp_path / 'path').read_text().strip()}/gitstate", "plan", "a b"]
    assert subprocess.check_output(later, env=variables, text=True) == "plan a b\n"


def test_jobs_that_write_ask_for_credentials_that_outlast_a_wait():
    jobs = [job for path in ROOT.glob("ci/github/*.yml") for job in yaml.safe_load(path.read_text())["jobs"].values()]
    given = [step.get("with", {}) for job in jobs for step in job.get("steps", ())]
    writing = [each for each in given if "PLAN_ROLE" not in each.get("role-to-assume", "PLAN_ROLE")]
    assert {each.get("role-duration-seconds") for each in writing} == {4 * 3600}
