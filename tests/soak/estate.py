"""A model of a user's config, with the edits that users make.

A name says what it is: `box_keep_3` is a box with `deletion: keep`, and so is every address or key that starts
that way. The checks can therefore tell what must survive without asking gitstate.
"""

import copy
import itertools
import json
from dataclasses import dataclass, field


@dataclass(repr=False)
class Item:
    family: str  # TYPE_POLICY
    key: str
    size: int = 0
    note: str | None = None
    parent: str | None = None  # in the key of a part or a pin; a box's immutable `home`
    uses: list = field(default_factory=list)

    def __repr__(self):
        return " ".join(f"{name}={value}" for name, value in vars(self).items() if value and name != "family")

    @property
    def type(self):
        return self.family.split("_")[0]

    @property
    def needs(self):
        return {self.parent, *self.uses} - {None}


class Estate:
    def __init__(self):
        self.items, self.removed = {}, {}
        self.versions = []
        self._unused = itertools.count(10)

    def add(self, family, number, key_number, parent):
        address, item = f"{family}_{number}", Item(family, f"{family}_{key_number}")
        if item.type in ("part", "pin") or (item.type == "box" and key_number % 2):
            item.parent = parent
        if address not in self.items and self._is_free(item.key) and (item.parent or item.type not in ("part", "pin")):
            self.items[address] = item

    def remove(self, address):
        self.items.pop(address, None)
        for other, item in list(self.items.items()):
            item.uses = [used for used in item.uses if used != address]
            if item.parent == address:
                self.remove(other)

    def rename(self, address, number):
        new = f"{self.items[address].family}_{number}"
        if new not in self.items:
            self.items[new] = self.items.pop(address)
            for item in self.items.values():
                item.uses = [new if used == address else used for used in item.uses]
                item.parent = new if item.parent == address else item.parent

    def rekey(self, address, number=None):
        """To a key that another address may have had, or has: then the two swap."""
        item = self.items[address]
        key = f"{item.family}_{next(self._unused) if number is None else number}"
        for other in self.items.values():
            other.key = item.key if other is not item and other.key == key else other.key
        item.key = key

    def link(self, user, used):
        """Add an edge, or reverse it if it is there."""
        if used in self.items[user].uses:
            self.items[user].uses.remove(used)
            user, used = used, user
        if (
            self.items[user].type in ("box", "part")
            and self.items[used].type != "pin"
            and not self._clients(used, user)
        ):
            self.items[user].uses = sorted({*self.items[user].uses, used})

    def revert(self, index):
        self.items = copy.deepcopy(self.versions[index % len(self.versions)])

    def text(self):
        self.versions.append(copy.deepcopy(self.items))
        resources = {address: _declaration(item) for address, item in self.items.items()}
        # A line for each, so that the loader carries what is unchanged from one commit to the next.
        lines = "".join(f"  {address}: {json.dumps(resource)}\n" for address, resource in resources.items())
        return f"version: 1\nproject: soak\nresources:\n{lines}removed: {json.dumps(self.removed)}\n"

    def _is_free(self, key):
        return all(item.key != key for item in self.items.values())

    def _clients(self, start, goal):
        return start == goal or any(self._clients(other, goal) for other in self.items[start].needs)


def _declaration(item):
    def id_of(address):
        return f"${{{{ resources.{address}.id }}}}"

    key = {"tags": {"Name": item.key}} if item.type == "net" else {"name": item.key}
    properties = {"note": item.note, "uses": [id_of(used) for used in item.uses] or None}
    if item.type in ("net", "box", "part"):
        properties["size"] = item.size
    if item.parent and item.type == "box":
        properties["home"] = id_of(item.parent)
    elif item.parent:
        key["parent"] = id_of(item.parent)
    deletion = item.family.split("_")[1].replace("plain", "if_empty")
    properties = {name: value for name, value in properties.items() if value is not None}
    return {"type": f"memory.{item.type}", "key": key, "properties": properties, "deletion": deletion}
