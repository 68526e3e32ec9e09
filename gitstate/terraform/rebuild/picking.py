"""Which objects an instance may mean, where address marks have a say as well as its key."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Container, Mapping
from dataclasses import replace

from gitstate.live.found import Found
from gitstate.sdk import State
from gitstate.terraform.rebuild.search import Finder, Search


def sharing_a_key(searches: Mapping[str, Search]) -> dict[str, Search]:
    """Those with one key among them, where each can have an object of its own, as with a `Name` tag."""
    by_key = defaultdict[str, list[str]](list)
    for address, search in searches.items():
        if search.by in ("key", "shared") and search.can_share_key:
            by_key[replace(search, by="key").slot].append(address)
    shared = (address for each in by_key.values() if len(each) > 1 for address in each)
    return {address: replace(searches[address], by="shared") for address in shared if searches[address].by == "key"}


def candidates(search: Search, finder: Finder, owners: Collection[str], in_use: Container[str]) -> list[Found]:
    """`in_use` are the address marks that the code's instances would have."""
    if search.lists:
        return _at_address(search, finder, owners)
    found = finder.objects(search)
    if not search.can_share_key:
        return found
    ours = [each for each in found if each.live.owner in owners]
    if own := [each for each in ours if each.live.address == search.address]:
        return own
    free = [each for each in ours if not each.live.address]
    if search.by == "key" and not free and len(ours) == 1 and ours[0].live.address not in in_use:
        return ours  # its address has changed, and its key has not
    if free and search.by == "key":
        return free
    listed = _at_address(replace(search, lists=True), finder, owners)
    return listed or (free if search.by == "shared" else [each for each in found if each.live.owner not in owners])


def _at_address(search: Search, finder: Finder, owners: Collection[str]) -> list[Found]:
    """Other owners have the same addresses. One that has only lost its owner mark is not made a second time."""
    finder.read([search])
    found = [each for each in finder.objects(search) if each.live.state is not State.GOING]
    return [each for each in found if each.live.owner in owners] or [each for each in found if not each.live.owner]
