from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from gitstate.sdk import Desired, Live, Marking, Output, ProviderError, Query, Unfinished, Values
from gitstate_aws import additions, emulator, tags
from gitstate_aws.client import Client, Reply
from gitstate_aws.errors import Absent
from gitstate_aws.fields import allow, present, text
from gitstate_aws.resource import NamedResource
from gitstate_aws.resources.storage.bucket_settings import ENCRYPTION, SETTINGS, encryption_rule
from gitstate_aws.tags import Tags

_ANOTHER_NAME = "Bucket names are shared by all AWS accounts. Choose another, such as one with the account's id in it."
_PAGES_AT_ONCE = 20  # then back to gitstate, which watches the timeout and Ctrl-C


@dataclass(frozen=True)
class _Calls:
    """Calls about one bucket, which S3 refuses if another account has it."""

    api: Client
    bucket: str
    account: str

    def read(self, operation: str, **parameters: Any) -> Reply:
        return self.api.read(operation, Bucket=self.bucket, ExpectedBucketOwner=self.account, **parameters)

    def write(self, operation: str, **parameters: Any) -> Reply:
        return self.api.write(operation, Bucket=self.bucket, ExpectedBucketOwner=self.account, **parameters)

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
it first. So is one with an event notification or a policy statement that no commit declared.

The mark goes into the create call, and is set again if the endpoint dropped it, as moto does. On a loopback
endpoint, an unmarked bucket with no tags, contents or settings is taken for such a create that was cut short, and
adopted. Tags are written with `PutBucketTagging`, which S3 refuses on a bucket that has attribute-based access control
turned on.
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
        " GetBucketWebsite GetBucketLogging GetBucketNotification ListAllMyBuckets",
        write="CreateBucket DeleteBucket TagResource PutBucketTagging PutBucketVersioning PutBucketPolicy"
        " DeleteBucketPolicy PutBucketCORS PutBucketPublicAccessBlock PutBucketOwnershipControls"
        " PutEncryptionConfiguration PutLifecycleConfiguration PutBucketWebsite DeleteBucketWebsite PutBucketLogging"
        " DeleteObject DeleteObjectVersion",
    )
    marking = Marking.AFTER_CREATE
    create_overwrites = True

    service = "s3"
    is_global = True
    absent = ("NoSuchBucket", "404")  # a reply to HEAD has no body to hold a code
    passing = {
        "OperationAborted": 3,
        "MalformedPolicy:Invalid principal": 2,
        "AccessDenied:BlockPublicPolicy": 1,  # the block was lifted only just now
    }

    def predict(self, key: Values) -> Values:
        return {"id": key["name"], "arn": f"arn:{self.connection.partition}:s3:::{key['name']}"}

    def scan(self) -> Iterable[Query]:
        # An account whose quota is above 10,000 buckets must ask for pages.
        return [Query({"name": each["Name"]}) for each in self.api.items("ListBuckets", "Buckets", MaxBuckets=10000)]

    def read(self, query: Query) -> Live | None:
        name = query.key["name"]
        try:
            head = self._calls(name, None).read("HeadBucket", unless=["403"])
        except Absent:
            return None
        if not head:
            return self._forbidden(name)
        region = head.get("BucketRegion") or self.connection.region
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
        suffix = "amazonaws.com.cn" if self.connection.partition == "aws-cn" else "amazonaws.com"
        outputs = {**self.predict({"name": name}), "bucket_regional_domain_name": f"{name}.s3.{region}.{suffix}"}
        live = self.live(name, tagged, {"region": region, **settings}, outputs)
        return replace(live, defaults={"region": self.connection.region})

    def _calls(self, name: str, region: str | None) -> _Calls:
        return _Calls(self.client(region), name, self.connection.account_id)

    def _calls_for(self, live: Live) -> _Calls:
        return self._calls(live.id, live.properties["region"])

    def create(self, desired: Desired) -> Live:
        name, region = desired.key["name"], desired.properties.get("region", self.connection.region)
        configuration = {
            "LocationConstraint": None if region == "us-east-1" else region,  # S3 refuses to be told its default
            "Tags": tags.to_pairs(tags.at_creation(desired)),
        }
        if not self.client(region).write(
            "CreateBucket",
            taken=["BucketAlreadyOwnedByYou"],
            unless=["BucketAlreadyExists"],
            Bucket=name,
            CreateBucketConfiguration=present(configuration),
        ):
            raise ProviderError(
                f"s3:CreateBucket failed: BucketAlreadyExists: another account has {name}", _ANOTHER_NAME
            )
        # The defaults that guard access have changed over the years, so declared ones are always written.
        empty = {each: value for each, value in self.defaults(*SETTINGS).items() if not value}
        return self._bucket(name, region, {}, empty)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        calls = self._calls_for(live)
        wanted = self.canonical(changes) | ({"policy": changes["policy"]} if "policy" in changes else {})
        for name, setting in SETTINGS.items():
            if name not in wanted:
                continue
            if setting.delete and not wanted[name]:
                calls.write(setting.delete)
                continue
            request = setting.render(wanted[name])
            # The same rule says whether customer-provided keys are blocked, which is not ours to change.
            if name == ENCRYPTION and (blocked := encryption_rule(calls.setting(name)).get("BlockedEncryptionTypes")):
                request["ServerSideEncryptionConfiguration"]["Rules"][0]["BlockedEncryptionTypes"] = blocked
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
        if wanted and wanted != current:
            calls.write("PutBucketTagging", Tagging={"TagSet": tags.to_pairs(wanted)})
        elif not wanted:
            calls.write("DeleteBucketTagging")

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

    def parts(self, live: Live) -> dict[str, str]:
        calls = self._calls_for(live)
        parts = additions.in_policy(live, SETTINGS["policy"].parse(calls.setting("policy")))
        if not additions.is_declared(live, "notification") and _notifies(calls):
            parts[f"{live.id} notification"] = "event notifications"
        return parts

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
        return not _notifies(calls)

    def remove(self, live: Live, force: bool) -> None:
        calls = self._calls_for(live)
        if force:
            _empty(calls)
        calls.write("DeleteBucket")


def _notifies(calls: _Calls) -> bool:
    return bool(calls.read("GetBucketNotificationConfiguration").keys() - {"ResponseMetadata"})


def _empty(calls: _Calls) -> None:
    """Always the first page: what was on it is gone by the next read."""
    for _ in range(_PAGES_AT_ONCE):
        page = calls.read("ListObjectVersions")
        found = [*page.get("Versions", ()), *page.get("DeleteMarkers", ())]
        if not found:
            return
        objects = [{"Key": each["Key"], "VersionId": each["VersionId"]} for each in found]
        for error in calls.write("DeleteObjects", Delete={"Objects": objects, "Quiet": True}).get("Errors", ()):
            raise ProviderError(
                f"s3:DeleteObjects failed: {error.get('Code')}: {error.get('Message')}",
                "Check the bucket's policy, and whether Object Lock holds its objects.",
            )
    raise Unfinished("the bucket to be emptied")
