"""Whether an object with no mark is someone's all the same, because the object that it lies in is."""

from __future__ import annotations

from collections.abc import Callable, Collection

from gitstate.config import Declaration, ProviderConfig
from gitstate.discover.mentions import Mentions, label
from gitstate.graphs import reachable
from gitstate.live.client import implements
from gitstate.live.found import Found, ObjectId
from gitstate.sdk import Marking, ResourceType


def parent_field(kind: type[ResourceType]) -> str | None:
    """For a type that can carry no mark, or that its parent's properties can describe: what names the parent."""
    if kind.marking is not Marking.NEVER and not implements(kind, "clash"):
        return None
    if kind.key.keys() <= {"name"} and not kind.parent_fields:  # it lies in nothing but its scope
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
        objects = {found.id: found}

        def parents(id: ObjectId) -> list[ObjectId]:
            above = {} if objects[id].live.owner in owners else {each.id: each for each in self.of(objects[id])}
            objects.update(above)
            return list(above)

        lives = (objects[id].live for id in reachable([found.id], parents))
        return any(live.owner not in owners and (live.owner or live.managed_by) for live in lives)


def is_described_by(declaration: Declaration, parent: Found, found: Found) -> bool:
    """Whether a property that the parent declares already stands for the object."""
    kind = found.type
    declared = {name: parent.live.properties.get(name) for name in declaration.properties}
    return kind.clash(found.key, None, parent_field(kind) or "", declared) is not None
