"""Every object of the provider's types, read with plain boto3 calls."""

from botocore.exceptions import ClientError

from tests.support.aws.conduct import LISTERS, lister


def objects(client, services):
    """(type, name or Name tag, tags) for all but a region's default objects. Only `services` have been called."""
    for service in sorted(services):
        for objects_of in LISTERS[service]:
            yield from objects_of(client)


@lister("ec2")
def networks_and_instances(client):
    ec2 = client("ec2")
    for vpc in every(ec2, "describe_vpcs", "Vpcs[?!IsDefault]"):
        yield tagged("aws.vpc", vpc)
    for subnet in every(ec2, "describe_subnets", "Subnets[?!DefaultForAz]"):
        yield tagged("aws.subnet", subnet)
    for instance in every(ec2, "describe_instances", "Reservations[].Instances[] | [?State.Name != 'terminated']"):
        yield tagged("aws.instance", instance)
    for group in every(ec2, "describe_security_groups", "SecurityGroups[?GroupName != 'default']"):
        yield "aws.security_group", group["GroupName"], tags_of(group.get("Tags"))


@lister("s3")
def buckets(client):
    s3 = client("s3")
    for name in every(s3, "list_buckets", "Buckets[].Name"):
        if (s3.get_bucket_location(Bucket=name)["LocationConstraint"] or "us-east-1") == s3.meta.region_name:
            yield "aws.s3_bucket", name, _bucket_tags(s3, name)


@lister("sqs")
def queues(client):
    sqs = client("sqs")
    for url in every(sqs, "list_queues", "QueueUrls"):
        yield "aws.sqs_queue", url.rpartition("/")[2], sqs.list_queue_tags(QueueUrl=url).get("Tags", {})


@lister("sns")
def topics(client):
    sns = client("sns")
    for arn in every(sns, "list_topics", "Topics[].TopicArn"):
        yield "aws.sns_topic", arn.rpartition(":")[2], tags_of(sns.list_tags_for_resource(ResourceArn=arn)["Tags"])


@lister("iam")
def roles(client):
    iam = client("iam")
    for name in every(iam, "list_roles", "Roles[].RoleName"):
        yield "aws.iam_role", name, tags_of(iam.list_role_tags(RoleName=name)["Tags"])


@lister("dynamodb")
def tables(client):
    dynamodb = client("dynamodb")
    for name in every(dynamodb, "list_tables", "TableNames"):
        arn = dynamodb.describe_table(TableName=name)["Table"]["TableArn"]
        yield "aws.dynamodb_table", name, tags_of(every(dynamodb, "list_tags_of_resource", "Tags", ResourceArn=arn))


@lister("ssm")
def parameters(client):
    ssm = client("ssm")
    for name in every(ssm, "describe_parameters", "Parameters[].Name"):
        pairs = ssm.list_tags_for_resource(ResourceType="Parameter", ResourceId=name)["TagList"]
        yield "aws.ssm_parameter", name, tags_of(pairs)


@lister("secretsmanager")
def secrets(client):
    for secret in every(client("secretsmanager"), "list_secrets", "SecretList[?!DeletedDate]"):
        yield "aws.secretsmanager_secret", secret["Name"], tags_of(secret.get("Tags"))


def tags_of(pairs):
    return {pair["Key"]: pair.get("Value", "") for pair in pairs or ()}


def every(client, operation, path, **params):
    return [item for item in client.get_paginator(operation).paginate(**params).search(path) if item is not None]


def tagged(kind, item):
    tags = tags_of(item.get("Tags"))
    return kind, tags.get("Name"), tags


def _bucket_tags(s3, name):
    try:
        return tags_of(s3.get_bucket_tagging(Bucket=name)["TagSet"])
    except ClientError as error:
        assert error.response["Error"]["Code"] == "NoSuchTagSet"
        return {}
