"""What is really there, as a separate client reads it."""

from __future__ import annotations

from typing import Any

import boto3

from benchmarks.floor import SERVICES
from benchmarks.mix import REGION, Item


class Inventory:
    def __init__(self, url: str) -> None:
        session = boto3.Session(region_name=REGION)
        self._clients = {name: session.client(name, endpoint_url=url) for name in SERVICES}

    def require(self, expected: list[Item], who: str) -> None:
        """Stop unless the objects named `bench-` are exactly these."""
        found = [item for item in self._read() if item.name.startswith("bench-")]
        if wrong := [item for item in found if item not in expected] + [item for item in expected if item not in found]:
            raise SystemExit(f"{who} left {len(wrong)} differences from the mix, such as {wrong[0]}")
        if len(found) != len(expected):
            raise SystemExit(f"{who} made {len(found)} objects for a mix of {len(expected)}")

    def _read(self) -> list[Item]:
        vpcs = self._list("ec2", "describe_vpcs", "Vpcs")
        names = {vpc["VpcId"]: _name(vpc) for vpc in vpcs}
        items = [Item("vpc", _name(vpc), {"cidr_block": vpc["CidrBlock"]}) for vpc in vpcs]
        for each in self._list("ec2", "describe_subnets", "Subnets"):
            facts = {"cidr_block": each["CidrBlock"], "availability_zone": each["AvailabilityZone"]}
            items.append(Item("subnet", _name(each), facts | {"vpc": names[each["VpcId"]]}))
        for each in self._list("ec2", "describe_security_groups", "SecurityGroups"):
            facts = {"ingress": _rules(each["IpPermissions"]), "egress": _rules(each["IpPermissionsEgress"])}
            facts |= {"vpc": names.get(each.get("VpcId")), "description": each["Description"]}
            items.append(Item("security_group", each["GroupName"], facts))
        for each in self._list("sns", "list_topics", "Topics"):
            items.append(Item("sns_topic", each["TopicArn"].rpartition(":")[2], {}))
        for each in self._list("iam", "list_roles", "Roles"):
            items.append(Item("iam_role", each["RoleName"], {"assume_role_policy": each["AssumeRolePolicyDocument"]}))
        for each in self._list("ssm", "describe_parameters", "Parameters", MaxResults=50):
            if each["Name"].startswith("bench-"):
                value = self._clients["ssm"].get_parameter(Name=each["Name"])["Parameter"]["Value"]
                items.append(Item("ssm_parameter", each["Name"], {"type": each["Type"], "value": value}))
        for each in self._list("logs", "describe_log_groups", "logGroups"):
            facts = {"retention_in_days": each.get("retentionInDays")}
            items.append(Item("cloudwatch_log_group", each["logGroupName"], facts))
        return items + [Item("s3_bucket", each["Name"], {}) for each in self._list("s3", "list_buckets", "Buckets")]

    def _list(self, service: str, operation: str, member: str, **parameters: Any) -> list[Any]:
        pages = self._clients[service].get_paginator(operation).paginate(**parameters)
        return [item for page in pages for item in page[member]]


def _name(item: dict[str, Any]) -> str:
    return next((tag["Value"] for tag in item.get("Tags", ()) if tag["Key"] == "Name"), "")


def _rules(permissions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {
            "protocol": each["IpProtocol"],
            "from_port": each.get("FromPort"),
            "to_port": each.get("ToPort"),
            "cidr_blocks": [block["CidrIp"] for block in each["IpRanges"]],
        }
        for each in permissions
    ]
