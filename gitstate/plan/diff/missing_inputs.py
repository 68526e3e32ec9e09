"""Secrets, parameters and other projects' objects that a run lacks: unknown in a dry run, and otherwise an error."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from gitstate.config import Declaration, Producer, masked, references
from gitstate.diagnostics import Diagnostic, error, warning
from gitstate.plan.diff.pending import Pending
from gitstate.sdk import UNKNOWN, Values, is_known
from gitstate.values.inputs import SECRET_PREFIX, Inputs
from gitstate.values.keep_live import as_last_given, lacks_value, sparing_secrets


class MissingInputs:
    def __init__(
        self,
        inputs: Inputs,
        dry_run: bool,
        only_compares: bool = False,
        skipped: Collection[str] = (),
        pending: Mapping[str, Pending] | None = None,
    ) -> None:
        """With `only_compares`, no value will be sent, so one that can't be compared is no change.

        `skipped` has the parameters that are left unset on purpose. `pending` is by a lookup's address.
        """
        self.inputs, self.skipped = inputs, skipped
        self._report = warning if dry_run else error
        self._only_compares = only_compares
        self._pending = pending or {}

    def comparable(self, declaration: Declaration, properties: Values, live: Values) -> Values:
        """Inside a list or a mapping, an unset secret is taken to be as it is, so that the rest is compared."""
        result = dict(properties)
        for name in self.lacking(declaration).keys() & properties.keys() if self._only_compares else ():
            if isinstance(value := result.pop(name), dict | list):
                kept = as_last_given(declaration.type.properties[name], value, live.get(name))
                result |= {name: kept} if is_known(kept) else {}
        return result

    def lacking(self, declaration: Declaration) -> dict[str, list[str]]:
        """Each property that needs secrets which aren't set, even if its object exists."""
        properties = sparing_secrets(declaration, self.inputs)
        return {name: secrets for name, value in properties.items() if (secrets := self.secrets_of(value))}

    def secrets_of(self, value: Any) -> list[str]:
        return sorted(r.name for r in references(value) if r.kind == "secret" and self.inputs.value(r) is UNKNOWN)

    def parameters_of(self, value: Any) -> list[str]:
        return sorted({r.name for r in references(value) if r.kind == "parameter"} - self.inputs.parameters.keys())

    def unset_secrets(self, declaration: Declaration) -> Iterator[Diagnostic]:
        for name, secrets in self.lacking(declaration).items():
            yield from (self._unset_secret(declaration, name, secret) for secret in secrets)

    def with_parameters(
        self, declaration: Declaration, properties: Values, is_new: bool
    ) -> tuple[Values, list[Diagnostic]]:
        """The properties, with what had no live value to keep made unknown, and a problem for each of those."""
        lacking, problems = [name for name, value in properties.items() if lacks_value(value)], []
        why = "a new object has no value to keep" if is_new else "the object has no one value at that place to keep"
        for name in lacking:
            secrets = self.secrets_of(declaration.properties[name])
            problems += [self._unset_secret(declaration, name, secret) for secret in secrets]
            for unset in (parameters := self.parameters_of(declaration.properties[name])):
                message, remedy = f"`{name}` needs the parameter {unset}, and {why}.", f"Pass --set {unset}=VALUE."
                problems.append(self._problem(declaration, name, "parameter_unset", message, remedy))
            if not (secrets or parameters):
                problems.append(_unmatched(declaration, name))
        return {**properties, **{name: masked(properties[name]) for name in lacking}}, problems

    def yet_to_change(self, lookup: Declaration) -> tuple[Values, list[Diagnostic]]:
        """The attributes that the project which declares its object is going to change, each as `UNKNOWN`."""
        if (pending := self._pending.get(lookup.address)) is None:
            return {}, []
        return dict.fromkeys(pending.attributes, UNKNOWN), [self.not_produced(lookup, pending.producer)]

    def not_produced(self, lookup: Declaration, producer: Producer) -> Diagnostic:
        owner, report = producer.tree.owner, error if self._only_compares else self._report
        message = f"{lookup.address}: {owner} has yet to make {producer.address} as this commit declares it."
        remedy = f"Apply {owner} first, in the folder {producer.tree.folder or '.'}."
        if report is warning:
            message, remedy = f"{message} Until then, what comes from it is not known.", ""
        return report("not_produced", message, remedy, lookup.location, lookup.address)

    def _unset_secret(self, declaration: Declaration, name: str, secret: str) -> Diagnostic:
        message = f"`{name}` needs the secret {secret}, which is not set."
        return self._problem(declaration, name, "secret_missing", message, f"Set the variable {SECRET_PREFIX}{secret}.")

    def _problem(self, declaration: Declaration, name: str, code: str, message: str, remedy: str) -> Diagnostic:
        address = declaration.address
        return self._report(code, f"{address}: {message}", remedy, declaration.where(name), address)


def _unmatched(declaration: Declaration, name: str) -> Diagnostic:
    message = f"{declaration.address}: `ignore` has a path into `{name}`, and no one item of the real list is its own."
    remedy = (
        "Declare each item that the object has, and remove those that should go in a later commit. To edit the item,"
        " declare the value that it should have, and take the path out of `ignore` for one commit."
    )
    return error("ignore_unmatched", message, remedy, declaration.where(name), declaration.address)
