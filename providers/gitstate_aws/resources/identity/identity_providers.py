"""What OpenID Connect and SAML providers share: an ARN that ends in the key, and roles that trust it."""

from __future__ import annotations

from gitstate.sdk import Live, Values
from gitstate_aws import policy, tags
from gitstate_aws.declared import Converted, DeclaredType
from gitstate_aws.fields import allow, matching
from gitstate_aws.resources.identity.iam import IamResource


def end_of_arn(pattern: str) -> Converted:
    """A listing gives only ARNs."""
    return Converted(matching(pattern), str, lambda arn: arn.partition("/")[2], str)


class IdentityProvider(IamResource, DeclaredType):
    permissions = allow("iam", read="ListRoles GetRole")

    def holders(self, live: Live, force: bool) -> list[tuple[str, str]]:
        """IAM would delete it all the same, and nobody could assume them. Ours go by config."""
        roles = [] if force else self.api.items("ListRoles", "Roles", MaxItems=1000)
        names = [role["RoleName"] for role in roles if _trusts(role, live.id)]
        owners = self.connection.runtime.map(self._owner_of, names)
        return [("aws.iam_role", name) for name, owner in zip(names, owners, strict=True) if owner != live.owner]

    def _owner_of(self, role: str) -> str | None:
        return tags.from_pairs(self.api.get("GetRole", RoleName=role).get("Role", {}).get("Tags")).get(tags.OWNER)


def _trusts(role: Values, arn: str) -> bool:
    return f'"{arn}"' in policy.render(role.get("AssumeRolePolicyDocument") or {})
