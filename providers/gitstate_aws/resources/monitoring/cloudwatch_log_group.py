from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitstate.sdk import Desired, Field, Live, Output, Permissions, Query, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.fields import allow, flag, one_of, text
from gitstate_aws.resource import AwsResource, Problems
from gitstate_aws.tags import Tags

_MOST_NAMES = 50  # in one DescribeLogGroups
_DAYS = [0, 1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]


class LogGroup(AwsResource):
    name = "aws.cloudwatch_log_group"
    doc = "A group of log streams. Its `id` is its name."
    example = """\
logs:
  type: aws.cloudwatch_log_group
  key: {name: /shop/api}
  properties: {retention_in_days: 30}
"""
    notes = """\
Deleting a group that has a log stream, a subscription filter or a metric filter needs `deletion: force`.
Lambda makes a function's group by itself at the first call: have the function depend on the group, or adopt it. An
account-wide retention policy overrides `retention_in_days`, so leave the property out under one.

gitstate never lifts `deletion_protection_enabled`, and refuses the plan: first apply it as `false`.

moto lacks the calls that change that and `kms_key_id`, and forgets `log_group_class`. The tests' layer stands in.
"""
    key = {"name": text("The name.", r"^(?!aws/)[\w./#-]{1,512}$", required=True)}
    properties = {
        "retention_in_days": Field(
            {"type": "integer", "enum": _DAYS}, "How long events stay; 0 is for ever.", default=0
        ),
        "kms_key_id": text("The ARN of a KMS key to encrypt new events with.", "^arn:", default=None),
        "log_group_class": Field(
            one_of("STANDARD", "INFREQUENT_ACCESS", "DELIVERY", "ESSENTIALS"),
            "The features and the price.",
            default="STANDARD",
            immutable=True,
        ),
        "deletion_protection_enabled": flag("Whether AWS refuses to delete the group.", default=False),
        "tags": tags.PROPERTY,
    }
    outputs = {"arn": Output("The group's ARN, without `:*` at its end.", identifies=True, from_key=True)}
    permissions = allow(
        "logs",
        read="DescribeLogGroups ListTagsForResource DescribeLogStreams DescribeSubscriptionFilters"
        " DescribeMetricFilters",
        write="CreateLogGroup DeleteLogGroup PutRetentionPolicy DeleteRetentionPolicy AssociateKmsKey"
        " DisassociateKmsKey PutLogGroupDeletionProtection TagResource UntagResource",
        also=Permissions(write=("kms:DescribeKey",)),
    )

    service = "logs"
    protection = "deletion_protection_enabled"
    absent = ("ResourceNotFoundException",)
    # A key's policy takes a moment to reach the service.
    passing = {"OperationAbortedException": 1, "AccessDeniedException:KMS key": 1}

    def predict(self, key: Values) -> Values:
        return {"id": key["name"], "arn": self.connection.arn("logs", f"log-group:{key['name']}")}

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        return self.find_in_batches([query.key["name"] for query in queries], _MOST_NAMES, self._named, self._read)

    def _named(self, names: Sequence[str] | None) -> dict[str, Reply]:
        items = self.api.items("DescribeLogGroups", "logGroups", logGroupIdentifiers=names)
        return {item["logGroupName"]: item for item in items}

    def _read(self, item: Reply) -> Live:
        known = self.predict({"name": item["logGroupName"]})
        properties = {
            "retention_in_days": item.get("retentionInDays", 0),
            "kms_key_id": item.get("kmsKeyId"),
            "log_group_class": item.get("logGroupClass", "STANDARD"),
            self.protection: item.get("deletionProtectionEnabled", False),
        }
        return self.live(known["id"], self._tags(known["arn"]), properties, known)

    def fresh_tags(self, live: Live) -> Tags:
        return self._tags(live.outputs["arn"])

    def _tags(self, arn: str) -> Tags:
        return dict(self.api.read("ListTagsForResource", resourceArn=arn).get("tags", {}))

    def scan(self) -> Iterable[Query]:
        return [Query({"name": name}) for name in self._named(None) if _can_be_marked(name)]

    def create(self, desired: Desired) -> Live:
        wanted, tagged = self.defaults() | dict(desired.properties), tags.at_creation(desired)
        self.api.write(
            "CreateLogGroup",
            taken=["ResourceAlreadyExistsException"],
            logGroupName=desired.key["name"],
            kmsKeyId=wanted["kms_key_id"],
            logGroupClass=desired.properties.get("log_group_class"),
            tags=tagged,
        )
        known = self.predict(desired.key)
        return self.live(known["id"], tagged, wanted | self.defaults("retention_in_days", self.protection), known)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if "retention_in_days" in changes:
            days = changes["retention_in_days"] or None
            call = "PutRetentionPolicy" if days else "DeleteRetentionPolicy"
            self.api.write(call, logGroupName=live.id, retentionInDays=days)
        if "kms_key_id" in changes:
            key = changes["kms_key_id"]
            self.api.write("AssociateKmsKey" if key else "DisassociateKmsKey", logGroupName=live.id, kmsKeyId=key)
        if self.protection in changes:
            on = changes[self.protection]
            self.api.write("PutLogGroupDeletionProtection", logGroupIdentifier=live.id, deletionProtectionEnabled=on)

    def contents(self, live: Live) -> str | None:
        # `storedBytes` trails by hours, so any stream counts.
        streams = self.api.get("DescribeLogStreams", logGroupName=live.id, limit=1).get("logStreams")
        return "log streams" if streams else None

    def parts(self, live: Live) -> dict[str, str]:
        return {
            f"{live.id}:{kind}:{item['filterName']}": f"the {kind} filter {item['filterName']}"
            for kind in ("subscription", "metric")
            for item in self.api.items(
                f"Describe{kind.title()}Filters", f"{kind}Filters", unless=self.absent, logGroupName=live.id
            )
        }

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteLogGroup", logGroupName=live.id)

    def add_tags(self, live: Live, added: Tags) -> None:
        self.api.write("TagResource", resourceArn=live.outputs["arn"], tags=dict(added))

    def remove_tags(self, live: Live, names: list[str]) -> None:
        self.api.write("UntagResource", resourceArn=live.outputs["arn"], tagKeys=names)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if isinstance(key.get("name"), str) and not _can_be_marked(key["name"]):
            yield "name", "AWS's tagging calls refuse a name with `#`, so the owner mark could not be read"


def _can_be_marked(name: str) -> bool:
    return "#" not in name
