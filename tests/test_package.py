"""The distribution as users get it."""

import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.project import Project
from tests.support.resources import queue, queue_names, queues

ROOT = Path(__file__).parents[1]


def call(*arguments, **options):
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout_it_runs_the_same_job(project, aws, tmp_path, source):
    copy = Project.init(tmp_path / "source")
    for name in ("gitstate", "providers"):
        shutil.copytree(ROOT / name, copy.path / name, ignore=shutil.ignore_patterns("__pycache__"))
    copy.commit_files({name: (ROOT / name).read_bytes() for name in ("pyproject.toml", "README.md", "LICENSE")})
    requirement = f"git+{copy.path.as_uri()}"
    if source == "wheel":
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, copy.path)
        (requirement,) = tmp_path.glob("*.whl")

    # The dependencies are borrowed from this environment, without its .pth files, which lead back to the checkout.
    call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    site = call(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip()
    Path(site, "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    call(python, "-m", "pip", "install", *options, requirement, cwd=tmp_path, env=env)
    places = call(
        python, "-c", "import gitstate, gitstate_aws as a; print(gitstate.__file__, a.__file__)", cwd=tmp_path, env=env
    )
    assert all(place.startswith(site) for place in places.split())

    for names in (["jobs", "old"], ["jobs", "new"]):
        project.commit(queues(*names))
        call(tmp_path / "venv/bin/gitstate", "reconcile", "HEAD~1..HEAD", "--yes", cwd=project.path, env=env)
        assert queue_names(aws) == names


def test_validate_imports_neither_boto3_nor_networkx(project):
    project.commit(queues("jobs"))
    process = project.spawn("validate", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    output, imports = process.communicate()
    assert output == "shop/default is valid: 1 resource.\n"
    assert "yaml" in imports and "botocore" not in imports and "networkx" not in imports


def test_a_diff_that_deletes_nothing_imports_little_and_starts_few_processes(project, tmp_path):
    project.commit(queues("jobs"))
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1", "GIT_TRACE": str(tmp_path / "trace")}
    process = project.spawn("diff", "--staged", env=env)
    imports = process.communicate()[1]
    assert process.returncode == 0 and "yaml" in imports
    assert [name for name in ("botocore", "networkx", "jinja2", "rich", "kubernetes") if f" {name}\n" in imports] == []
    assert 0 < (tmp_path / "trace").read_text().count("built-in: git") <= 13


def test_the_reference_pages_are_current():
    generator = runpy.run_path(str(ROOT / "docs/generate.py"))
    written = {page.name: page.read_text(encoding="utf-8") for page in generator["FOLDER"].iterdir()}
    assert written == generator["pages"](), "run `make docs`"


def test_output_that_the_terminal_cannot_encode_is_escaped(project):
    project.commit({"jobs": queue("jobs", tags={"team": "caf\u00e9"})})
    process = project.spawn("diff", "HEAD~1..HEAD", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert 'team: "caf\\xe9"' in process.communicate()[0]
