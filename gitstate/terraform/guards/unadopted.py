"""Refuses to make again what a state still has. No key finds those objects, so nothing else would show a conflict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from gitstate.changes.deletion_policy import entries_for
from gitstate.changes.removed_lines import removed_lines
from gitstate.diagnostics import Diagnostic, Failure, error, some
from gitstate.live.found import Found
from gitstate.project.project import Project
from gitstate.sdk import ProviderError, State
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.process.real_state import Stated, states_of
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext
from gitstate.terraform.rebuild.ownership import agrees
from gitstate.terraform.rebuild.past import about
from gitstate.terraform.rebuild.stated import is_object_of


def unadopted(
    items: Sequence[PlannedInstance], head: Evaluation, project: Project, context: RunContext
) -> Iterator[Diagnostic]:
    """Also just after an adoption, or with no mark left: an apply with the old state takes the marks off."""
    record, removed = project.record, head.tree.removed
    is_marked = any(match.live.owner in context.owners for match in head.matches.values())
    if is_marked and record.applied and record.applied != (record.adoption and record.adoption.commit):
        return
    made = [item.instance for item in items if item.instance.actions == ("create",)]
    made = [each for each in made if not any(entries_for(each.address, about(each.address, removed)))]
    keyless = [each for each in made if _has_no_key(each, head, context)]
    if all(_listed(each, head, context) == [] for each in keyless):
        return
    try:
        stated = states_of(context.toolchain, head.tree)
    except Failure:  # as when its bucket doesn't exist, or only `init`'s options say where it is
        doubles = {each.address: alike for each in keyless if (alike := _alike(each, head, context))}
        if doubles:
            why = f"the backend's state can't be read, and {some(min(doubles.items())[1])} is just like it"
            yield _refusal(sorted(doubles), why, head)
        return
    listed = {each: found for each in made if (found := _unmarked(each, stated, head, context)) is not None}
    if doubles := {each.address: found for each, found in listed.items() if found}:
        yield _refusal(sorted(doubles), f"a state has {some(min(doubles.items())[1])}, which has no mark", head)
    elif stated and not (listed or is_marked or record.applied):
        yield _refusal(sorted(each.address for each in keyless), "this code has a state with resources", head)


def _has_no_key(instance: Instance, head: Evaluation, context: RunContext) -> bool:
    """Or no object at all, as a random value that is in the keys of others."""
    search = head.searches.get(instance.address)
    return search.needs_address if search else context.rules.named(instance.type) is None


def _unmarked(instance: Instance, stated: Sequence[Stated], head: Evaluation, context: RunContext) -> list[str] | None:
    """The state's objects of its type that are still there, and nobody's. None if there is no telling."""
    theirs = [each for each in stated if each.type == instance.type]
    if not theirs or (listed := _listed(instance, head, context)) is None:
        return None
    return sorted(found.live.id for found in listed if any(is_object_of(s, found, context.rules) for s in theirs))


def _alike(instance: Instance, head: Evaluation, context: RunContext) -> list[str]:
    """Nobody's objects that are as the instance declares, in all that the listing shows."""
    unmarked = head.instances[instance.address].attributes

    def is_alike(found: Found) -> bool:
        real = found.live.properties
        declared = {name: value for name, value in unmarked.items() if real.get(name) is not None}
        return agrees(declared, dict(real))

    return sorted(found.live.id for found in _listed(instance, head, context) or () if is_alike(found))


def _listed(instance: Instance, head: Evaluation, context: RunContext) -> list[Found] | None:
    search = head.searches.get(instance.address)
    with suppress(ProviderError):
        if search and search.address:
            listed = context.finder.listed(search)
            return [each for each in listed if each.live.owner is None and each.live.state is not State.GOING]
    return None


def _refusal(addresses: list[str], why: str, head: Evaluation) -> Diagnostic:
    message = f"{some(addresses)} may be made a second time: {why}."
    remedy = (
        "Take that state over with `gitstate tf adopt`. To make new objects beside its own, add:\n"
        + removed_lines(addresses, "keep")
    )
    return error("not_adopted", message, remedy, head.code.location(head.instances[addresses[0]].block))
