"""Which live object each head declaration means. No two may mean the same one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from gitstate.config import Declaration
from gitstate.config.lookup_types import named_type
from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.live.found import Found
from gitstate.live.twins import Twins
from gitstate.plan.decision import Decision
from gitstate.plan.read.lineage import Version, live_parents
from gitstate.plan.read.observe import key_under, slot_of
from gitstate.plan.read.old_objects import OldObjects
from gitstate.safety.ownership import the_match
from gitstate.sdk import Values
from gitstate.values.keys import key_can_change, key_text


class Matching:
    def __init__(self, old: OldObjects, decisions: Mapping[str, Decision]) -> None:
        """`decisions` fills up as the diff goes on, each address before its dependents."""
        self._old, self._observation, self._lineage = old, old.observation, old.lineage
        self._decisions, self._owners = decisions, old.lineage.owners
        self._claims: dict[object, Version] = {}
        self._managed = Twins()
        head = self._lineage.head.values()
        self._found_by_key = {found.id for version in head for found in self._observation.reachable(version.identity)}

    def match(self, version: Version) -> Found | None:
        """The object that the key finds today, under the parents as they are today."""
        declaration, client = version.declaration, version.client
        if version.identity in self._observation.failures:
            raise Failure()  # reported once for the call, not for each of its keys
        parents = {address: found for address in live_parents(declaration) if (found := self._decisions[address].found)}
        if len(parents) < len(live_parents(declaration)):
            self.claim(version, version.identity)
            return None
        key = key_under(self._lineage, version, parents)
        found = the_match(
            version.subject(key),
            self._observation.matches(client, key) or [],
            () if declaration.lookup and not declaration.producer else self._lineage.owners_of(version),
        )
        if found is None and declaration.adopt_id:
            found = next(iter(self._observation.matches(client, key, declaration.adopt_id) or []), None)
            if found is None:
                message = f"neither its key nor `adopt_id: {declaration.adopt_id}` finds a {declaration.type.name}."
                raise refusal(declaration, "adopt_id_not_found", message, "Correct the id, or remove it to create one.")
        self.claim(version, found.id if found else slot_of(client, key))
        if found and not declaration.lookup:
            self._managed.add(found)
            if twin := self._managed.of(found):
                self.claim(version, twin.id)
        return found and replace(found, client=client)

    def claim(self, version: Version, what: object) -> None:
        first = self._claims.setdefault(what, version).declaration
        if first is not version.declaration and not (first.lookup and version.declaration.lookup):
            message = f"it is the same {first.type.name} as {first.address} ({first.location})."
            raise refusal(version.declaration, "duplicate_identity", message, "Remove one, or give it another key.")

    def former(self, version: Version) -> Found | None:
        """Our object under a key that this address used to have, if the key can be changed in place."""
        for identity in version.identity.line if key_can_change(version.declaration.type) else ():
            if identity is version.identity or identity.newest.declaration.lookup or identity.newest.age == 0:
                continue
            if problem := self._observation.failures.get(identity):
                message = f"it may still have its earlier key, which can't be read: {problem}"
                raise refusal(version.declaration, "unreadable", message, problem.remedy)
            for found in self._old.of(identity):
                if (
                    found.live.owner in self._owners
                    and found.id not in self._found_by_key
                    and self._claims.get(found.id, version) is version
                ):
                    return found
        return None


def refusal(declaration: Declaration, code: str, message: str, remedy: str) -> Failure:
    return Failure(error(code, f"{declaration.address}: {message}", remedy, declaration.location, declaration.address))


def nothing_to_look_up(declaration: Declaration, key: Values, scope: str) -> Diagnostic:
    message = f"{declaration.address}: the lookup finds no {declaration.type.name} with {key_text(key)} in {scope}."
    remedy = "Check the key and the provider, or remove `lookup: true` to create it here."
    remedy = "Check the id and the provider." if named_type(declaration.type) is not declaration.type else remedy
    return error("lookup_not_found", message, remedy, declaration.location, declaration.address)
