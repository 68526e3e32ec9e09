"""A bucket's settings. S3 keeps each behind calls of its own."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from gitstate.sdk import Field, Values
from gitstate_aws import policy
from gitstate_aws.casing import from_api, to_api
from gitstate_aws.client import Reply
from gitstate_aws.fields import BOOLEAN, TEXT, TEXTS, flag, list_of, number, one_of, present, record, unordered
from gitstate_aws.resources.storage import bucket_lifecycle, grants

ENCRYPTION = "server_side_encryption_configuration"

_BLOCKS = ("block_public_acls", "block_public_policy", "ignore_public_acls", "restrict_public_buckets")
_CORS = record(
    "allowed_methods",
    "allowed_origins",
    allowed_methods=list_of(one_of("GET", "HEAD", "PUT", "POST", "DELETE")),
    allowed_origins=TEXTS,
    allowed_headers=TEXTS,
    expose_headers=TEXTS,
    max_age_seconds=number(0),
)


@dataclass(frozen=True)
class Setting:
    field: Field
    noun: str  # its calls are Get and Put followed by this
    parse: Callable[[Reply], Any]
    render: Callable[[Any], Values]  # from the normalized value, except for a policy
    unset: str | None = None  # the error code of a read when there is none
    delete: str | None = None  # the call that removes it, for an empty value
    carry: Callable[[Reply, Reply], None] | None = None  # adds to a request what it would reset and config can't say


def _encryption(value: Values) -> Values:
    key = value.get("kms_master_key_id")
    algorithm = value.get("sse_algorithm", "aws:kms" if key else "AES256")
    if key and algorithm == "AES256":
        raise ValueError("`kms_master_key_id` needs `sse_algorithm: aws:kms`")
    return present(
        {
            "sse_algorithm": algorithm,
            "kms_master_key_id": key,
            "bucket_key_enabled": value.get("bucket_key_enabled", False),
        }
    )


def _encryption_rule(reply: Reply) -> Reply:
    return dict(next(iter(reply.get("ServerSideEncryptionConfiguration", {}).get("Rules", ())), {}))


def _parse_encryption(reply: Reply) -> Values:
    rule = _encryption_rule(reply)
    default = rule.get("ApplyServerSideEncryptionByDefault", {})
    found = {
        "sse_algorithm": default.get("SSEAlgorithm"),
        "kms_master_key_id": default.get("KMSMasterKeyID"),
        "bucket_key_enabled": rule.get("BucketKeyEnabled"),
    }
    return _encryption(present(found))


def _render_encryption(value: Values) -> Values:
    default = present({"SSEAlgorithm": value["sse_algorithm"], "KMSMasterKeyID": value.get("kms_master_key_id")})
    rule = {"ApplyServerSideEncryptionByDefault": default, "BucketKeyEnabled": value["bucket_key_enabled"]}
    return {"ServerSideEncryptionConfiguration": {"Rules": [rule]}}


def _carry_blocked_types(current: Reply, request: Reply) -> None:
    if blocked := _encryption_rule(current).get("BlockedEncryptionTypes"):
        request["ServerSideEncryptionConfiguration"]["Rules"][0]["BlockedEncryptionTypes"] = blocked


def _carry_least_size(current: Reply, request: Reply) -> None:
    request["TransitionDefaultMinimumObjectSize"] = current.get("TransitionDefaultMinimumObjectSize")


def _cors(rules: Iterable[Values]) -> list[Values]:
    """The first rule that matches wins, so their order counts."""
    return [
        present(
            {
                name: unordered(rule[name]) if isinstance(rule.get(name), list) else rule.get(name)
                for name in _CORS["properties"]
            }
        )
        for rule in rules
    ]


def _parse_website(reply: Reply) -> Values | None:
    redirect = reply.get("RedirectAllRequestsTo", {})
    found = {
        "index_document": reply.get("IndexDocument", {}).get("Suffix"),
        "error_document": reply.get("ErrorDocument", {}).get("Key"),
        "redirect_all_requests_to": "://".join(filter(None, [redirect.get("Protocol"), redirect.get("HostName")])),
    }
    return present(found) or None


def _website(value: Values) -> Values:
    if set(present(value)) not in (
        {"index_document"},
        {"index_document", "error_document"},
        {"redirect_all_requests_to"},
    ):
        raise ValueError(
            "give either `index_document`, with or without `error_document`, or `redirect_all_requests_to`"
        )
    return present(value)


def _render_website(value: Values) -> Values:
    protocol, _, host = value.get("redirect_all_requests_to", "").rpartition("://")
    parts = {
        "IndexDocument": present({"Suffix": value.get("index_document")}),
        "ErrorDocument": present({"Key": value.get("error_document")}),
        "RedirectAllRequestsTo": present({"HostName": host, "Protocol": protocol}),
    }
    return {"WebsiteConfiguration": present(parts)}


def _carry_routing_rules(current: Reply, request: Reply) -> None:
    """S3 takes none beside a redirect of all requests."""
    if current.get("RoutingRules") and "IndexDocument" in request["WebsiteConfiguration"]:
        request["WebsiteConfiguration"]["RoutingRules"] = current["RoutingRules"]


def _carry_log_options(current: Reply, request: Reply) -> None:
    """Grants stay with their target: another may have ACLs turned off."""
    before, after = current.get("LoggingEnabled"), request["BucketLoggingStatus"].get("LoggingEnabled")
    if before and after:
        grants = before.get("TargetGrants") if before["TargetBucket"] == after["TargetBucket"] else None
        after.update(present({"TargetGrants": grants}))
        if "TargetObjectKeyFormat" in before:
            after["TargetObjectKeyFormat"] = before["TargetObjectKeyFormat"]


def _logging(value: Values) -> Values:
    return {"target_bucket": value["target_bucket"], "target_prefix": value.get("target_prefix", "")}


# In the order of writing: a public policy needs the block lifted, and rules for old versions need versioning.
SETTINGS = {
    "public_access_block": Setting(
        Field(
            record(**dict.fromkeys(_BLOCKS, BOOLEAN)),
            "Which kinds of public access S3 refuses. Each that is left out is `true`.",
            default=dict.fromkeys(_BLOCKS, True),
            normalize=lambda value: {name: value.get(name, True) for name in _BLOCKS},
        ),
        "PublicAccessBlock",
        lambda reply: dict.fromkeys(_BLOCKS, False) | from_api(reply.get("PublicAccessBlockConfiguration", {})),
        lambda value: {"PublicAccessBlockConfiguration": to_api(value)},
        unset="NoSuchPublicAccessBlockConfiguration",
    ),
    "object_ownership": Setting(
        Field(
            one_of("BucketOwnerEnforced", "BucketOwnerPreferred", "ObjectWriter"),
            "Who owns new objects. `BucketOwnerEnforced` turns ACLs off.",
            default="BucketOwnerEnforced",
        ),
        "BucketOwnershipControls",
        lambda reply: reply["OwnershipControls"]["Rules"][0]["ObjectOwnership"] if reply else "ObjectWriter",
        lambda value: {"OwnershipControls": {"Rules": [{"ObjectOwnership": value}]}},
        unset="OwnershipControlsNotFoundError",
    ),
    "acl": Setting(
        Field(
            grants.SCHEMA,
            "What others than the owner may do: a canned ACL, or a list of grants. See `object_ownership`.",
            default="private",
            normalize=grants.normalize,
        ),
        "BucketAcl",
        grants.parse,
        lambda value: {"AccessControlPolicy": {"Grants": grants.render(value)}},
        carry=grants.carry_owner,
    ),
    "versioning": Setting(
        flag("Whether old versions are kept. Turning it off suspends it, and keeps those there are.", default=False),
        "BucketVersioning",
        lambda reply: reply.get("Status") == "Enabled",
        lambda value: {"VersioningConfiguration": {"Status": "Enabled" if value else "Suspended"}},
    ),
    ENCRYPTION: Setting(
        Field(
            record(
                sse_algorithm=one_of("AES256", "aws:kms", "aws:kms:dsse"),
                kms_master_key_id=TEXT,
                bucket_key_enabled=BOOLEAN,
            ),
            "How new objects are encrypted.",
            default=_encryption({}),
            normalize=_encryption,
        ),
        "BucketEncryption",
        _parse_encryption,
        _render_encryption,
        unset="ServerSideEncryptionConfigurationNotFoundError",
        carry=_carry_blocked_types,
    ),
    "lifecycle_rule": Setting(
        Field(
            bucket_lifecycle.SCHEMA,
            "When objects expire or move to cheaper storage.",
            default=[],
            normalize=bucket_lifecycle.normalize,
        ),
        "BucketLifecycleConfiguration",
        bucket_lifecycle.parse,
        lambda rules: {"LifecycleConfiguration": bucket_lifecycle.render(rules)},
        unset="NoSuchLifecycleConfiguration",
        delete="DeleteBucketLifecycle",
        carry=_carry_least_size,
    ),
    "cors_rule": Setting(
        Field(list_of(_CORS), "Which other sites' pages may make requests.", default=[], normalize=_cors),
        "BucketCors",
        lambda reply: _cors(from_api(reply.get("CORSRules", []))),
        lambda rules: {"CORSConfiguration": {"CORSRules": to_api(rules)}},
        unset="NoSuchCORSConfiguration",
        delete="DeleteBucketCors",
    ),
    "website": Setting(
        Field(
            record(index_document=TEXT, error_document=TEXT, redirect_all_requests_to=TEXT),
            "Serve the bucket as a static site, or redirect to another host.",
            default=None,
            normalize=_website,
        ),
        "BucketWebsite",
        _parse_website,
        _render_website,
        unset="NoSuchWebsiteConfiguration",
        delete="DeleteBucketWebsite",
        carry=_carry_routing_rules,
    ),
    "logging": Setting(
        Field(
            record("target_bucket", target_bucket=TEXT, target_prefix=TEXT),
            "Where access logs go.",
            default=None,
            normalize=_logging,
        ),
        "BucketLogging",
        lambda reply: _logging(from_api(reply["LoggingEnabled"])) if reply.get("LoggingEnabled") else None,
        lambda value: {"BucketLoggingStatus": {"LoggingEnabled": to_api(value)} if value else {}},
        carry=_carry_log_options,
    ),
    "policy": Setting(
        policy.field("Who may use the bucket.", default=None),
        "BucketPolicy",
        lambda reply: policy.read(reply.get("Policy")),
        lambda value: {"Policy": policy.render(value)},
        unset="NoSuchBucketPolicy",
        delete="DeleteBucketPolicy",
    ),
}
