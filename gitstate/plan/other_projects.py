"""What a plan needs of other projects beyond the load. That takes more loads, so it waits for a lookup that fails."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from gitstate.changes.model import Plan
from gitstate.config import Declaration, Producer, Tree, references
from gitstate.diagnostics import Diagnostic, Finding, some
from gitstate.plan.find import only
from gitstate.plan.read.others import OtherProjects
from gitstate.project.producers import with_producers
from gitstate.project.project import Project
from gitstate.project.snapshots import Past, Snapshot
from gitstate.safety.findings.ownership import ParentNotFound
from gitstate.values.keys import key_can_change


def lost_lookups(plan: Plan) -> set[str]:
    """Those that found nothing, which other projects' config may explain."""
    failed = (each for each in plan.diagnostics if each.code in ("lookup_not_found", "not_produced"))
    return {each.detail if isinstance(each, ParentNotFound) else each.address or "" for each in failed}


def explaining(project: Project, head: Tree, past: Past, lost: Collection[str]) -> tuple[Tree, Past] | None:
    """With all that other projects' config says of the `lost` lookups. None if it says nothing."""
    others, (informed, earlier) = OtherProjects(project, None), among_producers(project, head, past, lost)
    informed = _with_heirs(informed, lost, others)
    snapshots = list(_under_other_tags(informed, lost, others))
    for snapshot in earlier.snapshots:
        snapshots += [snapshot, *(_under_other_tags(snapshot.tree, lost, others) if _is_recent(snapshot) else ())]
    if informed is head and tuple(snapshots) == past.snapshots:
        return None
    return informed, replace(past, snapshots=tuple(snapshots))


def among_producers(project: Project, head: Tree, past: Past, lost: Collection[str] = ()) -> tuple[Tree, Past]:
    """With the lookups of what other projects declare told so: the head's, those that it rekeys, and the `lost`."""
    head, others = with_producers(head, project.store), OtherProjects(project, None)

    def matters(old: Declaration) -> bool:
        new = head.resources.get(old.address)
        return new.key != old.key if new and new.producer else old.address in lost

    def informed(snapshot: Snapshot) -> Snapshot:
        tree = snapshot.tree
        lookups = (each for each in tree.resources.values() if each.lookup and not each.producer)
        if _is_recent(snapshot) and tree.commit and any(map(matters, lookups)):
            told = with_producers(tree, others.store(tree.commit))
            return snapshot if told is tree else replace(snapshot, tree=told)
        return snapshot

    return head, replace(past, snapshots=tuple(map(informed, past.snapshots)))


def _is_recent(snapshot: Snapshot) -> bool:
    return snapshot.is_base or snapshot.on_record


def _with_heirs(head: Tree, lost: Collection[str], others: OtherProjects) -> Tree:
    """A project may have been renamed in a commit that the head lacks. Its objects then have the new name's mark."""
    told = {}
    for address in sorted(head.resources.keys() & lost):
        old = head[address].producer
        if old and (heirs := {each.tree.owner for each in others.same_resource(old)}.difference(old.tree.owners)):
            tree = replace(old.tree, takes_over=(*old.tree.takes_over, *sorted(heirs)))
            told[address] = replace(head[address], producer=Producer(tree, old.address))
    return replace(head, resources={**head.resources, **told}) if told else head


def with_later_keys(project: Project, tree: Tree, past: Past) -> Past:
    """For a root module's lookups, whose failures no plan reports: with the tree under each of their other tags."""
    lookups = _with_other_tags(tree, tree.resources, OtherProjects(project, None))
    retagged = (Snapshot(replace(tree, resources={**tree.resources, each.address: each})) for each in lookups)
    return replace(past, snapshots=(*retagged, *past.snapshots))


def _under_other_tags(tree: Tree, lost: Collection[str], others: OtherProjects) -> Iterator[Snapshot]:
    """Each joins a lookup's line, as a merged branch's edit of the key would, and declares nothing of ours."""
    for lookup in _with_other_tags(tree, lost, others):
        part = only(tree, [lookup.address], keys_only=True)
        resources = {**part.resources, lookup.address: replace(part[lookup.address], key=lookup.key)}
        yield Snapshot(replace(part, resources=resources, removed={}), only={lookup.address: None})


def _with_other_tags(tree: Tree, addresses: Collection[str], others: OtherProjects) -> Iterator[Declaration]:
    """A project may have retagged its object in a commit that this tree lacks."""
    for lookup in (tree[address] for address in sorted(tree.resources.keys() & addresses)):
        producer, keys = lookup.producer, [lookup.key]
        for now in others.same_resource(producer) if producer and key_can_change(lookup.type) else ():
            written = now.declaration.key.items()
            tags = {name: value for name, value in written if lookup.type.key[name].entries and not references(value)}
            if (key := {**lookup.key, **tags}) not in keys and producer and now.fixed == producer.fixed:
                keys.append(key)
                yield replace(lookup, key=key)


def with_one_notice_each(project: Project, head: Tree, plan: Plan) -> Plan:
    """One `not_produced` for each project that has yet to run, in place of one for each of its objects."""
    kept: list[Diagnostic | Finding] = []
    groups: dict[tuple[str, str], tuple[int, Diagnostic, list[Producer]]] = {}
    for each in plan.diagnostics:
        lookup = head.resources.get(each.address or "") if each.code == "not_produced" else None
        if not (lookup and lookup.producer and isinstance(each, Diagnostic)):
            kept.append(each)
            continue
        if (slot := (lookup.producer.tree.owner, each.severity)) not in groups:
            groups[slot] = len(kept), each, []
            kept.append(each)
        groups[slot][2].append(lookup.producer)
    others = OtherProjects(project, None)
    for position, first, producers in groups.values():
        tree, addresses = producers[0].tree, list(dict.fromkeys(each.address for each in producers))
        message, remedy = first.message, first.remedy
        if len(addresses) > 1:
            message = f"{tree.owner} has yet to make {some(addresses)} as this commit declares them."
            message += " Until then, what comes from them is not known." * (first.severity == "warning")
        if others.has_parted(tree):
            remedy = f"{tree.owner} was last applied at a commit that this one lacks. Merge or rebase first."
        elif remedy and tree.environment == head.environment:
            remedy += " `gitstate reconcile --all` runs the projects in order."
        kept[position] = replace(first, message=message, remedy=remedy)
    return replace(plan, diagnostics=tuple(kept)) if groups else plan
