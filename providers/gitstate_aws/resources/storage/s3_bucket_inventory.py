from __future__ import annotations

from gitstate_aws.declared import Call, Create, InTerraform, Nested, Nothing, Put, Read, keyed, member
from gitstate_aws.resources.storage.bucket_parts import BUCKET, BucketPart

_WHOLE = "InventoryConfiguration"


class BucketInventory(BucketPart):
    name = "aws.s3_bucket_inventory"
    doc = "A daily or weekly list of a bucket's objects, which S3 writes to a bucket."
    given = "aws.s3_bucket"
    example = """\
listing:
  type: aws.s3_bucket_inventory
  key: {bucket: "${{ resources.uploads.id }}", name: weekly}
  properties:
    included_object_versions: All
    schedule: {frequency: Weekly}
    destination:
      bucket: {bucket_arn: "${{ resources.uploads.arn }}", prefix: inventory, format: CSV}
"""
    notes = """\
The destination's policy must let `s3.amazonaws.com` write to it. No emulator keeps an inventory as it was given, so
this type has run only against stand-ins.
"""
    key = {"bucket": BUCKET, "name": keyed("Id", "The inventory's name.", pattern=r"^[\w.-]{1,64}$")}
    properties = {
        "enabled": member("IsEnabled", "Whether lists are written.", default=True, always=True),
        "included_object_versions": member("IncludedObjectVersions", "Which versions are listed.", required=True),
        "schedule": member("Schedule", "How often.", required=True),
        "destination": member("Destination", "Where the lists go.", required=True),
        "filter": member("Filter", "Which objects are listed.", default=None),
        "optional_fields": member("OptionalFields", "Further columns.", default=[]),
    }
    nested = {
        "S3BucketDestination": Nested(name="bucket"),
        "Bucket": Nested(name="bucket_arn"),
        "SSES3": Nested(name="sse_s3"),
        "SSEKMS": Nested(name="sse_kms"),
    }
    plain = "destination filter"

    id = "{bucket}:inventory:{name}"
    finds = Read("ListBucketInventoryConfigurations", f"{_WHOLE}List", needs="GetInventoryConfiguration")
    creates = Create("PutBucketInventoryConfiguration", within=_WHOLE, needs="PutInventoryConfiguration", Id="{name}")
    updates = [Put(creates)]
    deletes = Call(
        "DeleteBucketInventoryConfiguration", unless=["NoSuchConfiguration"], needs="PutInventoryConfiguration"
    )
    data = [Nothing("the lists stay")]
    terraform = InTerraform(id="{bucket}:{name}")
