import pytest


@pytest.fixture(scope="session")
def aws_bench(isolated_environment):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOTO_EC2_LOAD_DEFAULT_AMIS", "false")  # a quarter of a second at every reset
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
