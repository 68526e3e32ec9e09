"""What some outputs of one version of a root module come to."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gitstate.config import leaves
from gitstate.diagnostics import Failure
from gitstate.live.found import ObjectId
from gitstate.sdk import UNKNOWN, Values, is_known
from gitstate.terraform.process.plan_json import Instance, ShownPlan
from gitstate.terraform.process.probes import OUTPUTS
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext
from gitstate.values.inputs import texts


@dataclass(frozen=True)
class Source:
    """An instance that an output is made from."""

    names: frozenset[str]  # the texts that say which object it is
    found: ObjectId | None
    is_made: bool  # its project has it, and would not replace it

    def shows_in(self, value: Any) -> bool:
        return any(name in text for text in texts(value) for name in self.names)


@dataclass(frozen=True)
class Reading:
    """One output, or a part of one. Each value may hold `UNKNOWN`."""

    planned: Any  # after a run of this version
    now: Any  # from the objects as they are
    declared: Any  # with no object at all
    sources: tuple[Source, ...]

    def part(self, path: Iterable[str | int]) -> Reading:
        values = [self.planned, self.now, self.declared]
        for step in path:
            values = [_item(value, step) for value in values]
        return Reading(values[0], values[1], values[2], self.sources)

    @property
    def value(self) -> Any:
        """What this version declares counts before what an object has, or a later edit would hide an old key."""
        return _filled(self.planned, self.now)

    @property
    def meant(self) -> list[Source]:
        """Those that the value names. If it names none, as a password doesn't, it may be from any."""
        return [each for each in self.sources if each.shows_in(self.value)] or list(self.sources)

    @property
    def is_produced(self) -> bool:
        return is_known(self.planned) and self.planned == self.now and all(each.is_made for each in self.meant)

    @property
    def is_steady(self) -> bool:
        """Whether the same commit will give the same value for as long as the objects exist."""
        return is_known(self.declared) or all(
            any(each.shows_in(leaf) for each in self.sources) or leaf in list(leaves(self.declared))
            for leaf in leaves(self.value)
        )


def read(
    evaluation: Evaluation, context: RunContext, names: Collection[str], unset: Collection[str]
) -> dict[str, Reading]:
    """`unset` are the variables that only the project's own runs get. What they go into is left as it is."""
    checkout, code = evaluation.checkout, evaluation.code
    declared = evaluation.run({OUTPUTS}).outputs
    if evaluation.refusals:
        return {}
    thawed = [name for name in code.named("resource") if code.reached(name).isdisjoint(unset)]
    planned = now = _checked(checkout.evaluate(evaluation.seeds, {OUTPUTS}, probing=False, thawed=thawed), context)
    if any(each.actions not in (("no-op",), ("create",)) for each in planned.instances.values()):
        now = _checked(checkout.evaluate(evaluation.seeds, {OUTPUTS}, probing=False), context)
    readings = {}
    for name in names:
        blocks = code.sources(f"output.{name}", frozenset({"value"}))
        instances = (each for each in planned.instances.values() if each.block in blocks)
        sources = tuple(_source(each, evaluation, context) for each in instances)
        values = [
            each.get(name) if isinstance(each, Mapping) else UNKNOWN
            for each in (planned.outputs, now.outputs, declared)
        ]
        readings[name] = Reading(values[0], values[1], values[2], sources)
    return readings


def _checked(planned: ShownPlan, context: RunContext) -> ShownPlan:
    context.inputs.hide(planned.secrets)
    if planned.errors:
        raise Failure(*planned.errors)
    return planned


def _source(instance: Instance, evaluation: Evaluation, context: RunContext) -> Source:
    match = evaluation.matches.get(instance.address) or evaluation.inherited.get(instance.address)
    rule, own = evaluation.rule_of(instance), evaluation.checkout.settings
    names = set(texts([rule.naming(instance.before), rule.naming(instance.after)]))
    for side in (instance.before, instance.after):
        names.update(_identifiers(side or {}, context.rules.identifiers))
    if found := match and match.found:
        kinds = found.type.outputs
        steady = (name for name in kinds if kinds[name].identifies or kinds[name].from_key or kinds[name].recognizable)
        names.update(texts([found.live.outputs.get(name) for name in steady]))
    is_theirs = bool(match and (not match.shows_owner or match.live.owner in context.owners or own.adopt))
    return Source(
        frozenset(filter(None, names)), found.id if found else None, is_theirs and "create" not in instance.actions
    )


def _identifiers(attributes: Values, identifiers: Collection[str]) -> Iterator[str]:
    """With those of what is born with the object, such as a network's `main_route_table_id`."""
    return texts([value for name, value in attributes.items() if name.rpartition("_")[2] in identifiers])


def _item(value: Any, step: str | int) -> Any:
    if isinstance(value, list) and isinstance(step, int):
        return value[step] if -len(value) <= step < len(value) else None
    return value.get(str(step)) if isinstance(value, dict) else value if value is UNKNOWN else None


def _filled(value: Any, other: Any) -> Any:
    if isinstance(value, dict) and isinstance(other, dict):
        return {name: _filled(item, other.get(name, UNKNOWN)) for name, item in value.items()}
    if isinstance(value, list) and isinstance(other, list) and len(value) == len(other):
        return list(map(_filled, value, other))
    return other if value is UNKNOWN else value
