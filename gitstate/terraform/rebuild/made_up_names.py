"""Finds an object that has no tags, and a name that Terraform made up: among its parent's, by what it says."""

from __future__ import annotations

from collections.abc import Callable, Container
from dataclasses import replace

from gitstate.sdk import UNKNOWN, MadeUpName, is_known
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild.keys import KeyRule, prefix_of
from gitstate.terraform.rebuild.search import Finder, Search

_ANY = "any"  # ends a stand-in for the name, in the search that gives the parent


def made_up_by(rule: KeyRule, instance: Instance) -> MadeUpName | None:
    """If the instance's name is not known, as one that Terraform makes up never is."""
    made_up = rule.row.made_up if rule.row else None
    return made_up if made_up and (instance.after or {}).get(made_up.attribute) is UNKNOWN else None


class Lookalikes:
    """The objects under an instance's parent whose names Terraform could have made up for it."""

    def __init__(
        self, instance: Instance, made_up: MadeUpName, search_for: Callable[[Instance], Search | None], finder: Finder
    ) -> None:
        self.attribute, self._instance = made_up.attribute, instance
        self._searches: dict[str, Search | None] = {}  # by name, the newest first
        self._equal: list[str] = []
        prefix = prefix_of(instance, made_up.attribute) or made_up.prefix
        if not ((parent := search_for(self._named(prefix + _ANY))) and parent.client):
            return
        listed = finder.made_up(parent, made_up, prefix)
        self._searches = {name: search_for(self._named(name)) for name in sorted(listed, reverse=True)}
        values = {name: (instance.after or {}).get(name) for name in made_up.told_by}
        if listed and is_known(values):
            meaning = made_up.meaning(parent.client.type, values)
            self._equal = [name for name in self._searches if listed[name] == meaning]
        if (row := parent.rule.row) and row.parent and row.parent[0] in made_up.told_by:  # the others are not under it
            self._searches = {name: self._searches[name] for name in self._equal}

    def free(self, taken: Container[str]) -> list[str]:
        """`taken` are the slots that other instances have."""
        return [name for name, search in self._searches.items() if search and search.slot not in taken]

    def with_its_name(self, taken: Container[str]) -> Instance:
        """The instance, named as the object that says what it says, if there is one."""
        return next((self._named(name) for name in self.free(taken) if name in self._equal), self._instance)

    def _named(self, name: str) -> Instance:
        return replace(self._instance, after={**(self._instance.after or {}), self.attribute: name})
