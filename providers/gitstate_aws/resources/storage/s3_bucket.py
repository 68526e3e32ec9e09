from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

from gitstate.sdk import Desired, Live, Marking, Output, ProviderError, Query, Runtime, Unfinished, Values, is_known
from gitstate_aws import additions, emulator, tags
from gitstate_aws.client import Client, Reply
from gitstate_aws.errors import Absent
from gitstate_aws.fields import allow, text
from gitstate_aws.resource import NamedResource, Problems
from gitstate_aws.resources.storage.bucket_settings import SETTINGS
from gitstate_aws.tags import Tags

_ANOTHER_NAME = "Bucket names are shared by all AWS accounts. Choose another, such as one with the account's id in it."
_TAGS_REFUSED = re.compile(r"failed: (UnsupportedArgument|NotImplemented)\b")
_ACCOUNT_REGIONAL = re.compile(r"-\d{12}-[a-z]+(-[a-z]+)+-\d+-an$")
_PAGES_AT_ONCE = 20  # then back to gitstate, which watches the timeout and Ctrl-C

objects_read: WeakKeyDictionary[Runtime, set[str]] = WeakKeyDictionary()
"""The ids of the `aws.s3_object`s that a run has found."""


@dataclass(frozen=True)
class BucketCalls:
    """Calls about one bucket, which S3 refuses if another account has it."""

    api: Client
    bucket: str
    account: str

    def read(self, operation: str, **parameters: Any) -> Reply:
        return self.api.read(operation, Bucket=self.bucket, ExpectedBucketOwner=self.account, **parameters)

    def write(self, operation: str, **parameters: Any) -> Reply:
        return self.api.write(operation, Bucket=self.bucket, ExpectedBucketOwner=self.account, **parameters)

    def pages(self, operation: str, **parameters: Any) -> Iterable[Reply]:
        return self.api.pages(operation, Bucket=self.bucket, ExpectedBucketOwner=self.account, **parameters)

    def setting(self, name: str) -> Reply:
        setting = SETTINGS[name]
        return self.read(f"Get{setting.noun}", unless=[setting.unset] if setting.unset else [])

    def tags(self) -> dict[str, str]:
        return tags.from_pairs(self.read("GetBucketTagging", unless=["NoSuchTagSet"]).get("TagSet"))


class Bucket(NamedResource):
    name = "aws.s3_bucket"
    doc = "An S3 bucket with its settings. Its `id` is its name."
    example = """\
uploads:
  type: aws.s3_bucket
  key: {name: shop-uploads}
  properties:
    versioning: true
    lifecycle_rule:
      - id: old-versions
        noncurrent_version_expiration: {noncurrent_days: 30}
"""
    notes = """\
Bucket names are global, so a bucket belongs to the account and `region` is a property. Changing it, or the provider's
region, replaces the bucket, and S3 may take an hour to free the name for another region.

A bucket with objects, old versions or delete markers is deleted or replaced only with `deletion: force`, which empties
it first. So is one with an event notification, replication, an inventory or a policy statement that no commit declared.
What the same run deletes, such as an `aws.s3_object`, doesn't count.

`acl` is all that others than the owner may do. CloudFront adds a grant to the bucket for its logs: list that too,
or leave `acl` out.

The mark goes into the create call, and is set again if the endpoint dropped it, as moto does. On a loopback
endpoint, an unmarked bucket with no tags, contents or settings is taken for such a create that was cut short, and
adopted. Where a region refuses tags in that call, a run that dies before the next leaves a bucket that needs `adopt`.

A name that ends in `-ACCOUNT-REGION-an` is made in the account's own namespace. A bucket with attribute-based access
control is tagged through S3 Control. A write keeps what has no property here: a website's routing rules, the format
and grants of logs, the least size for transitions, and blocked kinds of encryption.
"""
    key = {"name": text("The name, unique among all accounts.", r"^[a-zA-Z0-9._-]{3,255}$", required=True)}
    properties = {
        "region": text(
            "Where the bucket is. By default, the provider's region.", r"^[a-z]+(-[a-z]+)+-\d+$", immutable=True
        ),
        **{name: setting.field for name, setting in SETTINGS.items()},
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The bucket's ARN.", identifies=True, from_key=True),
        "bucket_regional_domain_name": Output("Its host name, for a CloudFront origin.", recognizable=True),
    }
    permissions = allow(
        "s3",
        read="ListBucket ListBucketVersions GetBucketTagging GetBucketVersioning GetBucketPolicy GetBucketCORS"
        " GetBucketPublicAccessBlock GetBucketOwnershipControls GetEncryptionConfiguration GetLifecycleConfiguration"
        " GetBucketWebsite GetBucketLogging GetBucketNotification GetBucketAcl ListAllMyBuckets"
        " GetReplicationConfiguration GetInventoryConfiguration",
        write="CreateBucket DeleteBucket TagResource PutBucketTagging PutBucketVersioning PutBucketPolicy"
        " DeleteBucketPolicy PutBucketCORS PutBucketPublicAccessBlock PutBucketOwnershipControls"
        " PutEncryptionConfiguration PutLifecycleConfiguration PutBucketWebsite DeleteBucketWebsite PutBucketLogging"
        " DeleteObject DeleteObjectVersion GetBucketAbac UntagResource PutBucketAcl",
    )
    marking = Marking.AFTER_CREATE
    create_overwrites = True

    service = "s3"
    is_global = True
    plain = "region server_side_encryption_configuration lifecycle_rule cors_rule website logging policy acl"
    absent = ("NoSuchBucket", "404")  # a reply to HEAD has no body to hold a code
    passing = {
        "OperationAborted": 3,
        "MalformedPolicy:Invalid principal": 2,
        "AccessDenied:BlockPublicPolicy": 1,  # the block was lifted only just now
        "AccessDenied:BlockPublicAcls": 1,
        "AccessControlListNotSupported": 1,  # and so were ACLs turned on
    }

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        acl, ownership = properties.get("acl"), properties.get("object_ownership", "BucketOwnerEnforced")
        if acl and acl != "private" and is_known(acl) and ownership == "BucketOwnerEnforced":
            yield "acl", "ACLs are off unless `object_ownership` is `BucketOwnerPreferred` or `ObjectWriter`"

    def predict(self, key: Values) -> Values:
        return {"id": key["name"], "arn": f"arn:{self.connection.partition}:s3:::{key['name']}"}

    def scan(self) -> Iterable[Query]:
        # An account whose quota is above 10,000 buckets must ask for pages.
        return [Query({"name": each["Name"]}) for each in self.api.items("ListBuckets", "Buckets", MaxBuckets=10000)]

    def region_of(self, name: str) -> str | None:
        """For the types that lie in a bucket. `None` if there is no such bucket."""
        if (region := self._head(name)) == "":
            owner = self._forbidden(name).owner
            raise ProviderError(f"the bucket {name} belongs to {owner}", "Use a provider for that account.")
        return region

    def _head(self, name: str) -> str | None:
        """Its region, which is empty if we may not ask."""
        try:
            head = self._calls(name, None).read("HeadBucket", unless=["403"])
        except Absent:
            return None
        return head.get("BucketRegion") or self.connection.region if head else ""

    def read(self, query: Query) -> Live | None:
        name = query.key["name"]
        if not (region := self._head(name)):
            return None if region is None else self._forbidden(name)
        calls = self._calls(name, region)
        settings = {each: SETTINGS[each].parse(calls.setting(each)) for each in SETTINGS if each in query.wanted}
        return self._bucket(name, region, calls.tags(), settings)

    def _forbidden(self, name: str) -> Live:
        """S3 answers 403 both for another account's bucket and for one of ours that we may not read."""
        with suppress(ProviderError):
            if all(bucket["Name"] != name for bucket in self.api.items("ListBuckets", "Buckets", Prefix=name)):
                return Live(name, "another AWS account", outputs={"arn": self.predict({"name": name})["arn"]})
        raise ProviderError(
            f"s3:HeadBucket failed: 403: reading the bucket {name} is not allowed, or another account has it",
            "If it is yours, allow s3:ListBucket. With s3:ListAllMyBuckets, gitstate can tell the two apart.",
        )

    def _bucket(self, name: str, region: str, tagged: Tags, settings: Values) -> Live:
        suffix = self.connection.dns_suffix
        outputs = {**self.predict({"name": name}), "bucket_regional_domain_name": f"{name}.s3.{region}.{suffix}"}
        live = self.live(name, tagged, {"region": region, **settings}, outputs)
        return replace(live, defaults={"region": self.connection.region})

    def _calls(self, name: str, region: str | None) -> BucketCalls:
        return BucketCalls(self.client(region), name, self.connection.account_id)

    def _calls_for(self, live: Live) -> BucketCalls:
        return self._calls(live.id, live.properties["region"])

    def create(self, desired: Desired) -> Live:
        name, region = desired.key["name"], desired.properties.get("region", self.connection.region)
        place = {} if region == "us-east-1" else {"LocationConstraint": region}  # S3 refuses to be told its default

        def send(configuration: Values) -> Reply:
            return self.client(region).write(
                "CreateBucket",
                taken=["BucketAlreadyOwnedByYou"],
                unless=["BucketAlreadyExists"],
                Bucket=name,
                BucketNamespace="account-regional" if _ACCOUNT_REGIONAL.search(name) else None,
                CreateBucketConfiguration=configuration or None,
            )

        try:
            made = send({**place, "Tags": tags.to_pairs(tags.at_creation(desired))})
        except ProviderError as refusal:
            if not _TAGS_REFUSED.search(str(refusal)):
                raise
            made = send(place)
        if not made:
            raise ProviderError(
                f"s3:CreateBucket failed: BucketAlreadyExists: another account has {name}", _ANOTHER_NAME
            )
        # The defaults that guard access have changed over the years, so declared ones are always written.
        empty = {each: value for each, value in self.defaults(*SETTINGS).items() if not value}
        return self._bucket(name, region, {}, empty | self.defaults("acl"))

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        calls = self._calls_for(live)
        wanted = self.canonical(changes) | ({"policy": changes["policy"]} if "policy" in changes else {})
        first = ["acl"] if wanted.get("acl") == "private" else []  # S3 won't turn ACLs off while one grants anything
        for name in dict.fromkeys([*first, *SETTINGS]):
            if name not in wanted:
                continue
            setting = SETTINGS[name]
            if setting.delete and not wanted[name]:
                calls.write(setting.delete)
                continue
            request = dict(setting.render(wanted[name]))
            if setting.carry:
                setting.carry(calls.setting(name), request)
            calls.write(f"Put{setting.noun}", **request)

    def fresh_tags(self, live: Live) -> Tags:
        return self._calls_for(live).tags()

    def update_tags(self, live: Live, desired: Desired, wanted: Tags) -> None:
        # The mark is repeated because the read in `retag` may be too old to have it.
        self.retag(live, {**dict.fromkeys(live.properties.get("tags", ())), **wanted, tags.OWNER: desired.owner})

    def retag(self, live: Live, edits: Mapping[str, str | None]) -> None:
        """S3 can only replace the whole set."""
        calls = self._calls_for(live)
        current = calls.tags()
        wanted = {name: value for name, value in {**current, **edits}.items() if value is not None}
        try:
            if wanted and wanted != current:
                calls.write("PutBucketTagging", Tagging={"TagSet": tags.to_pairs(wanted)})
            elif not wanted:
                calls.write("DeleteBucketTagging")
        except ProviderError:
            if not _has_abac(calls):
                raise
            self._retag_through_control(live, current, wanted)

    def _retag_through_control(self, live: Live, current: Tags, wanted: Tags) -> None:
        control = self.connection.client("s3control", live.properties["region"])
        target = {"AccountId": self.connection.account_id, "ResourceArn": self.predict({"name": live.id})["arn"]}
        if added := {name: value for name, value in wanted.items() if current.get(name) != value}:
            control.write("TagResource", Tags=tags.to_pairs(added), **target)
        if removed := sorted(current.keys() - wanted.keys()):
            control.write("UntagResource", TagKeys=removed, **target)

    def contents(self, live: Live) -> str | None:
        page = self._calls_for(live).read("ListObjectVersions", unless=self.absent)
        current = sum(version["IsLatest"] for version in page.get("Versions", ()))
        counts = {
            "object": current,
            "old version": len(page.get("Versions", ())) - current,
            "delete marker": len(page.get("DeleteMarkers", ())),
        }
        found = ", ".join(f"{count} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count)
        return f"at least {found or '1 object'}" if page.get("IsTruncated") else found or None

    def content_ids(self, live: Live) -> list[str]:
        """Only if the run has read them all: so the listing is short, and no plan shows the names of others' files."""
        known, ids = objects_read.get(self.connection.runtime), set[str]()
        for page in self._calls_for(live).pages("ListObjectVersions", unless=self.absent) if known else ():
            ids |= {f"{live.id}/{each['Key']}" for each in versions_in(page)}
            if not ids.issubset(known or ()):
                return []
        return sorted(ids)

    def parts(self, live: Live) -> dict[str, str]:
        calls = self._calls_for(live)
        parts = additions.in_policy(live, SETTINGS["policy"].parse(calls.setting("policy")))
        apart = _declared_apart(calls)
        if additions.is_declared(live, "replication_configuration"):  # as Terraform's bucket can
            apart.pop("replication", None)
        return parts | {f"{live.id}:{name}": words for name, words in apart.items()}

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        """A policy often names what depends on the bucket, so it is written apart, where that makes no cycle."""
        return {**properties, "policy": None}

    def is_blank(self, live: Live) -> bool:
        calls = self._calls_for(live)
        if not emulator.drops_new_bucket_tags(calls.api) or calls.tags() or self.contents(live):
            return False
        for name, setting in SETTINGS.items():
            reply = calls.setting(name)
            if reply and (setting.parse(reply) != setting.field.default or reply.get("Status") == "Suspended"):
                return False
        return not _declared_apart(calls)

    def remove(self, live: Live, force: bool) -> None:
        calls = self._calls_for(live)
        if force:
            _empty(calls)
        calls.write("DeleteBucket")


def versions_in(page: Reply) -> list[Reply]:
    return [*page.get("Versions", ()), *page.get("DeleteMarkers", ())]


def _has_abac(calls: BucketCalls) -> bool:
    """Attribute-based access control, with which S3's own calls no longer write tags."""
    with suppress(ProviderError):
        return bool(calls.read("GetBucketAbac").get("AbacStatus", {}).get("Status") == "Enabled")
    return False


def _declared_apart(calls: BucketCalls) -> dict[str, str]:
    """The settings that are objects of other types, by the ends of their ids."""
    pages = calls.pages("ListBucketInventoryConfigurations")
    names = (each["Id"] for page in pages for each in page.get("InventoryConfigurationList", ()))
    found = {f"inventory:{name}": f"the inventory {name}" for name in names}
    if calls.read("GetBucketNotificationConfiguration").keys() - {"ResponseMetadata"}:
        found["notification"] = "event notifications"
    reply = calls.read("GetBucketReplication", unless=["ReplicationConfigurationNotFoundError"])
    if reply.get("ReplicationConfiguration"):
        found["replication"] = "replication rules"
    return found


def _empty(calls: BucketCalls) -> None:
    """Always the first page: what was on it is gone by the next read."""
    for _ in range(_PAGES_AT_ONCE):
        if not (found := versions_in(calls.read("ListObjectVersions"))):
            return
        objects = [{"Key": each["Key"], "VersionId": each["VersionId"]} for each in found]
        for error in calls.write("DeleteObjects", Delete={"Objects": objects, "Quiet": True}).get("Errors", ()):
            raise ProviderError(
                f"s3:DeleteObjects failed: {error.get('Code')}: {error.get('Message')}",
                "Check the bucket's policy, and whether Object Lock holds its objects.",
            )
    raise Unfinished("the bucket to be emptied")
