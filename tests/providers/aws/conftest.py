import pytest

from gitstate_aws import AwsProvider


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    """The layer's delays are counted in reads, so pauses only cost time. A change that never ends fails soon."""
    monkeypatch.setattr("gitstate.sdk.runtime._FIRST_PAUSE", 0.005)
    monkeypatch.setattr("gitstate.sdk.runtime._LONGEST_PAUSE", 0.05)
    for kind in AwsProvider.types:
        monkeypatch.setattr(kind, "timeout", 40)
