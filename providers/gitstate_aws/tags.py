"""Tags: the user's, the owner mark, and the shapes that the APIs give them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from gitstate.sdk import Desired, Field, Live, ProviderError, Values

OWNER = "gitstate:owner"
CREATOR = "gitstate:created-by"
ADDRESS = "gitstate:address"
ITEM = "gitstate:item:"  # starts the name of the mark of an item that has no tags, on its parent

SCHEMA: Values = {
    "type": "object",
    "propertyNames": {"minLength": 1, "maxLength": 128},
    "additionalProperties": {"type": "string", "maxLength": 256},
}

Tags = Mapping[str, str]

# The start of a tag's name that a service or controller puts on what it makes, and keeps up to date.
_MANAGERS = {
    "aws:cloudformation:": "CloudFormation",
    "aws:autoscaling:": "Auto Scaling",
    "aws:ec2:fleet-id": "EC2 Fleet",
    "aws:ec2spot:fleet-request-id": "Spot Fleet",
    "aws:elasticmapreduce:": "EMR",
    "aws:eks:cluster-name": "EKS",
    "aws:secretsmanager:owningService": "another AWS service",
    "elasticbeanstalk:environment-id": "Elastic Beanstalk",
    "elbv2.k8s.aws/cluster": "Kubernetes",
    "kubernetes.io/service-name": "Kubernetes",
    "karpenter.sh/nodepool": "Karpenter",
    "GuardDutyManaged": "GuardDuty",
}


def manager(tags: Tags) -> str | None:
    return next((who for start, who in _MANAGERS.items() if any(name.startswith(start) for name in tags)), None)


def is_reserved(name: str) -> bool:
    return name.lower().startswith(("aws:", "gitstate:"))  # IAM ignores the case of tag names


def unreserved(tags: Tags) -> dict[str, str]:
    if any(map(is_reserved, tags)):
        raise ValueError("tag names that start with `aws:` or `gitstate:` are reserved")
    return dict(sorted(tags.items()))


PROPERTY = Field(
    SCHEMA, "Tags. Those that config never declared are left alone.", default={}, entries=True, normalize=unreserved
)
KEY = Field(
    {**SCHEMA, "minProperties": 1},
    "Tags that no other object of this type has all of. They can be changed in place.",
    required=True,
    entries=True,
    normalize=unreserved,
)


def declared(tags: Tags | None) -> dict[str, str]:
    """Checked again here, since tags that come from another object are not known while config is read."""
    try:
        return unreserved(tags or {})
    except ValueError as error:
        raise ProviderError(str(error), "Rename the tag.") from None


def at_creation(desired: Desired) -> dict[str, str]:
    return declared(desired.properties.get("tags")) | declared(desired.key.get("tags")) | marks(desired)


def marks(desired: Desired) -> dict[str, str]:
    return {OWNER: desired.owner} | ({CREATOR: desired.creator} if desired.creator else {})


def remarked(live: Live, owner: str | None) -> dict[str, str | None]:
    """The edits that give an object to an owner. One that is released can come back only by adoption."""
    notes = {CREATOR: live.creator, ADDRESS: live.address}
    return {OWNER: owner} | {name: owner and note for name, note in notes.items() if note}


def to_pairs(tags: Tags) -> list[dict[str, str]]:
    return [{"Key": name, "Value": value} for name, value in tags.items()]


def from_pairs(pairs: Iterable[Values] | None) -> dict[str, str]:
    return {pair["Key"]: pair.get("Value", "") for pair in pairs or ()}
