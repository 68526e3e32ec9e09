"""The provider's settings and its list of types."""

from __future__ import annotations

import json
from collections.abc import Sequence

from gitstate.sdk import (
    Connection,
    Fact,
    Field,
    Permissions,
    Provider,
    ResourceType,
    Runtime,
    TerraformProvider,
    Values,
)
from gitstate_aws import catalog, plain, tags
from gitstate_aws.fields import matching, number, record, text
from gitstate_aws.scopes import scope_of

_LARGEST_POLICY = 6144  # characters in a managed policy, without white space
_ROLE_ARN = r"^arn:[a-z-]+:iam::\d{12}:role/.+$"
_ASSUME_ROLE = record(
    "role_arn",
    role_arn=matching(_ROLE_ARN),
    external_id=matching(r"^[\w+=,.@:/-]{2,1224}$"),
    session_name=matching(r"^[\w+=,.@-]{2,64}$"),
    source_identity=matching(r"^[\w+=,.@-]{2,64}$"),
    duration_seconds=number(900, 43200),
)


class AwsProvider(Provider):
    name = "aws"
    attributes = ("account_id", "region")
    facts = {
        "partition": Fact("The start of its ARNs: `aws`, `aws-cn`, `aws-us-gov` and so on."),
        "availability_zones": Fact(
            "The names of the region's zones, sorted, without Local Zones and Wavelength Zones.",
            Permissions(read=("ec2:DescribeAvailabilityZones",)),
            varies=True,
        ),
    }
    not_scanned = "other regions and accounts, what AWS makes by itself, and whatever `gitstate types` doesn't list"
    settings = {
        "region": text("The region. Without it, the one that the AWS SDK finds.", r"^[a-z]+(-[a-z]+)+-\d+$"),
        "account_id": text("Refuse to run with credentials for any other account.", r"^\d{12}$"),
        "profile": text("A profile in the AWS config and credentials files.", r"^.+$"),
        "assume_role": Field(
            {**_ASSUME_ROLE, "type": ["string", "object"], "pattern": _ROLE_ARN},
            "A role to assume: its ARN, or a mapping with `role_arn` and options.",
        ),
        "default_tags": Field(
            tags.SCHEMA, "Tags for every object that can have them. A resource's own win.", normalize=tags.unreserved
        ),
    }
    types = catalog.AllTypes()

    @classmethod
    def type_named(cls, name: str) -> type[ResourceType] | None:
        return catalog.type_named(name)

    @classmethod
    def instead_of(cls, name: str) -> str | None:
        from gitstate_aws.terraform.attribute_names import instead_of_attribute
        from gitstate_aws.terraform.other_names import INSTEAD

        kind, _, attribute = name.partition(".")
        return instead_of_attribute(kind, attribute) if attribute else INSTEAD.get(name)

    @classmethod
    def connect(cls, settings: Values, runtime: Runtime) -> Connection:
        from gitstate_aws.connection import AwsConnection  # botocore takes a quarter of a second to import

        return AwsConnection(settings, runtime)

    @classmethod
    def is_plain(cls, kind: type[ResourceType], key: Values, path: Sequence[str]) -> bool:
        return plain.is_plain(kind, key, path)

    @classmethod
    def pinned_scope(cls, settings: Values, kind: type[ResourceType]) -> str | None:
        role = settings.get("assume_role")
        arn = role["role_arn"] if isinstance(role, dict) else role
        account = settings.get("account_id") or (arn.split(":")[4] if arn else None)
        return scope_of(kind, account, settings.get("region"))

    @classmethod
    def implied(cls, settings: Values, kind: type[ResourceType]) -> Values:
        implied = {"tags": settings.get("default_tags"), "region": settings.get("region")}
        return {name: value for name, value in implied.items() if value and name in kind.properties}

    @classmethod
    def policy(cls, actions: Sequence[str]) -> tuple[Values, str]:
        document = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": actions, "Resource": "*"}]}
        size = len(json.dumps(document, separators=(",", ":")))
        too_large = (
            f"The policy has {size:,} characters, and a managed policy holds {_LARGEST_POLICY:,}. A role's inline"
            " policies hold 10,240 in all."
        )
        return document, too_large if size > _LARGEST_POLICY else ""

    @classmethod
    def terraform(cls) -> TerraformProvider:
        from gitstate_aws.terraform import PROVIDER

        return PROVIDER
