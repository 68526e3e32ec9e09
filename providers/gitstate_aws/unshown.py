"""An object that is coming, going or failed may be described without members that it otherwise always has."""

from __future__ import annotations

from dataclasses import replace

from gitstate.sdk import Live


def unless_shown(live: Live, *names: str) -> Live:
    """These properties are never empty. Where one reads so, it counts as declared: a difference could replace it."""
    unshown = {name for name in names if live.properties.get(name) in (None, [], {})}
    return replace(live, withheld=live.withheld | unshown)
