from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from gitstate.sdk import Desired, Field, Live, Query, Values, holds_nothing
from gitstate_aws.casing import from_api, to_api
from gitstate_aws.client import Reply
from gitstate_aws.fields import TEXT, allow, one_of, text
from gitstate_aws.resource import AwsResource
from gitstate_aws.tags import OWNER

_MARKED = re.compile(rf"(.*?) ?\[{OWNER}=([^\]]+)\]", re.DOTALL)


def _description(value: str) -> str:
    if f"[{OWNER}=" in value:
        raise ValueError("gitstate adds the owner mark itself")
    return value


class OriginAccessControl(AwsResource):
    name = "aws.cloudfront_origin_access_control"
    doc = "Lets a distribution sign its requests to a private origin. Its `id` goes in `origin_access_control_id`."
    example = """\
signer:
  type: aws.cloudfront_origin_access_control
  key: {name: shop-assets}
"""
    notes = """\
It can't be tagged, so its description ends with the owner mark, `[gitstate:owner=PROJECT/ENVIRONMENT]`. One that loses
that ending is a conflict until it is adopted again.
"""
    key = {"name": text("The name.", r"^.{1,64}$", required=True)}
    properties = {
        "description": Field(TEXT, "A description.", default="", normalize=_description),
        "origin_access_control_origin_type": Field(
            one_of("s3", "lambda", "mediastore", "mediapackagev2"), "The kind of origin.", default="s3"
        ),
        "signing_behavior": Field(
            one_of("always", "never", "no-override", "always-amz-auth"), "Which requests are signed.", default="always"
        ),
        "signing_protocol": Field(one_of("sigv4", "sigv4a"), "How they are signed.", default="sigv4"),
    }
    permissions = allow(
        "cloudfront",
        read="ListOriginAccessControls",
        write="CreateOriginAccessControl GetOriginAccessControl UpdateOriginAccessControl DeleteOriginAccessControl",
    )

    service = "cloudfront"
    is_global = True
    absent = ("NoSuchOriginAccessControl",)
    passing = {"PreconditionFailed": 1, "OriginAccessControlInUse": 4}

    def _all(self) -> list[Reply]:
        pages = self.api.pages("ListOriginAccessControls")
        return [item for page in pages for item in page["OriginAccessControlList"].get("Items", ())]

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        found = {item["Name"]: [self._control(item["Id"], item)] for item in self._all()}
        return [found.get(query.key["name"], []) for query in queries]

    def scan(self) -> Iterable[Query]:
        return [Query({"name": item["Name"]}) for item in self._all()]

    def _control(self, id: str, config: Reply) -> Live:
        found = self.defaults() | {name: value for name, value in from_api(config).items() if name in self.properties}
        marked = _MARKED.fullmatch(found["description"])
        return Live(id, marked[2], found | {"description": marked[1]}) if marked else Live(id, None, found)

    def create(self, desired: Desired) -> Live:
        config = _config({**self.defaults(), **desired.key, **desired.properties}, desired.owner)
        taken = ["OriginAccessControlAlreadyExists"]
        reply = self.api.write("CreateOriginAccessControl", taken=taken, OriginAccessControlConfig=config)
        return self._control(reply["OriginAccessControl"]["Id"], config)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        self._update(live, changes, live.owner)

    def mark(self, live: Live, owner: str | None) -> None:
        self._update(live, {}, owner)

    def _update(self, live: Live, changes: Values, owner: str | None) -> None:
        reply = self.api.read("GetOriginAccessControl", Id=live.id)
        current = reply["OriginAccessControl"]["OriginAccessControlConfig"]
        config = current | _config({**self._control(live.id, current).properties, **changes}, owner)
        self.api.write("UpdateOriginAccessControl", Id=live.id, IfMatch=reply["ETag"], OriginAccessControlConfig=config)

    contents = holds_nothing  # its declaration says all of it

    def remove(self, live: Live, force: bool) -> None:
        etag = self.api.read("GetOriginAccessControl", Id=live.id)["ETag"]
        self.api.write("DeleteOriginAccessControl", Id=live.id, IfMatch=etag)


def _config(values: Values, owner: str | None) -> Reply:
    description = " ".join(filter(None, [values["description"], owner and f"[{OWNER}={owner}]"]))
    return dict(to_api({**values, "description": description}))
