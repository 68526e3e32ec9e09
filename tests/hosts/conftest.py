import pytest

from tests.support.hosts.forge import Forge


@pytest.fixture
def forge(project, tmp_path):
    forge = Forge(project, tmp_path)
    yield forge
    forge.close()
