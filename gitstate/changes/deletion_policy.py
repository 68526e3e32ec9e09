"""What happens to an object that the head no longer resolves to: its `deletion`, unless a later `removed` speaks."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from gitstate.config import Removal

Policy = Literal["force", "if_empty", "keep", "forget", "protect"]
_CAUTION: tuple[Policy, ...] = ("force", "if_empty", "keep", "forget", "protect")


@dataclass(frozen=True)
class DeletionPolicy:
    policy: Policy
    named: bool = False  # by `removed`, which also lifts the mass-delete guard

    @property
    def caution(self) -> int:
        return _CAUTION.index(self.policy)


def deletion_of(
    address: str, declared: Policy, later: Sequence[Mapping[str, Removal]], *, is_lookup: bool = False
) -> DeletionPolicy:
    """`later` holds the `removed` sections of the commits since the declaration, newest first."""
    deletion = DeletionPolicy("keep" if is_lookup else declared)
    for removed in reversed(later):
        for exact, policy in entries_for(address, removed):
            deletes = policy in ("force", "if_empty")
            shielded = deletion.policy == "protect" or (deletes and deletion.policy in ("keep", "forget"))
            if (exact or not shielded) and not (is_lookup and deletes):
                deletion = DeletionPolicy(policy, named=True)
                break
    return deletion


def without_inherited(
    later: Sequence[Mapping[str, Removal]], inherited: Mapping[str, Removal]
) -> Sequence[Mapping[str, Removal]]:
    """For a commit that the head lacks. What `removed` already said where the two parted is about older objects."""
    if not inherited:
        return later
    return [{pattern: to for pattern, to in removed.items() if inherited.get(pattern) != to} for removed in later]


def entries_for(address: str, removed: Mapping[str, Removal]) -> Iterator[tuple[bool, Removal]]:
    """The entries that cover an address, as (exact, policy): the exact one, then patterns from the longest."""
    if address in removed:
        yield True, removed[address]
    patterns = [pattern for pattern in removed if "*" in pattern and matches(pattern, address)]
    for pattern in sorted(patterns, key=lambda pattern: (-len(pattern), -DeletionPolicy(removed[pattern]).caution)):
        yield False, removed[pattern]


def matches(pattern: str, address: str) -> bool:
    """Only `*` is special: addresses have brackets and dots of their own."""
    if "*" not in pattern:
        return pattern == address
    first, *middle, last = pattern.split("*")
    position = len(first)
    for part in middle:
        if (position := address.find(part, position)) < 0:
            return False
        position += len(part)
    return address.startswith(first) and address.endswith(last) and position <= len(address) - len(last)


def named_by(pattern: str, addresses: Collection[str]) -> set[str]:
    """What an option's ADDRESS means: a loop or a module stands for its members."""
    forms = pattern, f"{pattern}[*", f"{pattern}.*"
    return {address for address in addresses if any(matches(form, address) for form in forms)}


def matches_any(pattern: str, addresses: Collection[str]) -> bool:
    return pattern in addresses or ("*" in pattern and any(matches(pattern, address) for address in addresses))
