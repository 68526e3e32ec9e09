import os

import pytest

from tests.support.programs import require


@pytest.fixture(scope="session")
def tofu_bench(tmp_path_factory):
    program = require("tofu")
    from tests.support.terraform.tofu import Tofu

    bench = Tofu(program, tmp_path_factory.mktemp("tofu"))
    yield bench
    bench.close()


@pytest.fixture
def tofu(tofu_bench, aws, monkeypatch):
    """OpenTofu, for the test and for gitstate, with the `aws` fixture as its cloud."""
    for name in list(os.environ):
        if name.startswith("TF_") or name in ("http_proxy", "https_proxy", "no_proxy"):
            monkeypatch.delenv(name)
    for name, value in tofu_bench.environment.items():
        monkeypatch.setenv(name, value)
    tofu_bench.prepare(aws)
    yield tofu_bench
    assert not tofu_bench.strays
