"""One type for each kind of identity and marking that the SDK allows."""

import copy
from dataclasses import replace

from gitstate.sdk import Connection, Field, Live, Marking, Provider, ProviderError, Query, ResourceType
from tests.support.memory.cloud import Cloud

TEXT = {"type": "string"}
TAGS = Field({"type": "object", "additionalProperties": TEXT}, "Tags.", default={}, entries=True)
NAME = Field(TEXT, "Its name.", required=True)
PARENT = Field(TEXT, "The id of what it is in.", required=True, holds=True)
NOTE = Field(TEXT, "Changed in place.", default="")
SIZE = Field({"type": "integer"}, "Fixed at creation.", default=0, immutable=True)
USES = Field({"type": "array", "items": TEXT}, "Ids that it points at.", default=[], holds=True, normalize=sorted)
HOME = Field(TEXT, "An id, fixed at creation.", immutable=True, holds=True)


class Kind(ResourceType):
    doc = "Exists only in tests."
    example = ""
    for_keys = for_endpoints = ()

    @property
    def cloud(self):
        return self.connection.cloud

    def find(self, queries):
        things = self.cloud.read(self.name)
        return [[self._live(thing) for thing in things if self._matches(thing, query)] for query in queries]

    def scan(self):
        return [Query(t.key) if self.unique else Query({"tags": {}}, id=t.id) for t in self.cloud.read(self.name)]

    def create(self, desired):
        defaults = {name: spec.default for name, spec in self.properties.items() if spec in (NOTE, SIZE, USES)}
        fixed = {name: value for name, value in desired.properties.items() if name != "note" or not self.staged}
        owner = desired.owner if self.marking is Marking.AT_CREATE else None
        key = dict(desired.key) if self.unique else {}
        return self._live(
            self.cloud.create(self.name, key, defaults | fixed, owner, self.unique, self.create_overwrites)
        )

    def update(self, live, desired, changes):
        self.cloud.change(live.id, dict(changes))

    def delete(self, live, force):
        self.cloud.delete(live.id)

    def mark(self, live, owner):
        self.cloud.change(live.id, owner=owner)

    def contents(self, live):
        return f"{data} rows" if (data := self.cloud.things[live.id].data) else None

    @property
    def staged(self):
        """Whether a create takes a second call, between which a run can die."""
        return self.marking is not Marking.NEVER

    def _matches(self, thing, query):
        if self.unique:
            return thing.key == query.key
        return thing.id == query.id if query.id else query.key["tags"].items() <= thing.properties["tags"].items()

    def _live(self, thing):
        return Live(thing.id, thing.owner, copy.deepcopy(thing.properties))


class Net(Kind):
    """Known by tags, which the API doesn't keep unique."""

    name = "memory.net"
    key = {"tags": replace(TAGS, required=True)}
    properties = {"tags": TAGS, "size": SIZE, "note": NOTE}
    unique = False


class Box(Kind):
    name = "memory.box"
    key = {"name": NAME}
    properties = {"size": SIZE, "note": NOTE, "uses": USES, "home": HOME}


class Part(Kind):
    """Known by its parent and a name."""

    name = "memory.part"
    key = {"name": NAME, "parent": PARENT}
    properties = {"size": SIZE, "note": NOTE, "uses": USES}


class Bin(Kind):
    """Can't be marked at creation, and its create succeeds on a name that exists."""

    name = "memory.bin"
    key = {"name": NAME}
    properties = {"note": NOTE}
    marking = Marking.AFTER_CREATE
    create_overwrites = True

    def is_blank(self, live):
        return not live.properties["note"] and not self.contents(live)


class Pin(Kind):
    """Can carry no mark."""

    name = "memory.pin"
    key = {"name": NAME, "parent": PARENT}
    properties = {"note": NOTE}
    marking = Marking.NEVER


class MemoryConnection(Connection):
    attributes = {}

    def __init__(self, cloud, place="memory"):
        self.cloud, self._place = cloud, place

    def scope(self, kind):
        return self._place


class MemoryProvider(Provider):
    name = "memory"
    types = (Net, Box, Part, Bin, Pin)
    settings = {
        "host": Field(TEXT, "The id of an object, to reach the cloud inside it. One that `uses` another leads there."),
        "password": Field(TEXT, "The host's `note`.", sensitive=True),
    }
    endpoints = ("host",)
    cloud = Cloud()

    @classmethod
    def connect(cls, settings, runtime):
        if "host" not in settings:
            return MemoryConnection(cls.cloud)
        host = cls.cloud.things.get(settings["host"])
        host = cls.cloud.things[host.properties["uses"][0]] if host and host.properties.get("uses") else host
        if host is None or host.properties["note"] != settings.get("password", ""):
            raise ProviderError(f"{settings['host']} doesn't answer to this password")
        host.inside = host.inside or Cloud()
        return MemoryConnection(host.inside, f"inside {host.id}")
