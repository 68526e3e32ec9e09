"""A provider whose every call takes constant time, so that all that is measured is gitstate's own work.

Its objects outlive a process in the file that `BENCHMARK_OBJECTS` names.
"""

from __future__ import annotations

import atexit
import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gitstate.sdk import Connection, Desired, Field, Live, Provider, Query, ResourceType, Runtime, Values

TEXT = {"type": "string"}
NAME = Field(TEXT, "Its name.", required=True)
LINK = Field(TEXT, "The id of another object.", holds=True)
TAGS = Field({"type": "object", "additionalProperties": TEXT}, "Tags.", default={}, entries=True)
SETTINGS = {"note": Field(TEXT, "Text.", default=""), "size": Field({"type": "integer"}, "A number."), "tags": TAGS}


class Kind(ResourceType):
    doc = "Exists only in the benchmark."
    example = ""

    def find(self, queries: Sequence[Query]) -> list[list[Live]]:
        return [self._read(query.key) for query in queries]

    def create(self, desired: Desired) -> Live:
        self.connection.objects[self._id(desired.key)] = [desired.owner, dict(desired.properties)]
        return self._read(desired.key)[0]

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        self.connection.objects[live.id][1].update(changes)

    def mark(self, live: Live, owner: str | None) -> None:
        self.connection.objects[live.id][0] = owner

    def delete(self, live: Live, force: bool) -> None:
        del self.connection.objects[live.id]

    def _id(self, key: Values) -> str:
        return f"{self.name}:{key['name']}"

    def _read(self, key: Values) -> list[Live]:
        found = self.connection.objects.get(self._id(key))
        return [Live(self._id(key), found[0], dict(found[1]))] if found else []


class Box(Kind):
    name = "bench.box"
    key = {"name": NAME}
    properties = {**SETTINGS, "uses": LINK}


class Part(Kind):
    name = "bench.part"
    key = {"name": NAME, "parent": replace(LINK, required=True)}
    properties = SETTINGS


class Objects(Connection):
    attributes = {}

    def __init__(self, file: Path) -> None:
        self.objects = json.loads(file.read_text()) if file.exists() else {}
        atexit.register(lambda: file.write_text(json.dumps(self.objects)))

    def scope(self, kind: type[ResourceType]) -> str:
        return "memory"


class BenchProvider(Provider):
    name = "bench"
    types = (Box, Part)

    @classmethod
    def connect(cls, settings: Values, runtime: Runtime) -> Connection:
        return Objects(Path(os.environ["BENCHMARK_OBJECTS"]))
