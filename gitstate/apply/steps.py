"""Carries out one step of a plan, with the values that were unknown when it was made."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gitstate.apply.creation import Creation
from gitstate.apply.handle import Handle, check_owner
from gitstate.apply.late_providers import LateProviders
from gitstate.config import Ref, references
from gitstate.diagnostics import Failure
from gitstate.live.connections import Client
from gitstate.live.found import Found, ObjectId
from gitstate.live.resolver import checked, declared_key, declared_properties
from gitstate.plan.diff.ownership import nothing_to_look_up, the_match
from gitstate.plan.model import Change, Decision, Plan, Step
from gitstate.plan.read.lineage import Version
from gitstate.sdk import Desired, Field, Live, Marking, ProviderError, Runtime, Values, is_known
from gitstate.values.compare import fits
from gitstate.values.inputs import Inputs
from gitstate.values.keep_live import inherited, lacks_value, over_live


class Steps:
    def __init__(self, plan: Plan, inputs: Inputs, runtime: Runtime) -> None:
        self.objects = {address: decision.found for address, decision in plan.decisions.items() if decision.found}
        self.made: set[ObjectId] = set()
        self.removed: set[ObjectId] = set()
        self._plan, self._inputs, self._runtime = plan, inputs, runtime
        self._late_providers = LateProviders(plan, self.objects, inputs)
        self._declared: dict[ObjectId, str] = {}  # what each finished step turned out to mean
        self._referred_to: dict[str, set[str]] = defaultdict(set)  # properties, which a create's reply may not tell
        declarations = [decision.version.declaration for decision in plan.decisions.values()]
        for ref in references(
            [values for each in declarations for values in (each.properties, each.provider.deferred)]
        ):
            if ref.kind == "resource" and ref.attribute in plan.decisions[ref.name].version.declaration.type.properties:
                self._referred_to[ref.name].add(ref.attribute)

    def run(self, step: Step, waiting: Callable[[str], None]) -> None:
        def handle(version: Version, client: Client, key: Values, wanted: frozenset[str]) -> Handle:
            return Handle(self._runtime, client, key, wanted, version.declaration.timeout, waiting)

        change = step.change
        if step.kind == "make":
            decision = self._plan.decisions[step.address]
            client = self._late_providers.of(decision.version, waiting)
            key = declared_key(decision.version.declaration, self._lookup(decision.version, None), self._inputs)
            live = self._make(decision, handle(decision.version, client, key, decision.wanted))
            self.objects[step.address] = found = Found(client, key, live)
            self._declared[found.id] = step.address
            return
        assert change and change.found
        found = change.found
        if address := self._declared.get(found.id):  # a scope that was unknown in the plan turned out to be its own
            raise ProviderError(f"it is the object of {address} after all, so it is left alone", "Run again.")
        wanted = frozenset(_own_properties(found) if found.type.marking is Marking.NEVER else ())
        old = handle(change.version, found.client, found.key, wanted)
        if step.kind == "release":
            old.mark(found.live, change.new_owner)
        else:
            self._remove(change, found, old)

    def _make(self, decision: Decision, handle: Handle) -> Live:
        change, declaration = decision.change, decision.version.declaration
        if change is None:
            return self._look_up(decision, handle)
        declared = declared_properties(
            declaration, handle.key, self._lookup(decision.version, handle.key), self._inputs
        )
        checked(declaration, handle.key, declared)
        if not is_known([handle.key, declared]):
            raise ProviderError("a value that it refers to is still unknown")
        if change.action in ("create", "replace"):
            replaced = change.found.live.properties if change.found else {}
            desired = self._desired(handle.key, inherited(declaration, handle.key, declared, replaced))
            live = Creation(handle, decision.version, desired, self.removed).run(
                key_was_unknown=not is_known(change.key)
            )
            self.made.add(Found(handle.client, handle.key, live).id)
            made = handle.converge(live, lambda _: (desired, desired.properties), {}, fresh=True, is_new=True)
            if unseen := self._referred_to[decision.version.address] - made.properties.keys():
                read = handle.persist(lambda: handle.ready(made.id)).properties
                made = replace(made, properties={**made.properties, **{name: read.get(name) for name in unseen}})
            return made

        def desire(live: Live) -> tuple[Desired, Values]:
            # Drift that came after the plan was shown is the next plan's business.
            properties = over_live(declaration, handle.key, declared, live.properties)
            planned = {name: value for name, value in properties.items() if name in change.diff}
            return replace(self._desired(handle.key, properties), ignored=declaration.ignore), planned

        assert change.found
        live = handle.mark(change.found.live, self._plan.owner) if change.action == "adopt" else change.found.live
        return handle.converge(live, desire, change.dropped, fresh=change.action == "adopt")

    def _desired(self, key: Values, properties: Values) -> Desired:
        if lacks_value(properties):
            raise ProviderError("it no longer has the value that an unset parameter was to keep", "Pass it with --set.")
        return Desired(key, properties, self._plan.owner)

    def _look_up(self, decision: Decision, handle: Handle) -> Live:
        for _ in self._runtime.attempts(self._runtime.lag):
            if found := the_match(decision.version.declaration, handle.matches(), ()):
                return found.live
        raise Failure(nothing_to_look_up(decision.version.declaration, handle.key, handle.client.scope))

    def _remove(self, change: Change, found: Found, handle: Handle) -> None:
        force = change.deletion is not None and change.deletion.policy == "force"

        def recheck(live: Live) -> None:
            check_owner(live, found.live.owner)
            if found.type.marking is Marking.NEVER and not fits(found.type, live, _own_properties(found)):
                raise ProviderError("it was changed after the plan was made, so it is left alone")
            if live.lingers:
                raise ProviderError(f"it {live.lingers}", "Run again to plan from what exists now.")
            if not force and not self._was_emptied(handle, live) and (contents := handle.api.contents(live)):
                raise ProviderError(
                    f"it now holds {contents}, so it is left alone", "Run again to see what would allow it."
                )

        handle.delete(found.live, force, recheck)
        self.removed.add(found.id)

    def _was_emptied(self, handle: Handle, live: Live) -> bool:
        """Whether a lagging read shows only contents that this run has deleted."""
        ids = {(handle.client.scope, id) for id in handle.api.content_ids(live)}
        return bool(ids) and ids <= {(scope, id) for scope, _, id in list(self.removed)}

    def _lookup(self, version: Version, own_key: Values | None) -> Callable[[Ref, Field], Any]:
        def value(ref: Ref, _: Field) -> Any:
            assert self._plan.lineage
            if ref.kind == "provider":
                return self._plan.lineage.provider_value(version, ref)
            if ref.kind != "resource":
                return self._inputs.value(ref)
            if ref.name == version.address and own_key is not None:
                return {**own_key, **self._late_providers.of(version, lambda _: None).api.predict(own_key)}.get(
                    ref.attribute
                )
            return self.objects[ref.name].attribute(ref.attribute)

        return value


def _own_properties(found: Found) -> Values:
    return {name: value for name, value in found.live.properties.items() if name in found.type.properties}
