"""What CloudFront's cache, origin request and response headers policies share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from gitstate.sdk import Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    Items,
    Nested,
    Nothing,
    Put,
    Read,
    Record,
    Scalar,
    Slot,
    arn,
    keyed,
    member,
)
from gitstate_aws.fields import TEXT, allow
from gitstate_aws.resources.edge.commented import COMMENT, NOTES, Commented

COMMENT_PROPERTY = member(
    "Comment", "A description. With the owner mark, at most 128 characters.", shape=COMMENT, default=""
)


def names(schema: Values = TEXT) -> Nested:
    """A list under `items`, as Terraform has it."""
    return Nested(shape=Record({"items": Slot("Items", Items(Scalar(schema)), default=[])}))


FORWARDED = {"Headers": names(), "Cookies": names(), "QueryStrings": names(), "HeaderBehavior": Nested(default="none")}


class Policy(Commented):
    notes = f"""\
A lookup finds AWS's own policies too, by their full names, such as `Managed-CachingDisabled`.

{NOTES.format("comment")}"""
    key = {"name": keyed("Name", "The name.")}
    built_in = "Type == 'managed'"
    data = [Nothing()]

    def __init_subclass__(cls) -> None:
        """Their calls and errors differ only in the noun."""
        noun, config = cls.noun, f"{cls.noun}Config"
        flat = f"merge({noun}.{config} || `{{}}`, {{Id: {noun}.Id, Type: Type}})"
        cls.finds = Read(f"List{noun[:-1]}ies", f"{noun}List.Items[].{flat}")
        cls.creates = Create(f"Create{noun}", f"{{Id: {noun}.Id}}", within=config, taken=f"{noun}AlreadyExists")
        cls.updates = [Put(Call(f"Update{noun}", within=config))]
        cls.deletes = Call(f"Delete{noun}")
        cls.permissions = allow("cloudfront", write=f"Get{noun}")
        cls.absent, cls.passing = (f"NoSuch{noun}",), {"PreconditionFailed": 1, f"{noun}InUse": 4}
        kind = cls.name.removeprefix("aws.cloudfront_").replace("_", "-")
        cls.outputs = {"arn": arn(f"arn:{{partition}}:cloudfront::{{account}}:{kind}/{{id}}")}
        super().__init_subclass__()

    def tidied(self, document: Reply) -> Reply:
        return pruned(document) or {}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        return super().adjusted(operation, pruned(request) or {}, facts)


def pruned(value: Any) -> Any:
    """Reads show what isn't set as an empty record, which no write would take."""
    if not isinstance(value, dict):
        return None if value == [] else value
    kept = {name: inner for name, item in value.items() if (inner := pruned(item)) is not None}
    return None if kept.keys() <= {"Quantity"} else kept


def unlisted(settings: Any) -> Iterator[tuple[str, str]]:
    """Each of `headers_config` and its like whose behavior and list disagree, and how."""
    for noun in ("header", "cookie", "query_string"):
        config = settings.get(f"{noun}s_config") if isinstance(settings, dict) else None
        if isinstance(config, dict) and isinstance(listed := config.get(f"{noun}s", {}), dict):
            behavior, items = config.get(f"{noun}_behavior", "none"), listed.get("items", [])
            if isinstance(behavior, str) and isinstance(items, list):
                takes_list = behavior not in ("none", "all", "allViewer")
                if takes_list != bool(items):
                    yield f"{noun}s_config", f"`{behavior}` {'needs' if takes_list else 'takes no'} `{noun}s.items`"
