"""Guards on what the head declares: keys that overlap, a setting said twice, and `removed` entries that miss."""

from __future__ import annotations

import difflib
from collections import defaultdict
from collections.abc import Hashable, Iterator

from gitstate.changes.deletion_policy import matches_any
from gitstate.diagnostics import Finding
from gitstate.safety.findings.declarations import DeclaredTwice, OverlappingKey, RemovedMatchesNothing
from gitstate.safety.proposal import Proposal


def overlapping_keys(proposal: Proposal) -> Iterator[Finding]:
    """A key of tags that would also match another of our objects leaves every later run unable to choose."""
    having: dict[Hashable, set[str]] = defaultdict(set)
    needs = []
    for each in proposal.tag_keyed:
        for name, entries in each.entries.items():
            place, wanted = (each.type.name, each.place, name), each.key.get(name)
            for pair in entries.items() if isinstance(entries, dict) else ():
                having[place, pair].add(each.subject.address)
            if isinstance(wanted, dict) and wanted and all(isinstance(value, str) for value in wanted.values()):
                needs.append((each.subject, [(place, pair) for pair in wanted.items()]))
    for subject, pairs in needs:
        fewest, *rest = sorted((having[pair] for pair in pairs), key=len)
        if others := [other for other in fewest - {subject.address} if all(other in more for more in rest)]:
            yield OverlappingKey(subject, min(others))


def declared_twice(proposal: Proposal) -> Iterator[Finding]:
    for part in proposal.parts:
        for whole in proposal.wholes.get((part.whole, part.name), ()):
            yield DeclaredTwice(part.subject, whole.address, part.name, whole.location)


def unmatched_removed(proposal: Proposal) -> Iterator[Finding]:
    """A misspelled `keep` would let through the delete that it was meant to stop."""
    changes = (each.change for each in proposal.doomed)
    deleting = any(change.action == "delete" and change.deletion and not change.deletion.named for change in changes)
    for pattern, policy in proposal.new_removed.items():
        if not matches_any(pattern, known := proposal.declared_before(pattern)):
            members = next((form for form in (f"{pattern}[*]", f"{pattern}.*") if matches_any(form, known)), None)
            nearest = next(iter(difflib.get_close_matches(pattern, list(known), n=1)), None)
            is_error = deleting and policy in ("keep", "forget")
            yield RemovedMatchesNothing(
                pattern, proposal.config, members, nearest, severity="error" if is_error else "warning"
            )
