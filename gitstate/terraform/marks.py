"""The marks that Terraform can't write: one beside an object, its creator, a taint, and those that it ignores."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from gitstate.apply.executor import Status
from gitstate.apply.handle import Handle
from gitstate.changes.model import Change
from gitstate.diagnostics import Diagnostic, Failure, Finding, Refused, error
from gitstate.safety.findings.ownership import ChangedSincePlan
from gitstate.safety.findings.runs import ChangeFailed
from gitstate.sdk import Live, Marking, ProviderError, Runtime, Stopped, Values, is_known
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.planner import Planner
from gitstate.terraform.process.addresses import digest_of
from gitstate.terraform.process.plan_json import dig
from gitstate.terraform.rebuild.evaluation import TAINTED, Match
from gitstate.terraform.rebuild.keys import InstanceError
from gitstate.terraform.rebuild.search import Search


class Marks:
    """A mark comes off before its object goes, and on once it is there. Left alone, it would claim a stranger's."""

    def __init__(self, planner: Planner, runtime: Runtime) -> None:
        self._head, self._runtime, self._parents = planner.head, runtime, planner.placement.parents
        self._items = [item for item in planner.items if item.change]
        self._context = planner.context
        self._owner = planner.head.tree.owner
        self._taken_off: set[PlannedInstance] = set()

    def before_apply(self) -> list[Diagnostic | Finding]:
        return self._for_each(self._prepare)

    def on_create(self, change: Change) -> None:
        """At once, so that a crash leaves no object unmarked that has since got data. `after_apply` tries again."""
        for item in (each for each in self._items if each.change is change and self._is_marked_later(each)):
            with suppress(ProviderError, InstanceError, Refused, Stopped):
                if item.instance.provider not in self._head.providers.awaited and self._head.keys.search_for(
                    item.instance
                ):
                    self._mark(item, {})

    def after_apply(self, statuses: Mapping[Change, Status]) -> list[Diagnostic | Finding]:
        """Also after a failure or an interrupt, for the part that was done."""
        state, tainted = self._head.checkout.applied_values(), self._head.checkout.tainted()

        def finish(item: PlannedInstance) -> None:
            assert item.change
            status, values = statuses[item.change], state.get(item.instance.place)
            block = self._head.code.definitions.get(item.instance.block)
            may_be_new = item.change.action == "create" or self._is_marked_later(item)
            if (
                values
                and status != "skipped"
                and item.instance.place in tainted
                and block
                and block.block.provisions("create")
            ):
                self._mark(item, values, is_tainted=True)
            elif values and (status == "done" or (status == "failed" and may_be_new)):
                self._mark(item, values)
            elif status != "done" and item.placed and item in self._taken_off:
                self._put_back(item.change, item.placed.match)

        made = (item.instance for item in self._items if item.instance.place in state)
        try:
            if any(each.provider in self._head.providers.awaited for each in made):
                self._head.follow_apply()
        except Failure as failure:
            return [*failure.diagnostics, *self._for_each(finish)]
        return self._for_each(finish)

    def _is_marked_later(self, item: PlannedInstance) -> bool:
        instance = item.instance
        return bool(instance.after) and self._context.rules.is_marked_later(instance, self._head.keys.rule_of(instance))

    def _prepare(self, item: PlannedInstance) -> None:
        self._mark_if_ignored(item)
        if not (item.change and item.placed and (match := item.placed.match).has_mark_beside):
            return
        handle = handle_for(self._runtime, item.change, match.search)
        if item.change.destroys or item.placed.old:  # Terraform can give an object a new key in an update
            self._taken_off.add(item)
            handle.mark(match.live, None)
        elif match.live.owner != self._owner:
            handle.mark(match.live, self._owner)

    def _mark_if_ignored(self, item: PlannedInstance) -> None:
        """Terraform leaves the marks as they are where the code has it ignore changes to tags."""
        instance, rules, match = item.instance, self._context.rules, item.placed and item.placed.match
        if not (item.change and match and match.marked and match.found and instance.after):
            return
        address = digest_of(instance.address) if self._head.has_address_mark(instance.address) else None
        wanted, planned = (self._owner, address), (rules.mark_of, rules.address_of)
        if "create" in instance.actions or wanted == (match.live.owner, match.live.address):
            return
        if wanted != tuple(read(instance, instance.after) for read in planned):
            handle = handle_for(self._runtime, item.change, match.search)
            handle.note(self._owner, lambda: [each.live for each in handle.matches(match.live.id)], address=address)

    def _put_back(self, change: Change, match: Match) -> None:
        handle = handle_for(self._runtime, change, match.search)
        if (live := handle.read(match.live.id)) and live.owner is None:
            handle.mark(replace(live, creator=match.live.creator), self._owner, fresh=True)

    def _mark(self, item: PlannedInstance, values: Values, is_tainted: bool = False) -> None:
        instance, row, old = (
            item.instance,
            self._head.keys.rule_of(item.instance).row,
            item.placed and item.placed.match,
        )
        if not row or row.part or instance.after is None:
            return
        creator = old.live.creator if old else None
        if "create" in instance.actions:
            creator = self._owner if self._head.checkout.settings.created_deletion else None
        creator = self._owner + TAINTED if is_tainted and row.marked else creator
        is_beside = row.native.marks_beside and self._lacks_mark_beside(item)
        # Where the tags are a call of their own, the create may have failed in between.
        is_later = row.marked and row.native.marking is Marking.AFTER_CREATE and "create" in instance.actions
        is_later |= self._is_marked_later(item)
        if not (is_beside or is_later or (row.marked and creator and "create" in instance.actions)):
            return
        if unreached := self._head.providers.awaited.get(instance.provider):
            raise ProviderError(unreached.message, "Run again.")
        filled = {name: value if is_known(value) else values.get(name) for name, value in instance.after.items()}
        search = self._head.keys.search_for(instance) or self._head.keys.search_for(replace(instance, after=filled))
        assert search and item.change
        address = digest_of(instance.address) if self._head.has_address_mark(instance.address) else None

        def find() -> list[Live]:
            finder.read([search], afresh=True)
            owners = (self._owner, None) if is_later else (self._owner,)
            found = [e for e in finder.objects(search) if e.live.owner in owners and address in (None, e.live.address)]
            if is_later and address and not found:
                ids = {values.get(name) for name in self._context.rules.identifiers}
                found = [each for each in finder.listed(search) if each.live.id in ids and each.live.owner in owners]
            return [each.live for each in (finder.objects(search) if is_beside else found)]

        finder, notes = self._context.finder, {"creator": creator, **({"address": address} if address else {})}
        handle_for(self._runtime, item.change, search).note(self._owner, find, **notes)

    def _lacks_mark_beside(self, item: PlannedInstance) -> bool:
        """In a parent of ours it needs none. One whose id the plan didn't know is made by this run."""
        instance, rule = item.instance, self._head.keys.rule_of(item.instance)
        if item.placed and item.placed.match.live.owner and item not in self._taken_off:
            return False
        assert rule.row and rule.row.parent
        name, scope = dig(instance.after, rule.row.parent[0]), self._head.providers.scope(instance, rule)
        return is_known(name) and not self._parents.named(rule.row.parent[1], scope, name)

    def _for_each(self, work: Callable[[PlannedInstance], None]) -> list[Diagnostic | Finding]:
        def problems(item: PlannedInstance) -> list[Diagnostic | Finding]:
            assert item.change
            try:
                work(item)
            except Refused as refused:
                return [ChangeFailed(item.change, p) for p in refused.problems if isinstance(p, ChangedSincePlan)]
            except (ProviderError, InstanceError) as problem:
                address, why = item.change.address, problem.message if isinstance(problem, InstanceError) else problem
                message = f"{address}: its mark could not be written: {why}"
                return [error("provider", message, problem.remedy, item.change.origin.location, address)]
            return []

        return [problem for each in self._runtime.map(problems, self._items) for problem in each]


def handle_for(
    runtime: Runtime, change: Change, search: Search, waiting: Callable[[str], None] = lambda cause: None
) -> Handle:
    assert search.client
    return Handle(runtime, search.client, change.subject._replace(key=search.query.key), frozenset(), None, waiting)
