import pytest

from tests.support.memory.cloud import Cloud
from tests.support.memory.provider import MemoryProvider


@pytest.fixture
def cloud():
    MemoryProvider.cloud = Cloud()
    yield MemoryProvider.cloud
    assert not MemoryProvider.cloud.breaches
