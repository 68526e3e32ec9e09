from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Links, Live, Permissions, Values, is_known
from gitstate_aws.casing import pascal
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    InTerraform,
    Items,
    Nothing,
    Patch,
    Put,
    Read,
    Record,
    Scalar,
    Slot,
    arn,
    described,
    keyed,
    member,
)
from gitstate_aws.declared.members import Member
from gitstate_aws.fields import TEXT, number, one_of
from gitstate_aws.resource import Problems


def _action(path: str, doc: str, required: str, optional: str = "", **more: Slot) -> Member:
    texts = {
        name: Slot(pascal(name), Scalar(TEXT), name in required.split()) for name in f"{required} {optional}".split()
    }
    position = Slot("Position", Scalar(number(1)), required=True)
    return member(path, doc, shape=Items(Record({"position": position, **texts, **more})), default=[], exact=True)


def _choice(path: str, *values: str) -> Slot:
    return Slot(path, Scalar(one_of(*values)), default=values[0])


_ACTIONS = {
    "s3_action": _action(
        "S3Action",
        "Stores the message in a bucket.",
        "bucket_name",
        "object_key_prefix kms_key_arn iam_role_arn topic_arn",
    ),
    "lambda_action": _action(
        "LambdaAction",
        "Calls a function.",
        "function_arn",
        "topic_arn",
        invocation_type=_choice("InvocationType", "Event", "RequestResponse"),
    ),
    "sns_action": _action("SNSAction", "Publishes it.", "topic_arn", encoding=_choice("Encoding", "UTF-8", "Base64")),
    "add_header_action": _action("AddHeaderAction", "Adds a header.", "header_name header_value"),
    "bounce_action": _action("BounceAction", "Bounces it.", "message sender smtp_reply_code", "status_code topic_arn"),
    "stop_action": _action("StopAction", "Skips the later rules.", "", "topic_arn", scope=_choice("Scope", "RuleSet")),
    "workmail_action": _action("WorkmailAction", "Hands it to WorkMail.", "organization_arn", "topic_arn"),
    "connect_action": _action(
        "ConnectAction",
        "Hands it to Connect.",
        "",
        instance_arn=Slot("InstanceARN", Scalar(TEXT), required=True),
        iam_role_arn=Slot("IAMRoleARN", Scalar(TEXT), required=True),
    ),
}


class ReceiptRule(DeclaredType):
    name = "aws.ses_receipt_rule"
    doc = "What SES does with email for some recipients."
    given = "aws.ses_receipt_rule_set"
    example = """\
orders:
  type: aws.ses_receipt_rule
  key: {rule_set_name: "${{ resources.inbound.name }}", name: orders}
  properties:
    enabled: true
    recipients: [orders@shop.example]
    add_header_action: [{position: 1, header_name: X-Desk, header_value: orders}]
    stop_action: [{position: 2}]
"""
    notes = """\
Actions of all kinds are numbered together by `position`, from 1. A kind that config leaves out is kept, after them.
A rule without `after` starts as the first, and then stays where it is. Give no two rules the same `after`.

SES tries an action when it is set, so put the bucket's policy or the function's permission in `depends_on`.
"""
    key = {
        "rule_set_name": keyed("RuleSetName", "The rule set.", parent="aws.ses_receipt_rule_set"),
        "name": keyed("Name", "The rule's name.", pattern=r"^[\w.-]{1,64}$"),
    }
    properties = {
        "enabled": member("Enabled", "Whether it applies.", default=False, always=True),
        "recipients": member("Recipients", "Addresses and domains. Empty is every verified domain.", default=[]),
        "scan_enabled": member("ScanEnabled", "Whether to scan for spam and viruses.", default=False, always=True),
        "tls_policy": member("TlsPolicy", "Whether mail must come over TLS.", default="Optional"),
        "after": member("After", "The rule just before it.", open_ended=True),
        **_ACTIONS,
    }
    outputs = {"arn": arn("ses:receipt-rule-set/{rule_set_name}:receipt-rule/{name}")}
    plain = "recipients after *_action"
    permissions = Permissions(write=("iam:PassRole",))

    service = "ses"
    target = {"RuleName": "{name}"}
    finds = Read("DescribeReceiptRuleSet", "Rules")
    creates = Create("CreateReceiptRule", within="Rule", taken="AlreadyExists", After="{after}")
    updates = [Put(Call("UpdateReceiptRule", within="Rule")), Patch("SetReceiptRulePosition", "after")]
    deletes = Call("DeleteReceiptRule")
    data = [Nothing()]
    terraform = InTerraform(id="{name}")
    absent = ("RuleSetDoesNotExist",)
    # A new policy or role takes a moment to let SES in.
    passing = dict.fromkeys(
        [
            "InvalidS3Configuration",
            "InvalidLambdaFunction",
            "InvalidSnsTopic",
            "InvalidParameterValue:Could not assume",
        ],
        1,
    )

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        lists = {name: properties[name] for name in _ACTIONS if properties.get(name)}
        if all(isinstance(each, list) and all(isinstance(item, dict) for item in each) for each in lists.values()):
            positions = [item["position"] for each in lists.values() for item in each]
            if is_known(positions) and sorted(positions) != list(range(1, len(positions) + 1)):
                yield next(iter(lists)), f"the positions of a rule's actions must be 1 to {len(positions)}, each once"

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        def rule(name: Any) -> list[str]:
            parts = [key.get("rule_set_name"), name]
            return [f"receipt rule {parts}"] if all(isinstance(each, str) for each in parts) else []

        return Links(rule(key.get("name")), rule(properties.get("after")))

    def items_for(self, read: Read, request: Values, unless: Sequence[str] | None = None) -> Iterator[Any]:
        """Only their order says which rule comes after which."""
        before = None
        for rule in super().items_for(read, request, unless):
            yield rule | {"After": before}
            before = rule["Name"]

    def tidied(self, document: Reply) -> Reply:
        numbered = list(enumerate(document.get("Actions", ()), 1))
        kinds = (spec.path for spec in _ACTIONS.values())
        return document | {
            kind: [each[kind] | {"Position": n} for n, each in numbered if kind in each] for kind in kinds
        }

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        last = sum(len(desired.properties.get(name) or ()) for name in _ACTIONS)
        others = {
            name: [each | {"position": last + each["position"]} for each in live.properties.get(name) or ()]
            for name in _ACTIONS.keys() - desired.properties.keys()
        }
        super().change(replace(described(live), properties={**live.properties, **others}), desired, changes)

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if operation not in ("CreateReceiptRule", "UpdateReceiptRule"):
            return request
        actions = [(spec.path, each) for name, spec in _ACTIONS.items() for each in spec.to_api(facts.get(name) or [])]
        actions.sort(key=lambda action: action[1].pop("Position"))
        rule = {name: value for name, value in request["Rule"].items() if not name.endswith("Action")}
        return request | {"Rule": rule | {"Actions": [{kind: each} for kind, each in actions]}}
