"""A user's access key and password. Neither has a name or a tag, so each is known by its user."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gitstate.sdk import Live, ProviderError, Query, TerraformType, Values
from gitstate_aws.resources.identity.iam_user import User


class UserWithCredentials(User):
    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        found = zip(queries, super().find(queries), strict=True)
        return [[self._with_credentials(user, query.wanted) for user in users] for query, users in found]

    def _with_credentials(self, user: Live, wanted: frozenset[str]) -> Live:
        more: dict[str, object] = {}
        if "access_keys" in wanted:
            keys = self.api.items("ListAccessKeys", "AccessKeyMetadata", UserName=user.id)
            more["access_keys"] = sorted(key["AccessKeyId"] for key in keys)
        if "has_password" in wanted:
            more["has_password"] = bool(self.api.get("GetLoginProfile", UserName=user.id))
        return replace(user, properties={**user.properties, **more})


def _has_key(attributes: Values, user: Live) -> bool:
    if len(keys := user.properties["access_keys"]) > 1:
        message = f"The user {user.id} has the access keys {' and '.join(keys)}, and nothing says which the code means"
        raise ProviderError(message, "Delete the one that Terraform didn't make.")
    return bool(keys)


TYPES = {
    "aws_iam_access_key": TerraformType(
        UserWithCredentials,
        {"name": "user"},
        part="access key",
        wanted=frozenset({"access_keys"}),
        exists=_has_key,
        seed=lambda attributes, user: {"id": user.properties["access_keys"][0]},
        declares=lambda attributes: {"credentials": ["the access key "]},
    ),
    "aws_iam_user_login_profile": TerraformType(
        UserWithCredentials,
        {"name": "user"},
        part="password",
        wanted=frozenset({"has_password"}),
        exists=lambda attributes, user: user.properties["has_password"],
        seed=lambda attributes, user: {"id": attributes["user"]},
        declares=lambda attributes: {"credentials": ["a password"]},
    ),
}
