"""Unset parameters and ignored paths in lists."""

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


def rules(**sources):
    return [{"port": port, "from": source} for port, source in sources.items()]


def with_defaults(items):
    return [item | {"protocol": "tcp"} for item in items]


@pytest.mark.parametrize(
    ("is_ordered", "live", "expected"),
    [
        (False, rules(ssh="office", web="all"), rules(ssh="office", web="all")),
        (False, rules(web="all"), rules(ssh="nobody", web="all")),  # it is new
        (False, rules(old="nobody", web="all"), rules(ssh="nobody", web="all")),  # nothing is lost
        (False, rules(old="office", web="all"), KEEP),
        (False, [*rules(ssh="office", web="all"), *rules(ssh="home")], KEEP),
        (False, [*rules(ssh="nobody", web="all"), *rules(ssh="home")], rules(ssh="nobody", web="all")),
        (False, [*rules(web="all"), {"name": "x", "from": "office"}], KEEP),
        (False, with_defaults(rules(ssh="office", web="all")), rules(ssh="office", web="all")),
        (False, with_defaults(rules(web="all")), rules(ssh="nobody", web="all")),
        (True, rules(old="office", web="all"), rules(ssh="office", web="all")),
    ],
)
def test_an_ignored_value_is_never_overwritten_for_want_of_a_match(is_ordered, live, expected):
    spec = Field({}, "", normalize=None if is_ordered else lambda items: sorted(items, key=str))
    declaration = SimpleNamespace(ignore=[("items", 0, "from")], type=SimpleNamespace(properties={"items": spec}))
    assert over_live(declaration, {}, {"items": rules(ssh="nobody", web="all")}, {"items": live}) == {"items": expected}
