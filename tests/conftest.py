import gc
import os
from pathlib import Path

import pytest

from tests.support.project import MemoryProject, Project

pytest_plugins = [
    "tests.support.aws.fixtures",
    "tests.support.kubernetes.fixtures",
    "tests.support.memory.fixtures",
    "tests.support.postgres.fixtures",
    "tests.support.terraform.fixtures",
]

# The emulator's service models are millions of objects, which each collection would search in vain.
gc.set_threshold(200_000, 20, 1000)

PROGRAMS = {"control_plane", "postgres_server", "tofu_bench"}  # the fixtures that start one
PROVIDERS = Path(__file__).with_name("providers")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: needs a program other than Python and git, or many seconds")
    config.addinivalue_line("markers", "long: a slow test that CI has no time for")


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    """Moto is only Python, but the providers' tests on it are too many for `make test`."""
    for item in items:
        fixtures = set(item.fixturenames)
        is_providers = "aws" in fixtures and item.path.is_relative_to(PROVIDERS)
        if fixtures & PROGRAMS or is_providers or item.get_closest_marker("long"):
            item.add_marker("slow")


@pytest.fixture(autouse=True, scope="session")
def isolated_environment():
    """Keep every test from a contributor's accounts, clusters and git settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("AWS_", "PG", "GIT_", "GITSTATE_", "KUBERNETES_")) or name in (
                "FORCE_COLOR",
                "NO_COLOR",
            ):
                patch.delenv(name)
        for name, value in {
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": "http://127.0.0.1:9",  # until a test starts a server
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "KUBECONFIG": os.devnull,
            "NO_PROXY": "127.0.0.1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "maintenance.auto",  # one more process after every commit and fetch
            "GIT_CONFIG_VALUE_0": "false",
            "GIT_AUTHOR_NAME": "test",
            "GIT_AUTHOR_EMAIL": "test@example.invalid",
            "GIT_COMMITTER_NAME": "test",
            "GIT_COMMITTER_EMAIL": "test@example.invalid",
            "GITSTATE_LAG_SECONDS": "2",
        }.items():
            patch.setenv(name, value)
        yield


@pytest.fixture
def project(tmp_path, request):
    """Its commits configure the in-memory provider in a test that has `cloud`, and otherwise AWS."""
    return (MemoryProject if "cloud" in request.fixturenames else Project).init(tmp_path / "project")


@pytest.fixture
def remote(project, tmp_path):
    """A bare repository that is the project's `origin`."""
    bare = type(project)(tmp_path / "remote.git")
    project.git("init", "--quiet", "--bare", "--initial-branch=main", str(bare.path))
    project.git("remote", "add", "origin", bare.path.as_uri())
    return bare
