"""The headers that a distribution adds to requests: apart from `origin`, which leaves undeclared ones alone."""

from __future__ import annotations

from gitstate.sdk import Field, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import paths
from gitstate_aws.fields import TEXT

NAME = "origin_custom_headers"

FIELD = Field(
    {"type": "object", "additionalProperties": {"type": "object", "additionalProperties": TEXT}},
    "By `origin_id`, the names and values of the headers that it sends there. An origin that is left out has none.",
    default={},
    normalize=lambda origins: {id: headers for id, headers in origins.items() if headers},
    guarded=True,
)


def read(config: Reply) -> dict[str, Values]:
    origins = paths.get(config, "Origins.Items") or ()
    return {each["Id"]: headers for each in origins if (headers := _of(each))}


def _of(origin: Reply) -> Values:
    return paths.mapping(paths.get(origin, "CustomHeaders.Items"))


def written(config: Reply, changes: Values) -> Reply:
    def with_headers(origin: Reply) -> Reply:
        headers = (changes[NAME] or {}).get(origin["Id"]) or {}
        items = [{"HeaderName": name, "HeaderValue": value} for name, value in headers.items()]
        return origin | {"CustomHeaders": paths.put({"Quantity": len(items)}, "Items", items or None)}

    if NAME not in changes:
        return config
    return paths.put(config, "Origins.Items", [with_headers(each) for each in config["Origins"]["Items"]])
