from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitstate.sdk import (
    AlreadyExists,
    Desired,
    Live,
    Marking,
    NotYet,
    Output,
    ProviderError,
    Query,
    Values,
    holds_nothing,
)
from gitstate_aws.fields import allow, key_id, text
from gitstate_aws.resource import AwsResource
from gitstate_aws.resources.secrets import key_search
from gitstate_aws.resources.secrets.kms_key import SYMMETRIC


class Alias(AwsResource):
    name = "aws.kms_alias"
    doc = "A name for a KMS key. Its `id` is that name."
    example = """\
data_key:
  type: aws.kms_key
  key: {tags: {Name: shop-data}}
data_key_name:
  type: aws.kms_alias
  key: {name: alias/shop-data}
  properties:
    target_key_id: ${{ resources.data_key.id }}
"""
    notes = """\
An alias [has no mark](../safety.md#what-may-be-deleted), and its parent is the key that it points at.

KMS can't move an alias to a key of another kind or usage, so it is then deleted and made again. With `lookup: true`, a
name under `alias/aws/` gives the key that AWS has made for a service.
"""
    key = {"name": text("The name, which starts with `alias/`.", r"^alias/[a-zA-Z0-9/_-]{1,250}$", required=True)}
    properties = {"target_key_id": text("The key, by id or ARN.", required=True, normalize=key_id)}
    outputs = {
        "arn": Output("The alias's ARN.", identifies=True, from_key=True),
        "target_key_arn": Output("The key's ARN.", recognizable=True, changes_with=("target_key_id",)),
    }
    permissions = allow("kms", read="ListAliases", write="CreateAlias UpdateAlias DeleteAlias DescribeKey")
    marking = Marking.NEVER
    contents = holds_nothing
    parent_fields = {"target_key_id": "aws.kms_key"}

    service = "kms"
    absent = ("NotFoundException",)
    passing = {"KMSInvalidStateException": 1}  # its key has just been restored

    def predict(self, key: Values) -> Values:
        return {"id": key["name"], "arn": self.connection.arn("kms", key["name"])}

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        targets, names = key_search.aliases(self.api), (query.key["name"] for query in queries)
        return [[self._live(name, targets[name])] if name in targets else [] for name in names]

    def scan(self) -> Iterable[Query]:
        return [Query({"name": name}) for name in key_search.aliases(self.api) if not name.startswith(key_search.AWS)]

    def _live(self, name: str, target: str) -> Live:
        arn = self.connection.arn
        outputs = {"arn": arn("kms", name), "target_key_arn": arn("kms", f"key/{key_id(target)}")}
        return Live(name, None, {"target_key_id": target}, outputs)

    def create(self, desired: Desired) -> Live:
        name, target = desired.key["name"], desired.properties["target_key_id"]
        self.api.write("CreateAlias", taken=["AlreadyExistsException"], AliasName=name, TargetKeyId=target)
        return self._live(name, target)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        target = changes["target_key_id"]
        if self._kind(target) == self._kind(live.properties["target_key_id"]):
            self.api.write("UpdateAlias", AliasName=live.id, TargetKeyId=target)
            return
        self.remove(live, force=False)
        # Here and not by the caller's retry, which would look for an alias to update.
        runtime = self.connection.runtime
        for _ in runtime.attempts(runtime.lag):
            try:
                self.create(desired)
                return
            except (AlreadyExists, NotYet) as refusal:  # KMS still has the old alias, or doesn't yet have the key
                message = str(refusal)
        raise ProviderError(message, "Run again.")

    def _kind(self, key: str) -> tuple[bool, str]:
        item = self.api.read("DescribeKey", KeyId=key)["KeyMetadata"]
        return item["KeySpec"] == SYMMETRIC, item["KeyUsage"]

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteAlias", AliasName=live.id)
