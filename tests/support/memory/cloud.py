"""A cloud in memory that enforces its dependencies, records each breach, and fails on demand."""

import copy
import itertools
import math
import threading
from dataclasses import dataclass, field
from typing import NamedTuple

from gitstate.sdk import AlreadyExists, ProviderError, Uncertain


class Killed(BaseException):
    """The process is dead: nothing may catch this, and no further call gets through."""


class Call(NamedTuple):
    verb: str  # connect, read, count, create, update, mark or delete
    type: str | None = None
    name: str | None = None

    @property
    def write(self):
        return self.verb in ("create", "update", "mark", "delete")

    def __str__(self):
        return f"{self.verb} {self.name or self.type}"


@dataclass
class Failure:
    verb: str
    target: str
    error: Exception
    times: float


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
    busy: bool = False
    inside: object = None  # a cloud of its own
    creator: str | None = None

    @property
    def name(self):
        return self.key.get("name") or self.properties.get("tags", {}).get("Name", self.id)

    @property
    def needs(self):
        pointers = [self.key.get("parent"), self.properties.get("home"), *self.properties.get("uses", [])]
        return set(pointers) - {None}


@dataclass
class Cloud:
    """`calls` has every call, and `writes` those that took effect.

    The hooks `before` and `after` take a call: before it is carried out, and once it is but the caller has not heard.
    """

    things: dict = field(default_factory=dict)
    writes: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    breaches: list = field(default_factory=list)
    clock: float = 0
    lag: float = 0
    fault: tuple | None = None  # (how, calls to let through first, whether to count from the first write)
    faults_fired: int = 0
    dead: bool = False
    on_delete: object = None
    before: object = None
    after: object = None
    _failures: list = field(default_factory=list)
    _scopes: dict = field(default_factory=dict)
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

    def inventory(self):
        """(type, name, owner mark) for each object, sorted."""
        return sorted(((thing.type, thing.name, thing.owner) for thing in self.things.values()), key=str)

    def value(self, name, property):
        return self.named(name).properties[property]

    def edit(self, name, **properties):
        """Change an object by hand."""
        self.named(name).properties.update(properties)

    def remove(self, name):
        del self.things[self.named(name).id]

    def at(self, scope):
        """The cloud of another account or region. Its calls and breaches are recorded here too."""
        with self._lock:
            return self._scopes.setdefault(scope, Cloud(calls=self.calls, breaches=self.breaches))

    @property
    def sent(self):
        """Each write that was asked for, whether or not it took effect, as "VERB NAME"."""
        return [str(call) for call in self.calls if call.write]

    def clear(self):
        self.calls.clear()
        self.writes.clear()

    def fail(self, verb, target, message="Denied.", error=ProviderError, times=math.inf):
        """Refuse such calls about a type, or about the object with a name."""
        self._failures.append(Failure(verb, target, error(f"{verb} of {target} failed: {message}"), times))

    def heal(self):
        """Remove every failure and hook."""
        self._failures, self.before, self.after = [], None, None

    def connect(self):
        self._receive(Call("connect"))

    def count(self, id):
        thing = self.things[id]
        self._receive(Call("count", thing.type, thing.name))
        return thing.data

    def read(self, type):
        def act():
            return [thing for thing in self.things.values() if thing.type == type and thing.visible_at <= self.clock]

        return self._call(Call("read", type), act)

    def create(self, type, key, properties, owner, unique, overwrites, creator=None):
        def act():
            existing = next((t for t in self.things.values() if unique and (t.type, t.key) == (type, key)), None)
            if existing and not overwrites:
                raise AlreadyExists(f"{key} exists")
            thing = existing or Thing("", type, key, properties, owner)
            self._require(thing.needs)
            more = {"visible_at": self.clock + self.lag, "creator": creator}
            return self._wrote("create", existing or self.plant(type, key, properties, owner, **more))

        return self._call(Call("create", type, Thing("", type, key, properties, owner).name), act)

    def update(self, id, properties):
        def act():
            thing = self._wrote("update", self.things[id])
            changed = Thing(id, thing.type, thing.key, thing.properties | properties, thing.owner)
            self._require(changed.needs)
            thing.properties = changed.properties

        self._call(self._about("update", id), act)

    def mark(self, id, owner, creator=None):
        def act():
            thing = self._wrote("mark", self.things[id])
            thing.owner, thing.creator = owner, creator

        self._call(self._about("mark", id), act)

    def delete(self, id, force):
        def act():
            if users := [thing.id for thing in self.things.values() if id in thing.needs]:
                self._breach(f"{id} is deleted while {users} use it")
            if self.things[id].data and not force:
                self._breach(f"{id} is deleted with its data, and without force")
            if self.on_delete:
                self.on_delete(self.things[id])
            self._wrote("delete", self.things.pop(id))

        self._call(self._about("delete", id), act)

    def _about(self, verb, id):
        return Call(verb, self.things[id].type, self.things[id].name)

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

    def _call(self, call, act):
        self._receive(call)
        result = self._carry_out(act, call.write)
        if self.after:
            self.after(call)
        return result

    def _receive(self, call):
        with self._lock:
            self.calls.append(call)
            for failure in self._failures:
                if failure.times and failure.verb == call.verb and failure.target in (call.type, call.name):
                    failure.times -= 1
                    raise copy.copy(failure.error)
        if self.before:
            self.before(call)

    def _carry_out(self, act, write):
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
