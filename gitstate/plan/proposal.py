"""Describes a native plan to the guards, in the terms that they share with Terraform's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from gitstate.changes.deletion_policy import Policy, deletion_of, matches_any
from gitstate.changes.model import Subject
from gitstate.config import Tree, load, masked
from gitstate.diagnostics import Failure
from gitstate.history.files import Files
from gitstate.history.stores import CommitStore
from gitstate.live.found import Found, ObjectId
from gitstate.plan.decision import Decision
from gitstate.plan.diff.inline_parts import parts_and_wholes
from gitstate.plan.read.lineage import Lineage, Version, is_managed
from gitstate.plan.read.old_objects import OldObjects
from gitstate.plan.remove.users import Users
from gitstate.plan.request import Request
from gitstate.project.headers import sample_environments
from gitstate.project.project import Project
from gitstate.safety.ownership import counts_as_ours
from gitstate.safety.proposal import Consumer, Doomed, History, PastDeclaration, Proposal, Survivor, TagKeyed
from gitstate.sdk import Values, is_known
from gitstate.values.compare import forces_replace, same
from gitstate.values.keys import key_can_change, key_text, whole_parts


def propose(
    project: Project,
    old: OldObjects,
    decisions: Mapping[str, Decision],
    removals: Sequence[Decision],
    users: Users,
    request: Request,
    unread: Iterable[set[ObjectId]],
    consumers: Mapping[ObjectId, Sequence[Consumer]],
) -> Proposal:
    """`unread` gives the objects of ours that the plan has not read, in batches."""
    head, past = old.lineage.snapshots[0].tree, _PastAddresses(project, old.lineage)
    doomed = list(doomed_among((*decisions.values(), *removals), old, request).values())
    going = {each.found.id for each in doomed if each.found}
    parts, wholes = parts_and_wholes(decisions.values())
    return Proposal(
        owner=head.owner,
        head=head.commit,
        config=project.where,
        declared=head.resources.keys(),
        doomed=doomed,
        history=History(
            project,
            tip=request.span.head or request.span.base,
            follows_config=not request.destroy and head.declared and head.commit == project.store.commit,
            counted={each.tree.commit for each in old.lineage.snapshots if each.tree.commit},
            invalid=(),
            is_destroy=request.destroy,
            reads_branches=True,
        ),
        spared_by_branch=list(_spared_by_branch(old, decisions, removals)) if request.span.merging else (),
        survivors=[_survivor(old, users, found) for id, found in users.objects.items() if going and id not in going],
        lets_go=users.lets_go,
        consumers=consumers,
        tag_keyed=_tag_keyed(decisions),
        parts=parts,
        wholes=wholes,
        new_removed={pattern: policy for pattern, policy in head.removed.items() if past.lacking(pattern)},
        declared_before=past.addresses_for,
        owned=_owned(old, decisions, going, unread),
    )


def doomed_among(decisions: Iterable[Decision], old: OldObjects, request: Request) -> dict[Decision, Doomed]:
    return {
        each: Doomed(
            each.change,
            found,
            each.version.snapshot.tree,
            _past(old, each, found),
            is_undo=found.id in request.just_made,
            declared=_declared(old, each, found),
        )
        for each in decisions
        if each.change and (found := each.destroyed)
    }


def _declared(old: OldObjects, decision: Decision, found: Found) -> list[Values]:
    """An unknown value that is ignored says nothing of what the object has now."""
    versions = [*([decision.version] if decision.is_remade else []), *old.versions(found)]
    return [
        {n: value for n, value in old.values_of(each).items() if is_known(value) or (n,) not in each.declaration.ignore}
        for each in versions
        if not each.declaration.lookup
    ]


def _past(old: OldObjects, decision: Decision, found: Found) -> list[PastDeclaration]:
    def could_have_made(version: Version) -> bool:
        specs, live = found.type.properties, found.live.properties
        differing = [
            (n, value) for n, value in old.values_of(version).items() if not same(specs[n], live.get(n), value)
        ]
        return not any(forces_replace(specs[name], live.get(name), value) for name, value in differing)

    return [
        PastDeclaration(
            version.address,
            version.snapshot.tree.commit or "",
            version.declaration.deletion,
            version.snapshot.applied_elsewhere,
            could_have_made(version),
        )
        for version in (old.versions(found) if decision.is_remade else ())
    ]


def _spared_by_branch(
    old: OldObjects, decisions: Mapping[str, Decision], removals: Sequence[Decision]
) -> Iterator[tuple[Subject, Policy]]:
    """The head is a merge, and its branch's steps are the snapshots between it and the mainline."""
    lineage = old.lineage
    mainline = next((age for age, each in enumerate(lineage.snapshots) if age and each.only is None), 0)
    settled = {each.found.id for each in decisions.values() if each.found}
    settled |= {
        each.found.id for each in removals if each.found and each.change and (each.destroyed or each.change.new_owner)
    }
    for identity in lineage.identities if mainline > 1 else ():
        last = next((version for version in identity.versions if version.age >= mainline), None)
        if last is None or identity.newest.age == 0:
            continue
        later = [each.tree.removed for each in (lineage.snapshots[0], *lineage.snapshots[mainline : last.age])]
        squashed = deletion_of(last.address, last.declaration.deletion, later, is_lookup=not is_managed(last))
        merged = (lineage.deletion(version).policy for version in identity.versions if version.age <= last.age)
        policy = next((each for each in merged if each in ("keep", "forget")), None)
        objects = [found for found in old.of(identity) if found.id not in settled]
        if policy and squashed.policy in ("force", "if_empty") and (objects or identity in old.observation.forgotten):
            yield last.subject(masked(last.declaration.key)), policy


def _survivor(old: OldObjects, users: Users, found: Found) -> Survivor:
    kept = users.kept.get(found.id)
    return Survivor(kept.version.address if kept else old.versions(found)[0].subject(found.key), found)


def _tag_keyed(decisions: Mapping[str, Decision]) -> Iterator[TagKeyed]:
    for each in decisions.values():
        declaration, kind = each.version.declaration, each.version.declaration.type
        if key_can_change(kind) and not declaration.lookup:
            parent = whole_parts(kind, each.key)
            # Parents that are still to be made are told apart by their addresses.
            place = each.version.client.scope, key_text(parent) if is_known(parent) else declaration.parents
            entries = {
                name: None if each.blocked else each.after.get(name) or (each.found and each.found.attribute(name))
                for name, spec in kind.key.items()
                if spec.entries
            }
            yield TagKeyed(each.version.subject(each.key), kind, place, each.key, entries)


def _owned(
    old: OldObjects, decisions: Mapping[str, Decision], going: set[ObjectId], unread: Iterable[set[ObjectId]]
) -> Iterator[int]:
    owners, managed = old.lineage.owners, (each for each in decisions.values() if is_managed(each.version))
    owned = going | {each.found.id for each in managed if each.found and counts_as_ours(each.found, owners)}
    for found_id, each in old.by_id.items():
        # What this range releases still counts on a second attempt, when it no longer has our mark.
        is_released = any(last.recent and old.lineage.deletion(last).policy == "keep" for last in each.managed[:1])
        if is_released or each.found.live.owner in owners:
            owned.add(found_id)
    yield len(owned)
    for batch in unread:
        owned |= batch
        yield len(owned)


class _PastAddresses:
    def __init__(self, project: Project, lineage: Lineage) -> None:
        self._project, self._past = project, lineage.snapshots[1:]
        self._known: set[str] | None = None
        self._widened: set[Tree] = set()

    def lacking(self, pattern: str) -> Tree | None:
        """The newest commit without an entry of `removed`. If all in reach have it, its object is merely long gone."""
        return next((each.tree for each in self._past if each.only is None and pattern not in each.tree.removed), None)

    def addresses_for(self, pattern: str) -> set[str]:
        """An entry may be meant for another environment, whose addresses cost a load each."""
        if self._known is None:
            self._known = {address for snapshot in self._past for address in snapshot.tree.resources}
        tree = self.lacking(pattern)
        if tree and tree.commit and tree not in self._widened and not matches_any(pattern, self._known):
            self._widened.add(tree)
            for name in sample_environments(tree.header):
                with suppress(Failure):
                    files = Files(CommitStore(self._project.repository, tree.commit))
                    self._known.update(load(files, tree.folder, name, past=True).resources)
        return self._known
