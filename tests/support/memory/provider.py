"""One type for each kind of identity, marking and value that the SDK allows."""

import copy
import itertools
import json
import os
import secrets
from dataclasses import replace

from gitstate.sdk import (
    NO_DEFAULT,
    Connection,
    Field,
    Live,
    Marking,
    Output,
    Provider,
    ProviderError,
    Query,
    ResourceType,
    State,
)
from tests.support.memory.cloud import Cloud
from tests.support.memory.remote import VARIABLE, RemoteCloud

TEXT = {"type": "string"}
TAGS = Field({"type": "object", "additionalProperties": TEXT}, "Tags.", default={}, entries=True)
NAME = Field(TEXT, "Its name.", required=True)
PARENT = Field(TEXT, "The id of what it is in.", required=True, holds=True)
NOTE = Field(TEXT, "Changed in place.", default="")
SIZE = Field({"type": "integer"}, "Fixed at creation.", default=0, immutable=True)
USES = Field({"type": "array", "items": TEXT}, "Ids that it points at.", default=[], holds=True, normalize=sorted)
HOME = Field(TEXT, "An id, fixed at creation.", immutable=True, holds=True)

ACCOUNT = "memory"  # the one that is reached with no profile
PROFILES = {"other": "other-account"}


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
        defaults = {name: spec.default for name, spec in self.properties.items() if spec.default is not NO_DEFAULT}
        fixed = {name: value for name, value in desired.properties.items() if name != "note" or not self.staged}
        owner = desired.owner if self.marking is Marking.AT_CREATE else None
        key = dict(desired.key) if self.unique else {}
        properties = copy.deepcopy(defaults | fixed)
        made = self.name, key, properties, owner, self.unique, self.create_overwrites, owner and desired.creator
        return self._live(self.cloud.create(*made))

    def update(self, live, desired, changes):
        self.cloud.update(live.id, dict(changes))

    def delete(self, live, force):
        self.cloud.delete(live.id, force)

    def mark(self, live, owner):
        self.cloud.mark(live.id, owner, owner and live.creator)

    def contents(self, live):
        return f"{data} rows" if (data := self.cloud.count(live.id)) else None

    @property
    def staged(self):
        """Whether a create takes a second call, between which a run can die."""
        return self.marking is not Marking.NEVER

    def _matches(self, thing, query):
        if self.unique:
            return thing.key == query.key
        return thing.id == query.id if query.id else query.key["tags"].items() <= thing.properties["tags"].items()

    def _live(self, thing):
        state = State.BUSY if thing.busy else State.READY
        properties, outputs = copy.deepcopy(thing.properties), self.predict(thing.key)
        return Live(thing.id, thing.owner, properties, outputs, state, creator=thing.creator)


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
    parent_fields = {"parent": None}


class Sparing(Kind):
    """Reads no more than the SDK asks of a type, so a property that the planner doesn't ask for is missing."""

    always_read = ()

    def find(self, queries):
        return [
            [self._only(live, query.wanted) for live in lives]
            for query, lives in zip(queries, super().find(queries), strict=True)
        ]

    def _only(self, live, wanted):
        names = [name for name, spec in self.properties.items() if name in (*wanted, *self.always_read) or spec.holds]
        return replace(live, properties={name: live.properties.get(name) for name in names})


class Node(Sparing):
    """Known by tags, lives in another object, and can take a while to be ready."""

    name = "memory.node"
    key = {"tags": replace(TAGS, required=True)}
    properties = {"tags": TAGS, "home": HOME, "uses": USES}
    always_read = ("tags",)
    unique = False
    settles = True


def _unlisted(value):
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _policy(value):
    """Text means its JSON, a list of one means its item, and statements have no order."""
    try:
        document = json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("expected JSON") from None
    statements = [{name: _unlisted(part) for name, part in each.items()} for each in document["Statement"]]
    return {"Statement": sorted(statements, key=lambda each: (each.get("Sid", ""), json.dumps(each, sort_keys=True)))}


class Queue(Sparing):
    """Has properties of many shapes, and outputs."""

    name = "memory.queue"
    key = {"name": NAME}
    properties = {
        "timeout_seconds": Field({"type": "integer"}, "A number with another default.", default=30),
        "delay_seconds": Field({"type": "integer", "minimum": 0, "maximum": 900}, "A bounded number.", default=0),
        "encrypted": Field({"type": "boolean"}, "A flag.", default=True),
        "order": Field({"type": "string", "enum": ["any", "strict"]}, "A choice.", default="any"),
        "policy": Field({"type": ["object", "string"]}, "A document.", default=None, normalize=_policy),
        "overflow": Field(TEXT, "Another queue's `link`, which doesn't stop that queue's delete.", default=None),
        "tags": TAGS,
    }
    outputs = {
        "link": Output("Its name in every scope.", from_key=True, identifies=True),
        "url": Output("Known only once it exists."),
    }

    def predict(self, key):
        return {"link": f"queue:{self.connection.scope(type(self))}:{key['name']}"}

    def _live(self, thing):
        live = super()._live(thing)
        return replace(live, outputs=live.outputs | {"url": f"https://queues.invalid/{thing.id}"})


def _rules(rules):
    """One rule for each source."""
    pairs = {(rule["port"], source) for rule in rules for source in rule["sources"]}
    return [{"port": port, "sources": [source]} for port, source in sorted(pairs)]


class Firewall(Sparing):
    """Has a list that the API merges and reorders."""

    name = "memory.firewall"
    key = {"name": NAME}
    _RULE = {"type": "object", "properties": {"port": {"type": "integer"}, "sources": USES.schema}}
    properties = {"rules": Field({"type": "array", "items": _RULE}, "Who may connect.", default=[], normalize=_rules)}

    def _live(self, thing):
        by_port = itertools.groupby(_rules(thing.properties["rules"]), key=lambda rule: rule["port"])
        rules = [{"port": port, "sources": [rule["sources"][0] for rule in same]} for port, same in by_port]
        return replace(super()._live(thing), properties={"rules": rules})


class Parameter(Sparing):
    """Has a value that another property can make secret."""

    name = "memory.parameter"
    key = {"name": NAME}
    properties = {
        "value": Field(TEXT, "Any text."),
        "secure": Field({"type": "boolean"}, "Whether `value` is secret.", required=True),
        "generate": Field({"type": "boolean"}, "Make up a value, which only a read gives.", create_only=True),
        "size": SIZE,
        "note": NOTE,
    }
    always_read = ("secure",)

    def create(self, desired):
        properties = dict(desired.properties)
        made_up = {"value": secrets.token_hex()} if properties.pop("generate", False) else {}
        return self._only(super().create(replace(desired, properties=properties | made_up)), properties)

    @classmethod
    def hidden(cls, properties):
        return [] if properties.get("secure") is False else ["value"]


class MemoryConnection(Connection):
    def __init__(self, cloud, place=ACCOUNT, account=ACCOUNT):
        self.cloud, self._place, self.attributes = cloud, place, {"account": account}

    def scope(self, kind):
        return self._place


def _scope(account, settings):
    return f"{account}/{settings['region']}" if "region" in settings else account


class MemoryProvider(Provider):
    name = "memory"
    types = (Net, Box, Part, Bin, Pin, Node, Queue, Firewall, Parameter)
    attributes = ("account",)
    settings = {
        "account": Field(TEXT, "Refuse to run in any other account."),
        "profile": Field(TEXT, "Credentials for another account."),
        "region": Field(TEXT, "A scope within the account."),
        "default_tags": Field(TAGS.schema, "Tags for every object that can have them."),
        "host": Field(TEXT, "The id of an object, to reach the cloud inside it. One that `uses` another leads there."),
        "password": Field(TEXT, "The host's `note`.", sensitive=True),
    }
    endpoints = ("host",)
    cloud = RemoteCloud(os.environ[VARIABLE]) if VARIABLE in os.environ else Cloud()

    @classmethod
    def connect(cls, settings, runtime):
        cls.cloud.connect()
        if "host" in settings:
            return cls._inside(settings)
        account = PROFILES.get(settings["profile"]) if "profile" in settings else ACCOUNT
        if account is None:
            raise ProviderError(f"there is no profile {settings['profile']}")
        if settings.get("account", account) != account:
            raise ProviderError(f"the credentials are for {account}, not {settings['account']}")
        scope = _scope(account, settings)
        return MemoryConnection(cls.cloud if scope == ACCOUNT else cls.cloud.at(scope), scope, account)

    @classmethod
    def is_plain(cls, kind, key, path):
        return path[0] != "value"

    @classmethod
    def pinned_scope(cls, settings, kind):
        return _scope(settings["account"], settings) if "account" in settings else None

    @classmethod
    def implied(cls, settings, kind):
        return {"tags": settings["default_tags"]} if "default_tags" in settings and "tags" in kind.properties else {}

    @classmethod
    def _inside(cls, settings):
        host = cls.cloud.things.get(settings["host"])
        host = cls.cloud.things[host.properties["uses"][0]] if host and host.properties.get("uses") else host
        if host is None or host.properties["note"] != settings.get("password", ""):
            raise ProviderError(f"{settings['host']} doesn't answer to this password")
        host.inside = host.inside or Cloud()
        return MemoryConnection(host.inside, f"inside {host.id}")
