"""A role's policy has no tags. Its mark is a tag of the role, which tells the role's own lists to leave it alone."""

from __future__ import annotations

from hashlib import sha256

from gitstate_aws import tags
from gitstate_aws.tags import Tags


def tag_for(item: str) -> str:
    """From an attached policy's ARN or an inline one's name, either of which may be too long for a tag."""
    return tags.ITEM + sha256(item.lower().encode()).hexdigest()[:16]


def written(owner: str, creator: str | None) -> str:
    return f"{owner} {creator}" if creator else owner


def read(tagged: Tags, item: str) -> dict[str, str]:
    """As the tags that the policy would have."""
    return dict(zip((tags.OWNER, tags.CREATOR), tagged.get(tag_for(item), "").split(), strict=False))
