"""The objects that every tool is asked to make."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

REGION = "us-east-1"
ZONE = "us-east-1a"
NETWORK = "10.0.0.0/16"
DESCRIPTION = "Web servers"
PORT = 443
CLIENTS = "10.0.0.0/8"
RETENTION = 30
TRUST = {
    "Version": "2012-10-17",
    "Statement": [{"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}],
}

# Parameters are the rest: 60.
_IN_200 = {
    "vpc": 2,
    "subnet": 20,
    "security_group": 20,
    "sns_topic": 30,
    "iam_role": 30,
    "cloudwatch_log_group": 20,
    "s3_bucket": 18,
}


@dataclass(frozen=True)
class Item:
    kind: str
    name: str
    facts: dict[str, Any]  # `vpc` is the name of another item


def mix(size: int, revision: int = 0, prefix: str = "bench") -> list[Item]:
    """Revisions differ in one value, that of the first parameter."""
    counts = {kind: max(1, round(count * size / 200)) for kind, count in _IN_200.items()}
    counts["ssm_parameter"] = size - sum(counts.values())

    def facts(kind: str, n: int) -> dict[str, Any]:
        block, vpc = divmod(n, counts["vpc"])
        inside = {"vpc": f"{prefix}-vpc-{vpc}"}
        return {
            "vpc": {"cidr_block": NETWORK},
            "subnet": inside | {"cidr_block": f"10.0.{block}.0/24", "availability_zone": ZONE},
            "security_group": inside | {"description": DESCRIPTION, "ingress": [rule()], "egress": []},
            "iam_role": {"assume_role_policy": TRUST},
            "ssm_parameter": {"type": "String", "value": f"value-{0 if n else revision}"},
            "cloudwatch_log_group": {"retention_in_days": RETENTION},
        }.get(kind, {})

    return [
        Item(kind, f"{prefix}-{kind.replace('_', '-')}-{n}", facts(kind, n))
        for kind, count in counts.items()
        for n in range(count)
    ]


def rule() -> dict[str, Any]:
    return {"protocol": "tcp", "from_port": PORT, "to_port": PORT, "cidr_blocks": [CLIENTS]}
