from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from gitstate.sdk import Desired, Live, Query, State, Values
from gitstate_aws import policy
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    JSON,
    Call,
    Converted,
    Create,
    DeclaredType,
    Nothing,
    Read,
    Scalar,
    Sighting,
    arn,
    keyed,
)
from gitstate_aws.declared.members import Member, members_of
from gitstate_aws.fields import BOOLEAN, TEXT, allow, matching, one_of, record, text
from gitstate_aws.resource import Problems
from gitstate_aws.resources.messaging.sqs_and_sns import attribute

_PROTOCOLS = ("sqs", "lambda", "firehose", "application", "sms", "email", "email-json", "http", "https")
_LOGIN = re.compile(r"^(https?://)([^/:?]*)(?::[^/?]*)?@")
_USER, _PASSWORD = "basic_auth_username", "basic_auth_password"


def _unless_empty(value: Any) -> Values | None:
    return policy.parse(value) or None


def _endpoint(value: str) -> str:
    if _LOGIN.match(value):
        raise ValueError(f"a key is no place for credentials: move them to `{_USER}` and `{_PASSWORD}`")
    return value


def _with_login(facts: Values) -> Any:
    login = f"{facts[_USER]}:{quote(facts[_PASSWORD], safe='')}@" if _USER in facts else ""
    return facts["endpoint"].replace("://", f"://{login}", 1)


def _is_confirmed(item: Reply) -> bool:
    """In place of an ARN, SNS may say "PendingConfirmation" or "Deleted"."""
    return bool(item["SubscriptionArn"].startswith("arn:"))


_FILTER = Converted(policy.SCHEMA, JSON.to_api, _unless_empty, _unless_empty)
_ATTRIBUTES = {
    "raw_message_delivery": attribute(
        "RawMessageDelivery", BOOLEAN, "Whether messages come without SNS's envelope.", default=False
    ),
    "filter_policy": attribute(
        "FilterPolicy", _FILTER, "Which messages it gets. A mapping or JSON text.", default=None
    ),
    "filter_policy_scope": attribute(
        "FilterPolicyScope",
        one_of("MessageAttributes", "MessageBody"),
        "What the filter looks at.",
        default="MessageAttributes",
    ),
    "redrive_policy": attribute(
        "RedrivePolicy",
        JSON,
        "The queue for what can't be delivered. A mapping or JSON text.",
        schema={**record("deadLetterTargetArn", deadLetterTargetArn=TEXT), **policy.SCHEMA},
        default=None,
    ),
    "subscription_role_arn": attribute(
        "SubscriptionRoleArn", matching("^arn:.+$"), "For `firehose`: the role that writes to it."
    ),
}


class Subscription(DeclaredType):
    name = "aws.sns_topic_subscription"
    doc = "Sends a topic's messages to one endpoint."
    example = """\
alerts:
  type: aws.sns_topic
  key: {name: shop-alerts}
alerts_by_email:
  type: aws.sns_topic_subscription
  key:
    topic_arn: ${{ resources.alerts.arn }}
    protocol: email
    endpoint: oncall@example.com
"""
    notes = """\
An email address, a URL or another account's queue must confirm its subscription, and gitstate doesn't wait for that.
Until then it has no `arn`, and SNS neither shows nor changes its properties, so the first run after it is confirmed
brings them up to date. Nor can SNS delete it, so runs warn and leave it until it expires, after two days. If it is
confirmed before that and the topic is ours, the next run deletes it. While it is declared, a request that expired, or a
subscription that its reader cancelled, is made again.

The endpoint is part of the key, so it is in git and in every plan. A URL's login goes in `basic_auth_username` and
`basic_auth_password`. To change the password, change the user name too, or the endpoint.

The provider must be for the topic's region, and its credentials must be allowed to list the topic's subscriptions.
`discover` leaves out those that another account owns. moto confirms every subscription at once, so the tests' own layer
plays the wait.
"""
    key = {
        "topic_arn": keyed(
            "TopicArn",
            "The topic.",
            pattern=r"^arn:[a-z-]+:sns:[a-z0-9-]+:\d{12}:[\w.-]+$",
            parent="aws.sns_topic",
            within=False,
        ),
        "protocol": keyed("Protocol", "How messages are delivered.", schema=one_of(*_PROTOCOLS)),
        "endpoint": keyed(
            "Endpoint",
            "An ARN, a URL, an email address or a number.",
            shape=Scalar(matching(r"^\S+$"), spell=lambda url: _LOGIN.sub(r"\1", url)),
            normalize=_endpoint,
        ),
    }
    properties = {
        **_ATTRIBUTES,
        _USER: text("For `https`: the user name that SNS logs in with.", r"^[\w.~-]+$", immutable=True),
        _PASSWORD: text("Its password.", "^.+$", sensitive=True, create_only=True),
    }
    outputs = {"arn": arn("Arn", "The subscription's ARN, once it is confirmed.")}
    permissions = allow(
        "sns", write="SetSubscriptionAttributes", scan="ListTopics", also=allow("iam", write="PassRole")
    )
    plain = "filter_policy redrive_policy"
    create_overwrites = True

    service = "sns"
    target = {"SubscriptionArn": "{SubscriptionArn}"}
    finds = Read("ListSubscriptionsByTopic", "Subscriptions[?SubscriptionArn != 'Deleted']")
    details = [Read("GetSubscriptionAttributes", only=" ".join(_ATTRIBUTES))]
    creates = Create("Subscribe", "", taken="InvalidParameter:already exists", Endpoint=_with_login)
    deletes = Call("Unsubscribe")
    data = [Nothing()]
    absent = ("NotFound",)
    any_account = True

    def parents(self, spec: Member) -> list[Any]:
        return [item["TopicArn"] for item in self.api.items("ListTopics", "Topics")]

    def sightings(self, queries: Sequence[Query]) -> Iterable[Sighting]:
        """Of two for one key, the last counts."""
        return sorted(super().sightings(queries), key=lambda each: _is_confirmed(each.document))

    def confirmed(self, topic: str) -> dict[str, str]:
        """The endpoints of a topic, by their subscriptions' ids."""
        key = {"topic_arn": topic}
        lives = (
            self.described(Sighting(each, key), {}, {}) for each in self.items(self.finds, key) if _is_confirmed(each)
        )
        return {live.id: live.key["endpoint"] for live in lives}

    def is_built_in(self, document: Reply) -> bool:
        """Only its owner may read a subscription's attributes."""
        return document.get("Owner") not in (None, "", self.connection.account_id)

    def tidied(self, document: Reply) -> Reply:
        attributes = dict(document.get("Attributes", {}))
        if not _FILTER.read(attributes.get("FilterPolicy")):  # SNS keeps the scope of a filter that is gone
            attributes.pop("FilterPolicyScope", None)
        return document | {
            "Attributes": attributes,
            "Arn": document["SubscriptionArn"] if _is_confirmed(document) else None,
        }

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        if not _is_confirmed(sighting.document):
            why = "awaits confirmation, and SNS can only let it expire, within two days"
            return replace(self.described(sighting, {}, {}), withheld=frozenset(self.properties), lingers=why)
        live, login = super().parse(sighting, wanted), _LOGIN.match(sighting.document["Endpoint"])
        return live and replace(live, properties={**live.properties, _USER: login and login[2]})

    def create(self, desired: Desired) -> Live:
        # Some protocols refuse an attribute even at its default.
        wanted = {n: v for n, v in self.canonical(desired.properties).items() if v != self.properties[n].default}
        live = super().create(replace(desired, properties=wanted))
        return replace(live, properties={**live.properties, _USER: wanted.get(_USER)}, state=State.READY)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        after = {**live.properties, **self.canonical(changes)}
        attributes = {
            spec.path.removeprefix("Attributes."): spec.to_api(after[name])
            for name, spec in members_of(self.properties).items()
            if name in changes
        }
        rescoped = attributes.pop("FilterPolicyScope", None) or not live.properties["filter_policy"]
        if "FilterPolicy" in attributes:
            attributes["FilterPolicy"] = attributes["FilterPolicy"] or "{}"
        if rescoped and after["filter_policy"]:
            # Only a filter on the body may be nested, so that scope is set before the filter and left after it.
            scope = {"FilterPolicyScope": after["filter_policy_scope"]}
            attributes = scope | attributes if after["filter_policy_scope"] == "MessageBody" else attributes | scope
        for name, value in attributes.items():
            self.send("SetSubscriptionAttributes", self.facts(live), {"AttributeName": name, "AttributeValue": value})

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        protocol = key.get("protocol")
        for one, other in ((_USER, _PASSWORD), (_PASSWORD, _USER)):
            if one in properties and (other not in properties or protocol != "https"):
                yield one, f"`{one}` needs `{other}` and the protocol `https`"
        if properties.get("raw_message_delivery") is True and protocol not in ("sqs", "firehose", "http", "https"):
            yield "raw_message_delivery", f"the protocol `{protocol}` has no `raw_message_delivery`"
        if properties.get("filter_policy_scope") == "MessageBody" and not properties.get("filter_policy"):
            yield "filter_policy_scope", "`filter_policy_scope` needs a `filter_policy`"
        if (protocol == "firehose") != ("subscription_role_arn" in properties):
            yield "subscription_role_arn", "the protocol `firehose`, and no other, needs `subscription_role_arn`"

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {name: value for name, value in properties.items() if name != _USER}
