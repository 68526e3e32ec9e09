import os
from functools import partial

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
        if name.startswith(("TF_", "KUBE_", "HELM_")) or name in ("http_proxy", "https_proxy", "no_proxy"):
            monkeypatch.delenv(name)
    for name, value in tofu_bench.environment.items():
        monkeypatch.setenv(name, value)
    tofu_bench.prepare(aws)
    yield tofu_bench
    assert not tofu_bench.strays


@pytest.fixture(scope="session")
def installed_plugins(tofu_bench):
    from gitstate.terraform.process.provider_relay import Plugin

    return {"registry.opentofu.org/hashicorp/aws": Plugin(tofu_bench.plugin("aws"))}


@pytest.fixture
def warm(tofu, installed_plugins, monkeypatch):
    """`gitstate tf` in this process finds the AWS provider installed and its schema read, which saves 5 s a run.

    Other providers are installed from the mirror as usual. A root without AWS is faster with `tofu` alone.
    """
    from gitstate.terraform import planner
    from gitstate.terraform.outputs import reader

    class Installed(dict):
        def setdefault(self, requirements, default):
            return dict(installed_plugins)

    for module in (planner, reader):
        monkeypatch.setattr(module, "Toolchain", partial(module.Toolchain, plugins=Installed()))
    return tofu
