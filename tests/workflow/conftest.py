import pytest

from tests.support.memory.cloud import Cloud
from tests.support.memory.provider import MemoryProvider
from tests.workflow.hosts.forge import Forge


@pytest.fixture
def cloud():
    MemoryProvider.cloud = Cloud()
    return MemoryProvider.cloud


@pytest.fixture
def forge(project, tmp_path):
    forge = Forge(project, tmp_path)
    yield forge
    forge.close()
