"""Names, times and derived credentials. Terraform is given each as the head means it, and so sees no change."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from gitstate.diagnostics import Diagnostic
from gitstate.terraform.rebuild.carried.last_run import LastRun, is_alike, predecessors
from gitstate.terraform.rebuild.carried.ledger import NEW_VALUE, Ledger
from gitstate.terraform.rebuild.evaluation import Evaluation
from gitstate.terraform.rebuild.state_only import times
from gitstate.terraform.rebuild.state_only.pins import FILE, pin_lines
from gitstate.terraform.rebuild.state_only.values import Held


class DerivedValues:
    def __init__(self, last: LastRun, ledger: Ledger) -> None:
        self._last, self._ledger, self._head = last, ledger, last.head
        self._own, self._code = last.head.state_only, last.head.code

    def carry(self, held: Held, old: Held | None) -> None:
        if held.outputs is None:
            return
        self._ledger.seed(held.instance, held.seed.attributes)
        for each in (old, *self._still_in_use.get(held.instance.address, ())):
            if each and (refusal := lost_value(self._head, held, each)):
                self._ledger.diagnostics.append(refusal)
                return
        ends = held.outputs.get("rotation_rfc3339")
        if ends and times.has_passed(ends) and not self._ledger.destroy:
            self._ledger.refuse(held, "value_unpinned", f"it was due at {ends}.", self._own.pinning(held, times.now()))
        elif held.nature == "derived" and (old is None or self._last.is_unsure(held, old)):
            self._ledger.send_again(held)
        elif not held.pin and "value" in self._own.pins.at(held.addresses) and self._last.may_be_adopted:
            message = "its pin is for other arguments, and no commit says what that value named."
            remedy = f"Apply the code that it was pinned for first. If nothing has that value, take it out of {FILE}."
            self._ledger.refuse(held, "value_would_change", message, remedy)
        if old is None and not held.pin:
            self._ledger.change(held, None, held.outputs)
        elif old and (old.outputs != held.outputs or not is_alike(self._code, held, old)):
            self._ledger.change(held, old, held.outputs)

    @cached_property
    def _still_in_use(self) -> dict[str, list[Held]]:
        """By the head's addresses, the versions of any earlier commit whose objects may never have left them."""
        claimed, found = {match.identity for match in self._head.matches.values()}, defaultdict[str, list[Held]](list)
        for evaluation in self._last.past.evaluations:
            ours = [m for m in evaluation.matches.values() if m.live.owner in self._last.owners or not m.shows_owner]
            versions = {address: (each, evaluation) for address, each in evaluation.state_only.held.items()}
            for address, (old, _) in predecessors(self._head, versions).items() if ours else ():
                users = [m for m in ours if old.instance.block in evaluation.code.dependencies(m.instance.block)]
                # An object shows its name, but only a record says that it has been given a password.
                if any(m.identity not in claimed or (old.check and not self._last.record.applied) for m in users):
                    found[address].append(old)
        return found


def lost_value(head: Evaluation, held: Held, old: Held) -> Diagnostic | None:
    """Only new arguments, a pin or a new secret ask for a new value."""
    instance = held.instance
    if not is_alike(head.code, held, old) or held.outputs == old.outputs or "value" in held.pin:
        return None
    if held.nature != old.nature:
        why = {"name": "is no longer a credential", "derived": "is no longer stored"}.get(held.nature)
        why = "is now a credential" if old.nature == "name" else why
        message, remedy = f"it would get a new value, since it {why}.", f"Undo that. {NEW_VALUE}"
    elif held.check != old.check or old.outputs is None:
        return None
    else:
        place, former = (" in ".join(reversed(each.derived_from)) for each in (held, old))
        why = "its pin is gone" if old.pin or place == former else f"it was {former}"
        message = f"it would get a new value, since {why}."
        entry = {"derived_from": old.derived_from}
        lines = f"Commit {pin_lines(head.code, head.tree.environment, instance.address, entry)}"
        remedy = f"{head.state_only.pinning(held, old.value) if held.nature == 'name' else lines}\n{NEW_VALUE}"
    return head.state_only.diagnostic(instance, "value_would_change", message, remedy)
