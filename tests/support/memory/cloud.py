"""A cloud in memory that enforces its dependencies, records each breach, and fails on demand."""

import itertools
import threading
from dataclasses import dataclass, field

from gitstate.sdk import AlreadyExists, ProviderError, Uncertain


class Killed(BaseException):
    """The process is dead: nothing may catch this, and no further call gets through."""


@dataclass
class Thing:
    id: str
    type: str
    key: dict
    properties: dict
    owner: str | None
    visible_at: float = 0
    data: int = 0
    stranger: bool = False
    inside: object = None  # a cloud of its own

    @property
    def name(self):
        return self.key.get("name") or self.properties["tags"]["Name"]

    @property
    def needs(self):
        pointers = [self.key.get("parent"), self.properties.get("home"), *self.properties.get("uses", [])]
        return set(pointers) - {None}


@dataclass
class Cloud:
    things: dict = field(default_factory=dict)
    writes: list = field(default_factory=list)
    breaches: list = field(default_factory=list)
    clock: float = 0
    lag: float = 0
    fault: tuple | None = None  # (how, calls to let through first, whether to count from the first write)
    faults_fired: int = 0
    dead: bool = False
    on_delete: object = None
    _ids: object = field(default_factory=itertools.count)
    _lock: object = field(default_factory=threading.RLock)

    def plant(self, type, key, properties, owner=None, **more):
        thing = Thing(f"{type}-{next(self._ids)}", type, dict(key), dict(properties), owner, **more)
        self.things[thing.id] = thing
        return thing

    def named(self, name):
        (thing,) = [thing for thing in self.things.values() if thing.name == name]
        return thing

    def owners(self):
        return {thing.name: thing.owner for thing in self.things.values()}

    def read(self, type):
        return self._call(lambda: [t for t in self.things.values() if t.type == type and t.visible_at <= self.clock])

    def create(self, type, key, properties, owner, unique, overwrites):
        def act():
            existing = next((t for t in self.things.values() if unique and (t.type, t.key) == (type, key)), None)
            if existing and not overwrites:
                raise AlreadyExists(f"{key} exists")
            thing = existing or Thing("", type, key, properties, owner)
            self._require(thing.needs)
            return self._wrote(
                "create", existing or self.plant(type, key, properties, owner, visible_at=self.clock + self.lag)
            )

        return self._call(act, write=True)

    def change(self, id, properties=None, **attributes):
        def act():
            thing = self._wrote("mark" if attributes else "update", self.things[id])
            changed = Thing(id, thing.type, thing.key, thing.properties | (properties or {}), thing.owner)
            self._require(changed.needs)
            vars(thing).update(attributes, properties=changed.properties)

        self._call(act, write=True)

    def delete(self, id):
        def act():
            if users := [thing.id for thing in self.things.values() if id in thing.needs]:
                self._breach(f"{id} is deleted while {users} use it")
            if self.on_delete:
                self.on_delete(self.things[id])
            self._wrote("delete", self.things.pop(id))

        self._call(act, write=True)

    def _wrote(self, verb, thing):
        if thing.stranger:
            self._breach(f"{verb} of the stranger's {thing.id}")
        self.writes.append(f"{verb} {thing.name}")
        return thing

    def _require(self, ids):
        if missing := ids - self.things.keys():
            self._breach(f"{missing} is used, and doesn't exist")

    def _breach(self, what):
        self.breaches.append(what)
        raise ProviderError(what)

    def _call(self, act, write=False):
        with self._lock:
            how = self._due(write)
            self.clock += 0.01
            self.dead |= how == "kill_before"
            if self.dead:
                raise Killed
            if how == "fail" or (how in ("lose_request", "lose_reply") and not write):
                raise ProviderError("the call failed")
            if how == "lose_request":
                raise Uncertain("the connection dropped")
            result = act()
            if how == "kill_after":
                self.dead = True
                raise Killed
            if how == "lose_reply":
                raise Uncertain("the connection dropped")
            return result

    def _due(self, write):
        if self.fault is None or (self.fault[2] and not write):
            return None
        how, calls, _ = self.fault
        self.fault = (how, calls - 1, False) if calls else None
        self.faults_fired += not calls
        return None if calls else how
