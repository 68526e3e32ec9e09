"""Finds what a plan left uncompared, so that having no changes isn't taken for having no drift."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping

from gitstate.changes.uncompared import Cause, Uncompared
from gitstate.config import Declaration
from gitstate.diagnostics import Diagnostic, warning
from gitstate.plan.decision import Decision
from gitstate.plan.diff.missing_inputs import MissingInputs
from gitstate.plan.read.old_objects import OldObjects
from gitstate.values.keep_live import with_ignored


def uncompared(
    old: OldObjects, decisions: Mapping[str, Decision], missing: MissingInputs, excluded: Collection[str]
) -> Iterator[Uncompared]:
    for address, decision in decisions.items():
        if decision.blocked:
            yield Uncompared(address, "excluded" if address in excluded else "unreadable")
        elif not decision.is_remade:
            yield from _properties(decision, missing)
    unread = (each.newest for each in old.observation.failures if each.versions and each.recent)
    for address in sorted({version.address for version in unread} - decisions.keys()):
        yield Uncompared(address, "excluded" if address in excluded else "unreadable")


def unset_parameters(
    listed: Iterable[Uncompared], decisions: Mapping[str, Decision], missing: MissingInputs
) -> Iterator[Diagnostic]:
    """A warning for each parameter that leaves a gap."""
    names = set[str]()
    for each in listed:
        if each.cause == "parameter_unset":
            unset = _unset(decisions[each.address].version.declaration, missing)
            names.update(*(unset[name] for name in each.properties))
    for name in sorted(names.difference(missing.skipped)):
        message = f"The parameter {name} is not set, so what is computed from it is not compared."
        remedy = f"Pass the deployed value with --set {name}=VALUE, or accept any with --skip-parameter {name}."
        yield warning("parameter_unset", message, remedy)


def _properties(decision: Decision, missing: MissingInputs) -> Iterator[Uncompared]:
    declaration = decision.version.declaration
    withheld, lacking = decision.found.live.withheld if decision.found else (), missing.lacking(declaration)
    unset, names = _unset(declaration, missing), dict[Cause, list[str]]()
    for name in declaration.properties:
        spec = declaration.type.properties[name]
        if (name,) in declaration.ignore or spec.create_only:
            continue
        causes: dict[Cause, object] = {
            "write_only": spec.sent_with,
            "withheld": name in withheld,
            "secret_missing": name in lacking,
            "parameter_unset": set(unset[name]).difference(missing.skipped),
            "parameter_skipped": unset[name],
        }
        if cause := next((cause for cause, applies in causes.items() if applies), None):
            names.setdefault(cause, []).append(name)
    return (Uncompared(declaration.address, cause, tuple(chosen)) for cause, chosen in names.items())


def _unset(declaration: Declaration, missing: MissingInputs) -> dict[str, list[str]]:
    """For each property, the unset parameters that it uses outside its ignored paths."""
    return {name: missing.parameters_of(value) for name, value in with_ignored(declaration, lambda _: None).items()}
