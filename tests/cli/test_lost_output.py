"""Output that can't be written."""

import os
import subprocess
from contextlib import contextmanager
from functools import partial

import pytest

from tests.support.memory.resources import queue_names, queues


@contextmanager
def broken(how, name):
    """Options for `spawn`."""
    if how == "closed":
        yield {name: None, "preexec_fn": partial(os.close, {"stdout": 1, "stderr": 2}[name])}
        return
    if how == "full":
        number = os.open("/dev/full", os.O_WRONLY)
    else:
        reading, number = os.pipe()
        os.close(reading)
    yield {name: number}
    os.close(number)


@pytest.mark.parametrize(
    ("how", "name", "output"),
    [
        ("full", "stdout", "json"),
        ("closed", "stdout", "text"),
        ("pipe", "stdout", "markdown"),
        ("full", "stderr", "text"),
        ("closed", "stderr", "json"),
    ],
)
def test_a_run_finishes_and_frees_its_lock(project, cloud, remote, how, name, output):
    project.commit(queues("a", "b"))
    project.git("push", "--quiet", "origin", "HEAD:refs/heads/main")
    with broken(how, name) as options:
        run = project.spawn("reconcile", "--yes", "--format", output, **options)
        said = "".join(filter(None, run.communicate()))
    assert (run.returncode, "Traceback" in said) == (1, False)
    assert ("error: Standard output can't be written" in said) == (name == "stdout")
    refs = remote.git("for-each-ref")
    assert (queue_names(cloud), "gitstate/applied" in refs, "gitstate/locks" in refs) == (["a", "b"], True, False)


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["schema"], ["watch", "--yes"]])
def test_other_commands_end_in_a_message(project, cloud, arguments):
    project.commit(queues("a"))
    with broken("pipe", "stdout") as options:
        run = project.spawn(*arguments, **options)
        try:
            said = run.communicate(timeout=120)[1]
        except subprocess.TimeoutExpired:
            run.kill()
            raise
    assert (run.returncode, "Traceback" in said) == (1, False)
    assert "Standard output can't be written: Broken pipe." in said
