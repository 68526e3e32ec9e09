"""The layer has teeth: each wrong call that plain moto accepts is refused through it."""

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import ClientError, ConnectionClosedError


@pytest.fixture(scope="module")
def session():
    return boto3.Session(region_name="us-east-1")


@pytest.fixture
def strict(aws, session):
    return lambda service: session.client(service, config=Config(retries={"total_max_attempts": 1}))


@pytest.fixture
def network(aws):
    ec2 = aws.client("ec2")
    vpc = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    subnet = ec2.create_subnet(VpcId=vpc, CidrBlock="10.0.1.0/24")["Subnet"]["SubnetId"]
    used, named = (ec2.create_security_group(GroupName=n, Description=n, VpcId=vpc)["GroupId"] for n in "ab")
    rule = {"IpProtocol": "-1", "UserIdGroupPairs": [{"GroupId": named}]}
    ec2.authorize_security_group_ingress(GroupId=used, IpPermissions=[rule])
    started = ec2.run_instances(ImageId="ami-1", MinCount=1, MaxCount=1, SubnetId=subnet, SecurityGroupIds=[used])
    return vpc, subnet, used, named, started["Instances"][0]["InstanceId"]


def code_of(call, **params):
    with pytest.raises(ClientError) as caught:
        call(**params)
    return caught.value.response["Error"]["Code"]


def test_wrong_orders_are_refused_and_recorded(aws, strict, network):
    vpc, subnet, used, named, instance = network
    ec2 = strict("ec2")
    assert code_of(ec2.delete_subnet, SubnetId=subnet) == "DependencyViolation"
    assert code_of(ec2.delete_security_group, GroupId=used) == "DependencyViolation"
    assert code_of(ec2.delete_security_group, GroupId=named) == "DependencyViolation"
    assert code_of(ec2.create_subnet, VpcId=vpc, CidrBlock="10.0.1.128/25") == "InvalidSubnet.Conflict"
    assert code_of(ec2.create_security_group, GroupName="c", Description="c", VpcId="vpc-0") == "InvalidVpcID.NotFound"
    resize = {"InstanceId": instance, "InstanceType": {"Value": "t3.large"}}
    assert code_of(ec2.modify_instance_attribute, **resize) == "IncorrectInstanceState"

    ec2.terminate_instances(InstanceIds=[instance])
    assert code_of(ec2.delete_subnet, SubnetId=subnet) == "DependencyViolation"
    assert ec2.describe_instances()["Reservations"][0]["Instances"][0]["State"]["Name"] == "shutting-down"
    ec2.delete_subnet(SubnetId=subnet)
    assert code_of(ec2.delete_vpc, VpcId=vpc) == "DependencyViolation"
    assert len(aws.refusals) == 8


def test_a_reused_token_returns_the_first_instance(aws, strict):
    request = {"ImageId": "ami-1", "MinCount": 1, "MaxCount": 1, "ClientToken": "once"}
    first, second = (strict("ec2").run_instances(**request)["Instances"][0]["InstanceId"] for _ in range(2))
    assert first == second
    assert aws.inventory() == [("aws.instance", None, None)]


def test_lists_come_in_small_pages(aws, strict):
    pages = [page["Subnets"] for page in strict("ec2").get_paginator("describe_subnets").paginate()]
    assert len(pages) > 1
    assert [subnet for page in pages for subnet in page] == aws.client("ec2").describe_subnets()["Subnets"]


def test_faults_and_hooks(aws, strict):
    sqs, seen = strict("sqs"), []
    aws.before = lambda call: seen.append(len(aws.client("sqs").list_queues().get("QueueUrls", ())))
    aws.after = aws.before
    aws.fail("CreateQueue", times=1)
    aws.drop_reply("CreateQueue")
    aws.lag("CreateQueue", reads=1)
    assert code_of(sqs.create_queue, QueueName="q") == "AccessDenied"
    with pytest.raises(ConnectionClosedError):
        sqs.create_queue(QueueName="q")
    assert seen == [0, 1]
    assert code_of(sqs.get_queue_url, QueueName="q") == "QueueDoesNotExist"
    assert sqs.get_queue_url(QueueName="q")["QueueUrl"] == f"{aws.url}/123456789012/q"
    assert aws.writes == ["CreateQueue", "CreateQueue"]
    assert aws.inventory() == [("aws.sqs_queue", "q", None)]


def test_a_new_vpc_can_lag(aws, strict):
    ec2 = strict("ec2")
    aws.lag("CreateVpc", reads=2)
    ec2.create_vpc(CidrBlock="10.0.0.0/16")
    assert [len(ec2.describe_vpcs()["Vpcs"]) for _ in range(3)] == [1, 1, 2]
