from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from gitstate.sdk import Desired, Field, Live, Output, Permissions, Query, Values, holds_nothing
from gitstate_aws import policy
from gitstate_aws.attributes import Attributes
from gitstate_aws.client import Reply
from gitstate_aws.fields import TEXT, allow, flag, one_of, record, text
from gitstate_aws.listed import ListedResource
from gitstate_aws.resource import Problems

_PROTOCOLS = ("sqs", "lambda", "firehose", "application", "sms", "email", "email-json", "http", "https")
_LOGIN = re.compile(r"^(https?://)([^/:?]*)(?::[^/?]*)?@")
_USER, _PASSWORD = "basic_auth_username", "basic_auth_password"


def _unless_empty(value: Any) -> Values | None:
    return policy.parse(value) or None


def _endpoint(value: str) -> str:
    if _LOGIN.match(value):
        raise ValueError(f"a key is no place for credentials: move them to `{_USER}` and `{_PASSWORD}`")
    return value


_ATTRIBUTES = Attributes(
    raw_message_delivery=("RawMessageDelivery", flag("Whether messages come without SNS's envelope.", default=False)),
    filter_policy=(
        "FilterPolicy",
        Field(policy.SCHEMA, "Which messages it gets. A mapping or JSON text.", default=None, normalize=_unless_empty),
    ),
    filter_policy_scope=(
        "FilterPolicyScope",
        Field(one_of("MessageAttributes", "MessageBody"), "What the filter looks at.", default="MessageAttributes"),
    ),
    redrive_policy=(
        "RedrivePolicy",
        Field(
            {**record("deadLetterTargetArn", deadLetterTargetArn=TEXT), **policy.SCHEMA},
            "The queue for what can't be delivered. A mapping or JSON text.",
            default=None,
            normalize=policy.parse,
        ),
    ),
    subscription_role_arn=("SubscriptionRoleArn", text("For `firehose`: the role that writes to it.", "^arn:.+$")),
)


class Subscription(ListedResource):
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
        "topic_arn": text("The topic.", r"^arn:[a-z-]+:sns:[a-z0-9-]+:\d{12}:[\w.-]+$", required=True),
        "protocol": Field(one_of(*_PROTOCOLS), "How messages are delivered.", required=True),
        "endpoint": text("An ARN, a URL, an email address or a number.", r"^\S+$", required=True, normalize=_endpoint),
    }
    parent_fields = {"topic_arn": "aws.sns_topic"}
    properties = {
        **_ATTRIBUTES.fields,
        _USER: text("For `https`: the user name that SNS logs in with.", r"^[\w.~-]+$", immutable=True),
        _PASSWORD: text("Its password.", "^.+$", sensitive=True, create_only=True),
    }
    outputs = {"arn": Output("The subscription's ARN, once it is confirmed.", identifies=True)}
    permissions = allow(
        "sns",
        read="ListSubscriptionsByTopic GetSubscriptionAttributes",
        write="Subscribe Unsubscribe SetSubscriptionAttributes",
        scan="ListTopics",
        also=Permissions(write=("iam:PassRole",)),
    )
    create_overwrites = True
    contents = holds_nothing

    service = "sns"
    absent = ("NotFound",)
    any_account = True

    def parents(self) -> Iterable[str]:
        return [item["TopicArn"] for item in self.api.items("ListTopics", "Topics")]

    def children(self, parent: str) -> Iterable[tuple[Values, Reply]]:
        items = self.api.items("ListSubscriptionsByTopic", "Subscriptions", unless=self.absent, TopicArn=parent)
        # In place of an ARN, a listing may say "PendingConfirmation" or "Deleted". Of two for one key, the last counts.
        for item in sorted(items, key=lambda item: item["SubscriptionArn"].startswith("arn:")):
            if item["SubscriptionArn"] != "Deleted":
                yield {"protocol": item["Protocol"], "endpoint": _LOGIN.sub(r"\1", item["Endpoint"])}, item

    def can_declare(self, item: Reply) -> bool:
        """Only its owner may read a subscription's attributes."""
        return item.get("Owner") in (None, "", self.connection.account_id)

    def parse(self, query: Query, item: Reply) -> Live:
        login, id = _LOGIN.match(item["Endpoint"]), self.identity(query.key)
        if not (arn := item["SubscriptionArn"]).startswith("arn:"):
            why = "awaits confirmation, and SNS can only let it expire, within two days"
            return Live(id, None, outputs={"arn": None}, withheld=frozenset(self.properties), lingers=why)
        properties = {_USER: login and login[2]}
        if query.wanted & _ATTRIBUTES.fields.keys():
            attributes = self.api.read("GetSubscriptionAttributes", SubscriptionArn=arn)["Attributes"]
            properties |= self.canonical(_ATTRIBUTES.parse(attributes))
            if not properties["filter_policy"]:  # SNS keeps the scope of a filter that is gone
                properties |= self.defaults("filter_policy_scope")
        return Live(id, None, properties, {"arn": arn})

    def create(self, desired: Desired) -> Live:
        key, wanted = desired.key, self.canonical(desired.properties)
        endpoint = key["endpoint"]
        if _USER in wanted:
            endpoint = endpoint.replace("://", f"://{wanted[_USER]}:{quote(wanted.pop(_PASSWORD), safe='')}@", 1)
        # Some protocols refuse an attribute even at its default.
        attributes = _ATTRIBUTES.render(
            {n: value for n, value in wanted.items() if value != self.properties[n].default}
        )
        arn = self.api.write(
            "Subscribe",
            taken=["InvalidParameter:already exists"],
            TopicArn=key["topic_arn"],
            Protocol=key["protocol"],
            Endpoint=endpoint,
            Attributes=attributes or None,
        )["SubscriptionArn"]
        return Live(
            self.identity(key), None, self.defaults() | wanted, {"arn": arn if arn.startswith("arn:") else None}
        )

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        after = {**live.properties, **self.canonical(changes)}
        attributes = _ATTRIBUTES.render({name: after[name] for name in changes})
        rescoped = attributes.pop("FilterPolicyScope", None) or not live.properties["filter_policy"]
        if "FilterPolicy" in attributes:
            attributes["FilterPolicy"] = attributes["FilterPolicy"] or "{}"
        if rescoped and after["filter_policy"]:
            # Only a filter on the body may be nested, so that scope is set before the filter and left after it.
            scope = {"FilterPolicyScope": after["filter_policy_scope"]}
            attributes = scope | attributes if after["filter_policy_scope"] == "MessageBody" else attributes | scope
        for name, value in attributes.items():
            where = {"SubscriptionArn": live.outputs["arn"], "AttributeName": name}
            self.api.write("SetSubscriptionAttributes", AttributeValue=value or None, **where)

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("Unsubscribe", SubscriptionArn=live.outputs["arn"])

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
