"""`diff`, and a plan for a server that doesn't exist yet, work with types that can't call an API."""

import inspect

from gitstate.live.no_calls import NoCalls
from gitstate.sdk import ResourceType


def test_every_method_with_a_connection_is_hidden():
    methods = {name for name, member in vars(ResourceType).items() if inspect.isfunction(member)}
    assert "find" in methods and methods - vars(NoCalls).keys() == set()
