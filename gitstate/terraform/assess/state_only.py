"""What a run would refuse in random values, times and one-shots, once it came to give them their values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from gitstate.config.terraform.code import Code
from gitstate.diagnostics import Diagnostic
from gitstate.sdk import is_known
from gitstate.terraform.assess.prediction import OPEN
from gitstate.terraform.process.local_files import PATHS
from gitstate.terraform.rebuild.carried.unseen import unseen
from gitstate.terraform.rebuild.evaluation import Evaluation
from gitstate.terraform.rebuild.keys import KeyRules
from gitstate.terraform.rebuild.state_only.derivation import SECRET
from gitstate.terraform.rebuild.state_only.flows import flows_in
from gitstate.terraform.rebuild.state_only.kinds import GIVEN_ONCE, TIMES, is_state_only
from gitstate.terraform.rebuild.state_only.pins import FILE
from gitstate.terraform.rebuild.state_only.refusals import refusals


def unsettled_values(head: Evaluation, rules: KeyRules) -> Iterator[Diagnostic]:
    code, own = head.code, head.state_only
    wanting, instantiated = refusals(code), {each.block for each in head.instances.values()}
    own.is_rehearsal = False  # for the types that need no more of a plan than their arguments
    for instance in (each for address, each in head.instances.items() if address not in head.refusals):
        if not (is_state_only(instance.type) or instance.type in GIVEN_ONCE):
            continue
        nature, written = flows_in(code).nature(instance.block), code.definitions[instance.block].block.written
        yield from unseen(head, rules, instance)
        arguments = {name: value for name, value in (instance.after or {}).items() if name in written}
        if nature in ("name", "derived") and not is_known(arguments):
            message = "its arguments are known only in the apply, which is too late to derive its value."
            yield own.diagnostic(instance, "state_only", message, "Give it values that the code writes out.")
        elif nature == "stored" and _is_stored_nowhere(instance.block, code, instantiated):
            message = "the code stores it only in a case that doesn't hold here, so it would be lost."
            yield own.diagnostic(instance, "state_only", message, "Store it whenever it is used.")
        elif instance.type in PATHS or (instance.type in TIMES and OPEN not in str(arguments)):
            yield from filter(None, [own.take(instance)])
        elif (lack := wanting.get(instance.block)) and lack.code == "secret_needed" and not own.pins.check:
            remedy = f"{lack.remedy} For a new one, set {SECRET}: `gitstate tf plan` then gives a line for {FILE}."
            yield replace(lack, severity="error", remedy=remedy)
        elif lack:  # a secret is the run's to bring, but no run starts without a pin
            yield lack if lack.code == "secret_needed" else replace(lack, severity="error")


def _is_stored_nowhere(block: str, code: Code, instantiated: set[str]) -> bool:
    uses = flows_in(code).uses(block)
    stores = {use.block for use in uses if use.is_store}
    return stores.isdisjoint(instantiated) and not all(use.is_store for use in uses)
