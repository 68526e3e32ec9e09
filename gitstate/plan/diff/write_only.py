"""When a write-only value is sent again. It can't be compared, so it follows its source.

Where the run knows that the value is new, sending it is a change. Where it only can't rule that out, it resends the
value, which the plan doesn't show: a second run has no changes, and nothing is taken for drift.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from gitstate.config import Declaration, Ref, references
from gitstate.graphs import reachable
from gitstate.plan.decision import Decision
from gitstate.plan.diff.rotation import generators, written_generation
from gitstate.plan.read.lineage import Lineage, Version
from gitstate.safety.findings.edits import CannotSend
from gitstate.sdk import is_known

_Use = tuple[str, str]  # an address, and one of its write-only properties


def write_only(declaration: Declaration) -> list[str]:
    """The write-only properties that it declares, and doesn't ignore."""
    specs = declaration.type.properties
    return [name for name in declaration.properties if specs[name].sent_with and (name,) not in declaration.ignore]


def is_due(
    lineage: Lineage, decided: Mapping[str, Decision], sent: Collection[Ref], version: Version, name: str
) -> bool:
    """Whether the commit points it elsewhere, the run changes its source, or its secret is among those `sent`."""
    for earlier in version.identity.versions:
        is_applied = earlier.snapshot.is_base if lineage.connections.offline else earlier.snapshot.is_bookmark
        if is_applied and _source(earlier, name) != _source(version, name):
            return True
    return any(
        ref in sent or (ref.kind == "resource" and ref.name != version.address and _changes(decided[ref.name], ref))
        for ref in references(version.declaration.properties[name])
    )


def secrets_to_pass_on(decisions: Mapping[str, Decision]) -> set[Ref]:
    """The secrets that the changes send to some objects, and not to a write-only property that has them too."""
    left = [(a, name) for a, each in decisions.items() for name in each.write_only if name not in each.after]
    if not left:
        return set()
    sent = {ref for a, each in decisions.items() for name in each.after for ref in _secrets(decisions, (a, name))}
    secrets = {use: _secrets(decisions, use) for use in left}
    reached = _sharing([use for use in left if secrets[use] & sent], secrets, decisions)
    return {ref for use in reached for ref in secrets[use]}


def with_resends(lineage: Lineage, decisions: Mapping[str, Decision]) -> dict[str, Decision]:
    """Adds the values that may be out of date, and those that share a secret with one."""
    secrets = {(a, name): _secrets(decisions, (a, name)) for a, each in decisions.items() for name in each.write_only}
    result = dict(decisions)
    doubted = [use for use in in_doubt(lineage, decisions) if use in secrets]
    for address, name in _sharing(doubted, secrets, decisions):
        decision = result[address]
        if not (decision.found and name in decision.found.live.withheld):
            result[address] = replace(decision, sends=decision.sends | {name})
        elif name not in decision.after:
            waits = CannotSend(decision.version.subject(decision.key), name, severity="warning")
            result[address] = replace(decision, problems=(*decision.problems, waits))
    return result


def leaves_unsent(decisions: Mapping[str, Decision]) -> bool:
    """The commit must then not count as applied, or no later run would have a reason to send the value."""
    return any(isinstance(problem, CannotSend) for each in decisions.values() for problem in each.problems)


def in_doubt(lineage: Lineage, decisions: Mapping[str, Decision] | None = None) -> Iterator[_Use]:
    """Those that have no version to say that they are current, or that a run may have left behind.

    Without `decisions`, all that may turn out to be.
    """
    uses = [(version, name) for version in lineage.head.values() for name in write_only(version.declaration)]
    applied_age = next((age for age, each in enumerate(lineage.snapshots) if each.is_bookmark), len(lineage.snapshots))
    may_be_cut_short = bool(uses) and (bool(lineage.record.attempted) or not lineage.has_bookmark)
    heads = lineage.snapshots[0].tree.resources.values() if may_be_cut_short else ()
    users = Counter(ref for declaration in heads for ref in references(declaration.properties))
    for version, name in uses:
        properties, partner = version.declaration.properties, version.declaration.type.properties[name].sent_with or ""
        refs = references(properties[name]) if may_be_cut_short else ()
        if (
            partner not in properties
            or any(_is_rotated_elsewhere(lineage, decisions, ref) for ref in references(properties[name]))
            or any(ref.kind == "resource" or (ref.kind == "secret" and users[ref] > 1) for ref in refs)
            or any(
                earlier.declaration.properties.get(partner) == properties[partner]
                and _source(earlier, name) != _source(version, name)
                for earlier in version.identity.versions
                if earlier.snapshot.is_attempted or earlier.age < applied_age
            )
        ):
            yield version.address, name


def _is_rotated_elsewhere(lineage: Lineage, decisions: Mapping[str, Decision] | None, ref: Ref) -> bool:
    """Whether another project's runs give it its value, at times of which ours keep no trace."""
    if ref.kind != "resource" or not (source := lineage.head[ref.name].declaration).lookup:
        return False
    generator = generators(source.type).get(ref.attribute)
    if not (generator or ref.hidden):
        return False
    if source.producer or decisions is None or (found := decisions[ref.name].found) is None:
        return True
    is_managed = found.live.owner is not None and ref.attribute in decisions[ref.name].hidden  # it may be a copy
    return is_managed or found.live.properties.get(generator or "") is not None


def _source(version: Version, name: str) -> tuple[Any, ...]:
    """With the objects that it refers to, since the same text means another value once one has a new key or version."""
    written = version.declaration.properties.get(name)
    peers = {
        ref: peer for ref in references(written) if ref.kind == "resource" and (peer := version.peers.get(ref.name))
    }
    return written, {
        ref: (peer.identity, written_generation(peer.declaration, ref.attribute)) for ref, peer in peers.items()
    }


def _changes(source: Decision, ref: Ref) -> bool:
    return ref.attribute in source.after or not is_known(source.referent.attribute(ref.attribute))


def _secrets(decisions: Mapping[str, Decision], use: _Use) -> set[Ref]:
    return {
        ref
        for ref in references(decisions[use[0]].version.declaration.properties.get(use[1]))
        if ref.kind == "secret" or (ref.kind == "resource" and ref.attribute in decisions[ref.name].hidden)
    }


def _sharing(starts: Iterable[_Use], secrets: Mapping[_Use, set[Ref]], decisions: Mapping[str, Decision]) -> set[_Use]:
    """With those that share a secret with one, or that take theirs from where one is stored."""
    users = defaultdict[Ref, list[_Use]](list)
    for use, refs in secrets.items():
        for ref in refs:
            users[ref].append(use)

    def reached(use: _Use) -> list[_Use]:
        store = decisions[use[0]]
        stored = (
            Ref("resource", use[0], name) for name in store.hidden.difference(store.version.declaration.properties)
        )
        return [other for ref in (*secrets[use], *stored) for other in users.pop(ref, ())]

    return reachable(starts, reached)
