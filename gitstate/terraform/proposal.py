"""Describes Terraform's plan to the guards, in the terms that they share with the native planner."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from gitstate.changes.deletion_policy import matches_any
from gitstate.diagnostics import Diagnostic
from gitstate.live.found import ObjectId
from gitstate.plan.remove.consumers import Consumers
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.safety.proposal import Doomed, History, PastDeclaration, Proposal, Survivor, TagKeyed
from gitstate.sdk import Values
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.inline_parts import parts_and_wholes
from gitstate.terraform.pointers import Pointers
from gitstate.terraform.process.addresses import uncounted
from gitstate.terraform.process.plan_json import Instance, block_of
from gitstate.terraform.rebuild.cut_short import is_cut_short
from gitstate.terraform.rebuild.declared import declared_values
from gitstate.terraform.rebuild.evaluation import Evaluation
from gitstate.terraform.rebuild.ownership import agrees
from gitstate.terraform.rebuild.past import PastObjects, is_within, members
from gitstate.terraform.rebuild.placement import Placed, Placement
from gitstate.values.keys import key_text, whole_parts


def propose(
    project: Project,
    request: Request,
    head: Evaluation,
    past: PastObjects,
    placement: Placement,
    items: Sequence[PlannedInstance],
    identifiers: Sequence[str],
    consumers: Consumers,
) -> Proposal:
    olds = (old.match for versions in past.objects.values() for old in versions)
    declared = declared_values([*head.matches.values(), *olds])
    doomed = [
        _doomed(item, placement, past, declared) for item in items if item.placed and _is_ours_and_destroyed(item)
    ]
    going = {each.found.id for each in doomed if each.found}
    survivors = {s.found.id: s for s in _survivors(head, placement) if going and s.found.id not in going}
    parts, wholes = parts_and_wholes(head, items, identifiers)
    return Proposal(
        owner=head.tree.owner,
        head=head.tree.commit,
        config=project.where,
        declared=head.instances.keys(),
        doomed=doomed,
        history=_history(project, request, past),
        spared_by_branch=(),  # its steps spare nothing, so what they say is refused as a skipped commit's is
        survivors=survivors.values(),
        lets_go=Pointers(head.code, items, survivors).lets_go,
        consumers=consumers.of(doomed),
        tag_keyed=_tag_keyed(head),
        parts=parts,
        wholes=wholes,
        new_removed={
            pattern: policy
            for pattern, policy in head.tree.removed.items()
            if any(pattern not in tree.removed for tree in past.trees)
        },
        declared_before=lambda pattern: _past_addresses(pattern, head, past),
        owned=[len(placement.placed) + len(placement.released)],
    )


def _history(project: Project, request: Request, past: PastObjects) -> History:
    skipped = (
        each.location for each in past.diagnostics if isinstance(each, Diagnostic) and each.code == "commit_skipped"
    )
    invalid = {location.commit for location in skipped if location and location.commit}
    return History(
        project,
        tip=request.span.head or request.span.base,
        follows_config=not request.destroy,
        counted={tree.commit for tree in (project.tree, *past.trees) if tree.commit} - invalid,
        invalid=invalid,
        is_destroy=request.destroy,
        reads_branches=False,
    )


def _is_ours_and_destroyed(item: PlannedInstance) -> bool:
    """One that is still to be adopted is refused for that alone."""
    return bool(item.change and item.change.destroys and not item.change.ground)


def _doomed(
    item: PlannedInstance, placement: Placement, past: PastObjects, declared: Mapping[ObjectId, Sequence[Values]]
) -> Doomed:
    placed = item.placed
    assert item.change and placed
    match, before = placed.match, item.instance.before or {}
    fixed = [name for name, delta in item.change.diff.items() if delta.forces_replace]
    declarations = [
        PastDeclaration(
            item.change.address if _is_same_count(old.match.instance, item.instance) else old.match.address,
            old.match.evaluation.tree.commit or "",
            placement.declared_policy(old.match),
            old.applied_elsewhere,
            all(
                agrees(value, before.get(name))
                for name, value in old.match.instance.attributes.items()
                if name in fixed
            ),
        )
        for old in (() if placed.old else past.objects.get(match.identity, ()))
    ]
    row, is_part = match.search.rule.row, match.is_part or _is_new_revision(item, placed)
    return Doomed(
        item.change,
        None if is_part else match.found,
        match.evaluation.tree,
        declarations,
        can_force=bool(row and row.force),
        declared=declared.get(match.found.id, ()) if match.found else (),
        is_undo="create" in item.instance.actions and not placed.old and is_cut_short(match, match.evaluation, past),
        is_part=is_part or bool(match.search.rule.template and not match.search.rule.template.holds_data),
    )


def _is_same_count(old: Instance, new: Instance) -> bool:
    """A position in a `count` says nothing of which object is meant, so a shift is no swap."""
    return uncounted(old.address) == uncounted(new.address)


def _is_new_revision(item: PlannedInstance, placed: Placed) -> bool:
    """Where an update gives an object a new identifier, Terraform calls that a replace, though the object stays."""
    outputs = placed.match.found.type.outputs.values() if placed.match.found else ()
    is_same_key = "create" in item.instance.actions and not placed.old
    return is_same_key and any(output.identifies and output.changes_with for output in outputs)


def _survivors(head: Evaluation, placement: Placement) -> Iterator[Survivor]:
    """A part stands for its parent, unless that has a declaration of its own, which comes later and wins."""
    matches = [*(old.match for old in placement.olds), *head.matches.values()]
    for match in sorted(matches, key=lambda match: not match.is_part):
        if match.found:
            yield Survivor(match.address if match.evaluation is head else match.subject, match.found)


def _tag_keyed(head: Evaluation) -> Iterator[TagKeyed]:
    for address, search in head.searches.items():
        if search.rule.is_tag_keyed and not search.needs_address and (row := search.rule.row):
            instance, key = head.instances[address], search.query.key
            entries = {name: instance.attributes.get(name) for name, spec in row.native.key.items() if spec.entries}
            place = search.scope, key_text(whole_parts(row.native, key))
            yield TagKeyed(head.subject(instance, search.naming), row.native, place, key, entries)


def _past_addresses(pattern: str, head: Evaluation, past: PastObjects) -> set[str]:
    """Most commits are never evaluated, so of those only the blocks are known."""
    blocks = {name for tree in past.trees if tree.terraform for name in members(tree.terraform.code)}
    known = blocks | past.addresses | set(map(block_of, past.addresses))
    known |= {address for address in head.instances if any(is_within(block_of(address), name) for name in blocks)}
    covers = not matches_any(pattern, known) and any(is_within(address, pattern) for address in known)
    return known | {pattern} if covers else known
