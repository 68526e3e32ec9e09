from __future__ import annotations

import json
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from gitstate.sdk import Live, Values
from gitstate_aws import additions, policy
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    POLICY,
    Call,
    Converted,
    Create,
    Data,
    DeclaredType,
    Nested,
    Patch,
    Read,
    Scalar,
    Sometimes,
    TagCalls,
    arn,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import allow, list_of, matching, number, present
from gitstate_aws.resource import Problems

_MUTABILITY, _EXCLUSIONS = "image_tag_mutability", "image_tag_mutability_exclusion_filter"
_SCANNING, _ENCRYPTION = "image_scanning_configuration", "encryption_configuration"
_RULE = {"properties": {"rulePriority": number(1), "selection": {"properties": {"countNumber": number(1)}}}}
_NO_POLICY, _NO_RULES = ["RepositoryPolicyNotFoundException"], ["LifecyclePolicyNotFoundException"]
_GET_POLICY = Read("GetRepositoryPolicy", only="policy", unless=_NO_POLICY)


def _lifecycle(value: Any) -> Values:
    """ECR may sort the rules, and the lists of tags in them."""
    rules = policy.parse(value).get("rules")
    if not (isinstance(rules, list) and rules):
        raise ValueError("expected a list of `rules`")
    return {"rules": sorted(map(_rule, rules), key=itemgetter("rulePriority"))}


def _rule(rule: Any) -> Values:
    if not (isinstance(rule, dict) and type(rule.get("rulePriority")) is int and type(rule.get("selection")) is dict):
        raise ValueError("each rule needs a number for `rulePriority`, and a `selection`")
    selection = {name: sorted(map(str, v)) if isinstance(v, list) else v for name, v in rule["selection"].items()}
    return present({**rule, "selection": present(selection)})


def _exclusions(filters: Iterable[Values]) -> list[Values]:
    return [{"filter": pattern, "filter_type": "WILDCARD"} for pattern in sorted({each["filter"] for each in filters})]


_LIFECYCLE = Converted(
    {**policy.SCHEMA, "properties": {"rules": list_of(_RULE)}},
    lambda value: json.dumps(_lifecycle(value)),
    policy.parse,
    _lifecycle,
)


class Repository(DeclaredType):
    name = "aws.ecr_repository"
    doc = "A private repository of container images. Its `id` is its name."
    example = """\
images:
  type: aws.ecr_repository
  key: {name: shop/web}
  properties:
    image_tag_mutability: IMMUTABLE
    lifecycle_policy:
      rules:
        - rulePriority: 1
          selection: {tagStatus: untagged, countType: sinceImagePushed, countUnit: days, countNumber: 14}
          action: {type: expire}
"""
    notes = """\
Archived images count as images. `policy` and `lifecycle_policy` are
Terraform's `aws_ecr_repository_policy` and `aws_ecr_lifecycle_policy`.
"""
    key = {
        "name": keyed(
            "repositoryName", "The name, such as `team/app`.", pattern=r"^[a-z0-9][a-z0-9._/-]{0,254}[a-z0-9]$"
        )
    }
    properties = {
        _MUTABILITY: member("imageTagMutability", "Whether a tag can be moved to another image.", default="MUTABLE"),
        _EXCLUSIONS: member(
            "imageTagMutabilityExclusionFilters",
            "The tags for which the opposite holds.",
            default=[],
            ordered=True,
            exact=True,
            spell=_exclusions,
        ),
        _SCANNING: member(
            "imageScanningConfiguration",
            "Whether new images are scanned for vulnerabilities.",
            default={"scan_on_push": False},
            exact=True,
        ),
        _ENCRYPTION: member(
            "encryptionConfiguration",
            "`AES256` unless given. `kms_key` is a key's ARN; without it, KMS uses AWS's own key.",
            immutable=True,
            entries=True,
            exact=True,
        ),
        "policy": member(
            "policyText", "Who else may pull and push. A mapping or JSON text.", shape=POLICY, default=None
        ),
        "lifecycle_policy": member(
            "lifecyclePolicyText", "When images expire. A mapping or JSON text.", shape=_LIFECYCLE, default=None
        ),
    }
    nested = {
        "filterType": Nested(required=False),
        "scanOnPush": Nested(required=True),
        "kmsKey": Nested(shape=Scalar(matching("^arn:[^/]+:key/"))),
    }
    outputs = {
        "arn": arn("ecr:repository/{name}", "The repository's ARN."),
        "repository_url": output("repositoryUri", "What comes before the colon in an image's name.", recognizable=True),
    }
    permissions = allow("kms", write="CreateGrant DescribeKey RetireGrant")
    plain = f"{_EXCLUSIONS} {_ENCRYPTION} lifecycle_policy"

    service = "ecr"
    finds = Read("DescribeRepositories", "repositories", repositoryNames=["{name}"])
    details = [_GET_POLICY, Read("GetLifecyclePolicy", only="lifecycle_policy", unless=_NO_RULES)]
    creates = Create("CreateRepository", "repository", taken="RepositoryAlreadyExistsException")
    updates = [
        Patch("PutImageTagMutability", f"{_MUTABILITY} {_EXCLUSIONS}", also=_EXCLUSIONS),
        Patch("PutImageScanningConfiguration", _SCANNING),
        Patch("PutLifecyclePolicy", "lifecycle_policy", clears=Call("DeleteLifecyclePolicy", unless=_NO_RULES)),
        Patch("SetRepositoryPolicy", "policy", clears=Call("DeleteRepositoryPolicy", unless=_NO_POLICY)),
    ]
    deletes = Call("DeleteRepository", force="{force}")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", resourceArn="{arn}")
    data = [
        Sometimes("images", Read("ListImages", "imageIds", filter={"imageStatus": "ANY"})),
        Data("policy statements that no commit declared"),
    ]
    absent = ("RepositoryNotFoundException",)
    passing = {"InvalidParameterException:Invalid repository policy provided": 1}  # as for a role that is too new

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        excludes = request.get("imageTagMutability", "").endswith("_WITH_EXCLUSION")
        return request if excludes else request | {"imageTagMutabilityExclusionFilters": None}

    def parts(self, live: Live) -> dict[str, str]:
        reply: Reply = next(self.items(_GET_POLICY, self.facts(live), unless=()), {})
        return additions.in_policy(live, reply.get("policyText"))

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {name: value for name, value in properties.items() if value != {"encryption_type": "AES256"}}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        mode = properties.get(_MUTABILITY, "MUTABLE")
        if isinstance(mode, str) and mode.endswith("_WITH_EXCLUSION") != bool(properties.get(_EXCLUSIONS)):
            yield _MUTABILITY, f"`{_EXCLUSIONS}` and an `{_MUTABILITY}` that ends in _WITH_EXCLUSION need each other"
