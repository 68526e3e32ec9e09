"""The refusals that stand between a diff and its first write. Each shows the line of config that lifts it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from gitstate.changes.remedies import removed_lines
from gitstate.config import references
from gitstate.diagnostics import Diagnostic, error, some
from gitstate.live.found import Found, ObjectId
from gitstate.live.holds import Holds
from gitstate.plan.diff.ownership import counts_as_ours, is_managed
from gitstate.plan.model import Change, Decision
from gitstate.plan.read.lineage import Version
from gitstate.plan.read.old_objects import OldObjects
from gitstate.sdk import ProviderError, Runtime, is_known
from gitstate.values.compare import forces_replace, same
from gitstate.values.keys import key_text, whole_parts

MASS_COUNT = 10
MASS_SHARE = 0.3


def deletion_policies(changes: Sequence[Change], head: str | None, runtime: Runtime) -> Iterator[Diagnostic]:
    for change in changes:
        if change.destroys and change.found and (obstacle := change.found.client.api.obstacle(change.found.live)):
            yield _refusal(change, "undeletable", f"would be {_verb(change)}, but {obstacle[0]}.", obstacle[1])
    guarded = [
        change for change in changes if change.destroys and change.deletion and change.deletion.policy != "force"
    ]
    leaving = {(change.scope, change.found.live.id) for change in changes if change.destroys and change.found}
    for change, contents in zip(guarded, runtime.map(lambda each: _contents(each, leaving), guarded), strict=True):
        assert change.deletion
        policy, verb = change.deletion.policy, _verb(change)
        if isinstance(contents, ProviderError):
            yield _refusal(change, "unreadable", f"can't be checked for data: {contents}", contents.remedy)
        elif policy in ("protect", "keep"):
            message = f"would be {verb}, and is declared with `deletion: {policy}`."
            yield _refusal(change, "protected", message, _allow(change, "force" if contents else "if_empty", head))
        elif contents:
            yield _refusal(
                change, "holds_data", f"would be {verb}, and holds {contents}.", _allow(change, "force", head)
            )


def held_from_outside(
    changes: Sequence[Change], decisions: Mapping[str, Decision], head: str | None, runtime: Runtime
) -> Iterator[Diagnostic]:
    """Of the holders that the API names, the order deals with those that go, and with ours that show their hold."""
    doomed = [(change, change.found) for change in changes if change.destroys and change.found]
    going, holds = {found.id for _, found in doomed}, Holds(found for _, found in doomed)
    ours = {t.found.id: t.found for t in decisions.values() if t.found and is_managed(t.version)}

    def outsiders(found: Found, force: bool) -> list[str]:
        ids = ((found.client.scope, kind, id) for kind, id in found.client.api.holders(found.live, force))
        left = (id for id in ids if id not in going and not (id in ours and found.id in holds.of(ours[id])))
        return [f"{kind} {id}" for _, kind, id in left]

    def refusal(change: Change, found: Found) -> Diagnostic | None:
        force, remedy = change.deletion is not None and change.deletion.policy == "force", "Take it off them first."
        try:
            if not (names := outsiders(found, force)):
                return None
            if not force and not outsiders(found, True):
                remedy += f" {_allow(change, 'force', head)}"
        except ProviderError as problem:
            return _refusal(change, "unreadable", f"can't be checked for what uses it: {problem}", problem.remedy)
        return _refusal(change, "in_use", f"would be {_verb(change)}, but is used by {some(names)}.", remedy)

    yield from filter(None, runtime.map(lambda each: refusal(*each), doomed))


def swapped_keys(changes: Sequence[Change], old: OldObjects) -> Iterator[Diagnostic]:
    declared = old.observation.lineage.snapshots[0].tree.resources
    for change in changes:
        if change.action == "replace" and change.found:
            makers = [version for version in old.versions(change.found) if _could_have_made(old, version, change)]
            if makers and (other := makers[0].address) != change.address and other in declared:
                message = (
                    f"would be replaced, and is the object of {other}, which is still declared. Were keys swapped?"
                )
                yield _refusal(
                    change, "keys_swapped", message, f"Give {change.address} a key that is new, or swap back."
                )


def mass_delete(
    changes: Sequence[Change],
    old: OldObjects,
    decisions: Mapping[str, Decision],
    owners: Collection[str],
    exempt: Collection[ObjectId],
    elsewhere: Iterable[set[ObjectId]] = (),
) -> Iterator[Diagnostic]:
    """`elsewhere` gives the objects of ours that the plan has not read. It is drawn on only while the guard fires."""
    destroyed = [change for change in changes if change.destroys and change.found]
    unnamed = [c for c in destroyed if c.found and c.found.id not in exempt and not (c.deletion and c.deletion.named)]
    if not unnamed:
        return
    managed = [decision.found for decision in decisions.values() if decision.found and is_managed(decision.version)]
    owned = {found.id for found in managed if counts_as_ours(found, owners)}
    owned |= {found_id for found_id, item in old.by_id.items() if item.found.live.owner in owners}
    owned |= {change.found.id for change in destroyed if change.found}
    # What this range releases still counts on a second attempt, when it no longer has our mark.
    owned |= {key for key, item in old.by_id.items() if any(_is_released(old, version) for version in item.managed[:1])}
    batches, owner = iter(elsewhere), next(iter(owners))
    while refusals := list(too_many(destroyed, unnamed, len(owned), owner, has_exempt=bool(exempt))):
        if (more := next(batches, None)) is None:
            break
        owned |= more
    yield from refusals


def too_many(
    destroyed: Sequence[Change], unnamed: Sequence[Change], total: int, owner: str, has_exempt: bool = False
) -> Iterator[Diagnostic]:
    """`unnamed` are those of the destroyed that count, and `total` is how many objects the owner has."""
    count, everything = len(unnamed), len(destroyed) == total
    if (count >= MASS_COUNT and count > MASS_SHARE * total) or (everything and count >= 2 and not has_exempt):
        share = "all" if everything else f"{len(destroyed)} of the"
        message = f"This would delete or replace {share} {total} objects of {owner}."
        policy = (
            "force" if all(change.deletion and change.deletion.policy == "force" for change in unnamed) else "if_empty"
        )
        lines = removed_lines(sorted({change.address for change in unnamed}), policy)
        yield error("mass_delete", message, f"If that is meant, pass --allow-mass-delete, or add:\n{lines}")


def overlapping_keys(decisions: Mapping[str, Decision]) -> Iterator[Diagnostic]:
    """A key of tags that would also match another of our objects leaves every later run unable to choose."""
    having: dict[tuple[object, ...], set[str]] = defaultdict(set)
    keyed = []
    for address, decision in decisions.items():
        kind, client = decision.version.declaration.type, decision.version.identity.client
        parent = whole_parts(kind, decision.key)
        # Parents that are still to be made are told apart by their addresses.
        place = (
            kind,
            client and client.scope,
            key_text(parent) if is_known(parent) else decision.version.declaration.parents,
        )
        for name in (
            name for name, spec in kind.key.items() if spec.entries and not decision.version.declaration.lookup
        ):
            values = decision.after.get(name) or (decision.found and decision.found.attribute(name))
            for pair in values.items() if isinstance(values, dict) and not decision.blocked else ():
                having[place, name, *pair].add(address)
            if isinstance(decision.key.get(name), dict) and decision.key[name]:
                keyed.append((decision, [(place, name, *pair) for pair in decision.key[name].items()]))
    for decision, parts in keyed:
        smallest, *rest = sorted((having[part] for part in parts if isinstance(part[-1], str)), key=len) or [set()]
        other = next((a for a in smallest if a != decision.version.address and all(a in found for found in rest)), None)
        if other and all(isinstance(part[-1], str) for part in parts):
            declaration = decision.version.declaration
            message = (
                f"{declaration.address}: its key, {key_text(decision.key)}, would match the object of {other} too."
            )
            remedy = "Add a tag to the key that only this object has."
            yield error("overlapping_keys", message, remedy, declaration.location, declaration.address)


def clashes(changes: Sequence[Change], decisions: Mapping[str, Decision]) -> Iterator[Diagnostic]:
    """An object and its parent's properties must not undo each other."""
    children = [
        (t.version, t.key, t.found) for t in decisions.values() if not (t.blocked or t.version.declaration.lookup)
    ]
    children += [(c.version, c.found.key, c.found) for c in changes if c.action == "delete" and c.found]
    for version, key, found in children:
        declaration = version.declaration
        for name, value in declaration.key.items() if declaration.parents else ():
            for ref in references(value):
                # By identity, since the parent of a removed object may have a new address, or a new key.
                peer = version.peers.get(ref.name) if ref.kind == "resource" else None
                parent = peer.identity.newest if peer else None
                after = decisions[parent.address].after if parent and parent.age == 0 else {}
                if after and (clash := declaration.type.clash(key, found.live if found else None, name, after)):
                    yield error(
                        "clash", f"{version.address}: {clash[0]}.", clash[1], declaration.location, version.address
                    )


def protected_elsewhere(changes: Sequence[Change], old: OldObjects) -> Iterator[Diagnostic]:
    """The head's own `deletion` governs a replace, but a branch may be older than what was last applied."""
    for change in changes:
        for version in old.versions(change.found) if change.action == "replace" and change.found else ():
            if version.snapshot.applied_elsewhere and version.declaration.deletion in ("protect", "keep"):
                policy, commit = version.declaration.deletion, (version.snapshot.tree.commit or "")[:7]
                message = f"would be replaced, and the applied commit, {commit}, declares `deletion: {policy}`."
                yield _refusal(change, "protected", message, "Merge or rebase onto that commit, and lift it there.")


def _is_released(old: OldObjects, version: Version) -> bool:
    return version.recent and old.observation.lineage.deletion(version).policy == "keep"


def _verb(change: Change) -> str:
    return "replaced" if change.action == "replace" else "deleted"


def _contents(change: Change, leaving: Collection[tuple[str, str]]) -> str | ProviderError | None:
    assert change.found
    api, live = change.found.client.api, change.found.live
    try:
        contents = api.contents(live)
        if contents and (ids := api.content_ids(live)):
            staying = [id for id in ids if (change.scope, id) not in leaving]
            says_more = len(staying) == len(ids) and ids[0] not in contents
            return f"{contents} ({some(staying)})" if says_more else some(staying) or None
        return contents
    except ProviderError as problem:
        return problem


def _could_have_made(old: OldObjects, version: Version, change: Change) -> bool:
    assert change.found
    values, live = old.values_of(version), change.found.live.properties
    differing = (
        name for name, value in values.items() if not same(change.type.properties[name], live.get(name), value)
    )
    return not any(forces_replace(change.type.properties[name], live.get(name), values[name]) for name in differing)


def _allow(change: Change, policy: str, head: str | None) -> str:
    declaration = change.version.declaration
    option = f"{change.address}:\n  deletion: {policy}\n{declaration.advice}".rstrip()
    if change.action == "replace":
        return f"Give it a new key, or to allow this, set in {option}"
    if head and declaration.location.commit == head:
        return f"To allow it, commit this in {option}"
    lines = removed_lines([change.address], policy)
    return f"To allow it, add these lines. With `keep` instead, the object stays and is released.\n{lines}"


def _refusal(change: Change, code: str, message: str, remedy: str) -> Diagnostic:
    key = change.found.key if change.found else change.key
    text = f"{change.address}: {change.type.name} {key_text(key)} {message}"
    return error(code, text, remedy, change.version.declaration.location, change.address)
