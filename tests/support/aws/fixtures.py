import socket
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


@pytest.fixture
def aws(aws_bench, monkeypatch):
    """An empty AWS, which gitstate reaches through the strict layer."""
    yield from _emptied(aws_bench, monkeypatch)


@pytest.fixture
def ministack(ministack_bench, monkeypatch):
    """An empty AWS as ministack has it. Calls are recorded and can be made to fail, but no reply is changed."""
    yield from _emptied(ministack_bench, monkeypatch)


def _emptied(bench, monkeypatch):
    def resolve(host, *arguments, resolve=socket.getaddrinfo, **options):
        """S3 Control puts the account's id before the endpoint's host."""
        return resolve("127.0.0.1" if str(host).endswith(".127.0.0.1") else host, *arguments, **options)

    bench.reset()
    monkeypatch.setenv("AWS_ENDPOINT_URL", bench.url)
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    yield bench
    assert not bench.crashes, bench.crashes[0]
