from __future__ import annotations

import fnmatch
import re
from collections.abc import Iterable
from datetime import UTC, datetime

from gitstate.sdk import Desired, Live, Output, Query, Values, holds_nothing
from gitstate_aws.client import Reply
from gitstate_aws.fields import allow, text
from gitstate_aws.resource import NamedResource

_DESCRIBED = {
    "image_name": ("Name", "Its whole name. `name` is the pattern."),
    "owner_id": ("OwnerId", "The account that owns it."),
    "architecture": ("Architecture", "Such as `x86_64` or `arm64`."),
    "creation_date": ("CreationDate", "When it was made."),
    "root_device_name": ("RootDeviceName", "Such as `/dev/xvda`."),
}


class Image(NamedResource):
    name = "aws.ami"
    doc = "The newest machine image that has a name and an owner. It can only be looked up."
    example = """\
linux:
  type: aws.ami
  lookup: true
  key: {name: al2023-ami-2023.*-kernel-6.1-x86_64, owner: amazon}
server:
  type: aws.instance
  key:
    tags: {Name: shop-server}
  ignore: [ami]
  properties:
    ami: ${{ resources.linux.id }}
    instance_type: t3.micro
"""
    notes = """\
Of the available images that match, it is the one with the latest creation date. A deprecated image counts only if all
are deprecated. Put the architecture in `name`, since publishers release several at once.

Every run looks again, so the answer changes with no commit. For an instance that has the older image, that means:

| the instance has | when a newer image appears |
| --- | --- |
| nothing else | it stays as it is, and each run warns |
| `ignore: [ami]` | it stays, with no warning. It gets the newest whenever it is made again, as by `--replace` |
| `deletion: force`, and no `ignore` | it is replaced by the next run |

For the same reason, another resource's key can't use the image's `id`.
"""
    key = {
        "name": text("The image's name, in which `*` stands for any text. Case matters.", r"^.{1,255}$", required=True),
        "owner": text(
            "An account's id, `self`, `amazon`, `aws-marketplace` or `aws-backup-vault`. Anyone can publish an image"
            " under any name, so there is no default.",
            r"^(\d{12}|self|amazon|aws-marketplace|aws-backup-vault)$",
            required=True,
        ),
    }
    outputs = {name: Output(doc) for name, (_, doc) in _DESCRIBED.items()}
    permissions = allow("ec2", read="DescribeImages", write="")
    lookup_only = True

    service = "ec2"
    contents = holds_nothing

    def scan(self) -> Iterable[Query]:
        return ()

    def read(self, query: Query) -> Live | None:
        if query.id:
            images = self._with_id(query.id)
        else:
            current = [each for each in self._matching(query.key) if not _is_deprecated(each)]
            images = current or self._matching(query.key, IncludeDeprecated=True)
        if not images:
            return None
        newest = max(images, key=lambda each: (each.get("CreationDate", ""), each.get("Name", ""), each["ImageId"]))
        return Live(newest["ImageId"], None, {}, {name: newest.get(member) for name, (member, _) in _DESCRIBED.items()})

    def key_for(self, id: str) -> Values | None:
        return next(({"name": each.get("Name"), "owner": each["OwnerId"]} for each in self._with_id(id)), None)

    def _with_id(self, id: str) -> list[Reply]:
        if not re.fullmatch(r"ami-\w+", id):  # a wildcard would list every public image
            return []
        return [each for each in self._available("image-id", id, IncludeDeprecated=True) if each["ImageId"] == id]

    def _matching(self, key: Values, **more: bool) -> list[Reply]:
        # The filter takes any one character for each that has a meaning there, and the reply is then held to the name.
        listed = self._available("name", re.sub(r"[\\\[\]]", "?", key["name"]), Owners=[key["owner"]], **more)
        name = re.sub(r"[?\[]", r"[\g<0>]", key["name"])
        owner = self.connection.account_id if key["owner"] == "self" else key["owner"]
        return [
            each
            for each in listed
            if fnmatch.fnmatchcase(each.get("Name", ""), name)
            and owner in (each.get("OwnerId"), each.get("ImageOwnerAlias"))
        ]

    def _available(self, by: str, value: str, **more: object) -> list[Reply]:
        filters = [{"Name": by, "Values": [value]}, {"Name": "state", "Values": ["available"]}]
        return self.api.items("DescribeImages", "Images", Filters=filters, **more)

    def create(self, desired: Desired) -> Live:
        raise NotImplementedError

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        raise NotImplementedError

    def remove(self, live: Live, force: bool) -> None:
        raise NotImplementedError


def _is_deprecated(image: Reply) -> bool:
    """An owner is shown its own deprecated images without asking."""
    return "DeprecationTime" in image and datetime.fromisoformat(image["DeprecationTime"]) <= datetime.now(UTC)
