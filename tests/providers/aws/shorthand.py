"""Pieces of config, and direct reads of AWS, for the tests of values."""

import json


def queue(name="orders", **properties):
    return {"type": "aws.sqs_queue", "key": {"name": name}, "properties": properties}


def parameter(name, value, kind="String", **properties):
    return {
        "type": "aws.ssm_parameter",
        "key": {"name": name},
        "properties": {"type": kind, "value": value} | properties,
    }


def network(name="shop", **properties):
    key = {"tags": {"Name": name}}
    return {"type": "aws.vpc", "key": key, "properties": {"cidr_block": "10.0.0.0/16"} | properties}


def firewall(*rules):
    ingress = [{"protocol": "tcp", "from_port": port, "cidr_blocks": list(ranges)} for port, *ranges in rules]
    return {"type": "aws.security_group", "key": {"name": "web"}, "properties": {"ingress": ingress}}


def lookup(kind, **key):
    return {"type": f"aws.{kind}", "key": key, "lookup": True}


def policy(*statements):
    allow = {"Effect": "Allow", "Principal": "*", "Action": "sqs:SendMessage", "Resource": "*"}
    return {"Version": "2012-10-17", "Statement": [allow | statement for statement in statements]}


def only_with(external_id):
    return {"Condition": {"StringEquals": {"sts:ExternalId": external_id}}}


def queue_url(aws, name="orders"):
    return aws.client("sqs").get_queue_url(QueueName=name)["QueueUrl"]


def queue_attributes(aws, name="orders"):
    return aws.client("sqs").get_queue_attributes(QueueUrl=queue_url(aws, name), AttributeNames=["All"])["Attributes"]


def queue_statements(aws):
    return json.loads(queue_attributes(aws)["Policy"])["Statement"]


def parameter_value(aws, name):
    return aws.client("ssm").get_parameter(Name=name, WithDecryption=True)["Parameter"]["Value"]


def open_ports(aws):
    (group,) = aws.client("ec2").describe_security_groups(GroupNames=["web"])["SecurityGroups"]
    return sorted((rule["FromPort"], peer["CidrIp"]) for rule in group["IpPermissions"] for peer in rule["IpRanges"])


def make_network(aws, **tags):
    ec2 = aws.client("ec2")
    vpc_id = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    if tags:
        ec2.create_tags(Resources=[vpc_id], Tags=[{"Key": name, "Value": value} for name, value in tags.items()])
    return vpc_id
