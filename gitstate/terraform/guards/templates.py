"""What can go wrong with an object that only its id finds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gitstate.changes.removed_lines import removed_lines
from gitstate.config import leaves
from gitstate.diagnostics import Diagnostic, error, some, warning
from gitstate.project.record import Record
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.rebuild.evaluation import Evaluation, Match
from gitstate.terraform.rebuild.keys import KeyRules
from gitstate.terraform.rebuild.past import PastObjects


def still_declared(items: Sequence[PlannedInstance]) -> Iterator[Diagnostic]:
    """Deletes that would take away what a resource of another type declares, and finds in place."""
    staying = [item.placed.match for item in items if item.placed and item.instance.after and not item.placed.old]
    for item in items:
        if not (item.placed and item.instance.actions == ("delete",)):
            continue
        match = item.placed.match
        if others := [each.address for each in staying if _covers(match, each) or _covers(each, match)]:
            message = f"{match.address}: deleting it would also take away what {some(others)} declares."
            lines = removed_lines([match.address], "keep")
            remedy = f"Declare all of it that should stay, remove the rest by hand, and add to gitstate.yaml:\n{lines}"
            yield error("still_declared", message, remedy, match.definition.location, match.address)


def _covers(whole: Match, item: Match) -> bool:
    """Both name the same object, such as a policy, and the same member of it."""
    template = whole.search.rule.template
    if not (template and item.instance.type in template.covers):
        return False
    named = set(leaves(dict(item.search.naming)))
    members = (leaves(value) for value in whole.instance.attributes.values() if isinstance(value, list))
    return named.issuperset(leaves(dict(whole.search.naming))) and not all(map(named.isdisjoint, members))


def never_found(head: Evaluation, past: PastObjects, record: Record, rules: KeyRules) -> Iterator[Diagnostic]:
    """A run that is killed can't check its creates. While the code has the block, the next run's check says so."""
    found = {old.match.instance.type for olds in past.objects.values() for old in olds}
    found |= {match.instance.type for match in head.matches.values()}
    unfinished = (tree.terraform for tree in past.trees if tree.commit in record.attempted)
    blocks = {
        name: definition
        for module in filter(None, unfinished)
        for name, definition in module.code.named("resource").items()
        if definition.type in module.keys and not (definition.type in found or rules.is_known(definition.type))
    }
    for name, definition in blocks.items():
        if name not in head.code.definitions:
            message = f"{name}: a run that didn't finish was to create it, and its entry under `keys` finds nothing."
            remedy = "If that run was killed, look for the object under another id, and delete it."
            yield warning("left_alone", message, remedy, definition.location, name)
