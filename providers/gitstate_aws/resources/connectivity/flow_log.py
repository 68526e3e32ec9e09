from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from gitstate.sdk import Field, Permissions, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    Filtered,
    Nested,
    Nothing,
    Read,
    Scalar,
    arn,
    ec2_tags,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import TEXT
from gitstate_aws.resource import Problems
from gitstate_aws.resources.connectivity.bulk_calls import WithBulkCalls

# A key attribute -> the API's word for such a thing, and how its ids start.
_SOURCES = {
    "vpc_id": ("VPC", "vpc-"),
    "subnet_id": ("Subnet", "subnet-"),
    "eni_id": ("NetworkInterface", "eni-"),
    "transit_gateway_attachment_id": ("TransitGatewayAttachment", "tgw-attach-"),
    "transit_gateway_id": ("TransitGateway", "tgw-"),
    "regional_nat_gateway_id": ("RegionalNatGateway", "nat-"),
}
_FIELDS = (
    "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end action log-status"
)


def _source(name: str, doc: str) -> Field:
    return keyed("", doc, read=name, shape=Scalar(TEXT), default=None, within=True)


class FlowLog(WithBulkCalls):
    name = "aws.flow_log"
    doc = "Records the traffic of a VPC, a subnet, a network interface or a gateway."
    given = "aws.vpc"
    example = """\
records:
  type: aws.s3_bucket
  key: {name: shop-traffic-records}
traffic:
  type: aws.flow_log
  key:
    vpc_id: ${{ resources.network.id }}
    log_destination: ${{ resources.records.arn }}
    traffic_type: ALL
  properties: {log_destination_type: s3}
"""
    notes = """\
The key has exactly one source. With a new key, the new flow log starts before the old one stops. Any other change but
to its tags replaces it.

AWS tries the first delivery minutes after the create, so a run doesn't wait for it. `deliver_logs_status` tells.

`destination_options` and `deliver_cross_account_role` are tested only against the API's model.
"""
    key = {
        "vpc_id": _source("vpc_id", "A VPC."),
        "subnet_id": _source("subnet_id", "A subnet."),
        "eni_id": _source("eni_id", "A network interface."),
        "transit_gateway_id": _source("transit_gateway_id", "A transit gateway."),
        "transit_gateway_attachment_id": _source("transit_gateway_attachment_id", "A transit gateway's attachment."),
        "regional_nat_gateway_id": _source("regional_nat_gateway_id", "A regional NAT gateway."),
        "log_destination": keyed(
            "LogDestination",
            "The ARN of a log group, of a bucket with or without a folder, or of a Firehose stream.",
            spell=lambda value: value.removesuffix(":*"),
        ),
        "traffic_type": keyed("TrafficType", "Which traffic. A transit gateway's log has all of it.", default="ALL"),
    }
    properties = {
        "log_destination_type": member(
            "LogDestinationType", "What the destination is.", default="cloud-watch-logs", immutable=True
        ),
        "iam_role_arn": member(
            "DeliverLogsPermissionArn", "The role that writes to the log group.", default=None, immutable=True
        ),
        "deliver_cross_account_role": member(
            "DeliverCrossAccountRole", "A role in the stream's account.", default=None, immutable=True
        ),
        "log_format": member(
            "LogFormat",
            "A record's fields.",
            default=" ".join(f"${{{name}}}" for name in _FIELDS.split()),
            immutable=True,
        ),
        "max_aggregation_interval": member(
            "MaxAggregationInterval",
            "The seconds that one record covers. For a transit gateway it is always 60.",
            schema={"type": "integer", "enum": [60, 600]},
            default=600,
            immutable=True,
        ),
        "destination_options": member("DestinationOptions", "How files are written to a bucket.", immutable=True),
    }
    nested = {
        "FileFormat": Nested(default="plain-text"),
        "HiveCompatiblePartitions": Nested(default=False),
        "PerHourPartition": Nested(default=False),
    }
    outputs = {
        "arn": arn("ec2:vpc-flow-log/{id}"),
        "deliver_logs_status": output("DeliverLogsStatus", "`SUCCESS`, or `FAILED` if the last delivery did."),
    }
    plain = "log_destination log_format deliver_cross_account_role"
    permissions = Permissions(
        write=(
            "iam:PassRole",
            "iam:CreateServiceLinkedRole",
            "logs:CreateLogDelivery",
            "logs:DeleteLogDelivery",
            "s3:GetBucketPolicy",
            "s3:PutBucketPolicy",
        )
    )
    unique = False

    service = "ec2"
    id = "{FlowLogId}"
    finds = Filtered("DescribeFlowLogs", "FlowLogs", dict.fromkeys(_SOURCES, "resource-id"))
    creates = Create("CreateFlowLogs", "{FlowLogId: FlowLogIds[0]}", ClientToken="{token}")
    deletes = Call("DeleteFlowLogs", FlowLogIds=["{id}"])
    tag_calls = ec2_tags("vpc-flow-log")
    data = [Nothing("its records stay at the destination")]
    absent = ("InvalidFlowLogId.NotFound",)
    passing = {"InvalidParameter:Unable to assume": 1, "InvalidVpcID.NotFound": 1, "InvalidSubnetID.NotFound": 1}

    def items_for(self, read: Read, request: Values, unless: Sequence[str] | None = None) -> Iterator[Any]:
        """With all of its key: a log that was given its group's name shows no destination."""
        for item in super().items_for(read, request, unless):
            group = self.connection.arn("logs", f"log-group:{item.get('LogGroupName')}")
            sources = (name for name, (_, start) in _SOURCES.items() if item.get("ResourceId", "").startswith(start))
            if source := next(sources, None):
                yield {"LogDestination": group, **item, source: item["ResourceId"]}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if operation != "CreateFlowLogs":
            return request
        source = next(name for name in _SOURCES if facts.get(name))
        request |= {"ResourceType": _SOURCES[source][0], "ResourceIds": [facts[source]]}
        return (
            request | {"TrafficType": None, "MaxAggregationInterval": 60} if source.startswith("transit") else request
        )

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        given = [name for name in _SOURCES if name in key]
        if len(given) != 1:
            yield (given or ["vpc_id"])[-1], f"a flow log has exactly one source: `{'`, `'.join(given or _SOURCES)}`"
        elif given[0].startswith("transit"):
            if key.get("traffic_type") in ("ACCEPT", "REJECT"):
                yield "traffic_type", "a transit gateway's log has all of its traffic"
            if properties.get("max_aggregation_interval") == 600:
                yield "max_aggregation_interval", "a transit gateway's log takes only 60"
        kind = properties.get("log_destination_type", "cloud-watch-logs")
        if kind == "cloud-watch-logs" and "iam_role_arn" not in properties:
            yield "log_destination_type", "a log group needs `iam_role_arn`, and a bucket `log_destination_type: s3`"
