"""One plan, from start to end: read the head and its past, rebuild the state, let Terraform plan, and check that."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

from gitstate.changes.model import Change, Plan, Reason
from gitstate.diagnostics import Diagnostic, Failure, Finding, error, errors_in, warning
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.safety.findings.ownership import AdoptWouldReplace, Conflict, MayBeAdopted, NotOurs, Shared
from gitstate.safety.guards import findings_of
from gitstate.safety.ownership import objection_to_unmarked
from gitstate.sdk import Runtime, Values
from gitstate.terraform.changes import PlannedInstance, items_of, release_of, steps_of
from gitstate.terraform.consumers import OutputConsumers, put_off, still_used
from gitstate.terraform.exclusion import Exclusion, beyond, targets_for
from gitstate.terraform.guards import code
from gitstate.terraform.guards.files import overwritten
from gitstate.terraform.guards.marks import half_made, unclaimed, unmarked, unrecognised
from gitstate.terraform.guards.rejected import rejected
from gitstate.terraform.guards.stale_states import stale_states
from gitstate.terraform.guards.strays import strays
from gitstate.terraform.guards.surprises import surprises
from gitstate.terraform.guards.templates import never_found, still_declared
from gitstate.terraform.guards.write_only import left_behind, renewed_variables, to_resend
from gitstate.terraform.pointers import to_delete_last
from gitstate.terraform.process import program
from gitstate.terraform.process.checkout import Checkout, Toolchain
from gitstate.terraform.process.plan_json import Instance, ShownPlan
from gitstate.terraform.process.scratch import scratch
from gitstate.terraform.proposal import propose
from gitstate.terraform.rebuild.carried import Carried
from gitstate.terraform.rebuild.data_blocks import DataBlocks
from gitstate.terraform.rebuild.evaluation import Evaluation, Match, RunContext
from gitstate.terraform.rebuild.given import Variables
from gitstate.terraform.rebuild.keys import InstanceError, KeyRules
from gitstate.terraform.rebuild.moves import siblings_of
from gitstate.terraform.rebuild.ownership import MarkedObjects, has_our_parent, is_as_declared, scopes_of
from gitstate.terraform.rebuild.past import PastMatch, PastObjects, is_within, members, signatures
from gitstate.terraform.rebuild.placement import Placement
from gitstate.terraform.rebuild.search import Finder
from gitstate.terraform.rebuild.shifts import Shifts, shifts
from gitstate.terraform.rebuild.state_only.kinds import is_state_only
from gitstate.terraform.rebuild.tagging import marks_to_add, needing_address
from gitstate.terraform.rebuild.under_keys import changes_more_than, has_entry, lacks_mark_of_look_up

_MOST_PLANS = 12


@contextmanager
def planner_for(
    project: Project, request: Request, runtime: Runtime, finding: Callable[[KeyRules, Runtime], Finder] = Finder
) -> Iterator[Planner]:
    """Whatever stops it, no secret is in the message, and nothing stays on disk."""
    tree = project.tree
    if not tree.terraform:
        remedy = "Put a gitstate.yaml with only `version` and `project` in a root module's folder."
        raise Failure(
            error("not_terraform", f"{tree.header.project} is not a Terraform project.", remedy, project.where)
        )
    binary = program.program_for(tree.terraform, project.repository.root)
    rules = KeyRules(tree.terraform.keys)
    request.inputs.hide(list(program.secret_variables(tree.terraform.code)))
    with scratch() as place:
        toolchain = Toolchain(project.repository, place, binary, rules.tables, runtime.parallelism)
        finder = finding(rules, runtime)
        variables = Variables(finder.connections, request.inputs, project)
        data = DataBlocks(project, request, finder.connections)
        is_unfinished = bool(project.record.attempted) or not project.record.exists
        context = RunContext(toolchain, rules, finder, request.inputs, tree.owners, variables, data, is_unfinished)
        try:
            given, notes = variables.for_head(project, request)
            with closing(Checkout(toolchain, tree, given)) as checkout:
                yield Planner(project, request, runtime, context, Evaluation(context, checkout), notes)
        except Failure as failure:
            raise Failure(*map(request.inputs.scrubbed, failure.diagnostics)) from None


class Planner:
    placement: Placement  # of the last plan
    unknown_outputs: set[str]

    def __init__(
        self,
        project: Project,
        request: Request,
        runtime: Runtime,
        context: RunContext,
        head: Evaluation,
        notes: Sequence[Diagnostic | Finding],
    ) -> None:
        self._notes = notes
        self._project, self._request, self._runtime = project, request, runtime
        self.context, self.head = context, head
        self.items: list[PlannedInstance] = []
        self.releases: dict[Change, Match] = {}

    @property
    def notes(self) -> list[Diagnostic | Finding]:
        """What the head lacks of secrets and of other projects."""
        return [*self._notes, *self.context.data.problems]

    def was_applied(self, block: str) -> bool:
        """Whether the last commit that was applied has the block. With `lock: none`, that is taken to be the base."""
        record, tree = self._project.record, self._past.applied
        if not (tree and tree.terraform) or (record.is_kept and not record.applied):
            return False
        return any(is_within(block, name) for name in members(tree.terraform.code))

    def plan(self, bookmark: str | None) -> Plan:
        """Unless it is refused, the head's checkout then holds Terraform's own plan for the same changes."""
        tree, request = self.head.tree, self._request
        empty = Plan(
            tree.header.project, tree.environment, request.span.base, request.shown_head, destroy=request.destroy
        )
        empty = replace(empty, purpose=request.purpose)
        if errors_in(self.notes):
            return self._noting(empty, [])
        try:
            return self._plan(empty, bookmark)
        except Failure as failure:
            if errors_in(self.notes):
                return self._noting(empty, [])
            if not (request.dry_run and self.head.checkout.unknown and _is_about_unknowns(failure)):
                raise
            message = (
                f"Nothing is compared, since Terraform can't plan until that is known: {failure.diagnostics[0].message}"
            )
            return self._noting(
                replace(empty, complete=False), [warning("not_planned", message, "", failure.diagnostics[0].location)]
            )

    def _plan(self, plan: Plan, bookmark: str | None) -> Plan:
        head, context, request, span = self.head, self.context, self._request, self._request.span
        if problems := list(code.beyond_the_commit(self._project)):
            raise Failure(*problems)
        head.checkout.prepare()
        if problems := [*code.unpinned_within(head), *head.checkout.on_branches()]:
            raise Failure(*problems)
        head.run()
        if errors_in(self.notes):
            return self._noting(plan, [])
        ours = MarkedObjects(head.matches.values())
        doubted = {
            match.instance.block
            for match in head.matches.values()
            if not match.marked and (request.destroy or not has_our_parent(match, ours, context.owners))
        }
        doubted |= {
            match.instance.block
            for match in head.matches.values()
            if has_entry(head.tree, match.instance.type) and lacks_mark_of_look_up(match, context.rules)
        }
        self._past = PastObjects(context, self._project, head, doubted, span, bookmark, request.lookback)
        self._excluded = Exclusion(request.exclude, head, self._past)
        self._siblings = siblings_of(self._project, context)
        self._spared: set[str] = set()
        self._deleted_last: set[str] = set()
        self._resent: set[tuple[str, str]] = set()
        self._assumed: set[str] = set()
        self._waiting: set[str] = set()
        self._waits: list[Finding] = []
        # What is older than the bookmark was seen to by the run that set it.
        plan = replace(
            plan, partial=not bookmark and any(d.code == "commit_unreadable" for d in self._past.diagnostics)
        )
        for _ in range(_MOST_PLANS):
            self.placement = placement = self._place()
            found: list[Diagnostic | Finding] = [
                *program.ignored_variables(),
                *self._past.diagnostics,
                *self._excluded.others(placement.diagnostics),
            ]
            found += [*head.refusals.values(), *code.unfindable(head, context.rules)]
            found += [*unclaimed(head, placement, context), *unrecognised(head, placement, self._past)]
            found += (
                half_made(head, placement, context) if self._project.record.attempted and not request.destroy else ()
            )
            carried = Carried(context, head, self._past, self._project.record, request.destroy)
            found += carried.diagnostics
            if (refused := self._noting(plan, found)).refused:
                return refused
            head.addressed |= {address for address, each in placement.placed.items() if each.match.live.address}
            self._marks = {} if request.destroy else marks_to_add(head, context.rules)
            seeds = carried.seeds(placement.seeds(self._deleted_last, self._resent))
            planned = head.checkout.plan(seeds, request.destroy, self._marks)
            context.inputs.hide(planned.secrets)
            if planned.errors:
                return self._noting(plan, [*found, *planned.diagnostics])
            if carried.must_plan_again(planned):
                continue
            found += self._excluded.others(carried.show(planned))
            self.unknown_outputs = planned.unknown_outputs
            shifted = Shifts({}, []) if request.destroy else shifts(planned, placement, head)
            if shifted.refusals:
                return self._noting(plan, [*found, *shifted.refusals])
            if shifted.objects:
                self._assumed.clear()
                head.reassign(shifted.objects)
                continue
            if self._learn(planned, placement):
                continue
            if judged := self._judged(plan, [*found, *planned.diagnostics], planned, placement):
                if request.exclude and not (judged.refused or request.dry_run):
                    targeted = head.checkout.plan(seeds, request.destroy, self._marks, targets_for(self.items))
                    judged = self._noting(judged, [*judged.diagnostics, *beyond(self.items, targeted)])
                return judged
        raise Failure(error("not_rebuilt", "The state doesn't settle: each plan names objects that the last did not."))

    def _place(self) -> Placement:
        while True:
            placement = Placement(
                self.context, self.head, self._past, self._siblings, self._request.destroy, self._spared, self._waiting
            )
            heirs = {address: match for address, match in placement.heirs.items() if address not in self._assumed}
            if not heirs:
                return placement
            self._assumed |= heirs.keys()
            self.head.assume(heirs)

    def _renewed(self) -> set[str]:
        return renewed_variables(self._past.applied or self._past.base, self.head.tree)

    def _learn(self, planned: ShownPlan, placement: Placement) -> bool:
        """Whether the plan shows that the state must change, as when a `moved` block has made a child's key known."""

        def known() -> object:
            sizes = len(self._spared), len(self._deleted_last), len(self._resent)
            marks = {} if self._request.destroy else marks_to_add(head, self.context.rules)
            return sizes, marks, {match.identity for match in head.matches.values()}

        head = self.head
        before = known()
        head.addressed.update(needing_address(planned.instances.values(), head, self.context.rules))
        self._deleted_last |= to_delete_last(planned, placement)
        items = list(items_of(planned, placement, head, self.context, lambda item: "config"))
        self._resent.update(to_resend(items, head, bool(self._project.record.attempted), self._renewed()))
        head.absorb(
            [each for each in planned.instances.values() if "create" in each.actions and self._has_new_key(each)]
        )
        for instance in planned.instances.values():
            placed = placement.placed.get(instance.previous_address)
            lacks_mark = placed and (not placed.match.marked or placed.match.identity in placement.earlier)
            if placed and placed.old and lacks_mark and instance.before is not None:
                # In place of its successor, under a parent of ours, it is as much ours as if its key had stayed.
                succeeded = instance.after and has_our_parent(placed.match, placement.parents, self.context.owners)
                remainder = placement.remainders.get(placed.match)
                if not succeeded and not self._was_declared(instance, placed.match, remainder):
                    self._spared.add(placed.match.identity)
        return known() != before

    def _has_new_key(self, instance: Instance) -> bool:
        try:
            search, known = self.head.keys.search_for(instance), self.head.searches.get(instance.address)
        except InstanceError:
            return False  # the guards say why
        if search is None and known is None and instance.before is None:
            return instance.address in self.head.lookalikes  # its parent may be known by now
        if known and (known.by in ("shared", "address") or (search and search.by == "pending")):
            return False
        if known and known.by == "pending" and instance.address in self.head.matches:
            return False
        return search is not None and (known is None or known.slot != search.slot)

    def _was_declared(self, instance: Instance, match: Match, remainder: Values | None) -> bool:
        versions = [match, *(old.match for old in self._past.objects.get(match.identity, ()))]
        real, row = instance.before or {}, match.search.rule.row
        forced = {row.force: real.get(row.force)} if row and row.force else {}  # `deletion` may have set it
        is_equal = is_as_declared(real, versions, {**(remainder or {}), **forced})
        return is_equal or match.identity in self._past.as_declared

    def _judged(
        self, plan: Plan, found: list[Diagnostic | Finding], planned: ShownPlan, placement: Placement
    ) -> Plan | None:
        """None if some deletes must wait for other projects, which takes another plan."""
        head, context, request = self.head, self.context, self._request
        self._signatures = [
            signatures(tree.terraform.code, None, tree.environment) if tree and tree.terraform else {}
            for tree in (head.tree, self._past.base, self._past.applied)
        ]
        self.items = items = list(items_of(planned, placement, head, context, self._reason))
        self.releases = {release_of(each, self._old_reason(each.old)): each.old.match for each in placement.released}
        found += self._excluded.others(surprises(items, planned, placement, head, context, request.destroy))
        found += () if request.destroy else stale_states(head.checkout, planned)
        found += strays(items, head, self._past, context)
        found += [*still_declared(items), *never_found(head, self._past, self._project.record, context.rules)]
        found += left_behind(items, head, self._renewed())
        found += [*rejected(items, head.tree.owner), *overwritten(items, head)]
        found += unmarked(items, self._marks, head, context)
        if request.exclude:
            self.items = items = self._excluded.narrowed(items, placement)
            self.releases = {each: old for each, old in self.releases.items() if not self._excluded.has(each.address)}
            skipped = self._excluded.uncompared if request.purpose == "drift" else ()
            plan = replace(plan, partial=True, uncompared=skipped, complete=not skipped)
        found += [*self._replaced_at_once(items), *self._kept_by_adopt(placement)]
        objections = list(self._unmarked(items, placement))
        unproven = any(isinstance(each, NotOurs) for each in objections)
        found += [each for each in objections if self._project.record.is_kept or not isinstance(each, NotOurs)]
        identifiers = [name for table in context.rules.tables.values() for name in table.identifiers]
        consumers = OutputConsumers(self._project, context.finder.connections, context.inputs)
        proposal = propose(self._project, request, head, self._past, placement, items, identifiers, consumers)
        staying, waits = ([], []) if request.destroy else put_off(proposal, items, placement)
        if staying:
            self._waits += waits
            self._waiting |= {item.placed.match.identity for item in staying if item.placed}
            head.absorb(item.instance for item in staying if item.placed and not item.placed.old)
            return None
        found += [*self._waits, *still_used(proposal)]
        found += findings_of(proposal, self._runtime, allow_mass_delete=request.may_delete_all)
        steps = steps_of(items, self.releases, head, placement.seeds(self._deleted_last))
        return self._noting(
            replace(plan, waits_for=steps, compared=True, unproven=unproven, partial=plan.partial or bool(self._waits)),
            found,
        )

    def _replaced_at_once(self, items: list[PlannedInstance]) -> Iterator[Finding]:
        """The objects that Terraform would replace as they become ours."""
        for item in items:
            if not (item.placed and (change := item.change) and change.existing):
                continue
            if change.destroys and change.ground:
                name, delta = next((pair for pair in change.diff.items() if pair[1].forces_replace), ("id", None))
                now = "" if delta is None or delta.sensitive else str(delta.before)
                yield AdoptWouldReplace(change.subject, name, detail=now)

    def _unmarked(self, items: list[PlannedInstance], placement: Placement) -> Iterator[Finding]:
        """The objections to the head's objects that have nothing of their own to show whose they are."""
        unmarked = frozenset(match for match in self.head.matches.values() if not match.shows_owner)
        changing: list[Match] = []
        for item in () if self._request.destroy else items:
            match = self.head.matches.get(item.instance.address)
            if match and self._is_anothers_make(item, match):
                yield Conflict(match.subject, match.search.scope)
            if match and match.identity in placement.earlier:
                changing.append(match)
                if self._differs_from_all_commits(item, match):
                    yield Conflict(match.subject, match.search.scope)
            if match is None or match.shows_owner or match.is_blank or not item.placed or item.instance.before is None:
                continue
            standing = self._past.standing(
                match,
                has_our_parent=has_our_parent(match, placement.parents, self.context.owners),
                is_as_declared=self._was_declared(item.instance, match, None),
            )
            adopt = bool(self.head.checkout.settings.adopt) or match.instance.block in placement.imported
            differs = bool(item.change and item.change.existing)
            if differs and standing == "on_record" and not adopt:
                changing.append(match)
            objection = objection_to_unmarked(match.subject, match.search.scope, standing, differs=differs, adopt=adopt)
            if objection and not self._siblings.moved_here(match, "", unmarked, self._past.lately):
                yield objection
        for match, other in self._siblings.sharers(scopes_of(changing)).items():
            yield Shared(match.subject, detail=other)

    def _differs_from_all_commits(self, item: PlannedInstance, match: Match) -> bool:
        """Only where that matters: what the code has Terraform ignore may be anything."""
        table, change = self.context.rules.table_of(match.instance), item.change
        if not (table and change and item.instance.before):
            return False
        marks = table.mark[1], table.creator_mark, table.address_mark
        return changes_more_than(marks, item.instance, change.diff) and not self._was_declared(
            item.instance, match, None
        )

    def _is_anothers_make(self, item: PlannedInstance, match: Match) -> bool:
        """An unfinished run may have left it unmarked, but only as some commit declared it."""
        is_later = self.context.rules.is_marked_later(match.instance, match.search.rule)
        is_interrupted = is_later and item.placed is not None and item.placed.ground == "interrupted"
        return is_interrupted and not self._was_declared(item.instance, match, None)

    def _kept_by_adopt(self, placement: Placement) -> Iterator[Finding]:
        """The creator is noted after Terraform's apply, which a run may not reach, and only by our own types."""
        unsure = [match for match in placement.adopted if self._project.record.attempted or not match.found]
        if self._request.destroy and unsure:
            yield MayBeAdopted(unsure[0].subject)

    def _reason(self, item: PlannedInstance) -> Reason:
        if is_state_only(item.instance.type):
            return "config"
        if item.placed and item.placed.old and item.instance.after is None:
            return self._old_reason(item.placed.old)
        now, base, applied = self._signatures
        block = item.instance.block
        name = block if block in now else next((name for name in now if is_within(block, name)), "")
        return (
            "config"
            if base.get(name) != now.get(name)
            else "history"
            if applied.get(name) != now.get(name)
            else "drift"
        )

    def _old_reason(self, old: PastMatch) -> Reason:
        commit, base = old.match.evaluation.tree.commit, self._request.span.base
        is_older = commit and base and commit != base and self._project.repository.is_ancestor(commit, base)
        return "history" if is_older else "config"

    def _noting(self, plan: Plan, found: list[Diagnostic | Finding]) -> Plan:
        return replace(plan, diagnostics=tuple(map(self.context.inputs.scrubbed, dict.fromkeys([*self.notes, *found]))))


def _is_about_unknowns(failure: Failure) -> bool:
    """As when a `count` or a provider's setting needs the value."""
    return all(re.search(r"\b(?:until (?:an )?apply|unknown)\b", each.message) for each in failure.diagnostics)
