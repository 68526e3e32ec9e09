from __future__ import annotations

import json
import re
import threading
from collections.abc import Iterable
from typing import Any

from gitstate.sdk import Desired, Field, Live, Query, Values, holds_nothing
from gitstate_aws.client import Reply
from gitstate_aws.fields import allow, flag, one_of, text
from gitstate_aws.listed import ListedResource
from gitstate_aws.resources.serverless.lambda_calls import ABSENT, PASSING, TAKEN, function_key, short_name

_CONDITIONS = {  # property -> its parameter, and the condition key that Lambda makes of it
    "source_arn": ("SourceArn", "aws:sourcearn"),
    "source_account": ("SourceAccount", "aws:sourceaccount"),
    "principal_org_id": ("PrincipalOrgID", "aws:principalorgid"),
    "function_url_auth_type": ("FunctionUrlAuthType", "lambda:functionurlauthtype"),
    "invoked_via_function_url": ("InvokedViaFunctionUrl", "lambda:invokedviafunctionurl"),
}


def _principal(name: str) -> str:
    return re.sub(r"^arn:[a-z-]+:iam::(\d{12}):root$", r"\1", name)


def _tests(statement: Reply) -> Values:
    return {name.lower(): value for each in statement.get("Condition", {}).values() for name, value in each.items()}


class Permission(ListedResource):
    name = "aws.lambda_permission"
    doc = "One statement in a function's policy, which lets a service or an account call it."
    example = """\
notify_role:
  type: aws.iam_role
  key: {name: shop-notify}
  properties:
    assume_role_policy:
      Version: 2012-10-17
      Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
notify:
  type: aws.lambda_function
  key: {name: shop-notify}
  properties:
    role: ${{ resources.notify_role.arn }}
    image_uri: 123456789012.dkr.ecr.us-east-1.amazonaws.com/notify:2.0.1
alerts_may_notify:
  type: aws.lambda_permission
  key:
    function_name: ${{ resources.notify.arn }}
    statement_id: alerts
  properties:
    action: lambda:InvokeFunction
    principal: sns.amazonaws.com
    source_arn: arn:aws:sns:us-east-1:123456789012:shop-alerts
"""
    notes = """\
A statement can't be edited, so any change replaces it, and calls are refused in between. Change `statement_id` too, and
the new one is added first. Dropping a condition takes a new `statement_id`.

A permission goes with its function. Refer to the function in the key, and both are replaced in one run.
`discover` leaves out statements that deny, or have other conditions than these.
"""
    key = {
        "function_name": function_key(within=True),
        "statement_id": text("The statement's `Sid`.", r"^[a-zA-Z0-9_.-]{1,100}$", required=True),
    }
    parent_fields = {"function_name": "aws.lambda_function"}
    properties = {
        "action": text("Such as `lambda:InvokeFunction`.", r"^(lambda:[a-zA-Z*]+|\*)$", required=True, immutable=True),
        "principal": text(
            "A service such as `sns.amazonaws.com`, an account's id, a role's ARN, or `*`.",
            r"^\S+$",
            required=True,
            immutable=True,
            normalize=_principal,
        ),
        "source_arn": text("What the service must be acting for. It may have `*`.", "^arn:.+$", immutable=True),
        "source_account": text("The account that must own that source.", r"^\d{12}$", immutable=True),
        "principal_org_id": text("The organization that the caller must be in.", "^o-[a-z0-9]+$", immutable=True),
        "function_url_auth_type": Field(one_of("NONE", "AWS_IAM"), "What the function's URL must use.", immutable=True),
        "invoked_via_function_url": flag("Whether only calls through its URL count.", default=False, immutable=True),
    }
    permissions = allow("lambda", read="GetPolicy", write="AddPermission RemovePermission", scan="ListFunctions")
    contents = holds_nothing

    service = "lambda"
    absent = ABSENT
    passing = PASSING

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._editing: dict[str, threading.Lock] = {}

    def parents(self) -> Iterable[str]:
        return [item["FunctionArn"] for item in self.api.items("ListFunctions", "Functions")]

    def children(self, parent: str) -> Iterable[tuple[Values, Reply]]:
        document = self.api.get("GetPolicy", FunctionName=parent).get("Policy", "{}")
        return [
            ({"statement_id": item["Sid"]}, item) for item in json.loads(document).get("Statement", ()) if "Sid" in item
        ]

    def can_declare(self, item: Reply) -> bool:
        """Not one that says more than config can, since a copy made from that would admit more callers."""
        found, known = self._properties(item), {condition for _, condition in _CONDITIONS.values()}
        is_plain = not any(isinstance(value, list) for value in found.values())
        return is_plain and bool(found["action"] and found["principal"]) and _tests(item).keys() <= known

    def parse(self, query: Query, item: Reply) -> Live:
        return Live(self.identity(query.key), None, self._properties(item))

    def _properties(self, item: Reply) -> Values:
        properties = {name: _tests(item).get(condition) for name, (_, condition) in _CONDITIONS.items()}
        properties["invoked_via_function_url"] = str(properties["invoked_via_function_url"]).lower() == "true"
        principal = item.get("Principal")
        principal = next(iter(principal.values())) if isinstance(principal, dict) else principal
        return properties | {
            "action": item.get("Action") if item["Effect"] == "Allow" else None,
            "principal": principal,
        }

    def create(self, desired: Desired) -> Live:
        wanted, key = desired.properties, desired.key
        request = {member: wanted.get(name) or None for name, (member, _) in _CONDITIONS.items()}
        request |= {"Action": wanted["action"], "Principal": wanted["principal"]}
        self._edit("AddPermission", key["function_name"], key["statement_id"], taken=TAKEN, **request)
        return Live(self.identity(key), None, wanted)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        raise NotImplementedError  # every property is immutable

    def remove(self, live: Live, force: bool) -> None:
        self._edit("RemovePermission", *live.id.split("/"))

    def _edit(self, operation: str, function: str, statement: str, **more: Any) -> None:
        """One at a time for each function, since Lambda refuses or loses edits of a policy that overlap."""
        with self._editing.setdefault(short_name(function).partition(":")[0], threading.Lock()):
            self.api.write(operation, FunctionName=function, StatementId=statement, **more)
