"""What a `lookup: all` may not do to the objects that use it, when it is empty or not known yet."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

from gitstate.config import Declaration, references
from gitstate.config.expressions.lists import is_items, lists_needed
from gitstate.config.lookup_types import ITEMS
from gitstate.diagnostics import Diagnostic, error, warning
from gitstate.live.found import Found
from gitstate.plan.decision import Decision
from gitstate.plan.diff.facts import Facts
from gitstate.plan.diff.lists.decide import ListDecision
from gitstate.plan.read.lineage import Version
from gitstate.sdk import Values, is_known
from gitstate.values.compare import same
from gitstate.values.keys import key_text

_NOTHING: tuple[object, ...] = (None, "", [], {})
_ALLOW = "If it may be empty, say so with `| default([])` after the list."


def emptied(user: Declaration, name: str, lookup: Decision, key: Values) -> Diagnostic:
    kind, address = lookup.version.declaration.type.name, lookup.version.address
    message = f"{user.address}: {address} finds no {kind} with {key_text(key)}, and that would change `{name}`."
    remedy = f"Check the lookup's key and provider, and the objects' tags. {_ALLOW}"
    return error("lookup_empty", message, remedy, user.where(name), user.address)


def empty_lists(version: Version, decided: Mapping[str, Decision]) -> Iterator[Diagnostic]:
    """For a new object, which has nothing to lose."""
    user = version.declaration
    for name, value in user.properties.items() if _has_lists(version, decided) else ():
        for lookup in _empty(lists_needed(value), decided):
            address, kind = lookup.version.address, lookup.version.declaration.type.name
            message = f"{user.address}: `{name}` uses {address}, which finds no {kind} with {key_text(lookup.key)}."
            yield warning("lookup_empty", message, _ALLOW, user.where(name), user.address)


def harm_from_lists(
    version: Version, facts: Facts, found: Found, after: Values, forcing: Collection[str]
) -> Iterator[Diagnostic]:
    """`after` has the properties that are to change, and `forcing` those that need a new object."""
    user, decided = version.declaration, facts.decided
    if not _has_lists(version, decided):
        return
    for name in (name for name in after if has_value(found, name)):
        needed = lists_needed(user.properties.get(name))
        for lookup in _empty(needed, decided):
            if not _was_empty(facts, found, name):
                yield emptied(user, name, lookup, lookup.key)
        if after[name] in _NOTHING and needed and all(_has_all_its_items(decided[each]) for each in needed):
            message = f"{user.address}: `{name}` would become empty, since it takes none of the items of {min(needed)}."
            yield error("lookup_empty", message, f"Check its expression. {_ALLOW}", user.where(name), user.address)
    if not any(is_known(after[name]) for name in forcing if name in after) and not _replaces_anyway(
        user, forcing, decided
    ):
        for name in forcing:
            yield from _unsettled(user, name, facts)


def has_value(found: Found, name: str) -> bool:
    return found.live.properties.get(name) not in _NOTHING


def _has_all_its_items(lookup: Decision) -> bool:
    return bool(
        isinstance(lookup, ListDecision) and lookup.found and lookup.found.attribute(ITEMS) and not lookup.left_out
    )


def _unsettled(user: Declaration, name: str, facts: Facts) -> Iterator[Diagnostic]:
    """A warning where the run itself may know the list."""
    for address in sorted(ref.name for ref in references(user.properties.get(name)) if is_items(ref)):
        lookup = facts.decided[address]
        if isinstance(lookup, ListDecision) and lookup.late and not lookup.left_out and is_known(lookup.key):
            report = warning if lookup.is_awaited or facts.old.lineage.connections.offline else error
            message = (
                f"{user.address}: it would be replaced only because the list {address} is not known yet, and `{name}` "
                "can't change in place."
            )
            remedy = f"To keep it as it is, add `ignore: [{name}]`. Or first run with --exclude '{user.address}'."
            yield report("lookup_unsettled", message, remedy, user.where(name), user.address)


def is_edited_list(version: Version, decided: Mapping[str, Decision], names: Collection[str]) -> bool:
    """Whether some of its properties change because config adds an item to a list, or removes one."""
    values = [version.declaration.properties.get(name) for name in names] if _has_lists(version, decided) else []
    lists = (decided[ref.name] for ref in references(values) if is_items(ref))
    return any(isinstance(each, ListDecision) and each.is_edited for each in lists)


def _has_lists(version: Version, decided: Mapping[str, Decision]) -> bool:
    return any(isinstance(decided[address], ListDecision) for address in version.declaration.depends_on)


def _replaces_anyway(user: Declaration, forcing: Collection[str], decided: Mapping[str, Decision]) -> bool:
    refs = references([values.get(name) for values in (user.key, user.properties) for name in forcing])
    return any(decided[ref.name].is_remade for ref in refs if ref.kind == "resource" and ref.name in decided)


def _empty(addresses: Collection[str], decided: Mapping[str, Decision]) -> Iterator[Decision]:
    """Not one whose last items config has just removed."""
    for lookup in (decided[address] for address in sorted(addresses)):
        if isinstance(lookup, ListDecision) and lookup.found and lookup.found.attribute(ITEMS) == []:
            yield from () if lookup.left_out else [lookup]


def _was_empty(facts: Facts, found: Found, name: str) -> bool:
    """Whether the live value is what an earlier commit gives with its lists empty, so that it owes nothing to them."""
    old, spec = facts.old, found.type.properties[name]
    for earlier in old.versions(found):
        addresses = [ref.name for ref in references(earlier.declaration.properties.get(name)) if is_items(ref)]
        lists = [each.attribute(ITEMS) for address in addresses for each in old.of(earlier.peers[address].identity)]
        if [] in lists and same(spec, old.values_of(earlier).get(name), found.live.properties.get(name)):
            return True
    return False
