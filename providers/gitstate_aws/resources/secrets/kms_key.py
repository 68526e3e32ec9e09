from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import AlreadyExists, Desired, Field, Live, Output, Permissions, Query, State, Values, is_known
from gitstate_aws import policy, tags
from gitstate_aws.client import Reply
from gitstate_aws.declared.tagging import TagCalls, Tagged
from gitstate_aws.fields import TEXT, allow, flag, integer, text
from gitstate_aws.resource import Problems
from gitstate_aws.resources.secrets import key_search
from gitstate_aws.resources.secrets.key_search import Match
from gitstate_aws.tags import Tags

SYMMETRIC = "SYMMETRIC_DEFAULT"

_SHAPE = {"key_usage": "KeyUsage", "customer_master_key_spec": "KeySpec", "multi_region": "MultiRegion"}
_WINDOW, _WINDOW_TAG = "deletion_window_in_days", "gitstate:deletion-window"
_DELETED_TAG = "gitstate:deleted"  # a restored key is disabled, and this tells it from one that someone disabled
_REPLACED = "replaced"  # its value on a key that is not to be restored


def _default_policy(principal: Any) -> Values:
    statement = {"Sid": "Enable IAM User Permissions", "Effect": "Allow", "Principal": principal, "Action": "kms:*"}
    return {"Version": "2012-10-17", "Id": "key-default-1", "Statement": [statement | {"Resource": "*"}]}


def _own_policy(value: Any) -> Values | None:
    """A key always has a policy, so the one that KMS gives it stands for none."""
    document = policy.normalize(value)
    principal = document["Statement"] and document["Statement"][0].get("Principal")
    account = str(principal.get("AWS")) if isinstance(principal, dict) else ""
    return None if account.isdecimal() and document == _default_policy({"AWS": account}) else document


class Key(Tagged):
    name = "aws.kms_key"
    doc = "An encryption or signing key in KMS. Its `id` is its key id."
    example = """\
data_key:
  type: aws.kms_key
  key: {tags: {Name: shop-data}}
  properties:
    description: Encrypts the shop's data
    enable_key_rotation: true
"""
    notes = """\
KMS can't tell what a key has encrypted, so one is deleted or replaced only with `deletion: force`. It stops working at
once, can be recovered for `deletion_window_in_days`, and meanwhile counts as absent. Declared again with the same tags
and kind, it is restored, enabled and given the declared settings. One that awaits deletion under another owner's mark,
or none, is never restored, and nor is one that `--replace` deleted: a new key is made.

KMS has no search by tags, so a plan reads the tags of each key in the region, one call a key. Keys whose policies
forbid that are checked in the Resource Groups Tagging API, which may be some minutes behind: one that it shows with the
declared tags is an error, and the others are passed over.

`policy` must leave gitstate's credentials the permissions on this page. KMS refuses a policy that they could not change
again, and gitstate never bypasses that check. Rotation can change only while the key is enabled.

moto forgets `rotation_period_in_days`, so the tests' own layer keeps it.
"""
    key = {"tags": tags.KEY}
    properties = {
        "description": Field({**TEXT, "maxLength": 8192}, "What the key is for.", default=""),
        "policy": replace(
            policy.field("Who may use and manage it; by default, whoever IAM allows.", default=None),
            normalize=_own_policy,
        ),
        "is_enabled": flag("Whether it can be used.", default=True),
        "enable_key_rotation": flag("Whether KMS renews a symmetric key's material.", default=False),
        "rotation_period_in_days": integer("How often it does so.", 90, 2560, default=365),
        "key_usage": text("Such as `SIGN_VERIFY`.", "^[A-Z_]+$", default="ENCRYPT_DECRYPT", immutable=True),
        "customer_master_key_spec": text("Such as `RSA_4096`.", "^[A-Z0-9_]+$", default=SYMMETRIC, immutable=True),
        "multi_region": flag("Whether it can be replicated to other regions.", default=False, immutable=True),
        _WINDOW: integer(f"How long it can be recovered. It is kept in the tag `{_WINDOW_TAG}`.", 7, 30, default=30),
        "tags": tags.PROPERTY,
    }
    outputs = {"arn": Output("The key's ARN.", identifies=True), "key_id": Output("The same as `id`.")}
    permissions = allow(
        "kms",
        read="ListKeys ListResourceTags DescribeKey GetKeyPolicy GetKeyRotationStatus",
        write="CreateKey ScheduleKeyDeletion CancelKeyDeletion EnableKey DisableKey UpdateKeyDescription PutKeyPolicy"
        " EnableKeyRotation DisableKeyRotation TagResource UntagResource",
        scan="ListAliases",
        also=Permissions(read=("tag:GetResources",), write=("iam:CreateServiceLinkedRole",)),
    )
    unique = False
    settles = True
    plain = "policy key_usage customer_master_key_spec"

    service = "kms"
    tag_calls = TagCalls("TagResource", "UntagResource", KeyId="{id}")
    absent = ("NotFoundException",)
    passing = {
        "MalformedPolicyDocumentException:invalid principals": 4,
        "KMSInvalidStateException": 1,  # just after a restore
        "DisabledException": 1,
    }

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._restoring: set[str] = set()  # a key that someone else deleted can't be tagged until it is back
        self._declared: Sequence[Desired] = ()

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        self._declared = head

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        def complete(answer: tuple[Query, list[Match]]) -> list[Live]:
            query, keys = answer
            return [self.steadily(self._parse, *key, query.wanted) for key in _in_use(keys)]

        return self.connection.runtime.map(complete, zip(queries, key_search.search(self, queries), strict=True))

    def scan(self) -> Iterable[Query]:
        return [Query({"tags": {}}, id=id) for id in key_search.customer_keys(self.api)]

    def _parse(self, item: Reply, tagged: Tags, wanted: frozenset[str]) -> Live:
        id, window = item["KeyId"], tagged.get(_WINDOW_TAG, "")
        properties = {name: item.get(member) or self.properties[name].default for name, member in _SHAPE.items()}
        properties |= {
            "description": item.get("Description", ""),
            "is_enabled": item.get("Enabled", item["KeyState"] == "Enabled"),
        }
        properties[_WINDOW] = int(window) if window.isdecimal() else 30
        if "policy" in wanted:
            properties["policy"] = policy.read(self.api.read("GetKeyPolicy", KeyId=id, PolicyName="default")["Policy"])
        if wanted & {"enable_key_rotation", "rotation_period_in_days"}:
            rotation = self.api.read("GetKeyRotationStatus", unless=["UnsupportedOperationException"], KeyId=id)
            properties["enable_key_rotation"] = rotation.get("KeyRotationEnabled", False)
            properties["rotation_period_in_days"] = rotation.get("RotationPeriodInDays", 365)
        state = State.BUSY if item["KeyState"] in ("Creating", "Updating") else State.READY
        live = self.live(id, tagged, properties, {"arn": item["Arn"], "key_id": id}, state)
        restored = _DELETED_TAG in tagged or id in self._restoring
        return replace(live, unfinished=frozenset({"is_enabled"})) if restored else live

    def create(self, desired: Desired) -> Live:
        wanted = self.defaults() | dict(desired.properties)
        ours = self._ours(desired)
        if _in_use(ours):  # by a restore that was cut short
            raise AlreadyExists("a key with these tags exists")
        if deleted := self._last_alike(ours, desired):
            return self._restore(deleted, desired)
        tagged = tags.at_creation(desired) | ({_WINDOW_TAG: str(wanted[_WINDOW])} if wanted[_WINDOW] != 30 else {})
        item = self.api.write(
            "CreateKey",
            Description=wanted["description"],
            Policy=wanted["policy"] and policy.render(wanted["policy"]),
            Tags=_pairs(tagged),
            **{member: wanted[name] for name, member in _SHAPE.items()},
        )["KeyMetadata"]
        return self._parse(item, tagged, frozenset())

    def restorable(self, desired: Desired) -> Live | None:
        deleted = self._last_alike(self._ours(desired), desired)
        return deleted and self._parse(*deleted, frozenset())

    def _ours(self, desired: Desired) -> list[Match]:
        (matches,) = key_search.search(self, [Query(desired.key)])
        return [key for key in matches if key.tagged.get(tags.OWNER) == desired.owner]

    def _last_alike(self, keys: Iterable[Match], desired: Desired) -> Match | None:
        restorable = (key for key in keys if key.tagged.get(_DELETED_TAG) != _REPLACED)
        alike = (key for key in restorable if self._is_alike(self._parse(*key, frozenset()), desired))
        return max(alike, key=key_search.deletion_time, default=None)

    def _is_alike(self, live: Live, desired: Desired) -> bool:
        wanted = {name: desired.properties.get(name, default) for name, default in self.defaults(*_SHAPE).items()}
        return wanted.items() <= live.properties.items()

    def _is_still_declared(self, live: Live) -> bool:
        """Then only `--replace` deletes it."""
        keyed = (each for each in self._declared if is_known(each.key))
        same = (each for each in keyed if each.key["tags"].items() <= live.properties["tags"].items())
        return any(self._is_alike(live, each) for each in same)

    def _restore(self, key: Match, desired: Desired) -> Live:
        """Bring back our own deleted key, as a new one would be."""
        self._restoring.add(id := key.item["KeyId"])
        self.api.write("CancelKeyDeletion", unless=["KMSInvalidStateException:not pending"], KeyId=id)
        if _DELETED_TAG not in key.tagged:
            self.api.write("TagResource", KeyId=id, Tags=_pairs({_DELETED_TAG: "true"}))
        live = self._parse(*key, frozenset(self.properties))
        wanted = self.defaults() | dict(desired.properties)
        now, after = self.canonical(live.properties), self.canonical(wanted)
        changes = {name: wanted[name] for name in wanted if now[name] != after[name] or name in live.unfinished}
        self.update(live, desired, changes)
        return replace(live, properties=wanted, unfinished=frozenset())

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        def call(operation: str, **parameters: Any) -> None:
            self.api.write(operation, KeyId=live.id, **parameters)

        wanted = {**live.properties, **changes}
        enabled = desired.properties.get("is_enabled", True) if live.unfinished else changes.get("is_enabled")
        rotation_changes = changes.keys() & {"enable_key_rotation", "rotation_period_in_days"}
        if enabled or (live.unfinished and rotation_changes):
            call("EnableKey")
        if rotation_changes and wanted["enable_key_rotation"]:
            call("EnableKeyRotation", RotationPeriodInDays=wanted["rotation_period_in_days"])
        elif rotation_changes:
            call("DisableKeyRotation")
        if enabled is False:
            call("DisableKey")
        if "description" in changes:
            call("UpdateKeyDescription", Description=changes["description"])
        if _WINDOW in changes:
            self.retag(live, {_WINDOW_TAG: None if changes[_WINDOW] == 30 else str(changes[_WINDOW])})
        if "policy" in changes:
            root = f"arn:{self.connection.partition}:iam::{self.connection.account_id}:root"
            document = changes["policy"] or _default_policy({"AWS": root})
            call("PutKeyPolicy", PolicyName="default", Policy=policy.render(document))
        if live.unfinished:
            self.remove_tags(live, [_DELETED_TAG])
            self._restoring.discard(live.id)

    def contents(self, live: Live) -> str | None:
        return "the only means to read what it has encrypted"

    def remove(self, live: Live, force: bool) -> None:
        if self.api.read("DescribeKey", KeyId=live.id)["KeyMetadata"]["KeyState"] in key_search.DELETED:
            return
        # A key that awaits deletion takes no tags.
        self.add_tags(live, {_DELETED_TAG: _REPLACED if self._is_still_declared(live) else "true"})
        self.api.write("ScheduleKeyDeletion", KeyId=live.id, PendingWindowInDays=live.properties[_WINDOW])

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {**properties, "policy": properties["policy"] if _own_policy(properties["policy"]) else None}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        rotates, spec = properties.get("enable_key_rotation", False), properties.get("customer_master_key_spec")
        if "rotation_period_in_days" in properties and rotates is False:
            yield "rotation_period_in_days", "`rotation_period_in_days` needs `enable_key_rotation: true`"
        if rotates is True and isinstance(spec, str) and spec != SYMMETRIC:
            yield "enable_key_rotation", f"KMS rotates only `{SYMMETRIC}` keys"


def _in_use(keys: Iterable[Match]) -> list[Match]:
    return [key for key in keys if key.item["KeyState"] not in key_search.DELETED]


def _pairs(tagged: Tags) -> list[Values]:
    return [{"TagKey": name, "TagValue": value} for name, value in tagged.items()]
