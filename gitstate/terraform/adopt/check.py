"""What would carry over from a team's real state, found out without writing anything."""

from __future__ import annotations

import copy
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from gitstate.changes.model import Plan
from gitstate.config.terraform.modules import VALUES_FILE
from gitstate.diagnostics import Diagnostic, Failure, Finding, error, errors_in
from gitstate.plan.request import Request
from gitstate.project.record import Adoption, Record
from gitstate.sdk import Runtime
from gitstate.terraform.adopt.disagreement import changed_attributes, unapplied
from gitstate.terraform.adopt.foresight import Foresight
from gitstate.terraform.adopt.newcomer import OWN_FILES, Newcomer
from gitstate.terraform.planner import Planner, planner_for
from gitstate.terraform.process.addresses import digest_of
from gitstate.terraform.process.plan_json import ShownPlan, block_of
from gitstate.terraform.process.real_state import RealState, Stated
from gitstate.terraform.rebuild.evaluation import Match
from gitstate.terraform.rebuild.state_only.adoption import pins_from
from gitstate.terraform.rebuild.state_only.kinds import is_state_only
from gitstate.terraform.rebuild.stated import is_object_of

Verdict = Literal[
    "carries_over", "needs_adoption", "new", "refused", "not_found", "other_object", "not_in_code", "other_owner"
]

_APPLY = "Apply the code with the real state first."
_PROBLEMS: dict[Verdict, tuple[str, str]] = {
    "new": ("only the code has it.", _APPLY),
    "not_found": (
        "its object is not found, so it would be created a second time.",
        "Check the credentials. Apply the code with the real state first, so that the object exists and has its key.",
    ),
    "other_object": (
        "its key finds another object than the state has.",
        "Check the credentials. Give it a key of its own, and apply that.",
    ),
    "not_in_code": ("only the state has it, so it would be left behind.", _APPLY),
    "other_owner": (
        "its object belongs to OWNER.",
        "Take it out of this code and state, or have that owner let go of it with `keep` under `removed`.",
    ),
}


@dataclass(frozen=True)
class Row:
    address: str
    verdict: Verdict
    changes: tuple[str, ...] = ()  # the attributes that the first apply would change


@dataclass(frozen=True)
class Check:
    project: str
    environment: str
    rows: list[Row]
    diagnostics: list[Diagnostic | Finding]


def check(newcomer: Newcomer, request: Request, runtime: Runtime) -> Check:
    """What only an apply with the real state would settle is a warning here, and stops `tf adopt`."""
    with examined(newcomer, request, runtime, allow_changes=False) as examination:
        found = examination.check
    pending = ("new", "not_applied")
    return replace(
        found, diagnostics=[replace(d, severity="warning") if d.code in pending else d for d in found.diagnostics]
    )


@contextmanager
def examined(newcomer: Newcomer, request: Request, runtime: Runtime, allow_changes: bool) -> Iterator[Examination]:
    """As if the record said that it is adopted. The state's objects are ours to take, if they are nobody's."""
    project, commit = copy.copy(newcomer.project), request.span.base
    assert project.tree.terraform
    project.tree = replace(project.tree, terraform=replace(project.tree.terraform, adopt=True))
    files = tuple(posixpath.join(project.tree.folder, name) for name in OWN_FILES)
    if commit:
        project.record = Record(commit, exists=True, is_kept=True, adoption=Adoption(commit, files))
    finding = partial(Foresight, newcomer.state.instances, project.tree.owner)
    with planner_for(project, request, runtime, finding) as planner:
        yield Examination(planner, newcomer, commit, allow_changes)


class Examination:
    """The plan that a first run would make, beside plain Terraform's with the real state."""

    def __init__(self, planner: Planner, newcomer: Newcomer, commit: str | None, allow_changes: bool) -> None:
        state = newcomer.state
        assert isinstance(planner.context.finder, Foresight)
        self.planner, self._head, self._context = planner, planner.head, planner.context
        self._finder = planner.context.finder
        self._stated = {each.place: each for each in state.instances if not each.is_deposed}
        if lacking := [each for each in planner.notes if isinstance(each, Diagnostic)]:
            raise Failure(*(replace(each, severity="error") for each in lacking))
        self._head.checkout.prepare()
        self._lost = self._pin(newcomer)
        self._plain = self._plain_plan(state)
        self.plan: Plan = planner.plan(commit)
        self._items = {item.instance.address: item for item in planner.items}
        self.check = self._checked(state, allow_changes)

    @property
    def unmarked(self) -> list[Match]:
        """The state's objects that lack a mark, each as it is now."""
        return [match for match in map(self._as_it_is, self._head.matches.values()) if self._lacks_mark(match)]

    def address_mark(self, match: Match) -> str | None:
        return digest_of(match.address) if match.found and self._head.has_address_mark(match.address) else None

    def _pin(self, newcomer: Newcomer) -> list[Diagnostic]:
        """The values that only the state has. Gives the refusals of those that can't be committed."""
        head, instances = self._head, self._stated.values()
        text, lost = pins_from(head.code, head.tree.environment, [(i.address, i.type, i.attributes) for i in instances])
        if text:
            head.code.pins = head.checkout.settings.code.pins = text
            newcomer.files[posixpath.join(head.tree.folder, VALUES_FILE)] = text.encode()
        return lost

    def _plain_plan(self, state: RealState) -> ShownPlan | None:
        """None if the state has blocks that the code lacks, whose providers may be gone."""
        if any(block_of(each.address) not in self._head.code.definitions for each in state.instances):
            return None
        planned = self._head.checkout.plan_with(state.text)
        self._context.inputs.hide(planned.secrets)
        return planned

    def _checked(self, state: RealState, allow_changes: bool) -> Check:
        head, lost = self._head, {each.address for each in self._lost}
        found = [*self._lost, *(each for each in self.plan.diagnostics if each.address not in lost)]
        places = {instance.place for instance in head.instances.values()}
        left = [each.address for each in state.instances if each.is_deposed or each.place not in places]
        refused = {each.address for each in errors_in(found)}
        rows = [Row(address, "not_in_code") for address in left]
        rows += [self._row(address, address in refused) for address in head.instances]
        rows.sort(key=lambda row: row.address)
        explained = {row.address for row in rows if row.verdict in _PROBLEMS}
        found = [each for each in found if each.address not in explained]
        for row in (row for row in rows if row.verdict in _PROBLEMS):
            what, remedy = _PROBLEMS[row.verdict]
            message = f"{row.address}: {what.replace('OWNER', self._other_owner(row.address) or '')}"
            found.append(error(row.verdict, message, remedy, head.code.location(block_of(row.address)), row.address))
        if self._plain and not errors_in(found):
            found += self._plain.errors or unapplied(state.instances, self._plain, head, self._context, allow_changes)
            found += () if errors_in(found) else self._made_again(self._plain)
        tree = head.tree
        return Check(tree.header.project, tree.environment, rows, list(map(self._context.inputs.scrubbed, found)))

    def _row(self, address: str, is_refused: bool) -> Row:
        verdict, item = self._verdict(address, is_refused), self._items.get(address)
        is_found = item and verdict in ("carries_over", "needs_adoption")
        changes = changed_attributes(item.instance, self._head, self._context) if item and is_found else ()
        return Row(address, verdict, tuple(changes))

    def _verdict(self, address: str, is_refused: bool) -> Verdict:
        stated, match = self._stated.get(self._head.instances[address].place), self._head.matches.get(address)
        if self._other_owner(address):
            return "other_owner"
        if match and not (stated and self._is_same(stated, match)):
            return "other_object"
        if is_refused:
            return "refused"
        if stated and is_state_only(stated.type):
            return "carries_over"
        if match is None:
            return "not_found" if stated else "new"
        return "needs_adoption" if self._lacks_mark(self._as_it_is(match)) else "carries_over"

    def _other_owner(self, address: str) -> str | None:
        match = self._head.matches.get(address)
        owner = match.live.owner if match and match.shows_owner else self._finder.owners.get(address)
        return None if owner in self._context.owners else owner

    def _is_same(self, stated: Stated, match: Match) -> bool:
        """A name may find its namesake in another account. Terraform makes up the ids of attachments and the like."""
        table, row = self._context.rules.table_of(match.instance), match.search.rule.row
        item = self._items.get(match.address)
        if table and row and item and item.instance.before:
            then, now = (table.located(values, row.native) for values in (stated.attributes, item.instance.before))
            if any(then[name] != now[name] for name in then.keys() & now.keys()):
                return False
        if not match.marked or (match.found and is_object_of(stated, match.found, self._context.rules)):
            return True
        return not match.search.needs_address and stated.attributes.get("id") == match.attributes.get("id")

    def _as_it_is(self, match: Match) -> Match:
        return replace(match, live=self._finder.real.get(match.found.id, match.live)) if match.found else match

    def _lacks_mark(self, match: Match) -> bool:
        wanted = self._head.tree.owner, self.address_mark(match) or match.live.address
        return match.marked and (match.live.owner, match.live.address) != wanted

    def _made_again(self, plain: ShownPlan) -> Iterator[Diagnostic]:
        """Where the state has a value that can't be read back, and without which Terraform would start anew."""
        for address, item in self._items.items():
            if address in self._head.state_only.after_builds:
                continue  # only this plan has it wait for a build, because it has the marks to write
            own = plain.instances.get(address)
            if "create" in item.instance.actions and not (own and "create" in own.actions):
                deltas = item.change.diff.items() if item.change else ()
                names = "`, `".join(name for name, delta in deltas if delta.forces_replace)
                message = f"{address}: it would be made again without the state" + (
                    f", for `{names}`." if names else "."
                )
                remedy = "Put that in `ignore_changes`, or move the resource to a root module with a backend."
                yield error("not_rebuilt", message, remedy, self._head.code.location(item.instance.block), address)
