"""One version of the code, evaluated against live objects until every instance's object is found or known to be absent.

The first plan is against an empty state, and shows each key that needs no id. Each later one has the objects found so
far in its state, and covers only what was waiting for them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from gitstate.changes.model import Existing, Origin, Subject
from gitstate.config import Tree
from gitstate.config.terraform.code import Code, Definition
from gitstate.config.terraform.providers import BlockName, type_in
from gitstate.diagnostics import Diagnostic, Failure, Finding, Refused, error
from gitstate.live.found import Found
from gitstate.safety.findings.ownership import AmbiguousKey
from gitstate.safety.ownership import meant_among, the_match
from gitstate.sdk import UNKNOWN, Live, State, Values, is_known
from gitstate.terraform.process.addresses import digest_of, is_counted
from gitstate.terraform.process.checkout import Checkout, Toolchain
from gitstate.terraform.process.plan_json import Instance, ShownPlan, block_of
from gitstate.terraform.process.state_file import Seed
from gitstate.terraform.rebuild import templates
from gitstate.terraform.rebuild.awaited import is_beyond_look_ups, is_yet_to_be_made, made_from, require_lasting
from gitstate.terraform.rebuild.data_blocks import DataBlocks, DataOfOutputs
from gitstate.terraform.rebuild.given import Variables
from gitstate.terraform.rebuild.instance_keys import InstanceKeys
from gitstate.terraform.rebuild.keys import (
    InstanceError,
    KeyRules,
)
from gitstate.terraform.rebuild.made_up_names import Lookalikes, made_up_by
from gitstate.terraform.rebuild.picking import candidates, sharing_a_key
from gitstate.terraform.rebuild.provider_blocks import ProviderBlocks
from gitstate.terraform.rebuild.search import Finder, Search
from gitstate.terraform.rebuild.state_only.values import StateOnly
from gitstate.terraform.rebuild.twins import closest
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
    may_be_unfinished: bool = True  # nothing shows that the last run came to its end


@dataclass(frozen=True, eq=False)
class Match:
    """An instance, as a plan to create it shows it, and the object that it means."""

    evaluation: Evaluation
    instance: Instance
    search: Search
    live: Live  # for a part, its parent
    marked: bool
    is_blank: bool = False  # Terraform reads it, though nobody has made it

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
        for field, name in row.key.items() if row and self.search.needs_address else ():
            if (self.instance.after or {}).get(name) is UNKNOWN and field in self.search.query.key:
                declared[name] = self.search.query.key[field]
        seed = row.seed(declared, self.live) if row else self.search.seed(declared)
        return declared | {name: value for name, value in seed.items() if name in (self.instance.after or {})}


Heir = Callable[[Instance, Search], Match | None]


class Evaluation:
    """`heir` gives the object that has since been given a new key, for an old instance whose own finds nothing.

    An address means an object only among those of `owners`, which are the run's unless the code is another project's.
    """

    def __init__(
        self, context: RunContext, checkout: Checkout, heir: Heir | None = None, owners: Collection[str] = ()
    ) -> None:
        adopted = [checkout.settings.adopt] if isinstance(checkout.settings.adopt, str) and not heir else []
        self._owners = (*(owners or context.owners), *adopted)
        self.checkout, self._context, self._heir = checkout, context, heir
        self.tree: Tree = checkout.tree
        self.instances: dict[str, Instance] = {}
        self.searches: dict[str, Search] = {}  # those whose keys are known
        self.matches: dict[str, Match] = {}
        self.inherited: dict[str, Match] = {}  # from `heir`
        self.spare: list[Match] = []  # objects of ours at an instance's address, in whose place it has another
        self.contested: dict[str, Match] = {}  # the object that several instances' key finds, by each of them
        self.lookalikes: dict[str, Lookalikes] = {}  # for those whose names Terraform makes up
        self.addressed: set[str] = set()  # those that get their address as a mark, whatever their key
        self.refusals: dict[str, Diagnostic | Finding] = {}
        self.providers = ProviderBlocks(checkout, context.rules, context.finder, is_head=heir is None)
        self.keys = InstanceKeys(checkout, context.rules, self.providers)
        self.state_only = StateOnly(checkout, context.inputs, self._read_with)
        self._seeds: dict[str, Seed] = {}
        self._rivals: dict[str, list[Match]] = {}
        self._assigned: dict[str, Found | None] = {}
        self._absent: set[str] = set()  # ids that Terraform's own read did not find
        self._failed_reads: set[str] = set()
        self._tried: set[str] = set()  # unused `provider` blocks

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
        self._require_servers()
        return first

    def follow_apply(self) -> None:
        """Reach the servers that the apply has made."""
        self.providers.follow(self.checkout.evaluate(self.checkout.applied_state(), (), probing=True))

    def assume(self, heirs: Mapping[str, Match]) -> None:
        """Take these objects for the instances' own, and find their children."""
        for address, match in heirs.items():
            attributes = self.instances[address].attributes | match.attributes
            self._seeds[address] = Seed(self.instances[address], attributes)
        if waiting := self._waiting_for(heirs):
            self._settle(self._evaluate(self.seeds, waiting), waiting)

    def reassign(self, objects: Mapping[str, Match | None]) -> None:
        """Give instances other objects than their addresses find, or none, and find the children anew."""
        self.spare += [self.matches[address] for address in objects.keys() & self.matches.keys()]
        self._assigned |= {address: match.found if match else None for address, match in objects.items()}
        for earlier in (self.instances, self.searches, self.matches, self.refusals, self._seeds, self._rivals):
            earlier.clear()
        self.run()

    def absorb(self, instances: Iterable[Instance]) -> None:
        """Look up what a plan would create."""
        searches: dict[str, Search] = {}
        for instance in instances:
            self.instances[instance.address] = instance
            for earlier in (self.refusals, self.matches, self.searches, self._rivals, self.contested):
                earlier.pop(instance.address, None)
            if self._skipped(instance.address):
                continue
            if lost := self.state_only.take(instance):
                self.refusals[instance.address] = lost
                continue
            try:
                if search := self.keys.search_for(instance) or self.keys.search_for(
                    self._with_made_up_name(instance, searches)
                ):
                    searches[instance.address] = search
            except InstanceError as refusal:
                self.refusals[instance.address] = self.diagnostic(instance, refusal)
        self.searches |= searches
        self._match(searches | sharing_a_key(self.searches))

    def _match(self, searches: Mapping[str, Search]) -> None:
        self.searches |= searches
        self._context.finder.read(searches.values())
        in_use = {digest_of(address) for address in self.instances}
        for address, search in searches.items():
            instance = self.instances[address]
            self.matches.pop(address, None)
            try:
                marked = self._context.rules.has_mark(instance, search.rule)
                found = self._objects(instance, search, in_use)
                matches = [Match(self, instance, search.narrowed_to(each), each.live, marked) for each in found]
                self.matches |= {address: matches[0]} if matches else {}
                self._rivals |= {address: matches} if matches[1:] else {}
            except InstanceError as refusal:
                self.refusals[address] = self.diagnostic(instance, refusal)
            except Refused as refused:
                self.refusals[address] = refused.problems[0]
        shared = {a: match for a, match in (self.matches | self.contested).items() if match.search.by == "shared"}
        claims = Counter(match.identity for match in shared.values())
        self.contested |= {
            a: self.matches.pop(a) for a in shared.keys() & self.matches if claims[shared[a].identity] > 1
        }

    def _id_under_keys(self, instance: Instance) -> str | None:
        """An object that was made while its type ran under `keys` has no address mark."""
        if not (entry := self._context.rules.entry_for(instance.type, self.checkout.settings.keys)):
            return None
        values = {**instance.attributes, templates.PROVIDER: self.providers.probed_values(instance)}
        return templates.id_of(templates.template_of(entry), values)

    def _with_made_up_name(self, instance: Instance, new: Mapping[str, Search]) -> Instance:
        if made_up := made_up_by(self.keys.rule_of(instance), instance):
            self.lookalikes[instance.address] = found = Lookalikes(
                instance, made_up, self.keys.search_for, self._context.finder
            )
            taken = {search.slot for search in (self.searches | dict(new)).values() if search.type == instance.type}
            self.instances[instance.address] = instance = found.with_its_name(taken)
        return instance

    def _objects(self, instance: Instance, search: Search, in_use: Collection[str]) -> list[Found]:
        """Several only where a run that was cut short explains them."""
        if instance.address in self._assigned:
            return list(filter(None, [self._assigned[instance.address]]))
        objects = candidates(search, self._context.finder, self._owners, in_use)
        if not objects and search.by == "address" and (id := self._id_under_keys(instance)):
            listed = (each for each in self._context.finder.listed(search) if each.live.id == id)
            objects = [each for each in listed if each.live.owner in self._owners and not each.live.address]
        owners, is_old = self._context.owners, self._heir is not None
        ours = [each for each in objects if each.live.owner in owners and each.live.state is not State.GOING]
        are_addressed = all(each.live.address for each in ours)
        is_shifted = are_addressed and is_counted(instance.address)
        is_replaced = (are_addressed or search.by != "shared") and instance.block in self.created_first
        if ours and objects[1:] and self._context.may_be_unfinished and (is_shifted or is_replaced):
            return sorted(ours, key=lambda each: each.live.id, reverse=True)  # generated names end in their time
        meant = meant_among(objects, owners) if is_old else objects
        found = the_match(self.subject(instance, search.naming), meant, owners)
        if found and found.live.state is State.GOING and not is_old:
            raise InstanceError("busy", f"its object, {found.live.id}, is being deleted.", "Run again once it is gone.")
        return [found] if found and found.live.state is not State.GOING else []

    @cached_property
    def created_first(self) -> set[str]:
        """`create_before_destroy` spreads to what a block depends on, and a state remembers it for its removal."""
        blocks = self.code.named("resource").items()
        asking = (name for name, each in blocks if each.block.lifecycle("create_before_destroy") == "true")
        return {block for name in asking for block in (name, *self.code.dependencies(name))}

    def subject(self, instance: Instance, naming: Values) -> Subject:
        origin = Origin(self.code.definitions[instance.block].location, self.tree.commit, "terraform")
        return Subject(instance.address, instance.type, naming, origin)

    def has_address_mark(self, address: str) -> bool:
        """Whether an instance is to have one. An object that has one keeps it, so that it is never without a key."""
        search, match = self.searches.get(address), self.matches.get(address)
        is_kept = match and match.marked and match.live.address
        return address in self.addressed or bool(is_kept or (search and search.needs_address))

    def providers_reaching(self, match: Match) -> list[str]:
        """The blocks through which Terraform gets to another version's object, its own name first."""
        instance, probes = match.instance, self.checkout.probes
        own, kind = BlockName.of(instance.provider), type_in(instance.source)
        if not self._context.rules.table_of(instance):
            is_there = own.definition in self.code.definitions or not own.module
            return [instance.provider if is_there else own.within]
        spare = sorted(probes.unused(kind), key=lambda name: f"provider.{name}" != own.definition)
        has_no_block = own.definition not in match.evaluation.code.definitions.keys() | self.code.definitions.keys()
        for name in (*spare, *([instance.provider] if has_no_block else [])):
            if name not in self._tried and not self.providers.reaching(instance, match.search):
                self._tried.add(name)
                probes.needed.add(name)
                try:
                    self._probe((), self.seeds)
                except Failure:
                    if name in spare and f"provider.{name}" == own.definition:
                        raise
                    self.providers.give_up(name)  # nothing uses it, so its credentials need not work
        return self.providers.reaching(instance, match.search)

    def diagnostic(self, instance: Instance, refusal: InstanceError) -> Diagnostic:
        location, address = self.code.location(instance.block), instance.address
        return error(refusal.code, f"{address}: {refusal.message}", refusal.remedy, location, address)

    def _evaluate(self, seeds: list[Seed], targets: Collection[str] | None, probing: bool = False) -> ShownPlan:
        """Again, if a `data` block fails for a reason that another project's config explains."""
        probing = probing or bool(self.providers.awaited)
        while True:
            planned, data = self.checkout.evaluate(seeds, targets, probing), self._context.data
            blocks = {block_of(each.address or "") for each in planned.errors} - self._failed_reads
            self._failed_reads |= (failed := blocks & self.code.named("data").keys())
            answers = {name: data.arguments(self.tree, name) for name in sorted(failed)}
            if not [name for name, given in answers.items() if given and self.checkout.read_otherwise(name, given)]:
                if planned.providers and self.providers.awaited:
                    self.providers.follow(planned)
                return planned

    def _probe(self, targets: Collection[str] | None, seeds: Sequence[Seed] = ()) -> ShownPlan:
        """A plan that also shows where each provider leads."""
        set_aside = partial(self._context.rules.set_aside, code=self.code, keys=self.checkout.settings.keys)
        for each in self.checkout.probed:
            try:
                require_lasting(each, self.code)
            except Failure:
                if not set_aside(each.table):
                    raise
        planned = self._evaluate(list(seeds), targets, probing=True)
        if planned.errors and (
            not planned.providers or any(e.name not in planned.providers for e in self.checkout.probed)
        ):
            raise Failure(*planned.errors)
        for each in self.checkout.probed:
            if is_beyond_look_ups(each, planned.providers.get(each.name)):
                set_aside(each.table)
        self.providers.follow(planned)
        return planned

    def _require_servers(self) -> None:
        used = {each.provider for each in self.instances.values()}
        for each in (
            each for each in self.checkout.probed if each.name in used and each.name in self.providers.awaited
        ):
            if not is_yet_to_be_made(
                each, self.providers.values.get(each.name, {}), self.code, self.instances, self._seeds
            ):
                raise Failure(self.providers.awaited[each.name])

    def _settle(self, planned: ShownPlan, targets: Collection[str] | None) -> None:
        while True:
            self._context.inputs.hide(planned.secrets)
            if withdrawn := self.state_only.withdraw(planned.errors, self._seeds) or self._said_absent(planned):
                self._seeds = {address: seed for address, seed in self._seeds.items() if address not in withdrawn}
                planned = self._evaluate(self.seeds, targets)
                continue
            self._confirm(planned)
            self.absorb(each for address, each in planned.instances.items() if address not in self._seeds)
            new = self._without_rivals(self._ready())
            if planned.errors and not new:
                raise Failure(*planned.errors)
            self._seeds |= new
            # An error, such as a `count` that needs an id, hid some instances, so the same plan is tried again.
            if not planned.errors and not (targets := self._waiting_for(new)):
                return
            planned = self._evaluate(self.seeds, targets)

    def _said_absent(self, planned: ShownPlan) -> set[str]:
        """The addresses whose reads failed only because nothing is there."""
        searches = {address: self.searches[address] for address in self._unconfirmed()}
        errors = ((each.address, each.message) for each in planned.errors if each.address)
        absent = {a for a, text in errors if a in searches and templates.says_absent(searches[a].rule.template, text)}
        self._absent |= {searches[address].slot for address in absent}
        return absent

    def _confirm(self, planned: ShownPlan) -> None:
        """For the ids that only Terraform can read, whether it found them."""
        for address in self._unconfirmed() & planned.instances.keys():
            search, instance, before = (
                self.searches[address],
                self.instances[address],
                planned.instances[address].before,
            )
            template, rules = search.rule.template, self._context.rules
            assert template
            written = self.code.definitions[instance.block].block.written
            if before is None or templates.is_absent(template, before, instance, written):
                self._absent.add(search.slot)
                del self._seeds[address]
            else:
                names = {name: before[name] for name in rules.identifiers if before.get(name)}
                live = Live(search.query.id or "", rules.mark_of(instance, before), outputs=names)
                marked, blank = rules.has_mark(instance, search.rule), templates.is_blank(template, before)
                self.matches[address] = Match(self, instance, search, live, marked, blank)

    def _unconfirmed(self) -> set[str]:
        searches = self.searches.items()
        return {a for a, search in searches if search.rule.template and a in self._seeds and a not in self.matches}

    def _ready(self) -> dict[str, Seed]:
        """The objects to put in the next state. One whose values may yet fill in waits, since a plan shows them only
        while it would create the object, and Terraform reads some of them from nowhere else."""
        found = {}
        for address in self.searches.keys() - self._seeds.keys():
            instance, search = self.instances[address], self.searches[address]
            if match := self.matches.get(address):
                found[address] = Seed(instance, match.attributes)
            elif search.rule.template and search.slot not in self._absent:
                supposed = Match(self, instance, search, Live(search.query.id or "", None), marked=False)
                found[address] = Seed(instance, supposed.attributes)
            elif self._heir and (heir := self._heir(instance, search)):
                found[address] = Seed(instance, instance.attributes | heir.attributes)
                self.inherited[address] = heir
        found = self.state_only.completing(found, self._seeds)
        blocks = {seed.instance.block for seed in found.values()}
        return {a: seed for a, seed in found.items() if not self._waits(seed.instance, blocks)} or found

    def _without_rivals(self, ready: dict[str, Seed]) -> dict[str, Seed]:
        """Of several objects at one address, the instance has the one that is most as it says."""
        if rivals := {address: self._rivals.pop(address) for address in ready.keys() & self._rivals.keys()}:
            seeds = {address: [Seed(each.instance, each.attributes) for each in rivals[address]] for address in rivals}
            found = [seed for address, seed in (self._seeds | ready).items() if address not in rivals]
            for address, (best, is_arbitrary) in closest(self.checkout, found, seeds).items():
                # Such as a copy that was made with its tags. Their ids don't say which is the older.
                if is_arbitrary and self._heir is None and (first := rivals[address][0]).search.rule.is_tag_keyed:
                    ids = tuple(each.live.id for each in rivals[address])
                    self.refusals[address] = AmbiguousKey(first.subject, names=ids)
                self.matches[address], ready[address] = rivals[address].pop(best), seeds[address][best]
                self.spare += rivals[address]
        return ready

    def _read_with(self, values: StateOnly, targets: Collection[str]) -> list[tuple[Instance, Values | None]]:
        other = Evaluation(self._context, self.checkout, lambda instance, search: None, self._owners)
        other.state_only = values
        other.run(targets)
        planned = self.checkout.evaluate(other.seeds, targets, probing=False) if other.matches else None
        if planned and planned.errors:
            raise Failure(*planned.errors)
        real = {address: each.before for address, each in planned.instances.items()} if planned else {}
        return [(instance, real.get(address)) for address, instance in other.instances.items()]

    def _waiting_for(self, addresses: Iterable[str]) -> set[str]:
        blocks = {self.instances[address].block for address in addresses}
        unseeded = (self.instances[address] for address in self.instances.keys() - self._seeds.keys())
        waiting = [each for each in unseeded if self._waits(each, blocks)]
        waiting += [self.instances[address] for address in self._unconfirmed()]
        return {each.resource for each in waiting}

    def _waits(self, instance: Instance, blocks: Collection[str]) -> bool:
        if instance.provider in self.providers.awaited:
            return not made_from(self.code, instance.provider).isdisjoint(blocks)
        if self.code.dependencies(instance.block).isdisjoint(blocks):
            return False
        written = self.code.definitions[instance.block].block.written
        return not all(is_known((instance.after or {}).get(name)) for name in written)
