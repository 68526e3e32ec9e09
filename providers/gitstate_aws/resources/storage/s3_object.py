from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urlencode

from gitstate.sdk import Desired, Field, Live, Output, Permissions, Query, Values, is_known
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared.calling import Described, described
from gitstate_aws.errors import Absent
from gitstate_aws.fields import TEXT, allow, matching, one_of, present, text
from gitstate_aws.resource import AwsResource, Problems
from gitstate_aws.resources.storage import grants, object_content
from gitstate_aws.resources.storage.s3_bucket import Bucket, BucketCalls, objects_read, versions_in
from gitstate_aws.tags import Tags

_MOST_TO_DOWNLOAD = 8_000_000  # more than config can hold
_MOST_TAGS = 10
_ASCII = r"^[ -~]*$"
_CLASSES = "STANDARD STANDARD_IA ONEZONE_IA INTELLIGENT_TIERING GLACIER_IR GLACIER DEEP_ARCHIVE REDUCED_REDUNDANCY"


def _header(doc: str, default: str = "") -> Field:
    return text(doc, _ASCII, default=default, normalize=str.strip)


# What only an upload can change, with its name in both a request and a reply.
_HEADERS = {
    "content_type": ("ContentType", _header("Its media type. None is guessed.", "binary/octet-stream")),
    "cache_control": ("CacheControl", _header("Its Cache-Control header.")),
    "content_disposition": ("ContentDisposition", _header("Its Content-Disposition header.")),
    "content_encoding": ("ContentEncoding", _header("Its Content-Encoding header.")),
    "content_language": ("ContentLanguage", _header("Its Content-Language header.")),
    "website_redirect": ("WebsiteRedirectLocation", _header("Where a website's request for it is sent.")),
    "metadata": (
        "Metadata",
        Field(
            {"type": "object", "additionalProperties": matching(_ASCII), "propertyNames": matching(r"^[\w.-]+$")},
            "Further headers, without `x-amz-meta-`.",
            default={},
            normalize=lambda named: {name.lower(): value.strip() for name, value in named.items()},
            guarded=True,
        ),
    ),
    "storage_class": ("StorageClass", Field(one_of(*_CLASSES.split()), "How it is stored.", default="STANDARD")),
    "server_side_encryption": (
        "ServerSideEncryption",
        Field(one_of("AES256", "aws:kms", "aws:kms:dsse"), "By default, as the bucket says.", open_ended=True),
    ),
    "kms_key_id": ("SSEKMSKeyId", text("The ARN of a KMS key to encrypt it with.", r"^arn:.*:key/", open_ended=True)),
}


class S3Object(AwsResource):
    name = "aws.s3_object"
    doc = "A file in a bucket. Its `id` is `BUCKET/KEY`."
    example = """\
site:
  type: aws.s3_bucket
  key: {name: shop-site}
robots:
  type: aws.s3_object
  key: {bucket: "${{ resources.site.id }}", key: robots.txt}
  properties:
    content: "User-agent: *\\nDisallow: /cart\\n"
    content_type: text/plain
"""
    notes = """\
For a file of the repository, write `content_base64: ${{ file_base64('logo.png') }}`. That takes the place of
Terraform's `source`, `etag` and `source_hash`. With no content, a new object is empty and another keeps its bytes.

Content is compared by its SHA-256 or its ETag. It is downloaded only if another tool uploaded it in parts or under a
KMS key, and it has at most 8 MB.

The mark takes two of an object's ten tags. Another's upload to the same key drops it, so the object is then a conflict,
and is neither overwritten nor deleted until it has `adopt: true`.

A delete removes every version of the key. It needs `deletion: force` if there are older versions, or if no commit
declared the content. `discover` and `orphans` list no objects.
"""
    key = {
        "bucket": replace(Bucket.key["name"], doc="The bucket's name.", within=True, holds=Bucket.name),
        "key": Field({**TEXT, "minLength": 1, "maxLength": 1024}, "Its name in the bucket.", required=True),
    }
    properties = {
        **object_content.FIELDS,
        **{name: field for name, (_, field) in _HEADERS.items()},
        "acl": Field(
            one_of(*(name for name in grants.CANNED if name != "log-delivery-write")),
            "A canned ACL, in a bucket that has ACLs turned on.",
            default="private",
        ),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The object's ARN.", identifies=True, from_key=True),
        "etag": Output("Its ETag, without quotes.", changes_with=(*object_content.FIELDS, *_HEADERS)),
        "version_id": Output("Its version, if the bucket has any.", changes_with=(*object_content.FIELDS, *_HEADERS)),
    }
    is_listed = False  # a bucket's objects are its data, and there may be billions
    permissions = allow(
        "s3",
        read="ListBucket ListAllMyBuckets ListBucketVersions GetObject GetObjectTagging GetObjectAcl",
        write="PutObject PutObjectTagging PutObjectAcl DeleteObject DeleteObjectTagging DeleteObjectVersion",
        also=Permissions(read=("kms:Decrypt",), write=("kms:GenerateDataKey",)),
    )

    service = "s3"
    is_global = True
    absent = ("NoSuchBucket", "NoSuchKey", "404")
    passing = {**Bucket.passing, "ConditionalRequestConflict": 1, "PreconditionFailed": 1}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if properties.keys() >= object_content.FIELDS.keys():
            yield "content_base64", "give only one of `content` and `content_base64`"
        if "kms_key_id" in properties and properties.get("server_side_encryption") == "AES256":
            yield "kms_key_id", "`kms_key_id` needs `server_side_encryption: aws:kms`"
        if isinstance(named := properties.get("tags"), dict) and len(named) > _MOST_TAGS - 2:
            yield "tags", f"an object has at most {_MOST_TAGS} tags, and the mark takes two"

    def predict(self, key: Values) -> Values:
        id = f"{key['bucket']}/{key['key']}"
        return {"id": id, "arn": f"arn:{self.connection.partition}:s3:::{id}"}

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        runtime, names = self.connection.runtime, sorted({query.key["bucket"] for query in queries})
        regions = dict(zip(names, runtime.map(Bucket(self.connection).region_of, names), strict=True))
        found = list(runtime.map(lambda query: self.steadily(self._read, query, regions[query.key["bucket"]]), queries))
        objects_read.setdefault(runtime, set()).update(live.id for live in found if live)
        return [[live] if live else [] for live in found]

    def _calls(self, bucket: str, region: str) -> BucketCalls:
        return BucketCalls(self.client(region), bucket, self.connection.account_id)

    def _calls_for(self, live: Live) -> tuple[BucketCalls, str]:
        live = described(live)
        return self._calls(live.key["bucket"], live.document["Region"]), live.key["key"]

    def _read(self, query: Query, region: str | None) -> Live | None:
        if region is None:
            return None
        calls, key = self._calls(query.key["bucket"], region), query.key["key"]
        if not (head := calls.read("HeadObject", unless=self.absent, Key=key, ChecksumMode="ENABLED")):
            return None
        properties = self.defaults(*_HEADERS) | dict.fromkeys(("server_side_encryption", "kms_key_id"))
        properties |= present({name: head.get(header) for name, (header, _) in _HEADERS.items()})
        if not query.wanted.isdisjoint(object_content.FIELDS):
            properties |= dict.fromkeys(object_content.FIELDS, _content(calls, key, head))
        if "acl" in query.wanted:
            properties["acl"] = grants.parse(calls.read("GetObjectAcl", Key=key))
        return self._object(query.key, head | {"Region": region}, _tags(calls, key), properties)

    def _object(self, key: Values, head: Reply, tagged: Tags, properties: Values) -> Live:
        outputs = {**self.predict(key), "etag": head.get("ETag", "").strip('"'), "version_id": head.get("VersionId")}
        live = self.live(outputs["id"], tagged, properties, outputs)
        return Described(**vars(live), key=key, document=head, tagged=tagged)

    def create(self, desired: Desired) -> Live:
        bucket, tagged = desired.key["bucket"], tags.at_creation(desired)
        if (region := Bucket(self.connection).region_of(bucket)) is None:
            raise Absent(f"there is no bucket named {bucket}", "Correct `bucket`, or refer to the bucket's `id`.")
        properties = self.defaults(*_HEADERS, "acl") | dict(desired.properties)
        reply = self._calls(bucket, region).write(
            "PutObject",
            taken=["PreconditionFailed"],
            Key=desired.key["key"],
            IfNoneMatch="*",
            **_body(object_content.bytes_of(properties) or b""),
            **self._upload(properties, tagged),
        )
        if "kms_key_id" not in properties:
            properties["kms_key_id"] = reply.get("SSEKMSKeyId")
        properties = {"server_side_encryption": reply.get("ServerSideEncryption")} | properties
        return self._object(desired.key, reply | {"Region": region}, tagged, properties)

    def _upload(self, properties: Values, tagged: Tags) -> dict[str, Any]:
        values = self.canonical({name: properties.get(name) for name in _HEADERS})
        if values["kms_key_id"] and not values["server_side_encryption"]:
            values["server_side_encryption"] = "aws:kms"
        headers = present({header: values[name] for name, (header, _) in _HEADERS.items()})
        return {**headers, **grants.for_upload(properties["acl"]), "Tagging": urlencode(tagged, quote_via=quote)}

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        """An upload resets all that it isn't given: the tags and the ACL too."""
        calls, key = self._calls_for(live)
        head = described(live).document
        if changes.keys() == {"acl"}:
            calls.write("PutObjectAcl", Key=key, ACL=changes["acl"])
            return
        wanted = {**live.properties, **changes}
        if wanted["server_side_encryption"] == "AES256":  # the bucket's default may be better by now
            wanted |= {name: desired.properties.get(name) for name in ("server_side_encryption", "kms_key_id")}
        if "acl" not in wanted:
            wanted["acl"] = grants.parse(calls.read("GetObjectAcl", Key=key))
        request = {"Key": key, "Expires": head.get("Expires"), **self._upload(wanted, _tags(calls, key))}
        if (data := object_content.bytes_of(desired.properties)) is not None:
            calls.write("PutObject", IfMatch=head["ETag"], **_body(data), **request)
            return
        calls.write(
            "CopyObject",
            CopySource={"Bucket": calls.bucket, "Key": key},
            CopySourceIfMatch=head["ETag"],
            MetadataDirective="REPLACE",
            TaggingDirective="REPLACE",
            **request,
        )

    def retag(self, live: Live, edits: Values) -> None:
        """S3 can only replace the whole set."""
        calls, key = self._calls_for(live)
        wanted = {name: value for name, value in {**_tags(calls, key), **edits}.items() if value is not None}
        if wanted:
            calls.write("PutObjectTagging", Key=key, Tagging={"TagSet": tags.to_pairs(wanted)})
        else:
            calls.write("DeleteObjectTagging", Key=key)

    def contents(self, live: Live) -> str | None:
        older = sum("ETag" in each and not each.get("IsLatest") for each in self._versions(live))
        lost = [f"{older} older version{'s' * (older > 1)}"] if older else []
        return " and ".join([*lost, *([] if self._is_declared(live) else ["content that no commit declared"])]) or None

    def _is_declared(self, live: Live) -> bool:
        """Content that only a run can know is vouched for by the tags, which another's upload would have dropped."""
        head = described(live).document
        if head.get("ContentLength") == 0:
            return True
        if not is_known([each.get(name) for each in live.declared for name in object_content.FIELDS]):
            return True
        content = live.properties.get("content") or _content(*self._calls_for(live), dict(head))
        for each in live.declared:
            with suppress(ValueError):
                data = object_content.bytes_of(each)
                if data is not None and object_content.matches(content, object_content.hashed(data)):
                    return True
        return False

    def _versions(self, live: Live) -> Iterator[Reply]:
        """With its delete markers. Of the keys that start with its own, it comes first."""
        calls, key = self._calls_for(live)
        for page in calls.pages("ListObjectVersions", Prefix=key, unless=self.absent):
            yield from (each for each in versions_in(page) if each.get("Key") == key)
            if page.get("NextKeyMarker") != key:
                return

    def remove(self, live: Live, force: bool) -> None:
        """The current version goes last, so that a run which is cut short leaves the mark, and no older one on top."""
        calls, key = self._calls_for(live)
        current = live.outputs["version_id"] or "null"
        for each in sorted(self._versions(live), key=lambda each: each["VersionId"] == current):
            if force or each["VersionId"] == current or "ETag" not in each:
                calls.write("DeleteObject", Key=key, VersionId=each["VersionId"])


def _tags(calls: BucketCalls, key: str) -> dict[str, str]:
    return tags.from_pairs(calls.read("GetObjectTagging", Key=key).get("TagSet"))


def _body(data: bytes) -> dict[str, Any]:
    return {"Body": data, "ChecksumSHA256": base64.b64encode(hashlib.sha256(data).digest()).decode()}


def _content(calls: BucketCalls, key: str, head: Reply) -> str:
    if shown := object_content.shown_in(head):
        return shown
    is_small = head.get("ContentLength", 0) <= _MOST_TO_DOWNLOAD
    reply = calls.read("GetObject", unless=["InvalidObjectState"], Key=key) if is_small else {}  # it is archived
    return object_content.hashed(reply["Body"]) if "Body" in reply else object_content.unknown(head)
