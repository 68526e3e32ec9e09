"""What some outputs of one version of a root module come to."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from gitstate.config import leaves
from gitstate.config.terraform.code import Code
from gitstate.config.terraform_outputs import NeverRead
from gitstate.diagnostics import Failure
from gitstate.live.found import ObjectId
from gitstate.sdk import UNKNOWN, ProviderError, Values, is_known
from gitstate.terraform.guards.stale_states import stale_states
from gitstate.terraform.guards.unstable_keys import outside_values, with_borrowed
from gitstate.terraform.process.plan_json import Instance, ShownPlan, block_of
from gitstate.terraform.process.probes import OUTPUTS
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext
from gitstate.terraform.rebuild.state_only.kinds import is_state_only
from gitstate.terraform.rebuild.state_only.sources import changing_data
from gitstate.values.inputs import texts

_VALUE = frozenset({"value"})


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
    is_from_outside: bool = False  # it is made from the time, the machine or what another project may change
    data: tuple[Source, ...] = ()  # the data sources that could give another answer tomorrow
    strings: frozenset[str] = frozenset()  # that its code writes out

    def part(self, path: Iterable[str | int]) -> Reading:
        values = [self.planned, self.now, self.declared]
        for step in path:
            values = [_item(value, step) for value in values]
        return replace(self, planned=values[0], now=values[1], declared=values[2])

    @property
    def value(self) -> Any:
        """What this version declares counts before what an object has, or a later edit would hide an old key."""
        return _filled(self.planned, self.now)

    @property
    def meant(self) -> list[Source]:
        """Those that the value names. An item that names none, as an address doesn't, may be from any."""
        named = [each for each in self.sources if each.shows_in(self.value)]
        return named if named and self._is_only(self.sources, leaves(self.declared)) else list(self.sources)

    @property
    def is_produced(self) -> bool:
        return is_known(self.planned) and self.planned == self.now and all(each.is_made for each in self.meant)

    @property
    def is_steady(self) -> bool:
        """Whether the same commit will give the same value for as long as the objects exist."""
        written = self.strings if self.data else leaves(self.declared)  # which has what the data sources say today
        is_fixed = is_known(self.declared) and not self.data
        return not self.is_from_outside and (is_fixed or self._is_only((*self.sources, *self.data), written))

    def _is_only(self, sources: Collection[Source], written: Iterable[Any]) -> bool:
        """Whether each item of the value names one of some sources, or is among what is `written`."""
        known = [None, UNKNOWN, *written]
        return all(leaf in known or any(each.shows_in(leaf) for each in sources) for leaf in leaves(self.value))


def read(
    evaluation: Evaluation, context: RunContext, names: Collection[str], unset: Collection[str], is_head: bool
) -> dict[str, Reading]:
    """`unset` are the variables that only the project's own runs get. What they go into is left as it is."""
    checkout, code = evaluation.checkout, evaluation.code
    for name in sorted(names):
        _refuse_environment(evaluation, name)
    declared = evaluation.run({OUTPUTS}).outputs
    if evaluation.refusals:
        return {}
    thawed = [name for name in code.named("resource") if code.reached(name).isdisjoint(unset)]
    planned = now = _checked(checkout.evaluate(evaluation.seeds, {OUTPUTS}, probing=False, thawed=thawed), context)
    if any(each.actions not in (("no-op",), ("create",)) for each in planned.instances.values()):
        now = _checked(checkout.evaluate(evaluation.seeds, {OUTPUTS}, probing=False), context)
    if is_head and (stale := list(stale_states(checkout, planned))):
        raise Failure(*stale)
    readings = {}
    for name in names:
        _refuse_unmarked_secret(evaluation, name, planned, now)
        blocks = code.sources(f"output.{name}", _VALUE)
        instances = (each for each in planned.instances.values() if each.block in blocks)
        sources = tuple(_source(each, evaluation, context) for each in instances)
        values = [
            each.get(name) if isinstance(each, Mapping) else UNKNOWN
            for each in (planned.outputs, now.outputs, declared)
        ]
        reading = Reading(values[0], values[1], values[2], sources)
        readings[name] = _with_causes_of_change(reading, f"output.{name}", evaluation, context, planned)
    return readings


def _refuse_environment(evaluation: Evaluation, name: str) -> None:
    """The variable may be meant for the reader's own root module, and the project's runs may have had another."""
    if outside := evaluation.code.sources(f"output.{name}", _VALUE) & evaluation.checkout.from_environment:
        variable = f"TF_VAR_{min(outside).removeprefix('var.')}"
        message = f"{variable} would go into the output `{name}`, so each machine could read another value"
        raise ProviderError(message, "Unset it, and give the value under `var_files` or `variables`.")


def _refuse_unmarked_secret(evaluation: Evaluation, name: str, *plans: ShownPlan) -> None:
    """Terraform objects only if its plan covers the block's `depends_on`, and only to what it knows to be secret."""
    code, output = evaluation.code, f"output.{name}"
    if code.definitions[output].block.arguments.get("sensitive", "false") != "false":
        return
    marks = [each.output_marks for each in plans]
    is_marked = True in leaves([each.get(name) if isinstance(each, Mapping) else each for each in marks])
    hidden = {f"var.{each}" for each in evaluation.checkout.given.hidden} & _reached(code, output)
    if is_marked or not all(code.definitions[each].block.is_secret for each in hidden):
        raise NeverRead(f"the output `{name}` holds a sensitive value", "Add `sensitive = true` to its block.")


def _reached(code: Code, output: str) -> set[str]:
    return {name for each in with_borrowed(code, output, _VALUE) for name in code.sources(*each)}


def _with_causes_of_change(
    reading: Reading, output: str, evaluation: Evaluation, context: RunContext, planned: ShownPlan
) -> Reading:
    """The same causes for which a root module's own key is refused."""
    checkout, code = evaluation.checkout, evaluation.code
    reached = _reached(code, output)
    variables = checkout.from_environment.union(f"var.{name}" for name in checkout.given.unsteady)
    is_passing = bool(outside_values(code, output, _VALUE))
    changing = changing_data(code, context.rules.tables, reached)
    answers = (each["values"] for each in planned.data if block_of(each["address"]) in changing)
    names = ([*_identifiers(each, context.rules.identifiers), *texts(each.get("name"))] for each in answers)
    return replace(
        reading,
        is_from_outside=is_passing or not reached.isdisjoint(variables),
        data=tuple(Source(frozenset(filter(None, each)), None, True) for each in names),
        strings=frozenset(code.strings(output)),
    )


def _checked(planned: ShownPlan, context: RunContext) -> ShownPlan:
    context.inputs.hide(planned.secrets)
    if planned.errors:
        raise Failure(*planned.errors)
    return planned


def _source(instance: Instance, evaluation: Evaluation, context: RunContext) -> Source:
    if is_state_only(instance.type):  # it has no object that could be missing
        ids = _identifiers(instance.before or {}, context.rules.identifiers)
        return Source(frozenset(filter(None, ids)), None, "create" not in instance.actions)
    match = evaluation.matches.get(instance.address) or evaluation.inherited.get(instance.address)
    rule, own = evaluation.keys.rule_of(instance), evaluation.checkout.settings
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
