from __future__ import annotations

from dataclasses import replace

from gitstate.sdk import AlreadyExists, Desired, Live, NotYet, ProviderError, Values
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Patch, Read, Sighting, arn, keyed, member, output
from gitstate_aws.declared.calling import Described
from gitstate_aws.fields import allow, key_id
from gitstate_aws.resources.secrets import key_search
from gitstate_aws.resources.secrets.kms_key import SYMMETRIC
from gitstate_aws.tags import Tags


class Alias(DeclaredType):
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
    key = {
        "name": keyed("AliasName", "The name, which starts with `alias/`.", pattern=r"^alias/[a-zA-Z0-9/_-]{1,250}$")
    }
    properties = {
        "target_key_id": member(
            "TargetKeyId", "The key, by id or ARN.", required=True, normalize=key_id, parent="aws.kms_key"
        )
    }
    outputs = {
        "arn": arn("kms:{name}", "The alias's ARN."),
        "target_key_arn": output("KeyArn", "The key's ARN.", recognizable=True, changes_with=("target_key_id",)),
    }
    permissions = allow("kms", write="DescribeKey")

    service = "kms"
    finds = Read("ListAliases", "Aliases[?TargetKeyId]", Limit=100)  # a service's has none until its first use
    built_in = f"starts_with(AliasName, '{key_search.AWS}')"
    creates = Create("CreateAlias", taken="AlreadyExistsException")
    updates = [Patch("UpdateAlias")]
    deletes = Call("DeleteAlias")
    data = [Nothing()]
    absent = ("NotFoundException",)
    passing = {"KMSInvalidStateException": 1}  # its key has just been restored

    def described(self, sighting: Sighting, tagged: Tags, properties: Values) -> Described:
        key = self.connection.arn("kms", f"key/{key_id(properties['target_key_id'])}")
        return super().described(replace(sighting, document=sighting.document | {"KeyArn": key}), tagged, properties)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        target = changes["target_key_id"]
        if self._kind(target) == self._kind(live.properties["target_key_id"]):
            super().change(live, desired, changes)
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
