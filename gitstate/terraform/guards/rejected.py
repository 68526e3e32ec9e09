"""Refuses an update that the object's own type would refuse in a native plan."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gitstate.diagnostics import Diagnostic, error
from gitstate.sdk import Desired, ProviderError
from gitstate.terraform.changes import PlannedInstance


def rejected(items: Sequence[PlannedInstance], owner: str) -> Iterator[Diagnostic]:
    """The type's `preview` sees only the properties that its row `declares`."""
    for item in items:
        if not (item.placed and item.change and item.instance.after and item.instance.actions == ("update",)):
            continue
        match, address = item.placed.match, item.instance.address
        if (found := match.found) and (row := match.search.rule.row) and found.client.offers("preview"):
            after = {name: value for name, value in item.instance.after.items() if value is not None}
            try:
                if properties := row.declares(after):
                    found.client.preview(found.live, Desired(found.key, properties, owner), ())
            except ProviderError as problem:
                yield error("rejected", f"{address}: {problem}", problem.remedy, item.change.origin.location, address)
