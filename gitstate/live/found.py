"""A real object, as a key found it."""

from __future__ import annotations

import builtins
from dataclasses import dataclass
from typing import Any

from gitstate.changes.model import Existing
from gitstate.live.client import Client
from gitstate.sdk import Live, ResourceType, Values

ObjectId = tuple[str, str, str]  # scope, type, id


@dataclass(frozen=True)
class Found:
    """A real object, with the key that found it."""

    client: Client
    key: Values
    live: Live

    @property
    def id(self) -> ObjectId:
        return self.client.scope, self.type.name, self.live.id

    @property
    def scoped_id(self) -> tuple[str, str]:
        """How the object that contains this one knows it."""
        return self.client.scope, self.live.id

    @property
    def existing(self) -> Existing:
        return Existing(self.type.name, self.client.scope, self.key, self.live.id, self.live.owner)

    @property
    def type(self) -> type[ResourceType]:
        return self.client.type

    @property
    def key_as_read(self) -> Values:
        """A scan asks by id, so the entries that could be its key are known only from what it read."""
        return {name: self.attribute(name) if self.type.key[name].entries else v for name, v in self.key.items()}

    @property
    def any_key(self) -> tuple[builtins.type[ResourceType], Values]:
        """Its type, and its value for each attribute that a key could have."""
        return self.type, {name: self.attribute(name) for name in self.type.key}

    @property
    def identifiers(self) -> list[str]:
        """The values of its outputs that mean this one object in every scope."""
        names = (name for name, output in self.type.outputs.items() if output.identifies)
        return [str(value) for name in names if (value := self.live.outputs.get(name))]

    def attribute(self, name: str) -> Any:
        if name == "id":
            return self.live.id
        return next((v[name] for v in (self.live.outputs, self.live.properties, self.key) if name in v), None)


def progress_of(live: Live) -> str:
    return f" ({live.progress})" if live.progress else ""
