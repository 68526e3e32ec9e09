"""Which live object an instance of a real state is."""

from __future__ import annotations

from gitstate.live.found import Found
from gitstate.terraform.process.real_state import Stated
from gitstate.terraform.rebuild.keys import KeyRules


def names_of(stated: Stated, rules: KeyRules) -> set[str]:
    """Its id and the like, of which one is what our own type calls the object."""
    return {value for name in rules.identifiers if isinstance(value := stated.attributes.get(name), str) and value}


def is_object_of(stated: Stated, found: Found, rules: KeyRules) -> bool:
    return not names_of(stated, rules).isdisjoint([found.live.id, *found.identifiers])
