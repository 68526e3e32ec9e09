"""One version of the code, evaluated against live objects until every instance's object is found or known to be absent.

The first plan is against an empty state, and shows each key that needs no id. Each later one has the objects found so
far in its state, and covers only what was waiting for them.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from gitstate.config import ProviderConfig, Tree
from gitstate.config.terraform.code import Code, Definition
from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.live.connections import Reach
from gitstate.live.found import Found
from gitstate.sdk import Live, ProviderError, Query, Values, is_known
from gitstate.terraform.process.checkout import Checkout, Workshop
from gitstate.terraform.process.plan_json import Instance, Planned, dig
from gitstate.terraform.process.state_file import Seed
from gitstate.terraform.rebuild.keys import Kind, Kinds, Refusal, naming_of
from gitstate.terraform.rebuild.search import Ask, Lookups, the_object
from gitstate.terraform.rebuild.stand_ins import reach_without_data
from gitstate.values.inputs import Inputs


@dataclass(frozen=True)
class Means:
    """What all of a run's evaluations share."""

    workshop: Workshop
    kinds: Kinds
    lookups: Lookups
    inputs: Inputs
    owners: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Match:
    """An instance, as a plan to create it shows it, and the object that it means."""

    evaluation: Evaluation
    instance: Instance
    ask: Ask
    live: Live  # for a part, its parent
    marked: bool

    @cached_property
    def identity(self) -> str:
        return self.ask.identity(self.live.id if self.ask.kind.entry else [self.instance.type, self.live.id])

    @property
    def address(self) -> str:
        return self.instance.address

    @property
    def definition(self) -> Definition:
        return self.evaluation.code.definitions[self.instance.block]

    @property
    def found(self) -> Found:
        entry, reach = self.ask.kind.entry, self.ask.reach
        return Found(reach_without_data(reach.scope) if entry and entry.part else reach, self.ask.naming, self.live)

    @property
    def attributes(self) -> dict[str, object]:
        declared, entry = self.instance.attributes, self.ask.kind.entry
        return declared | dict(entry.seed(declared, self.live) if entry else {"id": self.live.id})


Heir = Callable[[Instance, Ask], Match | None]


class Evaluation:
    """`heir` gives the object that has since been given a new key, for an old instance whose own finds nothing."""

    def __init__(self, means: Means, checkout: Checkout, heir: Heir | None = None) -> None:
        self.checkout, self._means, self._heir = checkout, means, heir
        self.tree: Tree = checkout.tree
        self.instances: dict[str, Instance] = {}
        self.asks: dict[str, Ask] = {}  # those whose keys are known
        self.matches: dict[str, Match] = {}
        self.refusals: dict[str, Diagnostic] = {}
        self.blocks: Values = {}  # what each `provider` block comes to
        self._seeds: dict[str, Seed] = {}
        self._absent: set[str] = set()  # ids that Terraform's own read did not find
        self._settings: dict[str, Values] = {}

    @property
    def code(self) -> Code:
        return self.checkout.code

    def run(self, targets: Collection[str] | None = None, skipped: Callable[[str], bool] = lambda _: False) -> None:
        self._skipped = skipped
        self._settle(self._probe(targets), targets)

    def assume(self, heirs: Mapping[str, Match]) -> None:
        """Take these objects for the instances' own, and find their children."""
        for address, match in heirs.items():
            attributes = self.instances[address].attributes | match.attributes
            self._seeds[address] = Seed(self.instances[address], attributes)
        if waiting := self._waiting_for(heirs):
            self._settle(self.checkout.evaluate(list(self._seeds.values()), waiting, probing=False), waiting)

    def absorb(self, instances: Iterable[Instance]) -> None:
        """Look up what a plan would create."""
        asks = {}
        for instance in instances:
            self.instances[instance.address] = instance
            for found in (self.refusals, self.matches, self.asks):
                found.pop(instance.address, None)
            try:
                if not self._skipped(instance.address) and (ask := self.ask_for(instance)):
                    asks[instance.address] = ask
            except Refusal as refusal:
                self.refusals[instance.address] = self.diagnostic(instance, refusal)
        self.asks |= asks
        self._means.lookups.read([ask for ask in asks.values() if ask.kind.entry])
        for address, ask in asks.items():
            instance = self.instances[address]
            try:
                objects = self._means.lookups.objects(ask) if ask.kind.entry else []
                live = the_object(objects, self._means.owners, is_old=self._heir is not None)
            except Refusal as refusal:
                self.refusals[instance.address] = self.diagnostic(instance, refusal)
                continue
            if live:
                self.matches[address] = Match(self, instance, ask, live, self._means.kinds.has_mark(instance, ask.kind))

    def ask_for(self, instance: Instance) -> Ask | None:
        kind = self.kind_of(instance)
        if (naming := naming_of(instance, kind, self.code)) is None:
            return None
        if not kind.entry:
            return Ask(kind, naming, self.reach(instance, kind), Query({}, id=kind.id(naming)))
        id = dig(naming, kind.entry.by_id) if kind.entry.by_id else None
        return Ask(kind, naming, self.reach(instance, kind), Query(kind.native_key(naming), kind.entry.wanted, id))

    def kind_of(self, instance: Instance) -> Kind:
        return self._means.kinds.of(instance, self.checkout.settings.keys)

    def _config(self, instance: Instance) -> ProviderConfig:
        table = self._means.kinds.table_of(instance)
        if not table or instance.provider not in self._settings:
            message = f"gitstate can't tell where its provider, {instance.provider}, leads."
            remedy = "Configure it in a `provider` block of the root module, under its usual name, without `for_each`."
            raise Refusal("unknown_provider", message, remedy)
        return self._means.lookups.config(table, instance.provider, self._settings[instance.provider], instance)

    def providers_reaching(self, match: Match) -> list[str]:
        """The blocks through which Terraform gets to another version's object, its own name first."""
        instance, entry = match.instance, match.ask.kind.entry
        is_unused = f"provider.{instance.provider}" in self.code.definitions and instance.provider not in self._settings
        if is_unused and self._means.kinds.table_of(instance) and instance.provider not in self.checkout.needed:
            self.checkout.needed.add(instance.provider)
            self._probe(())
        names = [name for name in self._settings if name.partition(".")[0] == instance.provider.partition(".")[0]]
        if not names and not entry:
            return [instance.provider]

        names.sort(key=lambda name: name != instance.provider)
        kind, scope = match.ask.kind, match.ask.reach.scope
        return [name for name in names if self.reach(replace(instance, provider=name), kind).scope == scope]

    def reach(self, instance: Instance, kind: Kind) -> Reach:
        if kind.entry:
            return self._means.lookups.connections.reach(self._config(instance), kind.entry.native)
        if table := self._means.kinds.table_of(instance):
            return reach_without_data("/".join(str(self._config(instance).settings.get(name)) for name in table.probes))
        return reach_without_data(instance.provider)

    def diagnostic(self, instance: Instance, refusal: Refusal) -> Diagnostic:
        location, address = self.code.location(instance.block), instance.address
        return error(refusal.code, f"{address}: {refusal.message}", refusal.remedy, location, address)

    def _probe(self, targets: Collection[str] | None) -> Planned:
        """A plan against an empty state, which also shows where each provider leads."""
        planned = self.checkout.evaluate([], targets, probing=True)
        if planned.errors and not planned.providers:
            raise Failure(*planned.errors)
        self.blocks, configs = planned.providers, []
        for each in self.checkout.probed:
            location = self.code.location(f"provider.{each.name}")
            values = self.blocks.get(each.name)
            try:
                if not isinstance(values, dict) or not is_known(values):
                    raise ProviderError("its settings are not known until an apply", "Give them fixed values.")
                self._settings[each.name] = each.table.settings(values)
            except ProviderError as problem:
                raise Failure(
                    error("connection", f"Provider {each.name}: {problem}", problem.remedy, location)
                ) from None
            config = self._means.lookups.config(each.table, each.name, self._settings[each.name])
            configs.append(replace(config, location=location) if location else config)
        if self._heir is None:
            self._means.lookups.connections.open(configs)
        return planned

    def _settle(self, planned: Planned, targets: Collection[str] | None) -> None:
        while True:
            self._means.inputs.hide(planned.secrets)
            self._confirm(planned)
            self.absorb(each for address, each in planned.instances.items() if address not in self._seeds)
            new = self._ready()
            if planned.errors and not new:
                raise Failure(*planned.errors)
            self._seeds |= new
            # An error, such as a `count` that needs an id, hid some instances, so the same plan is tried again.
            if not planned.errors and not (targets := self._waiting_for(new)):
                return
            planned = self.checkout.evaluate(list(self._seeds.values()), targets, probing=False)

    def _confirm(self, planned: Planned) -> None:
        """For the ids that only Terraform can read, whether it found them."""
        for address in self._unconfirmed() & planned.instances.keys():
            ask, instance, before = self.asks[address], self.instances[address], planned.instances[address].before
            if before is None:
                self._absent.add(ask.slot)
                del self._seeds[address]
            else:
                kinds = self._means.kinds
                live = Live(ask.query.id or "", kinds.mark_of(instance, before))
                self.matches[address] = Match(self, instance, ask, live, kinds.has_mark(instance, ask.kind))

    def _unconfirmed(self) -> set[str]:
        asks = self.asks.items()
        return {a for a, ask in asks if not ask.kind.entry and a in self._seeds and a not in self.matches}

    def _ready(self) -> dict[str, Seed]:
        """The objects to put in the next state. One whose values may yet fill in waits, since a plan shows them only
        while it would create the object, and Terraform reads some of them from nowhere else."""
        found = {}
        for address in self.asks.keys() - self._seeds.keys():
            instance, ask = self.instances[address], self.asks[address]
            if match := self.matches.get(address):
                found[address] = Seed(instance, match.attributes)
            elif not ask.kind.entry and ask.slot not in self._absent:
                found[address] = Seed(instance, instance.attributes | {"id": ask.query.id})
            elif self._heir and (heir := self._heir(instance, ask)):
                found[address] = Seed(instance, instance.attributes | heir.attributes)
        blocks = {seed.instance.block for seed in found.values()}
        return {a: seed for a, seed in found.items() if not self._waits(seed.instance, blocks)} or found

    def _waiting_for(self, addresses: Iterable[str]) -> set[str]:
        blocks = {self.instances[address].block for address in addresses}
        unseeded = (self.instances[address] for address in self.instances.keys() - self._seeds.keys())
        waiting = [each for each in unseeded if self._waits(each, blocks)]
        waiting += [self.instances[address] for address in self._unconfirmed()]
        return {".".join(filter(None, [each.module, each.type, each.name])) for each in waiting}

    def _waits(self, instance: Instance, blocks: Collection[str]) -> bool:
        if self.code.dependencies(instance.block).isdisjoint(blocks):
            return False
        written = self.code.definitions[instance.block].block.written
        return not all(is_known((instance.after or {}).get(name)) for name in written)
