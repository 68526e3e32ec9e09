import pytest

from tests.support.memory.cloud import Cloud
from tests.support.memory.provider import MemoryProvider
from tests.support.project import Project


@pytest.fixture
def cloud():
    MemoryProvider.cloud = Cloud()
    yield MemoryProvider.cloud
    assert not MemoryProvider.cloud.breaches


@pytest.fixture
def remote(project, tmp_path):
    """A bare repository that is the project's `origin`."""
    bare = Project(tmp_path / "remote.git")
    project.git("init", "--quiet", "--bare", "--initial-branch=main", str(bare.path))
    project.git("remote", "add", "origin", bare.path.as_uri())
    return bare
