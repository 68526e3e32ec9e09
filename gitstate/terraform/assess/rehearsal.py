"""A run's own look-ups and guards, with a prediction in Terraform's place and an empty account in the cloud's.

So whatever a run refuses in an instance is refused here by the same code, and in the same words.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from gitstate.changes.model import Change
from gitstate.config import ProviderConfig, Tree, leaves, references
from gitstate.config.expressions.attributes import may_be_in_key
from gitstate.config.terraform.providers import BlockName
from gitstate.config.terraform.state_blocks import REMOTE_STATE
from gitstate.diagnostics import Diagnostic, error
from gitstate.live.client import Client, NoObjects, implements
from gitstate.live.connections import Connections
from gitstate.sdk import MadeUpName, ProviderError, Query, ResourceType, Runtime, Values
from gitstate.terraform.assess.folder import Folder
from gitstate.terraform.assess.prediction import OPEN, Prediction
from gitstate.terraform.assess.state_only import unsettled_values
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.guards.code import duplicates, unfindable, unpinned_within
from gitstate.terraform.guards.stale_states import stale_states
from gitstate.terraform.guards.strays import strays
from gitstate.terraform.guards.surprises import check_key
from gitstate.terraform.inline_parts import parts_and_wholes
from gitstate.terraform.process.checkout import Checkout
from gitstate.terraform.process.local_files import LocalFiles
from gitstate.terraform.process.plan_json import Instance, ShownPlan
from gitstate.terraform.process.probes import Probed, Probes
from gitstate.terraform.process.state_file import Seed
from gitstate.terraform.process.variables import Given
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext
from gitstate.terraform.rebuild.instance_keys import InstanceKeys
from gitstate.terraform.rebuild.keys import InstanceError, KeyRule, KeyRules
from gitstate.terraform.rebuild.past import PastObjects
from gitstate.terraform.rebuild.search import Finder, Search
from gitstate.values.inputs import Inputs

_COPY = Path("/nowhere/0/copy")  # of the repository, for telling which paths lead out of it
# In a run, Terraform has checked the values against the provider's schema before any table gets them.
_MISSHAPEN = (TypeError, AttributeError, LookupError)
_VALIDATE = "`tofu validate` or `terraform validate` says more."
_UNUSED: Any = None  # what only starts Terraform, or reads another project's objects


def rehearse(
    folder: Folder, tree: Tree, prediction: Prediction, rules: KeyRules, from_environment: Collection[str]
) -> Iterator[Diagnostic]:
    """`from_environment` are the variables that a run could only get as TF_VAR_. Raises `Failure`, as a run does."""
    context = RunContext(_UNUSED, rules, _NothingFound(rules), Inputs({}, {}), tree.owners, _UNUSED, _UNUSED)
    checkout = _Unprepared(tree, prediction, rules, from_environment)
    checkout.files = LocalFiles(_COPY, _COPY / (folder.path if folder.from_top is None else folder.from_top))
    head = _Predicted(context, checkout, prediction, are_made=False)
    # Some refusals wait for a parent's id, as when two of its children are the same.
    made = _Predicted(context, checkout, prediction, are_made=True)
    head.refusals = made.refusals | head.refusals
    yield from unpinned_within(head)
    yield from (each for each in head.refusals.values() if isinstance(each, Diagnostic))
    yield from (each for each in unfindable(head, rules) if each.code != "duplicate_key")
    made.searches = {address: each for address, each in made.searches.items() if prediction.members[address].is_certain}
    yield from duplicates(made)

    items = [_created(head, each) for address, each in head.instances.items() if address not in head.refusals]
    blocks = {each.block for each in head.instances.values()}
    for item in items:
        try:
            check_key(item, head, blocks)
        except InstanceError as refusal:
            yield head.diagnostic(item.instance, refusal)
    yield from strays(items, head, _NoPast(), context)
    for part in parts_and_wholes(head, items, sorted(rules.identifiers))[0]:
        message, remedy = f"it and the `{part.name}` of {part.whole} would undo each other.", "Keep one of the two."
        yield head.diagnostic(head.instances[part.subject.address], InstanceError("clash", message, remedy))
    yield from _ignored_marks(head, prediction)
    yield from unsettled_values(head, rules)
    planned = ShownPlan({}, (), rules.tables)
    planned.data = prediction.data(REMOTE_STATE)
    yield from stale_states(checkout, planned, has_history=bool(folder.repository))


def _ignored_marks(head: Evaluation, prediction: Prediction) -> Iterator[Diagnostic]:
    """A run sees this in its last plan, which lacks the marks that it has added."""
    for each in head.checkout.probed:
        members = prediction.provider_blocks.get(each.name.partition("[")[0], ())
        for ignored in (block for member in members for block in member.argument("ignore_tags") or ()):
            mark, starts = each.table.mark[1], (start for start in leaves(ignored.get("key_prefixes")) if start)
            if mark in leaves(ignored.get("keys")) or any(mark.startswith(str(start)) for start in starts):
                message = f"The provider {each.name} ignores the tag {mark}, so no object would get the owner mark."
                remedy = "Don't have it ignore tags that start with `gitstate:`."
                yield error("mark_missing", message, remedy, head.code.location(BlockName.of(each.name).definition))


def _created(head: Evaluation, instance: Instance) -> PlannedInstance:
    address, type, key, origin = head.subject(instance, {})
    return PlannedInstance(instance, None, Change("create", "config", address, type, "", key, origin))


class _Predicted(Evaluation):
    def __init__(self, context: RunContext, checkout: Checkout, prediction: Prediction, are_made: bool) -> None:
        super().__init__(context, checkout)
        self.keys = _OpenKeys(checkout, context.rules, self.providers)
        self._prediction, self._skipped = prediction, lambda address: False
        self.state_only.is_rehearsal = True
        self._are_made = are_made
        self._probe(None)
        self.absorb(prediction.instances(are_made))
        self._require_servers()

    def _evaluate(self, seeds: list[Seed], targets: Collection[str] | None, probing: bool = False) -> ShownPlan:
        planned = ShownPlan({}, (), self._context.rules.tables)
        planned.providers = self._prediction.providers(self.checkout.probes, self._are_made)
        return planned


class _OpenKeys(InstanceKeys):
    def search_for(self, instance: Instance) -> Search | None:
        try:
            search = super().search_for(instance)
            return search if search and search.slot else None  # which reads each part of the key
        except _MISSHAPEN:
            message = "what says which object is meant doesn't have the form that its type takes."
            raise InstanceError("terraform_code", message, _VALIDATE) from None

    def _by_key(self, instance: Instance, rule: KeyRule, naming: Values) -> Search:
        """A type can't check or normalize a value that isn't there, so such a key is compared as it is."""
        if not rule.row or OPEN not in (text := json.dumps(naming, sort_keys=True)):
            return super()._by_key(instance, rule, naming)
        client = self._providers.client(instance, rule)
        return Search(instance.type, rule, naming, self._providers.scope(instance, rule), client, Query({}, id=text))


class _Unprepared(Checkout):
    """It has no copy of the code, and starts no program."""

    def __init__(self, tree: Tree, prediction: Prediction, rules: KeyRules, from_environment: Collection[str]) -> None:
        assert tree.terraform
        self.tree, self.settings, self.code = tree, tree.terraform, prediction.code
        self.given, self.from_environment = Given(unsteady=dict(_unsteady(tree))), set(from_environment)
        self.unknown, self.probes = set(), Probes(self.code, rules.tables)

    def settings_of(self, block: Probed, values: Values) -> Values:
        """A server's files and variables are on the machine that runs the code."""
        try:
            return {"block": block.name} if block.table.endpoints else block.table.settings(values)
        except _MISSHAPEN:
            raise ProviderError("a setting doesn't have the form that it takes", _VALIDATE) from None


def _unsteady(tree: Tree) -> Iterator[tuple[str, str]]:
    for name, value in tree.terraform.variables.items() if tree.terraform else ():
        for ref in sorted(references(value), key=str):
            is_object = ref.kind == "resource"
            if ref.kind == "secret" or (is_object and not may_be_in_key(ref.resource_type, ref.attribute, ref.hidden)):
                yield name, str(ref).removeprefix("resources.")


class _NoPast(PastObjects):
    def __init__(self) -> None:
        self.applied, self.objects = None, {}


class _NothingFound(Finder):
    def __init__(self, rules: KeyRules) -> None:
        super().__init__(rules, runtime := Runtime(1))
        self.connections = _EmptyAccount(runtime)

    def made_up(self, parent: Search, how: MadeUpName, prefix: str) -> dict[str, object]:
        return {}


class _EmptyAccount(Connections):
    """It connects to nothing."""

    def open(self, configs: Iterable[ProviderConfig]) -> list[Diagnostic]:
        return []

    def client(self, config: ProviderConfig, kind: type[ResourceType]) -> Client:
        settings = json.dumps(config.settings, sort_keys=True, default=str)
        if (settings, kind) not in self._clients:
            scope = config.provider.pinned_scope({**config.settings, "assume_role": None}, kind) or settings
            self._clients[settings, kind] = Client(
                kind, scope, NoObjects() if implements(kind, "scan") else _Unlisted()
            )
        return self._clients[settings, kind]


class _Unlisted(NoObjects):
    def scan(self) -> Iterable[Query]:
        raise NotImplementedError
