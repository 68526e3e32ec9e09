"""`--exclude`. Terraform has only `-target`, so the whole plan is made first, and then one of all its other changes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from gitstate.changes.deletion_policy import named_by
from gitstate.changes.uncompared import Uncompared
from gitstate.diagnostics import Diagnostic, Failure, Finding, did_you_mean, error, some
from gitstate.graphs import reachable
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.process.plan_json import Instance, ShownPlan, block_of
from gitstate.terraform.rebuild.evaluation import Evaluation
from gitstate.terraform.rebuild.past import PastObjects, members
from gitstate.terraform.rebuild.placement import Placement
from gitstate.terraform.rebuild.state_only.kinds import is_state_only
from gitstate.values.inputs import texts

_NOTHING = "terraform_data.gitstate_nothing"  # as a target, so that there always is one


class Exclusion:
    """The instances that some patterns name, and all that depend on their blocks."""

    def __init__(self, patterns: Collection[str], head: Evaluation, past: PastObjects) -> None:
        self._head, self._named, self._blocks = head, set[str](), set[str]()
        codes = [head.code, *(tree.terraform.code for tree in past.trees if tree.terraform)] if patterns else []
        known = {*head.instances, *past.addresses, *(name for code in codes for name in members(code))}
        for pattern in patterns:
            if not (found := named_by(pattern, known)):
                message = f"--exclude {pattern} names nothing in the old code or the new."
                raise Failure(error("unknown_address", message, did_you_mean(pattern, known)))
            self._named |= found
        if blocks := set(map(block_of, self._named)):
            self._blocks = {name for name in head.code.named("resource") if head.code.dependencies(name) & blocks}

    def has(self, address: str | None) -> bool:
        if address is None:
            return False
        return not self._named.isdisjoint([address, block_of(address)]) or block_of(address) in self._blocks

    def others(self, problems: Iterable[Diagnostic | Finding]) -> list[Diagnostic | Finding]:
        return [each for each in problems if not self.has(each.address)]

    @property
    def uncompared(self) -> tuple[Uncompared, ...]:
        return tuple(Uncompared(address, "excluded") for address in sorted(self._head.instances) if self.has(address))

    def narrowed(self, items: Sequence[PlannedInstance], placement: Placement) -> list[PlannedInstance]:
        """As a plan would have them in which the excluded stay as they are, and so does what they need."""
        going = [item for item in items if item.instance.actions == ("delete",) and item.placed]

        def needed(item: PlannedInstance) -> Iterator[PlannedInstance]:
            if not item.placed:
                return
            own, values = item.placed.match.found, set(texts(item.instance.before))
            for other, placed in ((other, other.placed) for other in going if other.placed):
                found = placed.match.found
                is_its_part = placed.match.is_part and own and found and found.id == own.id
                is_named = found and not placed.match.is_part and values & {found.live.id, *found.identifiers}
                if is_named or placed.instance.block in placement.needs[item.placed] or (is_its_part and item in going):
                    yield other

        def addresses(item: PlannedInstance) -> list[str]:
            return [item.instance.address, *([item.change.address] if item.change else [])]

        staying = reachable([item for item in items if any(map(self.has, addresses(item)))], needed)
        kept = (item for item in items if item not in staying or (item.instance.before and item.instance.after))
        return [_unchanged(item) if item in staying else item for item in kept]


def targets_for(items: Sequence[PlannedInstance]) -> list[str]:
    """Terraform wants both addresses of what moves."""
    instances = (
        item.instance for item in items if item.change or item.instance.address != item.instance.previous_address
    )
    return sorted({_NOTHING, *(address for each in instances for address in (each.address, each.previous_address))})


def beyond(items: Sequence[PlannedInstance], targeted: ShownPlan) -> list[Diagnostic]:
    """What keeps the plan of `targets_for` from being applied: it must do just what the guards have seen."""
    if targeted.errors:
        return targeted.errors
    seen = {item.instance.address: item.instance for item in items if item.instance.actions != ("no-op",)}
    doing = {address: each for address, each in targeted.instances.items() if each.actions != ("no-op",)}
    shown = {item.instance.address for item in items if item.change}

    def differs(one: Instance | None, other: Instance | None) -> bool:
        if one and is_state_only(one.type):  # some of their changes are gitstate's own, and no news to Terraform
            return False
        return not (one and other) or (one.actions, one.before, one.after) != (other.actions, other.before, other.after)

    differing = [each for each in sorted({*doing, *(shown & seen.keys())}) if differs(seen.get(each), doing.get(each))]
    if not differing:
        return []
    message = f"Without what --exclude leaves out, Terraform plans something else for {some(differing)}."
    return [error("not_excluded", message, "Run again. If it stays so, exclude more, or nothing.")]


def _unchanged(item: PlannedInstance) -> PlannedInstance:
    return PlannedInstance(replace(item.instance, actions=("no-op",), after=item.instance.before), item.placed, None)
