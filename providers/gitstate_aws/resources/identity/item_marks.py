"""An item of a parent's list has no tags. Its mark is a tag of the parent, whose own list then leaves it alone."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from typing import ClassVar

from gitstate.sdk import Desired, Live, Marking, ProviderError, Uncertain, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import DeclaredType, Sighting, described
from gitstate_aws.declared.calling import Described
from gitstate_aws.tags import Tags

_CROWDED = 40  # of 50 tags. The rest are for the parent's own, and for other projects' marks.

NOTES = f"""\
Its mark is a tag of the {{0}}, `{tags.ITEM}…`, which counts towards AWS's limit of 50. If the {{0}} is this project's
and has {_CROWDED} tags, it gets no mark. If it is another's and has no room, the run fails and adds nothing.
"""


def tag_for(item: str) -> str:
    """From an ARN, a name or an id, which may be too long for a tag."""
    return tags.ITEM + sha256(item.lower().encode()).hexdigest()[:16]


class MarkedItem(DeclaredType):
    """Its document has its parent's `Tags`."""

    item_of: ClassVar[tuple[str, str, str]]
    marking = Marking.NEVER
    marks_beside = True

    @abstractmethod
    def read_parent(self, id: str) -> Reply:
        """Raises if there is none."""

    @abstractmethod
    def tag_parent(self, id: str, pairs: list[dict[str, str]], unless: Sequence[str]) -> Reply: ...

    @abstractmethod
    def untag_parent(self, id: str, name: str) -> None: ...

    def described(self, sighting: Sighting, tagged: Tags, properties: Values) -> Described:
        live = super().described(sighting, tagged, properties)
        mark = tags.from_pairs(sighting.document.get("Tags")).get(tag_for(live.key[self.item_of[2]]), "")
        owner, _, creator = mark.partition(" ")
        return replace(live, properties={**live.properties, **live.key}, owner=owner or None, creator=creator or None)

    def create(self, desired: Desired) -> Live:
        """The mark comes first, or a run of the parent's owner could take the item off again."""
        name = self.item_of[0]
        parent = self.read_parent(desired.key[name])
        key = {**desired.key, name: parent.get(self.parent_members()[name].path, desired.key[name])}  # as AWS spells it
        is_marked = self._put_mark(key, tags.from_pairs(parent.get("Tags")), desired.owner, desired.creator)
        try:
            return replace(super().create(replace(desired, key=key)), owner=desired.owner if is_marked else None)
        except ProviderError as problem:
            if is_marked and not isinstance(problem, Uncertain):
                with suppress(ProviderError):
                    self._unmark(key)
            raise

    def mark(self, live: Live, owner: str | None) -> None:
        key, tagged = described(live).key, tags.from_pairs(described(live).document.get("Tags"))
        if owner is None:
            self._unmark(key)
        else:  # until it has a mark, it counts as created if its parent was
            inherited = live.owner is None and tagged.get(tags.OWNER) == owner
            self._put_mark(key, tagged, owner, tagged.get(tags.CREATOR) if inherited else live.creator)

    def remove(self, live: Live, force: bool) -> None:
        super().remove(live, force)
        if live.owner:
            self.mark(live, None)

    def _put_mark(self, key: Values, tagged: Tags, owner: str, creator: str | None) -> bool:
        """Whether it did. A parent of ours speaks for an item that it has no room to mark."""
        tag, is_optional = tag_for(key[self.item_of[2]]), tagged.get(tags.OWNER) == owner
        if is_optional and len(tagged) >= _CROWDED and tag not in tagged:
            return False
        pairs = tags.to_pairs({tag: f"{owner} {creator}" if creator else owner})
        full = ["LimitExceeded", "TagLimitExceeded"] if is_optional else []
        return bool(self.tag_parent(key[self.item_of[0]], pairs, full))

    def _unmark(self, key: Values) -> None:
        self.untag_parent(key[self.item_of[0]], tag_for(key[self.item_of[2]]))
