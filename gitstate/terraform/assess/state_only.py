"""What a run would refuse in random values, times and one-shots, once it came to give them their values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from gitstate.diagnostics import Diagnostic
from gitstate.sdk import is_known
from gitstate.terraform.rebuild.carried import Carried
from gitstate.terraform.rebuild.evaluation import Evaluation
from gitstate.terraform.rebuild.state_only.derivation import SECRET
from gitstate.terraform.rebuild.state_only.flows import flows_in
from gitstate.terraform.rebuild.state_only.kinds import GIVEN_ONCE, is_state_only
from gitstate.terraform.rebuild.state_only.pins import FILE
from gitstate.terraform.rebuild.state_only.refusals import refusals
from gitstate.terraform.rebuild.state_only.values import Held


def unsettled_values(head: Evaluation) -> Iterator[Diagnostic]:
    code, own = head.code, head.state_only
    wanting = refusals(code)
    for instance in (each for address, each in head.instances.items() if address not in head.refusals):
        if not (is_state_only(instance.type) or instance.type in GIVEN_ONCE):
            continue
        nature, written = flows_in(code).nature(instance.block), code.definitions[instance.block].block.written
        yield from _Uncarried(head)._unseen(Held(instance, nature, [], {}, {}))
        arguments = {name: value for name, value in (instance.after or {}).items() if name in written}
        if nature in ("name", "derived") and not is_known(arguments):
            message = "its arguments are known only in the apply, which is too late to derive its value."
            yield own.diagnostic(instance, "state_only", message, "Give it values that the code writes out.")
        elif (lack := wanting.get(instance.block)) and lack.code == "secret_needed" and not own.pins.check:
            remedy = f"{lack.remedy} For a new one, set {SECRET}: `gitstate tf plan` then gives a line for {FILE}."
            yield replace(lack, severity="error", remedy=remedy)
        elif lack:  # a secret is the run's to bring, but no run starts without a pin
            yield lack if lack.code == "secret_needed" else replace(lack, severity="error")


class _Uncarried(Carried):
    """With no past to carry values from."""

    def __init__(self, head: Evaluation) -> None:
        self._head, self._own, self._code = head, head.state_only, head.code
