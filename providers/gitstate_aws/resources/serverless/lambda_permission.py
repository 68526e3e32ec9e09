from __future__ import annotations

import hashlib
import json
import re
import threading
from collections.abc import Iterable, Sequence
from typing import Any

from gitstate.sdk import Desired, Field, Live, Preview, ProviderError, Query, Values, holds_nothing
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
_STAND_IN = "gitstate-next-"


def _stand_in(statement: str) -> str:
    """The id of the statement that admits the callers while this one is made anew."""
    return _STAND_IN + hashlib.sha256(statement.encode()).hexdigest()[:16]


def _principal(name: str) -> str:
    return re.sub(r"^arn:[a-z-]+:iam::(\d{12}):root$", r"\1", name)


def _tests(statement: Reply) -> Values:
    return {name.lower(): value for each in statement.get("Condition", {}).values() for name, value in each.items()}


def _unknown_tests(statement: Reply) -> list[str]:
    return sorted(_tests(statement).keys() - {condition for _, condition in _CONDITIONS.values()})


class _Interrupted(Live):
    """Its stand-in is still there. It is not `unfinished`, with which it would pass for no commit's, and never go."""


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
Lambda can't edit a statement, so a change removes it and adds it again. Meanwhile a statement named
`gitstate-next-DIGEST` admits the callers. If the run is cut short, the next one finishes the change. Dropping a
condition takes a new `statement_id`, and so does changing a statement that has other conditions than these.

A permission goes with its function. Refer to the function in the key, and both are replaced in one run.
`discover` leaves out statements that deny, or have other conditions than these.
"""
    key = {
        "function_name": function_key(within=True),
        "statement_id": text("The statement's `Sid`.", r"^[a-zA-Z0-9_.-]{1,100}$", required=True),
    }
    parent_fields = {"function_name": "aws.lambda_function"}
    properties = {
        "action": text("Such as `lambda:InvokeFunction`.", r"^(lambda:[a-zA-Z*]+|\*)$", required=True),
        "principal": text(
            "A service such as `sns.amazonaws.com`, an account's id, a role's ARN, or `*`.",
            r"^\S+$",
            required=True,
            normalize=_principal,
        ),
        "source_arn": text("What the service must be acting for. It may have `*`.", "^arn:.+$"),
        "source_account": text("The account that must own that source.", r"^\d{12}$"),
        "principal_org_id": text("The organization that the caller must be in.", "^o-[a-z0-9]+$"),
        "function_url_auth_type": Field(one_of("NONE", "AWS_IAM"), "What the function's URL must use."),
        "invoked_via_function_url": flag("Whether only calls through its URL count.", default=False),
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

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        """A stand-in counts as its statement, with a change to finish."""
        others = [Query({**query.key, "statement_id": _stand_in(query.key["statement_id"])}) for query in queries]
        found = super().find([*queries, *others])
        return [
            [_Interrupted(self.identity(query.key), None, (own or stand_in)[0].properties)] if stand_in else own
            for query, own, stand_in in zip(queries, found[: len(queries)], found[len(queries) :], strict=True)
        ]

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> Preview | None:
        """Refuse a change that would drop a condition which config can't say, and finish one that was cut short."""
        if live and any(live.properties.get(n) != value for n, value in self.canonical(desired.properties).items()):
            item = self._statements(desired.key["function_name"]).get(desired.key["statement_id"], {})
            if lost := _unknown_tests(item):
                remedy = "Change it by hand. Or give it a new `statement_id`, to do without that condition."
                raise ProviderError(f"the statement would lose its condition on {lost[0]}, and admit more.", remedy)
        return Preview(desired.properties) if isinstance(live, _Interrupted) else None

    def _statements(self, function: str) -> dict[str, Reply]:
        return {key["statement_id"]: item for key, item in self.children(function)}

    def can_declare(self, item: Reply) -> bool:
        """Not one that says more than config can, since a copy made from that would admit more callers."""
        found = self._properties(item)
        is_plain = not (any(isinstance(value, list) for value in found.values()) or _unknown_tests(item))
        return is_plain and bool(found["action"] and found["principal"]) and not item["Sid"].startswith(_STAND_IN)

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
        key = desired.key
        self._add(key["function_name"], key["statement_id"], desired.properties)
        return Live(self.identity(key), None, desired.properties)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        function, statement = desired.key["function_name"], desired.key["statement_id"]
        stand_in, wanted = _stand_in(statement), {**live.properties, **desired.properties, **changes}
        items = self._statements(function)
        if statement in items:
            if stand_in not in items:
                self._add(function, stand_in, wanted)
            self._edit("RemovePermission", function, statement)
        self._add(function, statement, wanted)
        self._edit("RemovePermission", function, stand_in, unless=self.absent)

    def remove(self, live: Live, force: bool) -> None:
        function, statement = live.id.split("/")
        if isinstance(live, _Interrupted):
            self._edit("RemovePermission", function, _stand_in(statement), unless=self.absent)
        self._edit("RemovePermission", function, statement)

    def _add(self, function: str, statement: str, wanted: Values) -> None:
        request = {member: wanted.get(name) or None for name, (member, _) in _CONDITIONS.items()}
        request |= {"Action": wanted["action"], "Principal": wanted["principal"]}
        self._edit("AddPermission", function, statement, taken=TAKEN, **request)

    def _edit(self, operation: str, function: str, statement: str, **more: Any) -> None:
        """One at a time for each function, since Lambda refuses or loses edits of a policy that overlap."""
        with self._editing.setdefault(short_name(function).partition(":")[0], threading.Lock()):
            self.api.write(operation, FunctionName=function, StatementId=statement, **more)
