from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.support.aws.sweep")


@pytest.fixture(scope="session")
def aws_bench(isolated_environment):
    with pytest.MonkeyPatch.context() as patch:
        # moto's own list of images takes a quarter of a second at every reset.
        patch.setenv("MOTO_AMIS_PATH", str(Path(__file__).with_name("images.json")))
        patch.setenv("MOTO_DISABLE_GLOBAL_CORS", "yes")
        from tests.support.aws.bench import Aws

        bench = Aws()
        yield bench
        bench.close()


@pytest.fixture(scope="session")
def ministack_bench(isolated_environment, tmp_path_factory):
    from tests.support.aws.bench import PlainAws
    from tests.support.aws.ministack import Ministack

    bench = PlainAws(Ministack(tmp_path_factory.mktemp("ministack")))
    yield bench
    bench.close()


@pytest.fixture(scope="session")
def split_bench(aws_bench, ministack_bench):
    from tests.support.aws.bench import Aws
    from tests.support.aws.split import Split

    bench = Aws(Split(ministack_bench.emulator))
    yield bench
    bench.close()


@pytest.fixture
def aws(aws_bench, monkeypatch):
    """An empty AWS, which gitstate reaches through the strict layer."""
    yield from _emptied(aws_bench, monkeypatch)


@pytest.fixture
def ministack(ministack_bench, monkeypatch):
    """An empty AWS as ministack has it. Calls are recorded and can be made to fail, but no reply is changed."""
    yield from _emptied(ministack_bench, monkeypatch)


@pytest.fixture
def split(split_bench, monkeypatch):
    """Like `aws`, with ministack in moto's place for a few services."""
    yield from _emptied(split_bench, monkeypatch)


def _emptied(bench, monkeypatch):
    bench.reset()
    monkeypatch.setenv("AWS_ENDPOINT_URL", bench.url)
    yield bench
    assert not bench.crashes, bench.crashes[0]
