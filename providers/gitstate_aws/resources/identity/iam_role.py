from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from gitstate.sdk import (
    Desired,
    Field,
    Links,
    Live,
    NotYet,
    Output,
    ProviderError,
    Query,
    Values,
    holds_nothing,
    is_known,
)
from gitstate_aws import additions, policy, tags
from gitstate_aws.client import Reply
from gitstate_aws.declared.tagging import TagCalls, Tagged
from gitstate_aws.fields import TEXT, allow, integer, list_of, matching, text, unordered
from gitstate_aws.resource import NamedResource
from gitstate_aws.resources.identity import item_marks
from gitstate_aws.resources.identity.iam import NAME, PATH, PATH_DOC, POLICY_ARN, SHORT_NAME, IamResource, link
from gitstate_aws.tags import Tags

_BUILT_IN_PATHS = ("/aws-service-role/", "/aws-reserved/")  # service-linked roles, and those of Identity Center
_BUILT_IN_NAMES = ("OrganizationAccountAccessRole", "AWSControlTowerExecution")
_POLICIES = ("managed_policy_arns", "inline_policies")


@dataclass(frozen=True)
class _Tagged(Live):
    marks: frozenset[str] = frozenset()  # the names of the tags that mark its policies


class Role(IamResource, NamedResource, Tagged):
    name = "aws.iam_role"
    doc = "An identity that services, people or other accounts can assume. Its `id` is its name."
    example = """\
worker:
  type: aws.iam_role
  key: {name: shop-worker}
  properties:
    assume_role_policy:
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Principal: {Service: lambda.amazonaws.com}
          Action: sts:AssumeRole
    inline_policies:
      logs:
        Version: 2012-10-17
        Statement:
          - {Effect: Allow, Action: "logs:PutLogEvents", Resource: "*"}
"""
    notes = """\
Roles belong to the account, not to a region. The ARN includes `path`, so a new role's is known only once it exists.

A declared `managed_policy_arns` or `inline_policies` is the whole set: other policies are taken off the role, after the
declared ones are put on it, or before if IAM's quotas leave no room for both. Deleting a role removes its policies
first, and needs `deletion: force` if it has one that no commit declared. A role that is in an instance profile may be
in use by instances, so that takes `deletion: force` too.

A policy that an `aws.iam_role_policy_attachment` or `aws.iam_role_policy` declares is no part of those sets, whichever
project has it. The role leaves it alone, and can be deleted without `force` only if the same run deletes that too.

IAM refuses a principal that doesn't exist yet. So a role that trusts itself is made trusting nobody, and then updated.
"""
    key = {"name": text("The role's name. IAM ignores its case.", SHORT_NAME, required=True)}
    properties = {
        "assume_role_policy": policy.field("Who may assume the role.", required=True),
        "managed_policy_arns": Field(
            list_of(matching(POLICY_ARN)), "Attached policies.", default=[], normalize=unordered, holds=True
        ),
        "inline_policies": Field(
            {
                "type": "object",
                "propertyNames": {"pattern": NAME},
                "additionalProperties": policy.SCHEMA,
            },
            "The role's own policies, by name. Each is a mapping or JSON text.",
            default={},
            normalize=lambda policies: {name: policy.normalize(policies[name]) for name in sorted(policies)},
        ),
        "description": Field({**TEXT, "maxLength": 1000}, "What the role is for.", default=""),
        "path": text(PATH_DOC, PATH, default="/", immutable=True),
        "max_session_duration": integer("The longest session, in seconds.", 3600, 43200, default=3600),
        "permissions_boundary": text(
            "The ARN of a policy that caps what the role can do.", POLICY_ARN, default=None, holds=True
        ),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The role's ARN.", identifies=True),
        "unique_id": Output("An id that a later role of this name won't have."),
    }
    permissions = allow(
        "iam",
        read="GetRole ListAttachedRolePolicies ListRolePolicies GetRolePolicy ListInstanceProfilesForRole",
        write="CreateRole DeleteRole UpdateRole UpdateAssumeRolePolicy AttachRolePolicy DetachRolePolicy PutRolePolicy"
        " DeleteRolePolicy PutRolePermissionsBoundary DeleteRolePermissionsBoundary"
        " RemoveRoleFromInstanceProfile TagRole UntagRole",
        scan="ListRoles",
    )

    tag_calls = TagCalls("TagRole", "UntagRole", RoleName="{id}")
    plain = "assume_role_policy managed_policy_arns inline_policies path permissions_boundary"
    passing = {"MalformedPolicyDocument:Invalid principal": 2, "ConcurrentModification": 1, "DeleteConflict": 1}

    contents = holds_nothing

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        return Links(provides=link("Role", key.get("name")))

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        super().preview(live, desired, pending)
        declared = desired.properties.get("inline_policies")
        if not (live and isinstance(declared, dict)):
            return
        theirs = {name.lower(): name for name in live.apart.get("inline_policies", ())}
        for name in (name for name in declared if name.lower() in theirs):
            now = live.properties["inline_policies"].get(name)
            if now is None or not is_known(declared[name]) or policy.normalize(now) != policy.normalize(declared[name]):
                raise ProviderError(
                    f"the inline policy {theirs[name.lower()]} is an `aws.iam_role_policy`, which says otherwise",
                    "Give this one another name, or remove that resource first.",
                )

    def predict(self, key: Values) -> Values:
        return {"id": key["name"]}

    def scan(self) -> Iterable[Query]:
        return [
            Query({"name": role["RoleName"]})
            for role in self.api.items("ListRoles", "Roles", MaxItems=1000)
            if not role["Path"].startswith(_BUILT_IN_PATHS) and role["RoleName"] not in _BUILT_IN_NAMES
        ]

    def read(self, query: Query) -> Live | None:
        reply = self.api.get("GetRole", RoleName=query.key["name"])
        if not reply:
            return None
        name, policies = reply["Role"]["RoleName"], dict[str, Any]()
        if "managed_policy_arns" in query.wanted:
            policies["managed_policy_arns"] = self._attached(name)
        if "inline_policies" in query.wanted:
            policies["inline_policies"] = {
                each: self.api.read("GetRolePolicy", RoleName=name, PolicyName=each)["PolicyDocument"]
                for each in self._inline(name)
            }
        return self._parse(reply["Role"], policies)

    def _parse(self, role: Reply, more: Values) -> Live:
        properties = {
            "assume_role_policy": role.get("AssumeRolePolicyDocument"),
            "description": role.get("Description", ""),
            "path": role["Path"],
            "max_session_duration": role.get("MaxSessionDuration", 3600),
            "permissions_boundary": role.get("PermissionsBoundary", {}).get("PermissionsBoundaryArn"),
        }
        outputs = {"arn": role["Arn"], "unique_id": role["RoleId"]}
        tagged = tags.from_pairs(role.get("Tags"))
        live = self.live(role["RoleName"], tagged, {**properties, **more}, outputs)
        marks = frozenset(name for name in tagged if name.startswith(tags.ITEM))
        apart = {
            name: frozenset(item for item in items if item_marks.tag_for(item) in marks) for name, items in more.items()
        }
        return replace(_Tagged(**vars(live)), apart=apart if marks else {}, marks=marks)

    def create(self, desired: Desired) -> Live:
        wanted = desired.properties
        trust = wanted["assume_role_policy"]
        if _trusts(trust, self.connection.account_id, desired.key["name"]):
            nobody = {"Effect": "Deny", "Principal": {"AWS": self.connection.account_id}, "Action": "sts:AssumeRole"}
            trust = {"Version": "2012-10-17", "Statement": [nobody]}
        request = {
            "RoleName": desired.key["name"],
            "AssumeRolePolicyDocument": policy.render(trust),
            "Path": wanted.get("path"),
            "Description": wanted.get("description"),
            "MaxSessionDuration": wanted.get("max_session_duration"),
            "PermissionsBoundary": wanted.get("permissions_boundary"),
            "Tags": tags.to_pairs(tags.at_creation(desired)),
        }
        role = self.api.write("CreateRole", taken=["EntityAlreadyExists"], **request)["Role"]
        live = self._parse(role | {"Tags": request["Tags"]}, {})
        # The reply leaves out some of what was sent.
        sent = {
            name: wanted[name]
            for name in ("description", "max_session_duration", "permissions_boundary")
            if name in wanted
        }
        return replace(live, properties={**live.properties, **sent, **self.defaults(*_POLICIES)})

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        role = live.id
        if boundary := changes.get("permissions_boundary"):
            self.api.write("PutRolePermissionsBoundary", RoleName=role, PermissionsBoundary=boundary)
        if changes.keys() & {"description", "max_session_duration"}:
            wanted = {**live.properties, **changes}  # what UpdateRole isn't given may return to its default
            self.api.write(
                "UpdateRole",
                RoleName=role,
                Description=wanted["description"],
                MaxSessionDuration=wanted["max_session_duration"],
            )
        if "assume_role_policy" in changes:
            self.api.write(
                "UpdateAssumeRolePolicy", RoleName=role, PolicyDocument=policy.render(changes["assume_role_policy"])
            )
        self._change_policies(live, changes)
        if "permissions_boundary" in changes and not boundary:
            self.api.write("DeleteRolePermissionsBoundary", unless=self.absent, RoleName=role)

    def _change_policies(self, live: Live, changes: Values) -> None:
        attached, inline = live.properties.get("managed_policy_arns", []), live.properties.get("inline_policies", {})
        arns, documents = changes.get("managed_policy_arns", attached), changes.get("inline_policies", inline)
        new = {*arns, *documents} - {*attached, *inline}
        if stale := sorted(_marks(live).intersection(map(item_marks.tag_for, new))):  # they outlived their policies
            self.remove_tags(live, stale)
        dropped = inline.keys() - documents.keys()
        # IAM ignores the case of a policy's name, so deleting the old spelling afterwards would delete the new one.
        respelled = {name for name in dropped if name.lower() in map(str.lower, documents)}
        self._strip(live.id, [], sorted(respelled))
        strip = cache(partial(self._strip, live.id, sorted(set(attached) - set(arns)), sorted(dropped - respelled)))
        add = partial(self.api.write_within, "LimitExceeded", strip, RoleName=live.id)
        for arn in sorted(set(arns) - set(attached)):
            add("AttachRolePolicy", PolicyArn=arn)
        for name, document in documents.items():
            if name not in inline or policy.normalize(inline[name]) != policy.normalize(document):
                add("PutRolePolicy", PolicyName=name, PolicyDocument=policy.render(document))
        strip()

    def fresh_tags(self, live: Live) -> Tags:
        return tags.from_pairs(self.api.read("GetRole", RoleName=live.id)["Role"].get("Tags"))

    def parts(self, live: Live) -> dict[str, str]:
        ours = {item_marks.tag_for(item) for name in _POLICIES for item in additions.declared(live, name)} - _marks(
            live
        )
        words = dict.fromkeys(self._attached(live.id), "attached") | dict.fromkeys(self._inline(live.id), "inline")
        return {
            f"role/{live.id}/{item}": f"the {word} policy {item}"
            for item, word in words.items()
            if item_marks.tag_for(item) not in ours
        }

    def holders(self, live: Live, force: bool) -> list[tuple[str, str]]:
        return [] if force else [("aws.iam_instance_profile", name) for name in self._profiles(live.id)]

    def _profiles(self, role: str) -> list[str]:
        profiles = self.api.items("ListInstanceProfilesForRole", "InstanceProfiles", RoleName=role)
        return [profile["InstanceProfileName"] for profile in profiles]

    def remove(self, live: Live, force: bool) -> None:
        role = live.id
        for name in self._profiles(role):
            if not force:
                raise NotYet(f"the role is in the instance profile {name}", "Take it out, or set `deletion: force`.")
            self.api.write("RemoveRoleFromInstanceProfile", unless=self.absent, RoleName=role, InstanceProfileName=name)
        # IAM refuses while a role has a policy, so one that shows none is spared the two listings.
        has_policies = live.properties.get("managed_policy_arns") or live.properties.get("inline_policies")
        if not has_policies and self.api.write("DeleteRole", unless=["DeleteConflict"], RoleName=role):
            return
        self._strip(role, self._attached(role), self._inline(role))
        self.api.write("DeleteRole", RoleName=role)

    def _strip(self, role: str, arns: list[str], names: list[str]) -> None:
        for arn in arns:
            self.api.write("DetachRolePolicy", unless=self.absent, RoleName=role, PolicyArn=arn)
        for name in names:
            self.api.write("DeleteRolePolicy", unless=self.absent, RoleName=role, PolicyName=name)

    def _attached(self, role: str) -> list[str]:
        return unordered(
            each["PolicyArn"] for each in self.api.items("ListAttachedRolePolicies", "AttachedPolicies", RoleName=role)
        )

    def _inline(self, role: str) -> list[str]:
        return self.api.items("ListRolePolicies", "PolicyNames", RoleName=role)


def _marks(live: Live) -> frozenset[str]:
    return live.marks if isinstance(live, _Tagged) else frozenset()


def _trusts(document: Any, account: str, role: str) -> bool:
    """Whether the role, or a session of it, is a principal."""
    name = re.escape(role)
    itself = re.compile(rf"arn:[a-z-]+:(iam|sts)::{account}:(role/(.*/)?{name}|assumed-role/{name}/.+)", re.IGNORECASE)
    principals = (statement.get("Principal") for statement in policy.normalize(document)["Statement"])
    named = (each.get("AWS", []) for each in principals if isinstance(each, dict))
    return any(itself.fullmatch(arn) for arns in named for arn in ([arns] if isinstance(arns, str) else arns))
