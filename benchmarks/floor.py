"""The floor: a bare boto3 script that makes only the calls needed, with no config, plan, guard or retry.

python -m benchmarks.floor apply|plan|change|destroy SIZE REVISION [PREFIX]
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import call
from typing import Any

import boto3
from botocore.config import Config

from benchmarks.mix import CLIENTS, PORT, REGION, Item, mix

THREADS = 16
SERVICES = ("sts", "ec2", "sns", "iam", "ssm", "logs", "s3")
MARK = {"Key": "gitstate:owner", "Value": "bench/default"}
_MARKED = [{"Name": f"tag:{MARK['Key']}", "Values": [MARK["Value"]]}]

Job = Callable[[], Any]


class Floor:
    def __init__(self, items: list[Item], clients: dict[str, Any]) -> None:
        self.items, self.aws = items, clients
        self.account = self.aws["sts"].get_caller_identity()["Account"]
        self.vpcs: dict[str, str] = {}

    def apply(self) -> None:
        _run(partial(self._create, item) for item in self.items if item.kind == "vpc")
        _run(partial(self._create, item) for item in self.items if item.kind != "vpc")

    def plan(self) -> None:
        """Read each declared value, and each mark."""
        ec2, ssm, sns, logs = (self.aws[name] for name in ("ec2", "ssm", "sns", "logs"))
        lists = (ec2.describe_vpcs, ec2.describe_subnets, ec2.describe_security_groups)
        jobs: list[Job] = [partial(describe, Filters=_MARKED) for describe in lists]
        jobs += [partial(ssm.get_parameters, Names=names) for names in self._batches("ssm_parameter", 10)]
        for names in self._batches("ssm_parameter", 50):
            filters = [{"Key": "Name", "Values": names}, {"Key": _MARKED[0]["Name"], "Values": [MARK["Value"]]}]
            pages = ssm.get_paginator("describe_parameters").paginate(ParameterFilters=filters, MaxResults=50)
            jobs.append(partial(list, pages))
        for names in self._batches("cloudwatch_log_group", 50):
            jobs.append(partial(logs.describe_log_groups, logGroupIdentifiers=names))
        _run(
            jobs
            + self._each(
                sns_topic=lambda name: sns.list_tags_for_resource(ResourceArn=self._arn("sns", name)),
                iam_role=lambda name: self.aws["iam"].get_role(RoleName=name),
                cloudwatch_log_group=lambda name: logs.list_tags_for_resource(
                    resourceArn=self._arn("logs", f"log-group:{name}")
                ),
                s3_bucket=lambda name: self.aws["s3"].get_bucket_tagging(Bucket=name),
            )
        )

    def change(self) -> None:
        ssm, item = self.aws["ssm"], next(item for item in self.items if item.kind == "ssm_parameter")
        ssm.get_parameters(Names=[item.name])
        ssm.list_tags_for_resource(ResourceType="Parameter", ResourceId=item.name)
        ssm.put_parameter(Name=item.name, Value=item.facts["value"], Type="String", Overwrite=True)

    def destroy(self) -> None:
        ec2 = self.aws["ec2"]
        subnets = ec2.describe_subnets(Filters=_MARKED)["Subnets"]
        groups = ec2.describe_security_groups(Filters=_MARKED)["SecurityGroups"]
        _run(
            [partial(ec2.delete_subnet, SubnetId=each["SubnetId"]) for each in subnets]
            + [partial(ec2.delete_security_group, GroupId=each["GroupId"]) for each in groups]
            + [partial(self.aws["ssm"].delete_parameters, Names=names) for names in self._batches("ssm_parameter", 10)]
            + self._each(
                sns_topic=lambda name: self.aws["sns"].delete_topic(TopicArn=self._arn("sns", name)),
                iam_role=lambda name: self.aws["iam"].delete_role(RoleName=name),
                cloudwatch_log_group=lambda name: self.aws["logs"].delete_log_group(logGroupName=name),
                s3_bucket=lambda name: self.aws["s3"].delete_bucket(Bucket=name),
            )
        )
        _run(partial(ec2.delete_vpc, VpcId=each["VpcId"]) for each in ec2.describe_vpcs(Filters=_MARKED)["Vpcs"])

    def _create(self, item: Item) -> None:
        aws, ec2, name, facts = self.aws, self.aws["ec2"], item.name, item.facts
        tagged = [{"ResourceType": item.kind.replace("_", "-"), "Tags": [MARK, {"Key": "Name", "Value": name}]}]
        inside = {"VpcId": self.vpcs.get(facts.get("vpc", "")), "TagSpecifications": tagged}
        match item.kind:
            case "vpc":
                made = ec2.create_vpc(CidrBlock=facts["cidr_block"], TagSpecifications=tagged)
                self.vpcs[name] = made["Vpc"]["VpcId"]
            case "subnet":
                ec2.create_subnet(CidrBlock=facts["cidr_block"], AvailabilityZone=facts["availability_zone"], **inside)
            case "security_group":
                group = ec2.create_security_group(GroupName=name, Description=facts["description"], **inside)["GroupId"]
                web = {"IpProtocol": "tcp", "FromPort": PORT, "ToPort": PORT, "IpRanges": [{"CidrIp": CLIENTS}]}
                ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=[web])
                anywhere = {"IpProtocol": "-1", "IpRanges": [{"CidrIp": "0.0.0.0/0"}]}
                ec2.revoke_security_group_egress(GroupId=group, IpPermissions=[anywhere])
            case "sns_topic":
                aws["sns"].create_topic(Name=name, Tags=[MARK])
            case "iam_role":
                trust = json.dumps(facts["assume_role_policy"])
                aws["iam"].create_role(RoleName=name, AssumeRolePolicyDocument=trust, Tags=[MARK])
            case "ssm_parameter":
                aws["ssm"].put_parameter(Name=name, Value=facts["value"], Type=facts["type"], Tags=[MARK])
            case "cloudwatch_log_group":
                aws["logs"].create_log_group(logGroupName=name, tags={MARK["Key"]: MARK["Value"]})
                aws["logs"].put_retention_policy(logGroupName=name, retentionInDays=facts["retention_in_days"])
            case "s3_bucket":
                aws["s3"].create_bucket(Bucket=name)
                aws["s3"].put_bucket_tagging(Bucket=name, Tagging={"TagSet": [MARK]})

    def _each(self, **calls: Callable[[str], Any]) -> list[Job]:
        return [partial(calls[item.kind], item.name) for item in self.items if item.kind in calls]

    def _batches(self, kind: str, size: int) -> list[list[str]]:
        names = [item.name for item in self.items if item.kind == kind]
        return [names[start : start + size] for start in range(0, len(names), size)]

    def _arn(self, service: str, resource: str) -> str:
        return f"arn:aws:{service}:{REGION}:{self.account}:{resource}"


def _run(jobs: Iterable[Job]) -> None:
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(call, jobs))


if __name__ == "__main__":
    work, size, revision, *prefix = sys.argv[1:]
    services, config = ("sts", "ssm") if work == "change" else SERVICES, Config(max_pool_connections=THREADS)
    clients = {name: boto3.client(name, REGION, config=config) for name in services}
    getattr(Floor(mix(int(size), int(revision), *prefix), clients), work)()
