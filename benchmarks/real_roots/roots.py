"""The roots, each with what to change by hand, what to rename and what to remove.

None runs a provisioner or reads an `external` or `http` data source. Check that again before you add one.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_MODULES = "terraform-aws-modules/terraform-aws-"


class Drift(NamedTuple):
    address: str
    service: str
    region: str
    operation: str
    parameters: Callable[[Mapping[str, Any]], dict[str, Any]]  # from the instance's attributes in the state


@dataclass(frozen=True)
class Root:
    name: str
    repository: str
    folder: str
    drift: Drift
    renamed: str  # a block of the root module
    removed: str  # a block that only outputs refer to
    removed_from: str = "."  # the folder of its module, from the root's
    variables: Mapping[str, str] = field(default_factory=dict)
    holds_data: bool = False  # such as a key, which gitstate deletes only by `force`


def _retagged(address: str, region: str) -> Drift:
    tags = [{"Key": "by-hand", "Value": "yes"}]
    return Drift(address, "ec2", region, "create_tags", lambda it: {"Resources": [it["id"]], "Tags": tags})


def _role_changed(address: str) -> Drift:
    return Drift(
        address, "iam", "us-east-1", "update_role", lambda it: {"RoleName": it["id"], "MaxSessionDuration": 7200}
    )


ROOTS = [
    Root(
        "vpc",
        f"{_MODULES}vpc",
        "examples/simple",
        _retagged("module.vpc.aws_subnet.private[1]", "eu-west-1"),
        renamed="module.vpc",
        removed="aws_route_table_association.private",
        removed_from="../..",
    ),
    Root(
        "s3",
        f"{_MODULES}s3-bucket",
        "examples/s3-replication",
        _role_changed("aws_iam_role.replication"),
        renamed="aws_kms_key.replica",
        removed="aws_iam_policy_attachment.replication",
        holds_data=True,
    ),
    Root(
        "lambda",
        f"{_MODULES}lambda",
        "examples/triggers",
        _role_changed("module.lambda_function.aws_iam_role.lambda[0]"),
        renamed="module.lambda_function",
        removed="aws_cloudwatch_event_target.scan_ami_lambda_function",
    ),
    Root(
        "security-group",
        f"{_MODULES}security-group",
        "examples/computed",
        _retagged("module.http_sg.module.sg.aws_security_group.this_name_prefix[0]", "eu-west-1"),
        renamed="module.http_sg",
        removed="module.mysql_sg",
    ),
    Root(
        "iam-policy",
        f"{_MODULES}iam",
        "examples/iam-policy",
        Drift(
            "module.iam_policy.aws_iam_policy.policy[0]",
            "iam",
            "us-east-1",
            "untag_policy",
            lambda it: {"PolicyArn": it["id"], "TagKeys": ["Example"]},
        ),
        renamed="module.iam_policy",
        removed="module.iam_policy_from_data_source",
    ),
    Root(
        "cds-vpc",
        "cds-snc/terraform-modules",
        "vpc/examples/high_availability_single_nat",
        _retagged("module.high_availability_single_nat_vpc.aws_vpc.main", "ca-central-1"),
        renamed="module.high_availability_single_nat_vpc",
        removed="aws_route.public_internet_gateway",
        removed_from="../..",
    ),
    Root(
        "iam-group",
        f"{_MODULES}iam",
        "examples/iam-group",
        Drift(
            "module.iam_user1.aws_iam_user.this[0]",
            "iam",
            "us-east-1",
            "untag_user",
            lambda it: {"UserName": it["id"], "TagKeys": ["Example"]},
        ),
        renamed="module.iam_user2",
        removed="module.iam_group",
    ),
    Root(
        "artichoke-state",
        "artichoke/project-infrastructure",
        "terraform/projects/remote-state",
        Drift(
            "module.remote_state_global.aws_dynamodb_table.terraform_statelock",
            "dynamodb",
            "us-west-2",
            "update_table",
            lambda it: {
                "TableName": it["id"],
                "ProvisionedThroughput": {"ReadCapacityUnits": 9, "WriteCapacityUnits": 9},
            },
        ),
        renamed="module.remote_state_global",
        removed="aws_s3_bucket_public_access_block.this",
        removed_from="../../modules/access-logs-s3-bucket",
    ),
    Root(
        "rust-dns",
        "rust-lang/simpleinfra",
        "terraform/dns",
        Drift(
            "module.crates_io.aws_route53_zone.zone",
            "route53",
            "us-east-1",
            "update_hosted_zone_comment",
            lambda it: {"Id": it["id"], "Comment": "by hand"},
        ),
        renamed="module.areweasyncyet_rs",
        removed="module.arewewebyet_org",
    ),
    Root(
        "datacite-queues",
        "datacite/mastino",
        "dev/services/message-queue",
        Drift(
            "module.datacite_queues.aws_sqs_queue.lupo",
            "sqs",
            "eu-west-1",
            "set_queue_attributes",
            lambda it: {"QueueUrl": it["id"], "Attributes": {"VisibilityTimeout": "5"}},
        ),
        renamed="module.datacite_queues",
        removed="aws_sqs_queue.sashimi",
        removed_from="../../../modules/datacite_queues",
        variables={"access_key": "testing", "secret_key": "testing"},
    ),
]
