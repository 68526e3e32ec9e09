from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial

from gitstate.sdk import Desired, Live, NotYet, ProviderError, Query, Values
from gitstate_aws import policy
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    POLICY,
    Call,
    Create,
    DeclaredType,
    Nothing,
    Read,
    Sighting,
    TagCalls,
    arn,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import TEXT, allow, matching
from gitstate_aws.resources.identity.iam import NAME, PATH, PATH_DOC, IamResource

_KINDS = ("Role", "User", "Group")


def _is_managed_by_aws(arn: str) -> bool:
    return arn.split(":")[4:5] == ["aws"]


class Policy(IamResource, DeclaredType):
    name = "aws.iam_policy"
    doc = "A managed policy, which several roles can share. Its `id` is its ARN."
    example = """\
read_assets:
  type: aws.iam_policy
  key: {name: shop-read-assets}
  properties:
    policy:
      Version: 2012-10-17
      Statement:
        - {Effect: Allow, Action: "s3:GetObject", Resource: "arn:aws:s3:::shop-assets/*"}
"""
    notes = """\
Policies belong to the account, not to a region. Attach one with a role's `managed_policy_arns`, or with an attachment
of its own, such as `aws.iam_user_policy_attachment`. The ARN includes `path`,
so a new policy's is known only once it exists.

A lookup also finds AWS's own policies, such as `ReadOnlyAccess` or `AWSLambdaBasicExecutionRole`, under any path and in
any partition. If the account has a policy of the same name, the lookup is refused: look the one that you mean up by its
`id`. Any other declaration means the account's own, and can't adopt one of AWS's.

Each change makes a new default version. IAM keeps five, so the oldest is deleted when there is no room. IAM can't
change `description` or `path`: while a role has the policy, change them together with its name.

A policy that is still attached to something that config doesn't declare is detached and deleted only with
`deletion: force`. One that is its permissions boundary is never taken off, since that would widen access. Both are
checked in the plan, and again just before the delete.
"""
    key = {
        "name": keyed(
            "PolicyName", "The policy's name. IAM ignores its case.", schema=matching(NAME), normalize=str.lower
        )
    }
    properties = {
        "policy": member(
            "PolicyDocument",
            "What it allows or denies. A mapping or JSON text.",
            shape=POLICY,
            read="Document",
            required=True,
        ),
        "description": member(
            "Description", "What the policy is for.", schema={**TEXT, "maxLength": 1000}, default="", immutable=True
        ),
        "path": member("Path", PATH_DOC, schema=matching(PATH), default="/", immutable=True),
    }
    outputs = {
        "arn": arn("Arn", "The policy's ARN."),
        "policy_id": output("PolicyId", "An id that a later policy of this name won't have."),
    }
    permissions = allow(
        "iam",
        read="ListPolicies ListEntitiesForPolicy",
        write="CreatePolicyVersion DeletePolicyVersion ListPolicyVersions"
        " DetachRolePolicy DetachUserPolicy DetachGroupPolicy",
    )

    id = "{arn}"
    target = {"PolicyArn": "{arn}"}
    finds = Read("GetPolicy", "Policy")
    details = [Read("GetPolicyVersion", "PolicyVersion", only="policy", VersionId="{DefaultVersionId}")]
    creates = Create("CreatePolicy", "Policy", taken="EntityAlreadyExists")
    deletes = Call("DeletePolicy")
    tag_calls = TagCalls("TagPolicy", "UntagPolicy")
    data = [Nothing()]
    plain = "policy path"

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        """A policy is read by its ARN, so one that is not at the usual path has to be looked for in the list."""
        runtime, root = self.connection.runtime, f"arn:{self.connection.partition}:iam::{self.connection.account_id}"

        def read(query: Query, arn: str | None) -> list[Live]:
            if arn and _is_managed_by_aws(arn) and not query.lookup:
                raise ProviderError(f"{arn} is AWS's own, and nobody can change it", "Use `lookup: true` for it.")
            live = self.steadily(self._read, arn, query.wanted) if arn else None
            return [live] if live else []

        def add_listed(scope: str, indexes: list[int]) -> None:
            arns = {item["PolicyName"].lower(): item["Arn"] for item in self._listed(scope)} if indexes else {}
            more = runtime.map(lambda i: read(queries[i], arns.get(queries[i].key["name"].lower())), indexes)
            for index, lives in zip(indexes, more, strict=True):
                found[index] += lives

        found = runtime.map(lambda query: read(query, query.id or f"{root}:policy/{query.key['name']}"), queries)
        by_name = [index for index, query in enumerate(queries) if not query.id]
        add_listed("Local", [index for index in by_name if not found[index]])
        add_listed("AWS", [index for index in by_name if queries[index].lookup])
        return found

    def key_for(self, id: str) -> Values | None:
        is_arn = re.fullmatch(r"arn:[a-z-]+:iam::(aws|\d{12}):policy/.+", id)
        return {"name": id.rpartition("/")[2]} if is_arn else None

    def scan(self) -> Iterable[Query]:
        return [Query({"name": item["PolicyName"]}, id=item["Arn"]) for item in self._listed("Local")]

    def _listed(self, scope: str) -> list[Reply]:
        listed = self.api.items("ListPolicies", "Policies", Scope=scope, MaxItems=1000)
        return [item for item in listed if _is_managed_by_aws(item["Arn"]) == (scope == "AWS")]

    def _read(self, arn: str, wanted: frozenset[str]) -> Live | None:
        item = next(self.items(self.finds, {"arn": arn}), None)
        return self.parse(Sighting(item, {}), wanted) if item else None

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        self.api.write_within(
            "LimitExceeded:versions",
            partial(self._delete_old_versions, live.id, 1),
            "CreatePolicyVersion",
            PolicyArn=live.id,
            PolicyDocument=policy.render(changes["policy"]),
            SetAsDefault=True,
        )

    def _delete_old_versions(self, arn: str, count: int | None = None) -> None:
        versions = self.api.items("ListPolicyVersions", "Versions", PolicyArn=arn)
        old = [version["VersionId"] for version in versions if not version["IsDefaultVersion"]]
        for id in sorted(old, key=lambda id: float(id[1:]))[:count]:
            self.api.write("DeletePolicyVersion", unless=self.absent, PolicyArn=arn, VersionId=id)

    def holders(self, live: Live, force: bool) -> list[tuple[str, str]]:
        users = self._users(live.id, "PermissionsBoundary")
        users += [] if force else self._users(live.id, "PermissionsPolicy")
        return [(f"aws.iam_{kind.lower()}", name) for kind, name in dict.fromkeys(users)]

    def remove(self, live: Live, force: bool) -> None:
        if holders := self.holders(live, force):  # a role that this run has just changed stays listed for a moment
            raise NotYet(f"{' '.join(holders[0])} still uses the policy", "Run again to see what would allow it.")
        for kind, name in self._users(live.id, "PermissionsPolicy") if force else ():
            self.api.write(f"Detach{kind}Policy", unless=self.absent, PolicyArn=live.id, **{f"{kind}Name": name})
        self._delete_old_versions(live.id)
        super().remove(live, force)

    def _users(self, arn: str, usage: str) -> list[tuple[str, str]]:
        pages = self.api.pages("ListEntitiesForPolicy", PolicyArn=arn, PolicyUsageFilter=usage)
        return [(k, each[f"{k}Name"]) for page in pages for k in _KINDS for each in page.get(f"Policy{k}s", ())]
