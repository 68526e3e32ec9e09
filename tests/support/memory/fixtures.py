import os
from pathlib import Path

import pytest

from tests.support.memory import remote
from tests.support.memory.cloud import Cloud
from tests.support.memory.provider import MemoryProvider

FOLDER = Path(__file__).parent


@pytest.fixture
def cloud(monkeypatch):
    """An empty cloud, which commands reach from this process and from those that it starts."""
    cloud = MemoryProvider.cloud = Cloud()
    monkeypatch.setenv("PYTHONPATH", f"{FOLDER.parents[2]}{os.pathsep}{FOLDER}", prepend=os.pathsep)
    with remote.serving(cloud) as address:
        monkeypatch.setenv(remote.VARIABLE, address)
        yield cloud
    assert not cloud.breaches
