"""Unset parameters in lists whose order an API keeps, which no AWS type has."""

from types import SimpleNamespace

import pytest

from gitstate.config import KEEP
from gitstate.sdk import Field
from gitstate.values.keep_live import over_live

DECLARATION = SimpleNamespace(ignore=(), type=SimpleNamespace(properties={"items": Field({}, "")}))
PROXY = {"name": "proxy", "image": "proxy:9"}


@pytest.mark.parametrize(
    ("declared", "live", "expected"),
    [
        (["-a", KEEP, "-b", KEEP], ["-a", "1", "-b", "2"], ["-a", "1", "-b", "2"]),
        (["-v", "-a", KEEP], ["-a", "1"], ["-v", "-a", "1"]),
        (["-a", KEEP, "-new"], ["-a", "1", "-old"], ["-a", "1", "-new"]),
        (["-a", KEEP], ["-a", "1", "-old"], ["-a", KEEP]),
        (["-a", KEEP], [], ["-a", KEEP]),
        (
            [PROXY, {"name": "app", "image": KEEP, "cpu": 2}],
            [{"name": "app", "image": "app:1", "cpu": 1}],
            [PROXY, {"name": "app", "image": "app:1", "cpu": 2}],
        ),
        (
            [{"name": "worker", "image": KEEP}, PROXY],
            [{"name": "app", "image": "app:1"}, PROXY],
            [{"name": "worker", "image": KEEP}, PROXY],
        ),
        (
            [{"name": "app", "image": KEEP}, PROXY],
            [PROXY, {"name": "app"}],
            [{"name": "app", "image": KEEP}, PROXY],
        ),
    ],
)
def test_what_is_kept(declared, live, expected):
    assert over_live(DECLARATION, {}, {"items": declared}, {"items": live}) == {"items": expected}
