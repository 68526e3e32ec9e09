from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def aws_bench(isolated_environment):
    with pytest.MonkeyPatch.context() as patch:
        # moto's own list of images takes a quarter of a second at every reset.
        patch.setenv("MOTO_AMIS_PATH", str(Path(__file__).with_name("images.json")))
        from tests.support.aws.bench import Aws

        bench = Aws()
        yield bench
        bench.close()


@pytest.fixture
def aws(aws_bench, monkeypatch):
    """An empty AWS, which gitstate reaches through the strict layer."""
    aws_bench.reset()
    monkeypatch.setenv("AWS_ENDPOINT_URL", aws_bench.url)
    yield aws_bench
    assert not aws_bench.crashes, aws_bench.crashes[0]
