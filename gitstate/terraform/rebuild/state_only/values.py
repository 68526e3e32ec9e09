"""What one version of the code means by each instance that has no object, or whose object keeps a secret to itself."""

from __future__ import annotations

import os
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from gitstate.changes.model import Subject
from gitstate.config.terraform.code import LOOPS, Code
from gitstate.diagnostics import Diagnostic, error
from gitstate.sdk import Values, is_known
from gitstate.terraform.process.checkout import Checkout
from gitstate.terraform.process.local_files import ARCHIVE, PATHS
from gitstate.terraform.process.plan_file import dynamic_types
from gitstate.terraform.process.plan_json import Instance, block_of
from gitstate.terraform.process.state_file import Seed
from gitstate.terraform.rebuild.state_only import times
from gitstate.terraform.rebuild.state_only.addresses import former
from gitstate.terraform.rebuild.state_only.derivation import (
    SECRET,
    SHORTEST_SECRET,
    Draws,
    check_of,
    draw,
    key_of,
    outputs_of,
)
from gitstate.terraform.rebuild.state_only.flows import Nature, flows_in
from gitstate.terraform.rebuild.state_only.kinds import (
    ARGUMENTS,
    GIVEN_ONCE,
    ID_IS_RESULT,
    MADE,
    RANDOM,
    STORES,
    TIMES,
    arguments_of,
    deciding,
    is_state_only,
)
from gitstate.terraform.rebuild.state_only.pins import CHECK, FILE, Pins, as_text, pin_lines
from gitstate.terraform.rebuild.state_only.read_back import Wanted, found_in, marker
from gitstate.terraform.rebuild.state_only.refusals import STORE_IT, made_source, refusal_of
from gitstate.values.inputs import Inputs, texts

ReadStores = Callable[["StateOnly", Collection[str]], Iterable[tuple[Instance, Values | None]]]
"""Evaluates some targets with these values. Gives each instance as declared, with its object as Terraform reads it."""


class _Refusal(Exception):
    def __init__(self, message: str, remedy: str, code: str = "state_only") -> None:
        self.message, self.remedy, self.code = message, remedy, code


@dataclass(eq=False)
class Held:
    """One instance, as a plan to create it shows it."""

    instance: Instance
    nature: Nature
    addresses: list[str]  # from its own to its first
    arguments: Values  # that decide its value. They may hold UNKNOWN
    attributes: Values  # as a state has them, without `outputs`
    outputs: Values | None = None
    value: Any = None  # of a name, as a pin has it
    derived_from: list[str] = field(default_factory=list)  # an owner and an address
    check: str | None = None  # of the secret that it is derived from
    pin: Values = field(default_factory=dict)  # that holds for it

    @property
    def seed(self) -> Seed:
        return Seed(self.instance, {**self.attributes, **(self.outputs or {})})


@dataclass
class Readings:
    blocks: set[str] = field(default_factory=set)  # that have been looked for
    values: dict[str, dict[str, set[str]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(set)))
    placed: set[str] = field(default_factory=set)  # the addresses that the code puts in a store
    with_store: set[str] = field(default_factory=set)  # those whose store exists
    is_complete: bool = True  # every store's value was known, so what is not `placed` is stored nowhere


class StateOnly:
    """Without `read_stores`, each credential that has yet to be read is given a marker."""

    def __init__(self, checkout: Checkout, inputs: Inputs, read_stores: ReadStores | None) -> None:
        self._checkout, self._inputs, self._read_stores = checkout, inputs, read_stores
        self.held: dict[str, Held] = {}
        self.readings = Readings()
        self.is_rehearsal = False  # only the code is judged, since no plan gives the instances
        self.gone: dict[str, Subject] = {}  # what the plan takes away, where this is the head
        self._is_past, self._reads_back = False, True
        self._markers: dict[str, Wanted] = {}
        self.after_builds: set[str] = set()  # the one-shots whose values must wait for the apply
        self.withdrawn: set[str] = set()

    @property
    def code(self) -> Code:
        return self._checkout.code

    @cached_property
    def pins(self) -> Pins:
        return Pins(self.code, [owner.partition("/")[2] for owner in self._checkout.tree.owners])

    def look_back(self, is_applied: bool) -> None:
        """For an earlier commit. Its secret may have been replaced since, and only the applied one's stores matter."""
        self._is_past, self._reads_back = True, is_applied

    def take(self, instance: Instance) -> Diagnostic | None:
        """From the plan that was made last. Gives its refusal."""
        if not (is_state_only(instance.type) or instance.type in GIVEN_ONCE) or instance.after is None:
            return None
        self.held.pop(instance.address, None)
        try:
            if refusal := refusal_of(self.code, instance.block):
                raise _Refusal(*refusal)
            if not self.is_rehearsal:
                path = instance.after.get(PATHS.get(instance.type, ""))
                if refusal := self._checkout.files.misplaced(instance.type, path):
                    raise _Refusal(*refusal, "file_outside")
                self.held[instance.address] = self._held(instance)
        except _Refusal as refusal:
            return self.diagnostic(instance, refusal.code, refusal.message, refusal.remedy)
        return None

    def diagnostic(self, instance: Instance, code: str, message: str, remedy: str) -> Diagnostic:
        address = instance.address
        return error(code, f"{address}: {message}", remedy, self.code.location(instance.block), address)

    def completing(self, found: Mapping[str, Seed], seeded: Collection[str]) -> dict[str, Seed]:
        """The objects that were found, with their secrets, and the instances whose values are known by now."""
        fresh = {a: each for a, each in self.held.items() if a not in seeded and a not in self.withdrawn}
        fresh = {a: each for a, each in fresh.items() if a in found or is_state_only(each.instance.type)}
        stored = [each for each in fresh.values() if each.nature == "stored" and each.outputs is None]
        self._read({each.instance.block for each in stored})
        for each in stored:
            each.outputs = self._recovered(each)
        seeds = dict(found)
        for address, each in fresh.items():
            if each.outputs is not None and address in found:
                seeds[address] = replace(found[address], attributes={**found[address].attributes, **each.outputs})
            elif each.outputs is not None and is_known(each.arguments):
                seeds[address] = each.seed
        return seeds

    def withdraw(self, errors: Iterable[Diagnostic], seeded: Collection[str]) -> set[str]:
        """The one-shots that a failed read waits for. They may not have run, and then it is read later."""
        failed = {block_of(each.address or "") for each in errors}
        archives = {name for name, each in self.code.named("resource").items() if each.type == ARCHIVE} & failed
        awaited = archives.union(*map(self.code.dependencies, failed & self.code.named("data").keys()))
        one_shots = (a for a, each in self.held.items() if each.nature == "one_shot" and each.instance.block in awaited)
        self.withdrawn |= (found := {address for address in one_shots if address in seeded})
        return found

    def _held(self, instance: Instance) -> Held:
        block, after = self.code.definitions[instance.block].block, instance.after or {}
        written = {name: value for name, value in after.items() if name in block.written or is_known(value)}
        held = Held(
            instance,
            flows_in(self.code).nature(instance.block),
            former(self.code, instance.address),
            arguments_of(block, written),
            {name: value for name, value in written.items() if value is not None and is_known(value)},
        )
        pin, owners = self.pins.at(held.addresses), self._checkout.tree.owners
        held.derived_from = pin.get("derived_from") or [owners[:2][-1], held.addresses[-1]]
        if held.nature == "one_shot":
            held.pin = pin
            self._one_shot(held, written)
        elif held.nature != "stored":
            self._derive(held, written, pin)
        return held

    def _derive(self, held: Held, written: Values, pin: Values) -> None:
        """Where the arguments can change with no commit, only a pin says what they were, so a run insists on it."""
        code, instance = self.code, held.instance
        block = code.definitions[instance.block].block
        pinned = arguments_of(block, pin["arguments"]) if "value" in pin and held.nature == "name" else None
        read = code.sources(instance.block, names) if pinned and (names := deciding(block)) else set()
        cause = made_source(code, instance.block) or min(read & code.named("data").keys(), default=None)
        if cause and self._is_past and pinned is not None:
            held.arguments, held.attributes = pinned, {**held.attributes, **pinned}
        elif not is_known(written):
            return
        held.pin = pin if "derived_from" in pin or as_text(pinned) == as_text(held.arguments) else {}
        (self._time if instance.type in TIMES else self._random)(held)
        if cause and "value" not in held.pin:
            message = f"its value follows from {cause}, and no pin says what that gives today."
            raise _Refusal(message, self.pinning(held, held.value), "value_unpinned")

    def _one_shot(self, held: Held, written: Values) -> None:
        instance = held.instance
        data = Draws(held.derived_from).take(16)
        ids = {"null_resource": str(int.from_bytes(data[:7], "big")), "time_sleep": "1970-01-01T00:00:00Z"}
        attributes = {**held.attributes, "id": ids.get(instance.type) or str(uuid.UUID(bytes=data))}
        if instance.type == "terraform_data":
            types = dynamic_types(self._checkout.planned_changes(), instance.address)
            attributes |= {name: {"value": attributes[name], "type": types[name]} for name in types.keys() & attributes}
            attributes |= {"output": attributes["input"]} if "input" in attributes else {}
        elif isinstance(triggers := written.get("triggers"), dict):  # a provisioner may read the known ones at its end
            attributes["triggers"] = {name: value if is_known(value) else "" for name, value in triggers.items()}
        held.attributes, held.outputs = attributes, {} if is_known(written) else None

    def _time(self, held: Held) -> None:
        type = held.instance.type
        held.value = held.attributes.get(times.start_of(type)) or held.pin.get("value")
        if held.value is None:
            raise _Refusal("only a state would remember its time.", self.pinning(held, times.now()), "value_unpinned")
        try:
            held.outputs = times.outputs_at(type, held.arguments, held.value)
        except (ValueError, OverflowError):
            raise _Refusal(f"{held.value!r} is no RFC 3339 time.", f"Mend it in {FILE}.", "values_file") from None

    def pinning(self, held: Held, value: Any) -> str:
        entry = {"arguments": held.arguments, "value": value}
        return f"Commit {pin_lines(self.code, self._checkout.tree.environment, held.instance.address, entry)}"

    def _random(self, held: Held) -> None:
        type, key = held.instance.type, b""
        if held.nature == "derived":
            held.check = self.pins.check
            try:
                key = self._key()
            except _Refusal:
                if self._is_past:
                    return
                raise
        elif held.instance.secret_names & held.arguments.keys():
            raise _Refusal("it would be derived from a secret, and is public.", "Keep it by a version number.")
        # With a `seed`, the provider too gives the same value wherever the resource is.
        subject = [[type] if "seed" in held.arguments else held.derived_from, held.arguments]
        try:
            value = draw(type, held.attributes, Draws(subject, key))
        except ValueError as problem:
            raise _Refusal(f"{problem}.", "") from None
        held.value = None if key else held.pin.get("value", value)
        try:
            held.outputs = outputs_of(type, held.attributes, value if key else held.value)
        except ValueError:
            raise _Refusal(f"its pin is no value of a {type}.", f"Mend it in {FILE}.", "values_file") from None
        self.hide(held)

    def hide(self, held: Held) -> None:
        if held.nature != "name" and held.outputs:
            self._inputs.hide([held.outputs.get(name) for name in MADE.get(held.instance.type, ())])

    def with_credentials(self) -> set[tuple[str, str]]:
        """The blocks and attributes that may have one in any form, as after a `data` block has encoded it."""
        code, flows = self.code, flows_in(self.code)
        blocks = {each.instance.block for each in self.held.values() if each.nature in ("stored", "derived")}
        found = {(use.block, use.argument) for block in blocks for use in flows.uses(block)}
        if carriers := {block for block, _ in found} & code.named("data").keys():
            near = {n: each.block for n, each in code.definitions.items() if not carriers.isdisjoint(code.reached(n))}
            places = ((name, argument) for name, block in near.items() for argument in block.written)
            found |= {(n, argument) for n, argument in places if carriers & code.sources(n, frozenset({argument}))}
        found |= {(block, name) for block in blocks for name in MADE[code.definitions[block].type]}
        return found | {(block, "id") for block in blocks if code.definitions[block].type in RANDOM}

    def _key(self) -> bytes:
        secret = os.environ.get(SECRET, "").strip()
        if self.pins.check and not secret:
            raise _Refusal(f"it is derived from {SECRET}, which is not set.", "Set it.", "secret_missing")
        if not self.pins.check and len(secret) < SHORTEST_SECRET:
            remedy = (
                f"{STORE_IT}. Or set {SECRET} to {SHORTEST_SECRET} or more random characters, as from"
                " `openssl rand -hex 32`, and keep that for every run."
            )
            raise _Refusal("it is a credential, and nothing could give it again.", remedy, "secret_missing")
        if (check := check_of(key := key_of(secret))) == self.pins.check:
            return key
        if self.pins.check:
            message = f"{SECRET} is not the secret that it is derived from."
            remedy = (
                f"Set the right one. To give every derived credential a new value, first take `{CHECK}` out of {FILE}."
            )
            raise _Refusal(message, remedy, "secret_changed")
        lines = pin_lines(self.code, self._checkout.tree.environment, CHECK, check)
        raise _Refusal(
            f"no later run could tell whether it has the same {SECRET}.", f"Commit {lines}", "value_unpinned"
        )

    def _read(self, blocks: set[str]) -> None:
        """All are looked for at once, but first those that a provider needs to reach the others."""
        if blocks <= self.readings.blocks or not (self._read_stores and self._reads_back):
            return
        flows = flows_in(self.code)
        unread = {each.instance.block for each in self.held.values() if each.nature == "stored"} - self.readings.blocks
        first = {name for name in unread if any(use.block in self.code.named("provider") for use in flows.uses(name))}
        for group in (first, unread - first):
            stores = {use.block for name in group for use in flows.uses(name) if use.is_store}
            marking = StateOnly(self._checkout, self._inputs, None)
            marking.readings = self.readings
            for instance, real in self._read_stores(marking, set(map(self._target, stores))) if stores else ():
                wanted = {text: each for text, each in marking._markers.items() if block_of(each.address) in group}
                if instance.block in stores:
                    self._note(instance, real, wanted)
            self.readings.blocks |= group

    def _note(self, store: Instance, real: Values | None, markers: Mapping[str, Wanted]) -> None:
        block, readings = self.code.definitions[store.block].block, self.readings
        declared = {name: (store.after or {}).get(name) for name in STORES[store.type] if name in block.written}
        readings.is_complete &= is_known(declared)
        here = {each.address for text, each in markers.items() if any(text in value for value in texts(declared))}
        readings.placed |= here
        readings.with_store |= here if real else set()
        for wanted, value in found_in(declared, real, markers):
            readings.values[wanted.address][wanted.attribute].add(value)

    def _target(self, block: str) -> str:
        """An address without keys would miss the instances of a module that has a loop."""
        steps = block.split(".")
        calls = (".".join(steps[:end]) for end in range(2, len(steps) - 1, 2))
        return next((call for call in calls if LOOPS & self.code.definitions[call].block.written), block)

    def _recovered(self, held: Held) -> Values | None:
        """None unless the stores have all that is used of it, and agree."""
        instance, readings = held.instance, self.readings
        uses = flows_in(self.code).uses(instance.block)
        values: dict[str, str] = {}
        for attribute in {use.attribute for use in uses}:
            if self._read_stores is None and instance.block not in readings.blocks:
                wanted = Wanted(instance.address, attribute, _length(held, attribute))
                self._markers[values.setdefault(attribute, marker(wanted.length))] = wanted
            elif len(found := readings.values[instance.address][attribute]) == 1:
                self._inputs.hide(values.setdefault(attribute, min(found)))
            else:
                return None
        id = values.get("result", "none") if instance.type in ID_IS_RESULT else "none"
        return ({"id": id} if "id" in (instance.after or {}) and instance.type in ARGUMENTS else {}) | values


def _length(held: Held, attribute: str) -> int | None:
    """None too if `ignore_changes` may have kept it at another."""
    type = held.instance.type
    with suppress(KeyError, ValueError):
        is_ignored = bool(held.attributes.keys() & {"length", "byte_length"} - held.arguments.keys())
        if type in RANDOM and type != "random_pet" and attribute != "dec" and not is_ignored:
            return len(outputs_of(type, held.attributes, draw(type, held.attributes, Draws("")))[attribute])
    return None
