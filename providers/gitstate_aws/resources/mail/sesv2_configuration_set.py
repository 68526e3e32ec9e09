from __future__ import annotations

from typing import Any

from gitstate.sdk import Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    InTerraform,
    Nested,
    Parts,
    Patch,
    Read,
    TagCalls,
    arn,
    keyed,
    member,
)

_KINDS = ("Delivery", "Reputation", "Sending", "Suppression", "Tracking", "Vdm")
_NOT_OFFERED = ("SharedPoolDeliveryMode", "SuppressionScope", "ValidationOptions")


def _options(kind: str, doc: str, default: Values | None = None) -> Any:
    return member(f"{kind}Options", doc, default=default, exact=True, always=default is not None)


class ConfigurationSet(DeclaredType):
    name = "aws.sesv2_configuration_set"
    doc = "Settings for the mail that SES sends under this name."
    example = """\
mail_settings:
  type: aws.sesv2_configuration_set
  key: {name: shop}
  properties:
    delivery_options: {tls_policy: REQUIRE}
"""
    key = {"name": keyed("ConfigurationSetName", "The name.", pattern="^[A-Za-z0-9_-]{1,64}$")}
    properties = {
        "delivery_options": _options("Delivery", "How mail is sent.", {"tls_policy": "OPTIONAL"}),
        "reputation_options": _options(
            "Reputation", "Whether CloudWatch gets its bounce rates.", {"reputation_metrics_enabled": False}
        ),
        "sending_options": _options("Sending", "Whether mail is sent at all.", {"sending_enabled": True}),
        "suppression_options": _options("Suppression", "What stops mail to an address. Without it, as in the account."),
        "tracking_options": _options("Tracking", "Your own domain for the links that count opens and clicks."),
        "vdm_options": _options("Vdm", "Virtual Deliverability Manager's settings. Without it, the account's."),
    }
    nested = {
        "TlsPolicy": Nested(default="OPTIONAL"),
        "ReputationMetricsEnabled": Nested(default=False),
        "SendingEnabled": Nested(default=True),
        "SuppressedReasons": Nested(required=True),
        "CustomRedirectDomain": Nested(required=True),
        "HttpsPolicy": Nested(default="OPTIONAL"),
        **dict.fromkeys((*_NOT_OFFERED, "LastFreshStart", "MessageThreading"), Nested(omit=True)),
    }
    outputs = {"arn": arn("ses:configuration-set/{name}")}
    plain = "tracking_options"

    service = "sesv2"
    iam_prefix = "ses"
    finds = Read("GetConfigurationSet")
    scans = Read("ListConfigurationSets", "ConfigurationSets[].{ConfigurationSetName: @}")
    creates = Create("CreateConfigurationSet", taken="AlreadyExistsException")
    updates = [Patch(f"PutConfigurationSet{kind}Options", f"{kind.lower()}_options") for kind in _KINDS]
    deletes = Call("DeleteConfigurationSet")
    tag_calls = TagCalls("TagResource", "UntagResource", ResourceArn="{arn}")
    data = [
        Parts(
            "event destinations",
            Read("GetConfigurationSetEventDestinations", "EventDestinations[].Name"),
            "the event destination {item}",
        )
    ]
    terraform = InTerraform(key={"name": "configuration_set_name"})
    absent = ("NotFoundException",)
    passing = {"ConcurrentModificationException": 1}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        """But for one, the updates take a record's members by themselves, and clear those that they aren't given."""
        name = operation.removeprefix("PutConfigurationSet")
        if name in (operation, "VdmOptions"):
            return {each: value for each, value in request.items() if value != {}}
        kept = {each: value for each, value in facts.get(name, {}).items() if each in _NOT_OFFERED}
        return {"ConfigurationSetName": request["ConfigurationSetName"], **kept, **request[name]}
