"""Carries out one step of a plan, with the values that were unknown when it was made."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from gitstate.apply.creation import Creation
from gitstate.apply.handle import Handle
from gitstate.apply.late_providers import LateProviders
from gitstate.apply.lists import read_list
from gitstate.changes.model import Change, Step
from gitstate.config import Declaration, references
from gitstate.diagnostics import Failure, Finding
from gitstate.live.client import Client
from gitstate.live.found import Found, ObjectId
from gitstate.live.resolver import Referent, Resolver
from gitstate.plan.decision import Decision
from gitstate.plan.diff.inline_items import is_listed
from gitstate.plan.diff.lists.decide import ListDecision
from gitstate.plan.diff.matching import nothing_to_look_up
from gitstate.plan.planner import Planned
from gitstate.safety.last_check import own_properties, unsafe_to_delete
from gitstate.safety.ownership import the_match
from gitstate.sdk import Desired, Live, Marking, ProviderError, Runtime, State, Values, is_known
from gitstate.values.inputs import Inputs
from gitstate.values.keep_live import inherited, lacks_value, over_live


class Steps:
    def __init__(self, planned: Planned, inputs: Inputs, runtime: Runtime) -> None:
        decisions = planned.decisions
        self.objects = {address: decision.found for address, decision in decisions.items() if decision.found}
        self.made: set[ObjectId] = set()
        self.removed: set[ObjectId] = set()
        self._planned, self._inputs, self._runtime = planned, inputs, runtime
        self._late_providers = LateProviders(planned, self.objects, inputs)
        self._gone: set[tuple[str, str]] = set()  # the same as `removed`, as their containers know them
        self._declared: dict[ObjectId, str] = {}  # what each finished step turned out to mean
        self._resolved: dict[ObjectId, Values] = {}  # the declared properties of each object that is updated
        self._referred_to: dict[str, set[str]] = defaultdict(set)  # properties, which a create's reply may not tell
        declarations = [decision.version.declaration for decision in decisions.values()]
        for ref in references([part for each in declarations for part in (each.properties, each.provider.deferred)]):
            if ref.kind == "resource" and ref.attribute in decisions[ref.name].version.declaration.type.properties:
                self._referred_to[ref.name].add(ref.attribute)

    def run(self, step: Step, waiting: Callable[[str], None]) -> None:
        decision = self._planned.by_change[step.change] if step.change else self._planned.decisions[step.address]
        version, change, found = decision.version, decision.change, decision.found
        relogin = partial(self._late_providers.with_present_login, version)

        def handle(client: Client, key: Values, wanted: frozenset[str]) -> Handle:
            timeout, lookup = version.declaration.timeout, decision.late and not version.declaration.producer
            subject = version.subject(key)
            return Handle(self._runtime, client, subject, wanted, timeout, waiting, lookup=lookup, relogin=relogin)

        if step.kind == "make":
            client = self._late_providers.client(version, waiting)
            resolver = self._planned.lineage.resolver(version, lambda a: Referent(self.objects[a]), self._inputs)
            key = resolver.key(version.declaration)
            resolver = resolver.with_itself(version.address, Referent(key=key, client=client))
            new = handle(client, key, decision.wanted)
            live = self._make(decision, new, resolver)
            if decision.awaited and not (change and live.state is State.READY):
                live = new.persist(partial(new.ready, live.id))
            self.objects[step.address] = found = Found(client, key, live)
            self._declared[found.id] = step.address
            return
        assert change and found
        if address := self._declared.get(found.id):  # a scope that was unknown in the plan turned out to be its own
            raise ProviderError(f"it is the object of {address} after all, so it is left alone", "Run again.")
        has_mark = found.type.marking is not Marking.NEVER
        old = handle(relogin(found.client), found.key, frozenset(() if has_mark else own_properties(found)))
        if step.kind == "release" or (change.action == "delete" and is_listed(found, self._resolved)):
            old.mark(found.live, change.new_owner)
            return
        force = change.is_forced

        def objection(live: Live) -> Finding | None:
            now = replace(found, client=old.client)
            return unsafe_to_delete(old.subject, now, live, deleted=self._gone, has_mark=has_mark, force=force)

        old.delete(replace(found.live, on_delete=change.on_delete), force, objection)
        self.removed.add(found.id)
        self._gone.add(found.scoped_id)

    def _make(self, decision: Decision, handle: Handle, resolver: Resolver) -> Live:
        change, declaration, found = decision.change, decision.version.declaration, decision.found
        if decision.late and isinstance(decision, ListDecision):
            return read_list(decision, handle, self._planned.decisions, self.objects, self._inputs)
        if decision.late:
            return self._look_up(declaration, handle)
        if found and not (change or decision.sends):
            return found.live
        declared = resolver.checked_properties(declaration, handle.key)
        if not is_known([handle.key, declared]):
            raise ProviderError("a value that it refers to is still unknown")
        if change and decision.is_remade:
            replaced = found.live.properties if found else {}
            desired = self._desired(change, handle.key, inherited(declaration, handle.key, declared, replaced))
            creator = desired.owner if declaration.adopt or declaration.created_deletion else None
            untried = self._planned.lineage.is_untried(decision.version.identity)
            desired = replace(desired, creator=creator, untried=untried)
            creation = Creation(handle, decision.version, desired, self.removed)
            live = creation.run(key_was_unknown=not is_known(change.key))
            self.made.add(Found(handle.client, handle.key, live).id)
            made = handle.converge(live, lambda _: (desired, desired.properties), {}, fresh=True, is_new=True)
            return _with_read(handle, made, self._referred_to[declaration.address] - made.properties.keys())

        def desire(live: Live) -> tuple[Desired, Values]:
            # Drift that came after the plan was shown is the next plan's business.
            properties = over_live(declaration, handle.key, declared, live.properties, decision.unedited)
            properties = {**properties, **{name: live.properties.get(name) for name in decision.kept}}
            planned = {name: value for name, value in properties.items() if change and name in change.diff}
            return replace(self._desired(change, handle.key, properties), ignored=declaration.ignore), planned

        assert found
        self._resolved[found.id] = declared
        adopts = change is not None and change.action == "adopt"
        live = handle.mark(found.live, change.new_owner) if change and adopts else found.live
        live = handle.converge(live, desire, decision.dropped, fresh=adopts, sends=decision.sends, apart=decision.apart)
        return _with_read(handle, live, self._referred_to[declaration.address] & decision.overwritten)

    def _desired(self, change: Change | None, key: Values, properties: Values) -> Desired:
        if lacks_value(properties):
            message = "it no longer has the value that an unset parameter or `ignore` was to keep"
            raise ProviderError(message, "Run again to plan from what exists now.")
        return Desired(key, properties, self._planned.plan.owner, under_another=bool(change and change.under_another))

    def _look_up(self, declaration: Declaration, handle: Handle) -> Live:
        for _ in self._runtime.attempts(self._runtime.lag):
            if found := the_match(handle.subject, handle.matches(), ()):
                return found.live
        raise Failure(nothing_to_look_up(declaration, handle.key, handle.client.scope))


def _with_read(handle: Handle, live: Live, names: set[str]) -> Live:
    """With these properties read afresh."""
    if not names:
        return live
    read = handle.persist(lambda: handle.ready(live.id)).properties
    return replace(live, properties={**live.properties, **{name: read.get(name) for name in names}})
