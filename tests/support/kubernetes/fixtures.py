import pytest


@pytest.fixture(scope="session")
def control_plane(isolated_environment, tmp_path_factory):
    pytest.importorskip("kubernetes.dynamic")
    from tests.support.kubernetes.cluster import Cluster

    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.servers.stop()


@pytest.fixture
def cluster(control_plane, monkeypatch):
    """This process's cluster, which gitstate reaches through KUBECONFIG."""
    monkeypatch.setenv("KUBECONFIG", str(control_plane.kubeconfig))
    return control_plane
