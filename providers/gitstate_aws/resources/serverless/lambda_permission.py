from __future__ import annotations

import hashlib
import re
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Links, Live, Preview, ProviderError, Query, State, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Read, keyed, member
from gitstate_aws.declared.calling import Described
from gitstate_aws.declared.members import Member
from gitstate_aws.fields import allow
from gitstate_aws.resources.serverless.lambda_calls import ABSENT, PASSING, TAKEN, function_key, short_name

_FUNCTION = function_key()
_CONDITIONS = {  # the condition key that Lambda makes of each parameter
    "aws:sourcearn": "SourceArn",
    "aws:sourceaccount": "SourceAccount",
    "aws:principalorgid": "PrincipalOrgID",
    "lambda:functionurlauthtype": "FunctionUrlAuthType",
    "lambda:invokedviafunctionurl": "InvokedViaFunctionUrl",
}
_STAND_IN = "gitstate-next-"


def _stand_in(key: Values) -> Values:
    """The key of the statement that admits the callers while this one is made anew."""
    return {**key, "statement_id": _STAND_IN + hashlib.sha256(key["statement_id"].encode()).hexdigest()[:16]}


def _principal(name: str) -> str:
    return re.sub(r"^arn:[a-z-]+:iam::(\d{12}):root$", r"\1", name)


def _tests(statement: Reply) -> Values:
    return {name.lower(): value for each in statement.get("Condition", {}).values() for name, value in each.items()}


def _unknown_tests(statement: Reply) -> list[str]:
    return sorted(_tests(statement).keys() - _CONDITIONS.keys())


class _Interrupted(Described):
    """Its stand-in is still there. It is not `unfinished`, with which it would pass for no commit's, and never go."""


class Permission(DeclaredType):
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
        "function_name": keyed(
            "FunctionName", _FUNCTION.doc, schema=_FUNCTION.schema, spell=short_name, parent="aws.lambda_function"
        ),
        "statement_id": keyed("StatementId", "The statement's `Sid`.", pattern=r"^[a-zA-Z0-9_.-]{1,100}$", read="Sid"),
    }
    properties = {
        "action": member(
            "Action", "Such as `lambda:InvokeFunction`.", pattern=r"^(lambda:[a-zA-Z*]+|\*)$", required=True
        ),
        "principal": member(
            "Principal",
            "A service such as `sns.amazonaws.com`, an account's id, a role's ARN, or `*`.",
            pattern=r"^\S+$",
            required=True,
            normalize=_principal,
        ),
        "source_arn": member("SourceArn", "What the service must be acting for. It may have `*`.", pattern="^arn:.+$"),
        "source_account": member("SourceAccount", "The account that must own that source.", pattern=r"^\d{12}$"),
        "principal_org_id": member(
            "PrincipalOrgID", "The organization that the caller must be in.", pattern="^o-[a-z0-9]+$"
        ),
        "function_url_auth_type": member("FunctionUrlAuthType", "What the function's URL must use."),
        "invoked_via_function_url": member(
            "InvokedViaFunctionUrl", "Whether only calls through its URL count.", default=False
        ),
    }
    permissions = allow("lambda", scan="ListFunctions")
    plain = "action principal source_account"

    service = "lambda"
    finds = Read("GetPolicy", "json(Policy).Statement[?Sid]")
    creates = Create("AddPermission", taken=",".join(TAKEN))
    deletes = Call("RemovePermission")
    data = [Nothing()]
    absent = ABSENT
    passing = PASSING

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._editing: dict[str, threading.Lock] = {}

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        """A service may try a function when it is pointed at it. Which function is often known only to a run."""
        return Links(provides=[f"a function's permission for {properties.get('principal')}"])

    def parents(self, spec: Member) -> list[Any]:
        return [item["FunctionArn"] for item in self.api.items("ListFunctions", "Functions")]

    def tidied(self, document: Reply) -> Reply:
        principal, tests = document.get("Principal"), _tests(document)
        return document | {
            **{parameter: tests.get(condition) for condition, parameter in _CONDITIONS.items()},
            "Action": document.get("Action") if document["Effect"] == "Allow" else None,
            "Principal": next(iter(principal.values())) if isinstance(principal, dict) else principal,
        }

    def is_built_in(self, document: Reply) -> bool:
        """One that says more than config can, since a copy made from that would admit more callers."""
        found = self.tidied(document)
        has_list = any(isinstance(found[name], list) for name in ("Action", "Principal", *_CONDITIONS.values()))
        is_plain = found["Action"] and found["Principal"] and not (has_list or _unknown_tests(document))
        return not is_plain or found["Sid"].startswith(_STAND_IN)

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        """A stand-in counts as its statement, with a change to finish."""

        def interrupted(key: Values, live: Live) -> Live:
            return replace(_Interrupted(**vars(live)), id=self.predict(key)["id"], key=self.whole_key(key))

        found = super().find([*queries, *(Query(_stand_in(query.key)) for query in queries)])
        return [
            [interrupted(query.key, (own or stand_in)[0])] if stand_in else own
            for query, own, stand_in in zip(queries, found[: len(queries)], found[len(queries) :], strict=True)
        ]

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> Preview | None:
        """Refuse a change that would drop a condition which config can't say, and finish one that was cut short."""
        if live and any(live.properties.get(n) != value for n, value in self.canonical(desired.properties).items()):
            item = self.statements(desired.key).get(desired.key["statement_id"], {})
            if lost := _unknown_tests(item):
                remedy = "Change it by hand. Or give it a new `statement_id`, to do without that condition."
                raise ProviderError(f"the statement would lose its condition on {lost[0]}, and admit more.", remedy)
        return Preview(desired.properties) if isinstance(live, _Interrupted) else None

    def statements(self, key: Values) -> dict[str, Reply]:
        """All of the key's function, by their ids."""
        return {item["Sid"]: item for item in self.items(self.finds, key)}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        return {name: value for name, value in request.items() if value is not False}  # that would be a condition too

    def create(self, desired: Desired) -> Live:
        return replace(super().create(desired), state=State.READY)  # Lambda fills in no condition

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        wanted = replace(desired, properties={**live.properties, **desired.properties, **changes})
        stand_in, items = _stand_in(desired.key), self.statements(desired.key)
        if desired.key["statement_id"] in items:
            if stand_in["statement_id"] not in items:
                self.create(replace(wanted, key=stand_in))
            self.send(self.deletes, desired.key)
        self.create(wanted)
        self.send(self.deletes.ignoring(self.absent), stand_in)

    def remove(self, live: Live, force: bool) -> None:
        if isinstance(live, _Interrupted):
            self.send(self.deletes.ignoring(self.absent), _stand_in(live.key))
        super().remove(live, force)

    def send(self, call: Call | str, facts: Values, body: Values | None = None, taken: Sequence[str] = ()) -> Reply:
        """One at a time for each function, since Lambda refuses or loses edits of a policy that overlap."""
        with self._editing.setdefault(short_name(facts["function_name"]).partition(":")[0], threading.Lock()):
            return super().send(call, facts, body, taken)
