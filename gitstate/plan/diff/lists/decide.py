"""The list that a `lookup: all` gives: the objects that will have its key once this commit is applied."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gitstate.config.expressions.lists import names_read
from gitstate.config.lookup_types import named_type
from gitstate.live.found import Found
from gitstate.live.lookups import Listing, has_key, members_of, narrowed
from gitstate.plan.decision import Decision
from gitstate.plan.diff.facts import Facts
from gitstate.plan.diff.lists.by_others import ListedByOthers
from gitstate.plan.read.lineage import Version, is_managed
from gitstate.safety.ownership import counts_as_ours
from gitstate.sdk import Live, Values, is_known
from gitstate.values.keys import key_can_change


@dataclass(frozen=True, eq=False)
class ListDecision(Decision):
    left_out: frozenset[str] = frozenset()  # the ids of objects that have the key now, and are to lose it or go
    is_edited: bool = False  # config adds or removes an item, here or in another project
    is_awaited: bool = False  # in a dry run, it is unknown until another project has run
    is_short: bool = False  # it lacks an object of a project that can only run after ours


def takes_over(version: Version, key: Values, old: Version, found: Found) -> bool:
    """Whether the resource or the loop that managed an object has become this list, and so releases the object."""
    is_same_place = found.type is named_type(version.declaration.type) and found.client.scope == version.client.scope
    is_same_block = old.address == version.address or old.address.startswith(f"{version.address}[")
    return is_same_place and is_same_block and is_known(key) and has_key(found, key)


class Listed:
    """For one list, once all that it depends on is decided."""

    def __init__(self, version: Version, facts: Facts, key: Values, found: Found | None) -> None:
        self._version, self._facts, self._key, self._found = version, facts, key, found
        self._old, self._lineage, self._kind = facts.old, facts.old.lineage, named_type(version.declaration.type)
        self._members = list(members_of(found)) if found else []
        if self._lineage.connections.offline:  # which knows of no objects but our own
            olds = (each.found for each in self._old.by_id.values() if each.managed)
            self._members = [each for each in olds if self._is_alike(each) and has_key(each, key)]
        others = self._lineage.others if found else None  # under a parent that is still to be made, they have nothing
        self._others = others and ListedByOthers(version, facts, others, self._members)

    def decision(self) -> ListDecision:
        version, found, others = self._version, self._found, self._others
        upstream = [self._facts.decided[address] for address in sorted(version.declaration.depends_on)]
        own = [each for each in upstream if is_managed(each.version) and self._is_alike(each.version)]
        is_awaited, is_growing, left_out = (
            bool(others and others.is_awaited()),
            any(map(self._joins, own)),
            self._left_out(own),
        )
        decision = ListDecision(
            version,
            self._key,
            hidden=frozenset[str]().union(others.hidden if others else (), *(each.hidden for each in own)),
            problems=tuple(others.problems if others else ()),
            left_out=left_out,
            is_edited=is_awaited or is_growing or bool(left_out),
            is_awaited=is_awaited,
            is_short=bool(others and others.is_short),
        )
        after = {each.found.live.id: _changing(each) for each in own if each.found and each.change}
        is_brought = any(each.late or each.is_remade for each in set(upstream).difference(own))
        if found is None or is_awaited or is_growing or is_brought or not is_known([self._key, after]):
            return replace(decision, late=True)
        if not isinstance(found.live, Listing):  # offline it is a symbol, which can only stay or be unknown
            values = [each.properties for each in version.snapshot.tree.resources.values()] if after else []
            read = names_read(values, version.address)
            is_changed = left_out or any(read.intersection(after.get(each.live.id, ())) for each in self._members)
            return replace(decision, late=True) if is_changed else replace(decision, found=found)
        members, inputs = [each for each in self._members if each.live.id not in left_out], self._facts.missing.inputs
        live = narrowed(
            found.live, members, after, lambda name, v: name in decision.hidden or bool(inputs.secrets_in(v))
        )
        return replace(decision, found=replace(found, live=live))

    def _left_out(self, own: Sequence[Decision]) -> frozenset[str]:
        decided = {each.found.id: each for each in own if each.found}
        return frozenset(
            each.live.id
            for each in self._members
            if (not self._stays(decided[each.id]) if each.id in decided else self._is_going(each))
        )

    def _is_alike(self, other: Found | Version) -> bool:
        return other.client.type is self._kind and other.client.scope == self._version.client.scope

    def _stays(self, own: Decision) -> bool:
        return own.found is not None and not own.is_remade and has_key(own.found, self._key, own.after)

    def _joins(self, own: Decision) -> bool:
        """Whether this run makes an item, or gives an object the key."""
        if own.is_remade:
            values = {name: {**own.key, **own.after}.get(name) for name in self._key}
            return has_key(Found(own.version.client, own.key, Live("", None)), self._key, values)
        return own.found is not None and not has_key(own.found, self._key) and self._stays(own)

    def _is_going(self, found: Found) -> bool:
        """For an object that no item's declaration means. In doubt it stays."""
        if self._others and found.id in self._others.declared:
            return False
        if counts_as_ours(found, self._lineage.owners) and (old := self._old.by_id.get(found.id)) and old.managed:
            return self._is_leaving_us(found, old.versions)
        return bool(self._others and self._others.is_dropped(found))

    def _is_leaving_us(self, found: Found, versions: Sequence[Version]) -> bool:
        heads = (each.identity.line[0].newest for each in versions)
        for head in (each for each in heads if each.age == 0 and is_managed(each)):
            objects = self._old.observation.reachable(head.identity)
            if any(each.id == found.id for each in objects) or (not objects and key_can_change(self._kind)):
                untagged = dict.fromkeys(self._key.keys() - self._kind.key.keys())  # unless a commit declares some
                had = (has_key(found, self._key, {**untagged, **each}) for each in self._old.declared_values(found))
                return not has_key(found, self._key, {**untagged, **self._old.values_of(head)}) and any(had)
        if takes_over(self._version, self._key, versions[0], found):
            return False
        is_created = self._facts.standings.is_created(versions[0], found)
        return self._lineage.deletion(versions[0], is_created).policy in ("force", "if_empty")


def _changing(own: Decision) -> Values:
    referent, outputs = own.referent, own.version.declaration.type.outputs
    names = [*own.after, *(name for name, output in outputs.items() if set(output.changes_with) & own.after.keys())]
    return {name: referent.attribute(name) for name in names if name not in own.hidden}
