"""The attached and inline policies of a role, a user or a group, for which IAM has the same calls."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from gitstate.sdk import Links, NotYet, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import POLICY, Call, Create, DeclaredType, Nothing, Parts, Put, Read, Sighting, keyed, member
from gitstate_aws.declared.calling import Described
from gitstate_aws.fields import allow
from gitstate_aws.resources.identity.iam import NAME, POLICY_ARN, IamResource, link
from gitstate_aws.resources.identity.item_marks import MarkedItem
from gitstate_aws.tags import Tags


def _attached(principal: str) -> Read:
    return Read(f"ListAttached{principal}Policies", "AttachedPolicies")


def _inline(principal: str) -> Read:
    return Read(f"List{principal}Policies", "PolicyNames[].{PolicyName: @}")


def policies_of(principal: str) -> list[Parts]:
    """As its `data`."""
    start = f"{principal.lower()}/{{id}}/"
    return [
        Parts(
            "attached policies that the run doesn't delete",
            _attached(principal),
            "the attached policy {item.PolicyArn}",
            id=start + "{item.PolicyArn}",
            removes=Call(f"Detach{principal}Policy", PolicyArn="{item.PolicyArn}"),
        ),
        Parts(
            "inline policies that the run doesn't delete",
            _inline(principal),
            "the inline policy {item.PolicyName}",
            id=start + "{item.PolicyName}",
            removes=Call(f"Delete{principal}Policy", PolicyName="{item.PolicyName}"),
        ),
    ]


class PrincipalPolicy(IamResource, DeclaredType):
    principal: ClassVar[str]
    """`Role`, `User` or `Group`."""

    item: ClassVar[str]
    """The key attribute that says which of its policies is meant."""

    data = [Nothing()]

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            noun = cls.principal.lower()
            kind = f"aws.iam_{noun}"
            parent = keyed(f"{cls.principal}Name", f"The {noun}'s name.", pattern=NAME, parent=kind, holds=kind)
            cls.key, cls.id = {noun: parent, **cls.key}, f"{noun}/{{{noun}}}/{{{cls.item}}}"
            cls.details = [Read(f"Get{cls.principal}", cls.principal)]  # for IAM's spelling of its name, and its tags
            cls.declare_calls()
        super().__init_subclass__()

    @classmethod
    def declare_calls(cls) -> None:
        raise NotImplementedError

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        return Links(needs=link(cls.principal, key.get(cls.principal.lower())))

    def described(self, sighting: Sighting, tagged: Tags, properties: Values) -> Described:
        live = super().described(sighting, tagged, properties)
        return replace(live, properties={**live.properties, **live.key})


class Attachment(PrincipalPolicy):
    item = "policy_arn"
    key = {"policy_arn": keyed("PolicyArn", "The managed policy.", pattern=POLICY_ARN, holds=True, within=True)}

    @classmethod
    def declare_calls(cls) -> None:
        cls.finds = _attached(cls.principal)
        cls.creates, cls.deletes = Create(f"Attach{cls.principal}Policy"), Call(f"Detach{cls.principal}Policy")


class InlinePolicy(PrincipalPolicy):
    item = "name"
    key = {"name": keyed("PolicyName", "The policy's name. IAM ignores its case.", pattern=NAME, normalize=str.lower)}
    properties = {
        "policy": member(
            "PolicyDocument", "What it allows or denies. A mapping or JSON text.", shape=POLICY, required=True
        )
    }

    @classmethod
    def declare_calls(cls) -> None:
        document = Read(f"Get{cls.principal}Policy", "{PolicyDocument: PolicyDocument}", only="policy")
        cls.finds, cls.details = _inline(cls.principal), [*cls.details, document]
        cls.creates, cls.updates = Create(f"Put{cls.principal}Policy"), [Put(f"Put{cls.principal}Policy")]
        cls.deletes = Call(f"Delete{cls.principal}Policy")


class OfRole(MarkedItem, PrincipalPolicy):
    """A role can list its policies itself, so one that is declared apart is marked beside it."""

    principal = "Role"
    parent_fields = {"role": "aws.iam_role"}
    permissions = allow("iam", write="TagRole UntagRole")
    terraform = None  # there they are parts of the role

    def read_parent(self, id: str) -> Reply:
        if reply := self.api.get("GetRole", RoleName=id):
            return dict(reply["Role"])
        raise NotYet(f"there is no role {id}", "Correct `role`, or make the role first.")

    def tag_parent(self, id: str, pairs: list[dict[str, str]], unless: Sequence[str]) -> Reply:
        return self.api.write("TagRole", unless=unless, RoleName=id, Tags=pairs)

    def untag_parent(self, id: str, name: str) -> None:
        self.api.write("UntagRole", unless=self.absent, RoleName=id, TagKeys=[name])
