from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from gitstate.sdk import Desired, Field, Live, Output, Query, Values, holds_nothing
from gitstate_aws import additions, policy, tags
from gitstate_aws.attributes import Attributes, fifo_conflicts
from gitstate_aws.fields import TEXT, allow, flag, integer, one_of, present, text
from gitstate_aws.resource import NamedResource, Problems
from gitstate_aws.resources.messaging.sns_topic_subscription import Subscription
from gitstate_aws.tags import Tagging, Tags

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


_ATTRIBUTES = Attributes(
    display_name=("DisplayName", Field({**TEXT, "maxLength": 100}, "The sender's name in email and SMS.", default="")),
    policy=("Policy", policy.field("Who may use the topic; by default, its own account.", default=None)),
    delivery_policy=(
        "DeliveryPolicy",
        Field(
            policy.SCHEMA,
            "How HTTP deliveries are retried. A mapping or JSON text.",
            default=None,
            normalize=_delivery_policy,
        ),
    ),
    kms_master_key_id=("KmsMasterKeyId", text("A KMS key to encrypt messages with.", "^.+$", default=None)),
    fifo_topic=("FifoTopic", flag("Whether order is kept. The name decides it.", default=False, immutable=True)),
    content_based_deduplication=(
        "ContentBasedDeduplication",
        flag("FIFO: whether equal bodies are duplicates.", default=False),
    ),
    signature_version=(
        "SignatureVersion",
        integer("1 signs messages with SHA-1, and 2 with SHA-256.", 1, 2, default=1),
    ),
    tracing_config=("TracingConfig", Field(one_of("PassThrough", "Active"), "X-Ray tracing.", default="PassThrough")),
)


class Topic(NamedResource):
    name = "aws.sns_topic"
    doc = "A topic that passes each message to its subscribers. Its `id` is its ARN."
    example = """\
alerts:
  type: aws.sns_topic
  key: {name: shop-alerts}
  properties: {display_name: Shop alerts}
"""
    notes = """\
A topic is deleted only with `deletion: force` while it has a confirmed subscription that the run doesn't delete, or a
statement in its policy that no commit declared.

A topic always has a policy: dropping `policy` restores the one that admits only the topic's own account.
In a `delivery_policy`, a setting that is left out equals its default.

moto does not return `signature_version` or `tracing_config`, so they are tested only with botocore's Stubber.
"""
    key = {
        "name": text(
            "The name; a FIFO topic's ends in `.fifo`.",
            r"^([a-zA-Z0-9_-]{1,256}|[a-zA-Z0-9_-]{1,251}\.fifo)$",
            required=True,
        )
    }
    properties = {**_ATTRIBUTES.fields, "tags": tags.PROPERTY}
    outputs = {"arn": Output("The topic's ARN.", identifies=True, from_key=True)}
    permissions = allow(
        "sns",
        read="GetTopicAttributes ListTagsForResource ListSubscriptionsByTopic",
        write="CreateTopic DeleteTopic SetTopicAttributes TagResource UntagResource",
        scan="ListTopics",
    )
    create_overwrites = True
    contents = holds_nothing

    service = "sns"
    tagging = Tagging("TagResource", "UntagResource", "ResourceArn")
    absent = ("NotFound", "ResourceNotFound")
    passing = {"InvalidParameter:PrincipalNotFound": 1, "ConcurrentAccess": 1, "StaleTag": 2}

    def predict(self, key: Values) -> Values:
        return dict.fromkeys(("id", "arn"), self.connection.arn("sns", key["name"]))

    def scan(self) -> Iterable[Query]:
        return [Query({"name": each["TopicArn"].rpartition(":")[2]}) for each in self.api.items("ListTopics", "Topics")]

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        """Where no attribute is wanted, one listing shows that many topics exist."""
        arns = [None if q.wanted - {"tags"} else self.predict(q.key)["arn"] for q in queries]
        listed = self.api.spot(
            set(filter(None, arns)), "ListTopics", lambda page: (each["TopicArn"] for each in page.get("Topics", ()))
        )

        def one(query: Query, arn: str | None) -> list[Live]:
            # A listing may still show a topic that is gone, so any doubt is left to the usual read.
            if arn in listed and tags.OWNER in (tagged := self._tags(arn, unless=self.absent)):
                return [self.live(arn, tagged, {}, self.predict(query.key))]
            live = self.steadily(self.read, query)
            return [live] if live else []

        return self.connection.runtime.map(lambda pair: one(*pair), zip(queries, arns, strict=True))

    def read(self, query: Query) -> Live | None:
        known = self.predict(query.key)
        # Tags can outlive their topic for a while, so only the attributes show that it exists.
        reply = self.api.get("GetTopicAttributes", TopicArn=known["arn"])
        if not reply:
            return None
        return self.live(known["id"], self._tags(known["arn"]), _ATTRIBUTES.parse(reply["Attributes"]), known)

    def fresh_tags(self, live: Live) -> Tags:
        return self._tags(live.id)

    def _tags(self, arn: str, unless: Sequence[str] = ()) -> dict[str, str]:
        return tags.from_pairs(self.api.read("ListTagsForResource", unless=unless, ResourceArn=arn).get("Tags"))

    def create(self, desired: Desired) -> Live:
        name, tagged = desired.key["name"], tags.at_creation(desired)
        wanted = {**desired.properties, "fifo_topic": name.endswith(".fifo")}
        # A standard topic refuses FIFO attributes even when they are false.
        attributes = _ATTRIBUTES.render({each: value for each, value in present(wanted).items() if value is not False})
        taken = ["InvalidParameter:already exists"]
        self.api.write("CreateTopic", taken=taken, Name=name, Attributes=attributes or None, Tags=tags.to_pairs(tagged))
        known = self.predict(desired.key)
        properties = self.defaults() | {"policy": _default_policy(known["arn"])} | wanted
        return self.live(known["id"], tagged, properties, known)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if "policy" in changes and changes["policy"] is None:
            changes = {**changes, "policy": _default_policy(live.id)}
        for name, value in _ATTRIBUTES.render(changes).items():
            self.api.write("SetTopicAttributes", TopicArn=live.id, AttributeName=name, AttributeValue=value)

    def parts(self, live: Live) -> dict[str, str]:
        subscriptions = Subscription(self.connection)
        confirmed = (key for key, item in subscriptions.children(live.id) if item["SubscriptionArn"].startswith("arn:"))
        # A URL can have a token in it, so only its host is shown.
        parts = {
            subscriptions.identity({"topic_arn": live.id, **key}): "the subscription of "
            + (urlsplit(key["endpoint"]).netloc or key["endpoint"])
            for key in confirmed
        }
        attributes = self.api.get("GetTopicAttributes", TopicArn=live.id).get("Attributes", {})
        born = [{"policy": _default_policy(live.id, *more)} for more in _OLDER_ACTIONS]
        return parts | additions.in_policy(replace(live, declared=[*live.declared, *born]), attributes.get("Policy"))

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteTopic", TopicArn=live.id)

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
