"""What IAM's types share. It ignores the case of names, those of tags included."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

from gitstate.sdk import Desired, Live, ProviderError, Values
from gitstate_aws.resource import AwsResource, Problems

NAME = r"^[a-zA-Z0-9_+=,.@-]{1,128}$"
SHORT_NAME = r"^[a-zA-Z0-9_+=,.@-]{1,64}$"  # a role's or a user's
PATH = r"^/([!-~]{1,510}/)?$"
PATH_DOC = "A prefix in the ARN, such as `/service/`."
POLICY_ARN = r"^arn:[a-z-]+:iam::[a-z0-9]+:policy/.+$"


def link(kind: str, *names: object) -> list[str]:
    """Orders a role, user or group before what writes its name out."""
    return [f"iam {kind.lower()} {name.lower()}" for name in names if isinstance(name, str)]


class IamResource(AwsResource):
    service = "iam"
    is_global = True
    absent = ("NoSuchEntity",)
    passing: ClassVar[Mapping[str, float]] = {"ConcurrentModification": 1, "DeleteConflict": 1}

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
