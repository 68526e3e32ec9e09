from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from operator import itemgetter
from typing import Any

from gitstate.sdk import Desired, Field, Live, Output, Permissions, Query, Values
from gitstate_aws import additions, policy, tags
from gitstate_aws.casing import from_api, to_camel
from gitstate_aws.client import Reply
from gitstate_aws.fields import BOOLEAN, TEXT, allow, list_of, matching, number, one_of, present, record, text
from gitstate_aws.resource import NamedResource, Problems
from gitstate_aws.tags import Tags

_MUTABILITY, _EXCLUSIONS = "image_tag_mutability", "image_tag_mutability_exclusion_filter"
_SCANNING, _ENCRYPTION = "image_scanning_configuration", "encryption_configuration"
_RULE = {"properties": {"rulePriority": number(1), "selection": {"properties": {"countNumber": number(1)}}}}
_DOCUMENTS = {  # the call that sets it, the noun of those that read and delete it, and its member
    "policy": ("SetRepositoryPolicy", "RepositoryPolicy", "policyText"),
    "lifecycle_policy": ("PutLifecyclePolicy", "LifecyclePolicy", "lifecyclePolicyText"),
}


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


def _mutability(properties: Values) -> dict[str, Any]:
    excludes = properties.get(_MUTABILITY, "").endswith("_WITH_EXCLUSION")
    filters = to_camel(_exclusions(properties[_EXCLUSIONS])) if excludes else None
    return {"imageTagMutability": properties.get(_MUTABILITY), "imageTagMutabilityExclusionFilters": filters}


class Repository(NamedResource):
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
Images, archived ones too, count as contents: a repository that has any is deleted or replaced only with
`deletion: force`. So is one whose policy has a statement that no commit declared. `policy` and `lifecycle_policy` are
Terraform's `aws_ecr_repository_policy` and `aws_ecr_lifecycle_policy`.
"""
    key = {"name": text("The name, such as `team/app`.", r"^[a-z0-9][a-z0-9._/-]{0,254}[a-z0-9]$", required=True)}
    properties = {
        _MUTABILITY: Field(
            one_of("MUTABLE", "IMMUTABLE", "MUTABLE_WITH_EXCLUSION", "IMMUTABLE_WITH_EXCLUSION"),
            "Whether a tag can be moved to another image.",
            default="MUTABLE",
        ),
        _EXCLUSIONS: Field(
            {**list_of(record("filter", filter=TEXT, filter_type=one_of("WILDCARD"))), "maxItems": 5},
            "The tags for which the opposite holds.",
            default=[],
            normalize=_exclusions,
        ),
        _SCANNING: Field(
            record("scan_on_push", scan_on_push=BOOLEAN),
            "Whether new images are scanned for vulnerabilities.",
            default={"scan_on_push": False},
        ),
        _ENCRYPTION: Field(
            record(
                "encryption_type",
                encryption_type=one_of("AES256", "KMS", "KMS_DSSE"),
                kms_key=matching("^arn:[^/]+:key/"),
            ),
            "`AES256` unless given. `kms_key` is a key's ARN; without it, KMS uses AWS's own key.",
            immutable=True,
            entries=True,
        ),
        "policy": policy.field("Who else may pull and push.", default=None),
        "lifecycle_policy": Field(
            {**policy.SCHEMA, "properties": {"rules": list_of(_RULE)}},
            "When images expire. A mapping or JSON text.",
            default=None,
            normalize=_lifecycle,
        ),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The repository's ARN.", identifies=True, from_key=True),
        "repository_url": Output("What comes before the colon in an image's name.", recognizable=True),
    }
    permissions = allow(
        "ecr",
        read="DescribeRepositories ListTagsForResource GetRepositoryPolicy GetLifecyclePolicy ListImages",
        write="CreateRepository DeleteRepository PutImageTagMutability PutImageScanningConfiguration"
        " SetRepositoryPolicy DeleteRepositoryPolicy PutLifecyclePolicy DeleteLifecyclePolicy"
        " TagResource UntagResource",
        also=Permissions(write=("kms:CreateGrant", "kms:DescribeKey", "kms:RetireGrant")),
    )

    service = "ecr"
    absent = ("RepositoryNotFoundException",)
    passing = {"InvalidParameterException:Invalid repository policy provided": 1}  # as for a role that is too new

    def predict(self, key: Values) -> Values:
        return {"id": key["name"], "arn": self.connection.arn("ecr", f"repository/{key['name']}")}

    def scan(self) -> Iterable[Query]:
        items = self.api.items("DescribeRepositories", "repositories")
        return [Query({"name": item["repositoryName"]}) for item in items]

    def read(self, query: Query) -> Live | None:
        name = query.key["name"]
        reply = self.api.get("DescribeRepositories", repositoryNames=[name])
        item = next((each for each in reply.get("repositories", ()) if each["repositoryName"] == name), None)
        if item is None:
            return None
        documents = {}
        pairs = self.api.read("ListTagsForResource", resourceArn=item["repositoryArn"]).get("tags")
        for each in _DOCUMENTS.keys() & query.wanted:
            _, noun, member = _DOCUMENTS[each]
            answer = self.api.read(f"Get{noun}", unless=[f"{noun}NotFoundException"], repositoryName=name)
            documents[each] = policy.read(answer.get(member))
        return self._parse(item, tags.from_pairs(pairs), documents)

    def _parse(self, item: Reply, tagged: Tags, documents: Values) -> Live:
        described = from_api(item)
        properties = self.defaults(_SCANNING) | {n: described[n] for n in self.properties if n in described}
        properties[_EXCLUSIONS] = described.get(f"{_EXCLUSIONS}s", [])
        outputs = {"arn": item["repositoryArn"], "repository_url": item["repositoryUri"]}
        return self.live(item["repositoryName"], tagged, {**properties, **documents}, outputs)

    def create(self, desired: Desired) -> Live:
        wanted, tagged = desired.properties, tags.at_creation(desired)
        reply = self.api.write(
            "CreateRepository",
            taken=["RepositoryAlreadyExistsException"],
            repositoryName=desired.key["name"],
            tags=tags.to_pairs(tagged),
            **_mutability(wanted),
            **to_camel({name: wanted.get(name) for name in (_SCANNING, _ENCRYPTION)}),
        )
        return self._parse(reply["repository"], tagged, dict.fromkeys(_DOCUMENTS))

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        it: Values = {"repositoryName": live.id}
        if changes.keys() & {_MUTABILITY, _EXCLUSIONS}:
            self.api.write("PutImageTagMutability", **it, **_mutability({**live.properties, **changes}))
        if _SCANNING in changes:
            self.api.write("PutImageScanningConfiguration", **it, **to_camel({_SCANNING: changes[_SCANNING]}))
        for name in sorted(_DOCUMENTS.keys() & changes.keys()):
            put, noun, member = _DOCUMENTS[name]
            if changes[name] is None:
                self.api.write(f"Delete{noun}", unless=[f"{noun}NotFoundException"], **it)
            else:
                document = policy.render(changes[name]) if name == "policy" else json.dumps(_lifecycle(changes[name]))
                self.api.write(put, **{**it, member: document})

    def contents(self, live: Live) -> str | None:
        pages = self.api.pages("ListImages", repositoryName=live.id, filter={"imageStatus": "ANY"})
        return "images" if any(page.get("imageIds") for page in pages) else None

    def parts(self, live: Live) -> Mapping[str, str]:
        unless = ["RepositoryPolicyNotFoundException"]
        reply = self.api.read("GetRepositoryPolicy", unless=unless, repositoryName=live.id)
        return additions.in_policy(live, reply.get("policyText"))

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteRepository", repositoryName=live.id, force=force)

    def add_tags(self, live: Live, added: Tags) -> None:
        self.api.write("TagResource", resourceArn=live.outputs["arn"], tags=tags.to_pairs(added))

    def remove_tags(self, live: Live, names: list[str]) -> None:
        self.api.write("UntagResource", resourceArn=live.outputs["arn"], tagKeys=names)

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {name: value for name, value in properties.items() if value != {"encryption_type": "AES256"}}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        mode = properties.get(_MUTABILITY, "MUTABLE")
        if isinstance(mode, str) and mode.endswith("_WITH_EXCLUSION") != bool(properties.get(_EXCLUSIONS)):
            yield _MUTABILITY, f"`{_EXCLUSIONS}` and an `{_MUTABILITY}` that ends in _WITH_EXCLUSION need each other"
