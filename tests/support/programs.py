"""Programs that some tests need, and that a contributor's machine may lack."""

import os
import shutil

import pytest

_STRICT = os.environ.get("GITSTATE_TEST_STRICT") == "1"  # read early: the tests run without GITSTATE_ variables


def require(name, *folders):
    """The program's path, from PATH or else these folders. Without it the test is skipped, or in CI fails."""
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if path is None:
        (pytest.fail if _STRICT else pytest.skip)(f"{name} is not installed; .ci/run shows how to get it")
    return path
