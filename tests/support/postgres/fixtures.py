import pytest

from tests.support.postgres.server import Postgres


@pytest.fixture(scope="session")
def postgres_server(isolated_environment):
    server = Postgres()
    yield server
    server.close()


@pytest.fixture
def postgres(postgres_server, monkeypatch):
    """An empty server, which libpq's variables lead to, as an administrator who is not a superuser."""
    postgres_server.reset()
    for name, value in postgres_server.environment.items():
        monkeypatch.setenv(name, value)
    return postgres_server
