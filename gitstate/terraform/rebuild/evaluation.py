"""One version of the code, evaluated against live objects until every instance's object is found or known to be absent.

The first plan is against an empty state, and shows each key that needs no id. Each later one has the objects found so
far in its state, and covers only what was waiting for them.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from gitstate.changes.model import Existing, Origin, Subject
from gitstate.config import ProviderConfig, Tree
from gitstate.config.terraform.code import Code, Definition
from gitstate.diagnostics import Diagnostic, Failure, Finding, Refused, error
from gitstate.live.client import Client
from gitstate.live.found import Found
from gitstate.safety.ownership import meant_among, the_match
from gitstate.sdk import Live, ProviderError, Query, State, Values, is_known
from gitstate.terraform.process.checkout import Checkout, Toolchain
from gitstate.terraform.process.plan_json import Instance, ShownPlan, block_of, dig
from gitstate.terraform.process.state_file import Seed
from gitstate.terraform.rebuild.data_blocks import DataBlocks, DataOfOutputs
from gitstate.terraform.rebuild.given import Variables
from gitstate.terraform.rebuild.keys import InstanceError, KeyRule, KeyRules, naming_of
from gitstate.terraform.rebuild.search import Finder, Search
from gitstate.values.inputs import Inputs

TAINTED = "+tainted"  # after the note of who created an object, if a provisioner then failed


@dataclass(frozen=True)
class RunContext:
    """What all of a run's evaluations share."""

    toolchain: Toolchain
    rules: KeyRules
    finder: Finder
    inputs: Inputs
    owners: tuple[str, ...]
    variables: Variables
    data: DataBlocks | DataOfOutputs


@dataclass(frozen=True, eq=False)
class Match:
    """An instance, as a plan to create it shows it, and the object that it means."""

    evaluation: Evaluation
    instance: Instance
    search: Search
    live: Live  # for a part, its parent
    marked: bool

    @cached_property
    def identity(self) -> str:
        return self.search.identity(self.live.id)

    @property
    def address(self) -> str:
        return self.instance.address

    @property
    def definition(self) -> Definition:
        return self.evaluation.code.definitions[self.instance.block]

    @property
    def subject(self) -> Subject:
        return self.evaluation.subject(self.instance, self.search.naming)

    @property
    def existing(self) -> Existing:
        return Existing(self.instance.type, self.search.scope, self.search.naming, self.live.id, self.live.owner)

    @property
    def is_part(self) -> bool:
        return bool(self.search.rule.row and self.search.rule.row.part)

    @property
    def shows_owner(self) -> bool:
        """Whether its own mark, or the lack of one, says whose it is."""
        return self.marked or bool(self.live.owner and not self.is_part)

    @property
    def creator(self) -> str | None:
        return self.live.creator and self.live.creator.removesuffix(TAINTED)

    @property
    def is_tainted(self) -> bool:
        return self.marked and self.creator != self.live.creator

    @property
    def has_mark_beside(self) -> bool:
        return bool(self.search.client and self.search.client.type.marks_beside and self.live.owner)

    @property
    def found(self) -> Found | None:
        """As one of our types read it. For a part, that is its parent."""
        return Found(self.search.client, self.search.query.key, self.live) if self.search.client else None

    @property
    def attributes(self) -> dict[str, object]:
        """Only those that its type has in this version of the provider: Terraform can't show a state with others."""
        declared, row = self.instance.attributes, self.search.rule.row
        seed = row.seed(declared, self.live) if row else {"id": self.live.id}
        return declared | {name: value for name, value in seed.items() if name in (self.instance.after or {})}


Heir = Callable[[Instance, Search], Match | None]


class Evaluation:
    """`heir` gives the object that has since been given a new key, for an old instance whose own finds nothing."""

    def __init__(self, context: RunContext, checkout: Checkout, heir: Heir | None = None) -> None:
        self.checkout, self._context, self._heir = checkout, context, heir
        self.tree: Tree = checkout.tree
        self.instances: dict[str, Instance] = {}
        self.searches: dict[str, Search] = {}  # those whose keys are known
        self.matches: dict[str, Match] = {}
        self.inherited: dict[str, Match] = {}  # from `heir`
        self.refusals: dict[str, Diagnostic | Finding] = {}
        self.blocks: Values = {}  # what each `provider` block comes to
        self._seeds: dict[str, Seed] = {}
        self._absent: set[str] = set()  # ids that Terraform's own read did not find
        self._settings: dict[str, Values] = {}
        self._failed_reads: set[str] = set()

    @property
    def code(self) -> Code:
        return self.checkout.code

    @property
    def seeds(self) -> list[Seed]:
        return list(self._seeds.values())

    def run(
        self, targets: Collection[str] | None = None, skipped: Callable[[str], bool] = lambda _: False
    ) -> ShownPlan:
        """Gives the first plan, which has only what the code itself says."""
        self._skipped = skipped
        self._settle(first := self._probe(targets), targets)
        return first

    def assume(self, heirs: Mapping[str, Match]) -> None:
        """Take these objects for the instances' own, and find their children."""
        for address, match in heirs.items():
            attributes = self.instances[address].attributes | match.attributes
            self._seeds[address] = Seed(self.instances[address], attributes)
        if waiting := self._waiting_for(heirs):
            self._settle(self._evaluate(self.seeds, waiting), waiting)

    def absorb(self, instances: Iterable[Instance]) -> None:
        """Look up what a plan would create."""
        searches = {}
        for instance in instances:
            self.instances[instance.address] = instance
            for earlier in (self.refusals, self.matches, self.searches):
                earlier.pop(instance.address, None)
            try:
                if not self._skipped(instance.address) and (search := self.search_for(instance)):
                    searches[instance.address] = search
            except InstanceError as refusal:
                self.refusals[instance.address] = self.diagnostic(instance, refusal)
        self.searches |= searches
        self._context.finder.read(searches.values())
        for address, search in searches.items():
            instance = self.instances[address]
            try:
                if found := self._object(instance, search):
                    marked = self._context.rules.has_mark(instance, search.rule)
                    self.matches[address] = Match(self, instance, search, found.live, marked)
            except InstanceError as refusal:
                self.refusals[address] = self.diagnostic(instance, refusal)
            except Refused as refused:
                self.refusals[address] = refused.problems[0]

    def _object(self, instance: Instance, search: Search) -> Found | None:
        objects, owners, is_old = self._context.finder.objects(search), self._context.owners, self._heir is not None
        meant = meant_among(objects, owners) if is_old else objects
        found = the_match(self.subject(instance, search.naming), meant, owners)
        if found and found.live.state is State.GOING and not is_old:
            raise InstanceError("busy", f"its object, {found.live.id}, is being deleted.", "Run again once it is gone.")
        return found if found and found.live.state is not State.GOING else None

    def subject(self, instance: Instance, naming: Values) -> Subject:
        origin = Origin(self.code.definitions[instance.block].location, self.tree.commit, "terraform")
        return Subject(instance.address, instance.type, naming, origin)

    def search_for(self, instance: Instance) -> Search | None:
        rule = self.rule_of(instance)
        if (naming := naming_of(instance, rule, self.code, self.checkout.unknown)) is None:
            return None
        if not (client := self._client(instance, rule)) or not rule.row:
            return Search(instance.type, rule, naming, self.scope(instance, rule), None, Query({}, id=rule.id(naming)))
        id = dig(naming, rule.row.by_id) if rule.row.by_id else None
        return Search(
            instance.type, rule, naming, client.scope, client, Query(rule.native_key(naming), rule.row.wanted, id)
        )

    def rule_of(self, instance: Instance) -> KeyRule:
        return self._context.rules.of(instance, self.checkout.settings.keys)

    def _config(self, instance: Instance) -> ProviderConfig:
        table = self._context.rules.table_of(instance)
        if not table or instance.provider not in self._settings:
            message = f"gitstate can't tell where its provider, {instance.provider}, leads."
            remedy = "Configure it in a `provider` block of the root module, under its usual name, without `for_each`."
            raise InstanceError("unknown_provider", message, remedy)
        return self._context.finder.config(table, instance.provider, self._settings[instance.provider], instance)

    def providers_reaching(self, match: Match) -> list[str]:
        """The blocks through which Terraform gets to another version's object, its own name first."""
        instance, row = match.instance, match.search.rule.row
        is_unused = f"provider.{instance.provider}" in self.code.definitions and instance.provider not in self._settings
        if is_unused and self._context.rules.table_of(instance) and instance.provider not in self.checkout.needed:
            self.checkout.needed.add(instance.provider)
            self._probe(())
        names = [name for name in self._settings if name.partition(".")[0] == instance.provider.partition(".")[0]]
        if not names and not row:
            return [instance.provider]

        names.sort(key=lambda name: name != instance.provider)
        rule, scope = match.search.rule, match.search.scope
        return [name for name in names if self.scope(replace(instance, provider=name), rule) == scope]

    def scope(self, instance: Instance, rule: KeyRule) -> str:
        if client := self._client(instance, rule):
            return client.scope
        if table := self._context.rules.table_of(instance):
            return "/".join(str(self._config(instance).settings.get(name)) for name in table.probes)
        return instance.provider

    def _client(self, instance: Instance, rule: KeyRule) -> Client | None:
        return self._context.finder.connections.client(self._config(instance), rule.row.native) if rule.row else None

    def diagnostic(self, instance: Instance, refusal: InstanceError) -> Diagnostic:
        location, address = self.code.location(instance.block), instance.address
        return error(refusal.code, f"{address}: {refusal.message}", refusal.remedy, location, address)

    def _evaluate(self, seeds: list[Seed], targets: Collection[str] | None, probing: bool = False) -> ShownPlan:
        """Again, if a `data` block fails for a reason that another project's config explains."""
        while True:
            planned, data = self.checkout.evaluate(seeds, targets, probing), self._context.data
            blocks = {block_of(each.address or "") for each in planned.errors} - self._failed_reads
            self._failed_reads |= (failed := blocks & self.code.named("data").keys())
            answers = {name: data.arguments(self.tree, name) for name in sorted(failed)}
            if not [name for name, given in answers.items() if given and self.checkout.read_otherwise(name, given)]:
                return planned

    def _probe(self, targets: Collection[str] | None) -> ShownPlan:
        """A plan against an empty state, which also shows where each provider leads."""
        planned = self._evaluate([], targets, probing=True)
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
            config = self._context.finder.config(each.table, each.name, self._settings[each.name])
            configs.append(replace(config, location=location) if location else config)
        if self._heir is None:
            self._context.finder.connections.open(configs)
        return planned

    def _settle(self, planned: ShownPlan, targets: Collection[str] | None) -> None:
        while True:
            self._context.inputs.hide(planned.secrets)
            self._confirm(planned)
            self.absorb(each for address, each in planned.instances.items() if address not in self._seeds)
            new = self._ready()
            if planned.errors and not new:
                raise Failure(*planned.errors)
            self._seeds |= new
            # An error, such as a `count` that needs an id, hid some instances, so the same plan is tried again.
            if not planned.errors and not (targets := self._waiting_for(new)):
                return
            planned = self._evaluate(self.seeds, targets)

    def _confirm(self, planned: ShownPlan) -> None:
        """For the ids that only Terraform can read, whether it found them."""
        for address in self._unconfirmed() & planned.instances.keys():
            search, instance, before = (
                self.searches[address],
                self.instances[address],
                planned.instances[address].before,
            )
            if before is None:
                self._absent.add(search.slot)
                del self._seeds[address]
            else:
                rules = self._context.rules
                live = Live(search.query.id or "", rules.mark_of(instance, before))
                self.matches[address] = Match(self, instance, search, live, rules.has_mark(instance, search.rule))

    def _unconfirmed(self) -> set[str]:
        searches = self.searches.items()
        return {a for a, search in searches if not search.rule.row and a in self._seeds and a not in self.matches}

    def _ready(self) -> dict[str, Seed]:
        """The objects to put in the next state. One whose values may yet fill in waits, since a plan shows them only
        while it would create the object, and Terraform reads some of them from nowhere else."""
        found = {}
        for address in self.searches.keys() - self._seeds.keys():
            instance, search = self.instances[address], self.searches[address]
            if match := self.matches.get(address):
                found[address] = Seed(instance, match.attributes)
            elif not search.rule.row and search.slot not in self._absent:
                found[address] = Seed(instance, instance.attributes | {"id": search.query.id})
            elif self._heir and (heir := self._heir(instance, search)):
                found[address] = Seed(instance, instance.attributes | heir.attributes)
                self.inherited[address] = heir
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
