"""What IAM's types share: it ignores the case of a tag's name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from gitstate.sdk import Desired, Live, ProviderError, Values, holds_nothing
from gitstate_aws.resource import AwsResource, Problems


class IamResource(AwsResource):
    service = "iam"
    is_global = True
    absent = ("NoSuchEntity",)
    contents = holds_nothing

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        named, spellings = properties.get("tags"), dict[str, str]()
        for name in named if isinstance(named, dict) else ():
            if (first := spellings.setdefault(name.lower(), name)) != name:
                yield "tags", f"IAM takes `{first}` and `{name}` for one tag"

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        """Only now are the provider's default tags among its own."""
        for _, problem in IamResource.conflicts(desired.key, desired.properties):
            raise ProviderError(problem, "Spell it the same in `tags` and in the provider's `default_tags`.")

    def retag(self, live: Live, edits: Mapping[str, str | None]) -> None:
        """Another spelling goes first: removing `team` last would remove a new `Team`."""
        added = {name: value for name, value in edits.items() if value is not None}
        lowered = set(map(str.lower, added))
        respelled = [name for name in live.properties.get("tags") or () if name.lower() in lowered]
        super().retag(live, dict.fromkeys(name for name in (*edits, *respelled) if name not in added))
        super().retag(live, added)
