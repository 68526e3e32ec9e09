"""The guards: all that may refuse a plan before its first write."""

from __future__ import annotations

from gitstate.diagnostics import Finding
from gitstate.safety import declarations, deletes, in_use, mass_delete, out_of_sight, skipped_commits
from gitstate.safety.proposal import Proposal
from gitstate.sdk import Runtime


def findings_of(proposal: Proposal, runtime: Runtime, *, allow_mass_delete: bool) -> list[Finding]:
    return [
        *in_use.by_survivors(proposal),
        *in_use.by_other_projects(proposal),
        *declarations.overlapping_keys(proposal),
        *declarations.declared_twice(proposal),
        *deletes.swapped_keys(proposal),
        *declarations.unmatched_removed(proposal),
        *deletes.protected_where_applied(proposal),
        *out_of_sight.still_declared(proposal),
        *skipped_commits.unheeded(proposal),
        *skipped_commits.lost_by_squash(proposal),
        *deletes.obstacles(proposal),
        *deletes.against_policy(proposal, runtime),
        *in_use.by_outsiders(proposal, runtime),
        *(() if allow_mass_delete else mass_delete.too_many(proposal)),
    ]
