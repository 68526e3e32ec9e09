from __future__ import annotations

import re
from dataclasses import replace

from gitstate.sdk import Desired, Live, Marking, ProviderError, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Converted,
    Create,
    DeclaredType,
    Nothing,
    Patch,
    Read,
    TagCalls,
    arn,
    described,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import allow, matching
from gitstate_aws.resources.identity.iam import IamResource

# The create call takes no tags, and AWS makes such roles by itself too. Only this tells ours from those.
_UNMARKED = "gitstate is making this role."

# The name before its suffix. Some services' own names have an underscore.
_STEM = re.compile(r"(AWSServiceRoleFor(AmazonSSM|ApplicationAutoScaling|CloudWatch(Alarms|Metrics))_)?[^_]*_?")


class ServiceLinkedRole(IamResource, DeclaredType):
    name = "aws.iam_service_linked_role"
    doc = "The role with which one of AWS's services acts in the account. Its `id` is its ARN."
    example = """\
spot:
  type: aws.iam_service_linked_role
  key: {aws_service_name: spot.amazonaws.com}
"""
    notes = """\
Most services make theirs at first use, and one that is already there needs `adopt`. `discover` writes only those with a
`custom_suffix`. AWS refuses the delete while the service uses the role in any region, and the run then says where.
"""
    key = {
        "aws_service_name": keyed(
            "AWSServiceName",
            "The service, such as `spot.amazonaws.com`.",
            shape=Converted(matching(r"^[a-z0-9-]+(\.[a-z0-9-]+)+$"), str, lambda path: path.split("/")[-2], str),
            read="Path",
        ),
        "custom_suffix": keyed(
            "CustomSuffix",
            "Ends the name, for a service that can have several such roles.",
            shape=Converted(
                matching(r"^[a-zA-Z0-9_+=,.@-]{0,64}$"),
                lambda text: text or None,
                lambda name: _STEM.sub("", name, count=1),
                str,
            ),
            read="RoleName",
            default="",
        ),
    }
    properties = {"description": member("Description", "What it is for.", default="")}
    outputs = {
        "arn": arn("Arn"),
        "name": output("RoleName", "The name that AWS gave it."),
        "path": output("Path", "The prefix in its ARN."),
        "unique_id": output("RoleId", "An id that a later role of this name won't have."),
    }
    permissions = allow("iam", write="GetServiceLinkedRoleDeletionStatus")
    marking = Marking.AFTER_CREATE

    id = "{arn}"
    target = {"RoleName": "{name}"}
    finds = Read("ListRoles", "Roles", PathPrefix="/aws-service-role/{aws_service_name}/")
    scans = Read("ListRoles", "Roles", PathPrefix="/aws-service-role/")
    details = [Read("GetRole", "Role", early=True)]  # the list has no tags
    creates = Create(
        "CreateServiceLinkedRole",
        "Role",
        taken="InvalidInput:has been taken",
        later="description",
        Description=_UNMARKED,
    )
    updates = [Patch("UpdateRole")]
    deletes = Call("DeleteServiceLinkedRole")
    tag_calls = TagCalls("TagRole", "UntagRole")
    data = [Nothing()]

    def is_built_in(self, document: Reply) -> bool:
        return bool(_STEM.fullmatch(document["RoleName"]))

    def tidied(self, document: Reply) -> Reply:
        return (
            document | {"Description": "", "Unmarked": True} if document.get("Description") == _UNMARKED else document
        )

    def is_blank(self, live: Live) -> bool:
        return "Unmarked" in described(live).document

    def create(self, desired: Desired) -> Live:
        live = described(super().create(desired))
        return replace(live, document={**live.document, "Unmarked": True})  # the reply may lack the description

    def mark(self, live: Live, owner: str | None) -> None:
        super().mark(live, owner)
        if self.is_blank(live):
            self.send("UpdateRole", self.facts(live), {"Description": ""})

    def remove(self, live: Live, force: bool) -> None:
        task = self.send(self.deletes, self.facts(live))["DeletionTaskId"]
        for _ in self.connection.runtime.attempts(self.timeout):
            reply = self.api.get("GetServiceLinkedRoleDeletionStatus", DeletionTaskId=task)
            if reply.get("Status") == "FAILED":
                raise ProviderError(_why(reply.get("Reason", {})), "Delete what uses it, and run again.")
            if reply.get("Status") == "SUCCEEDED" or not (
                reply or self.api.get("GetRole", RoleName=live.outputs["name"])
            ):
                return
        raise ProviderError("the service has yet to let go of it", "Run again.")


def _why(reason: Values) -> str:
    uses = [
        f"{name} in {use.get('Region')}" for use in reason.get("RoleUsageList", ()) for name in use.get("Resources", ())
    ]
    return "; ".join([reason.get("Reason") or "the service still uses it", *uses])
