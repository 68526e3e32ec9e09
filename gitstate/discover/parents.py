"""Whether an object with no mark is someone's all the same, because the object that it lies in is."""

from __future__ import annotations

from collections.abc import Callable, Collection

from gitstate.config import Declaration, ProviderConfig
from gitstate.discover.mentions import Mentions, label
from gitstate.live.found import Found
from gitstate.sdk import Marking, ResourceType


def parent_field(kind: type[ResourceType]) -> str | None:
    """For a type that can carry no mark, or that its parent's properties can describe: what names the parent."""
    if kind.marking is not Marking.NEVER and kind.clash.__code__ is ResourceType.clash.__code__:
        return None
    required = [name for name, spec in kind.properties.items() if spec.required]
    return next((name for name in (*kind.key, *required) if name != "name"), None)


class Parents:
    def __init__(self, mentions: Mentions, config_of: Callable[[Found], ProviderConfig]) -> None:
        self._mentions, self._config_of = mentions, config_of

    def of(self, found: Found) -> list[Found]:
        name = parent_field(found.type)
        if not name or not isinstance(text := found.key.get(name) or found.attribute(name), str):
            return []
        field = label(name, {**found.type.properties, **found.type.key}[name])
        mentions = self._mentions.of(found.live.within or text, field, self._config_of(found))
        return [each.found for each in mentions if each.found.id != found.id]

    def is_missing(self, found: Found) -> bool:
        return parent_field(found.type) is not None and not self.of(found)

    def is_anothers(self, found: Found, owners: Collection[str]) -> bool:
        pending, seen = [found], {found.id}
        for each in pending:
            if each.live.owner in owners:
                continue
            if each.live.owner or each.live.managed_by:
                return True
            pending += [parent for parent in self.of(each) if parent.id not in seen]
            seen.update(parent.id for parent in pending)
        return False


def is_described_by(declaration: Declaration, parent: Found, found: Found) -> bool:
    """Whether a property that the parent declares already stands for the object."""
    kind = found.type
    declared = {name: parent.live.properties.get(name) for name in declaration.properties}
    return kind.clash(found.key, None, parent_field(kind) or "", declared) is not None
