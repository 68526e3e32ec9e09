"""Finds what a plan left uncompared, so that having no changes isn't taken for having no drift."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

from gitstate.changes.uncompared import Cause, Uncompared
from gitstate.plan.decision import Decision
from gitstate.plan.diff.missing_inputs import MissingInputs
from gitstate.plan.read.old_objects import OldObjects
from gitstate.safety.findings.ownership import NotOurs


def uncompared(
    old: OldObjects, decisions: Mapping[str, Decision], missing: MissingInputs, excluded: Collection[str]
) -> Iterator[Uncompared]:
    for address, decision in decisions.items():
        if decision.version.declaration.lookup:
            continue
        if decision.blocked:
            yield Uncompared(address, "excluded" if address in excluded else "unreadable")
        elif any(isinstance(problem, NotOurs) for problem in decision.problems):
            yield Uncompared(address, "not_ours")
        elif not decision.is_remade:
            yield from _properties(decision, missing)
    unread = (each.newest for each in old.observation.failures if each.versions and each.recent)
    for address in sorted({version.address for version in unread} - decisions.keys()):
        yield Uncompared(address, "excluded" if address in excluded else "unreadable")


def _properties(decision: Decision, missing: MissingInputs) -> Iterator[Uncompared]:
    declaration = decision.version.declaration
    withheld, lacking = decision.found.live.withheld if decision.found else (), missing.lacking(declaration)
    names: dict[Cause, list[str]] = {}
    for name in declaration.properties:
        spec = declaration.type.properties[name]
        if (name,) in declaration.ignore or spec.create_only:
            continue
        if spec.sent_with or name in withheld or name in lacking:
            cause: Cause = "write_only" if spec.sent_with else "withheld" if name in withheld else "secret_missing"
            names.setdefault(cause, []).append(name)
    return (Uncompared(declaration.address, cause, tuple(chosen)) for cause, chosen in names.items())
