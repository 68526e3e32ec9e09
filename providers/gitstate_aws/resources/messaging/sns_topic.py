from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from gitstate.sdk import Desired, Live, Query, Values
from gitstate_aws import additions, policy, tags
from gitstate_aws.declared import (
    JSON,
    POLICY,
    Call,
    Converted,
    Create,
    Data,
    DeclaredType,
    OneByOne,
    Read,
    Sighting,
    TagCalls,
    composed,
    keyed,
)
from gitstate_aws.fields import BOOLEAN, TEXT, allow, matching, number, one_of, present
from gitstate_aws.resource import Problems
from gitstate_aws.resources.messaging.sns_topic_subscription import Subscription
from gitstate_aws.resources.messaging.sqs_and_sns import attribute, fifo_conflicts

_OWNER_ACTIONS = (
    "GetTopicAttributes SetTopicAttributes AddPermission RemovePermission DeleteTopic Subscribe"
    " ListSubscriptionsByTopic Publish"
)
_OLDER_ACTIONS = ((), ("Receive",))  # what a default policy may allow besides, by the topic's age

_RETRY_DEFAULTS = {
    "numNoDelayRetries": 0,
    "numMinDelayRetries": 0,
    "numMaxDelayRetries": 0,
    "backoffFunction": "linear",
}
_DEFAULT_REQUEST = {"headerContentType": "text/plain; charset=UTF-8"}


def _delivery_policy(value: Any) -> Values:
    """SNS may spell out the defaults of what it was not given."""
    document = policy.parse(value)
    if not isinstance(document.get("http"), dict):
        return document
    http = {"disableSubscriptionOverrides": False} | present(document["http"])
    if isinstance(retries := http.get("defaultHealthyRetryPolicy"), dict):
        http["defaultHealthyRetryPolicy"] = _RETRY_DEFAULTS | present(retries)
    if http.get("defaultRequestPolicy") == _DEFAULT_REQUEST:
        del http["defaultRequestPolicy"]
    return document | {"http": http}


def _default_policy(arn: str, *more: str) -> Values:
    statement = {
        "Sid": "__default_statement_ID",
        "Effect": "Allow",
        "Principal": {"AWS": "*"},
        "Action": [f"SNS:{action}" for action in (*_OWNER_ACTIONS.split(), *more)],
        "Resource": arn,
        "Condition": {"StringEquals": {"AWS:SourceOwner": arn.split(":")[4]}},
    }
    return {"Version": "2008-10-17", "Id": "__default_policy_ID", "Statement": [statement]}


_DELIVERY = Converted(policy.SCHEMA, lambda value: JSON.to_api(_delivery_policy(value)), json.loads, _delivery_policy)


class Topic(DeclaredType):
    name = "aws.sns_topic"
    doc = "A topic that passes each message to its subscribers. Its `id` is its ARN."
    example = """\
alerts:
  type: aws.sns_topic
  key: {name: shop-alerts}
  properties: {display_name: Shop alerts}
"""
    notes = """\
A topic always has a policy: dropping `policy` restores the one that admits only the topic's own account.
In a `delivery_policy`, a setting that is left out equals its default.

moto does not return `signature_version` or `tracing_config`, so they are tested only with botocore's Stubber.
"""
    key = {
        "name": keyed(
            "Name",
            "The name; a FIFO topic's ends in `.fifo`.",
            pattern=r"^([a-zA-Z0-9_-]{1,256}|[a-zA-Z0-9_-]{1,251}\.fifo)$",
        )
    }
    properties = {
        "display_name": attribute(
            "DisplayName", {**TEXT, "maxLength": 100}, "The sender's name in email and SMS.", default=""
        ),
        "policy": attribute(
            "Policy",
            POLICY,
            "Who may use the topic; by default, its own account. A mapping or JSON text.",
            default=None,
        ),
        "delivery_policy": attribute(
            "DeliveryPolicy", _DELIVERY, "How HTTP deliveries are retried. A mapping or JSON text.", default=None
        ),
        "kms_master_key_id": attribute(
            "KmsMasterKeyId", matching("^.+$"), "A KMS key to encrypt messages with.", default=None
        ),
        "fifo_topic": attribute(
            "FifoTopic", BOOLEAN, "Whether order is kept. The name decides it.", default=False, immutable=True
        ),
        "content_based_deduplication": attribute(
            "ContentBasedDeduplication", BOOLEAN, "FIFO: whether equal bodies are duplicates.", default=False
        ),
        "signature_version": attribute(
            "SignatureVersion", number(1, 2), "1 signs messages with SHA-1, and 2 with SHA-256.", default=1
        ),
        "tracing_config": attribute(
            "TracingConfig", one_of("PassThrough", "Active"), "X-Ray tracing.", default="PassThrough"
        ),
    }
    outputs = {"arn": composed("{id}", "The topic's ARN.", identifies=True)}
    permissions = allow("sns", read="ListSubscriptionsByTopic", scan="ListTopics")
    plain = "delivery_policy"
    create_overwrites = True

    service = "sns"
    id = "arn:{partition}:sns:{region}:{account}:{name}"
    target = {"TopicArn": "{id}", "ResourceArn": "{id}"}
    # Tags can outlive their topic for a while, so only the attributes show that it exists.
    finds = Read("GetTopicAttributes", TopicArn="{id}")
    creates = Create("CreateTopic", taken="InvalidParameter:already exists")
    updates = [OneByOne(Call("SetTopicAttributes", AttributeName="{attribute}", AttributeValue="{value}"))]
    deletes = Call("DeleteTopic")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource")
    fresh_tags = DeclaredType.read_tags
    data = [
        Data("confirmed subscriptions that the run doesn't delete"),
        Data("policy statements that no commit declared"),
    ]
    absent = ("NotFound", "ResourceNotFound")
    passing = {"InvalidParameter:PrincipalNotFound": 1, "ConcurrentAccess": 1, "StaleTag": 2}

    def scan(self) -> Iterable[Query]:
        return [Query({"name": each["TopicArn"].rpartition(":")[2]}) for each in self.api.items("ListTopics", "Topics")]

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        """Where no attribute is wanted, one listing shows that many topics exist."""
        arns = [None if q.wanted - {"tags"} else self.predict(q.key)["arn"] for q in queries]
        listed = self.api.spot(
            set(filter(None, arns)), "ListTopics", lambda page: (each["TopicArn"] for each in page.get("Topics", ()))
        )

        def marked(query: Query, arn: str | None) -> list[Live]:
            # A listing may still show a topic that is gone, so any doubt is left to the usual read.
            reply = self.api.get("ListTagsForResource", ResourceArn=arn) if arn in listed else {}
            tagged = tags.from_pairs(reply.get("Tags"))
            return [self.described(Sighting({}, query.key), tagged, {})] if tags.OWNER in tagged else []

        found = self.connection.runtime.map(lambda pair: marked(*pair), zip(queries, arns, strict=True))
        rest = iter(super().find([query for query, lives in zip(queries, found, strict=True) if not lives]))
        return [lives or next(rest) for lives in found]

    def create(self, desired: Desired) -> Live:
        wanted = {**desired.properties, "fifo_topic": desired.key["name"].endswith(".fifo")}
        # A standard topic refuses FIFO attributes even when they are false.
        sent = {name: value for name, value in present(wanted).items() if value is not False}
        live = super().create(replace(desired, properties=sent))
        return replace(live, properties={**live.properties, "policy": wanted.get("policy", _default_policy(live.id))})

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if "policy" in changes and changes["policy"] is None:
            changes = {**changes, "policy": _default_policy(live.id)}
        super().change(live, desired, changes)

    def parts(self, live: Live) -> dict[str, str]:
        # A URL can have a token in it, so only its host is shown.
        endpoints = Subscription(self.connection).confirmed(live.id)
        parts = {id: f"the subscription of {urlsplit(each).netloc or each}" for id, each in endpoints.items()}
        attributes = self.api.get("GetTopicAttributes", TopicArn=live.id).get("Attributes", {})
        born = [{"policy": _default_policy(live.id, *more)} for more in _OLDER_ACTIONS]
        return parts | additions.in_policy(replace(live, declared=[*live.declared, *born]), attributes.get("Policy"))

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        document = policy.normalize(properties.get("policy") or {})
        for statement in document["Statement"][:1]:
            arn = str(statement.get("Resource"))
            defaults = (_default_policy(arn, *more) for more in _OLDER_ACTIONS)
            if arn.split(":")[5:] == [key["name"]] and document in map(policy.normalize, defaults):
                return {**properties, "policy": None}
        return properties

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        return fifo_conflicts(key.get("name"), properties, "fifo_topic", "content_based_deduplication")
