"""What AWS refuses and moto allows, for networks, instances, roles, buckets, queues, tables and parameters."""

import json

from botocore.exceptions import ClientError

from tests.support.aws.conduct import ACTIONS, Refused, rule

# Where S3's permission is not named after the call.
ACTIONS |= {
    "s3:ListBuckets": "s3:ListAllMyBuckets",
    "s3:HeadBucket": "s3:ListBucket",
    "s3:ListObjectVersions": "s3:ListBucketVersions",
    "s3:DeleteObjects": "s3:DeleteObjectVersion",
    "s3:DeleteBucketTagging": "s3:PutBucketTagging",
    "s3:GetBucketCors": "s3:GetBucketCORS",
    "s3:PutBucketCors": "s3:PutBucketCORS",
    "s3:DeleteBucketCors": "s3:PutBucketCORS",
    "s3:GetBucketEncryption": "s3:GetEncryptionConfiguration",
    "s3:PutBucketEncryption": "s3:PutEncryptionConfiguration",
    "s3:GetBucketLifecycleConfiguration": "s3:GetLifecycleConfiguration",
    "s3:PutBucketLifecycleConfiguration": "s3:PutLifecycleConfiguration",
    "s3:DeleteBucketLifecycle": "s3:PutLifecycleConfiguration",
    "s3:GetBucketNotificationConfiguration": "s3:GetBucketNotification",
    "s3:GetPublicAccessBlock": "s3:GetBucketPublicAccessBlock",
    "s3:PutPublicAccessBlock": "s3:PutBucketPublicAccessBlock",
}


def _named_groups(permissions):
    pairs = (pair for permission in permissions for pair in permission.get("UserIdGroupPairs", ()))
    return {pair.get("GroupId") for pair in pairs}


def _require_groups(view, ids, vpc=None):
    groups = {group["GroupId"]: group["VpcId"] for group in view.ec2("security_groups")} if ids else {}
    for id in ids:
        if id not in groups:
            raise Refused("InvalidGroup.NotFound", f"The security group '{id}' does not exist")
        if vpc and groups[id] != vpc:
            raise Refused("InvalidParameter", f"Security group {id} and the subnet belong to different networks.")


@rule("ec2:DeleteVpc")
def vpc_must_be_empty(params, view):
    vpc = params["VpcId"]
    groups = [group for group in view.ec2("security_groups", vpc_id=vpc) if group["GroupName"] != "default"]
    gateways = [g for g in view.ec2("internet_gateways") if any(a["VpcId"] == vpc for a in g["Attachments"])]
    if groups or gateways:
        raise Refused("DependencyViolation", f"The vpc '{vpc}' has dependencies and cannot be deleted.")


@rule("ec2:DeleteSubnet")
def subnet_must_be_unused(params, view):
    if any(instance.get("SubnetId") == params["SubnetId"] for instance in view.instances()):
        raise Refused("DependencyViolation", f"The subnet '{params['SubnetId']}' has dependencies.")


@rule("ec2:DeleteSecurityGroup")
def group_must_be_unused(params, view):
    id = params.get("GroupId")
    used = {group["GroupId"] for instance in view.instances() for group in instance["SecurityGroups"]}
    for group in view.ec2("security_groups"):
        if group["GroupId"] != id:
            used |= _named_groups(group["IpPermissions"] + group["IpPermissionsEgress"])
    if id in used:
        raise Refused("DependencyViolation", f"resource {id} has a dependent object")


@rule("ec2:CreateSecurityGroup")
def group_needs_its_vpc(params, view):
    if "VpcId" in params and not view.ec2("vpcs", vpc_id=params["VpcId"]):
        raise Refused("InvalidVpcID.NotFound", f"The vpc ID '{params['VpcId']}' does not exist")


@rule("ec2:AuthorizeSecurityGroupIngress", "ec2:AuthorizeSecurityGroupEgress")
def rules_need_their_groups(params, view):
    _require_groups(view, _named_groups(params.get("IpPermissions", ())))


@rule("ec2:RunInstances")
def instance_needs_groups_of_its_vpc(params, view):
    if "NetworkInterfaces" in params and params.keys() & {"SubnetId", "SecurityGroupIds", "PrivateIpAddress"}:
        raise Refused("InvalidParameterCombination", "Network interfaces exclude an instance-level subnet or groups")
    place = params.get("NetworkInterfaces", [params])[0]
    subnets = view.ec2("subnets", subnet_id=place["SubnetId"]) if "SubnetId" in place else []
    _require_groups(view, place.get("Groups", place.get("SecurityGroupIds", ())), subnets and subnets[0]["VpcId"])


@rule("ec2:ModifyInstanceAttribute")
def some_attributes_need_a_stopped_instance(params, view):
    for instance in view.instances():
        if instance["InstanceId"] == params["InstanceId"]:
            _require_groups(view, params.get("Groups", ()), instance.get("VpcId"))
            if params.keys() & {"InstanceType", "UserData", "EbsOptimized"} and instance["State"] != "stopped":
                raise Refused("IncorrectInstanceState", "The instance is not in the 'stopped' state.")


@rule("ec2:ModifyInstanceAttribute")
def interface_attributes_need_a_single_interface(params, view):
    for instance in view.instances() if params.keys() & {"Groups", "SourceDestCheck"} else ():
        if instance["InstanceId"] == params["InstanceId"] and len(instance["NetworkInterfaces"]) > 1:
            raise Refused("InvalidInstanceID", "There are multiple interfaces attached to instance.")


@rule("ec2:AuthorizeSecurityGroupIngress")
def rules_are_limited(params, view):
    for group in view.ec2("security_groups", group_id=params.get("GroupId", "")):
        if sum(len(each.get("IpRanges", ())) for each in group["IpPermissions"] + params.get("IpPermissions", [])) > 60:
            raise Refused("RulesPerSecurityGroupLimitExceeded", "The maximum number of rules has been reached.")


@rule("iam:PutRolePolicy")
def inline_policies_share_a_size_limit(params, view):
    iam, role = view.client("iam"), {"RoleName": params["RoleName"]}
    try:
        names = set(iam.list_role_policies(**role)["PolicyNames"]) - {params["PolicyName"]}
    except ClientError:
        return
    others = [json.dumps(iam.get_role_policy(**role, PolicyName=name)["PolicyDocument"]) for name in names]
    if len("".join([params["PolicyDocument"], *others]).replace(" ", "")) > 10240:
        raise Refused("LimitExceeded", "Maximum policy size of 10240 bytes exceeded for role", 409)


@rule("ec2:StartInstances", "ec2:StopInstances")
def instance_must_have_settled(params, view):
    if any(id in view.transitions for id in params["InstanceIds"]):
        raise Refused("IncorrectInstanceState", "The instance is not in a state from which that can be done.")


@rule("ec2:DescribeVpcs", "ec2:DescribeSubnets", "ec2:DescribeSecurityGroups", "ec2:DescribeInstances")
def filters_are_limited(params, view):
    values = [value for each in params.get("Filters", ()) for value in each.get("Values", ())]
    if len(values) > 200 or any(len(value) > 255 for value in values):
        raise Refused("FilterLimitExceeded", "A call takes 200 filter values, each of up to 255 characters")


@rule("ec2:DisassociateSubnetCidrBlock")
def ipv6_range_must_be_unused(params, view):
    for subnet in view.ec2("subnets"):
        ids = [each["AssociationId"] for each in subnet.get("Ipv6CidrBlockAssociationSet", ())]
        if params["AssociationId"] in ids and subnet["AssignIpv6AddressOnCreation"]:
            raise Refused("InvalidCidrBlock.InUse", "The subnet assigns IPv6 addresses on creation")


@rule("sqs:CreateQueue", "sqs:SetQueueAttributes")
def queue_attributes_must_agree(params, view):
    attributes = params.get("Attributes", {})
    fifo_only = {"FifoQueue", "ContentBasedDeduplication", "DeduplicationScope", "FifoThroughputLimit"}
    if attributes.keys() & fifo_only and not params.get("QueueName", params.get("QueueUrl")).endswith(".fifo"):
        raise Refused("InvalidAttributeName", "Unknown Attribute")
    if attributes.get("KmsMasterKeyId") and attributes.get("SqsManagedSseEnabled") == "true":
        raise Refused("InvalidAttributeValue", "You can use one type of server-side encryption (SSE) at one time.")


@rule("sns:SetTopicAttributes")
def topic_keeps_a_policy(params, view):
    if params["AttributeName"] == "Policy" and not params.get("AttributeValue"):
        raise Refused("InvalidParameter", "Invalid parameter: Policy Error: null")


@rule("s3:PutBucketPolicy")
def public_policy_needs_the_block_lifted(params, view):
    statements = json.loads(params["Policy"])["Statement"]
    public = any(
        each["Effect"] == "Allow" and each.get("Principal") in ("*", {"AWS": "*"}) and "Condition" not in each
        for each in (statements if isinstance(statements, list) else [statements])
    )
    if not public:
        return
    try:
        block = view.client("s3").get_public_access_block(Bucket=params["Bucket"])["PublicAccessBlockConfiguration"]
    except ClientError:
        block = {"BlockPublicPolicy": True}  # as on every new bucket
    if block["BlockPublicPolicy"]:
        raise Refused("AccessDenied", "Public policies are blocked by the BlockPublicPolicy setting.", 403)


@rule("s3:PutBucketLifecycleConfiguration")
def lifecycle_filter_has_one_member(params, view):
    if any(len(each.get("Filter") or ()) > 1 for each in params["LifecycleConfiguration"]["Rules"]):
        raise Refused("MalformedXML", "Several conditions need And")


@rule("dynamodb:UpdateTable", "dynamodb:UpdateTimeToLive", "dynamodb:UpdateContinuousBackups", "dynamodb:DeleteTable")
def table_must_be_active(params, view):
    if params["TableName"] in view.transitions:
        raise Refused("ResourceInUseException", "Attempt to change a resource which is still in use")


@rule("dynamodb:UpdateTable")
def table_takes_one_change(params, view):
    updates = params.get("GlobalSecondaryIndexUpdates", ())
    resized = bool(params.keys() & {"BillingMode", "ProvisionedThroughput"} or any("Update" in u for u in updates))
    alone = params.keys() & {"StreamSpecification", "SSESpecification", "TableClass", "DeletionProtectionEnabled"}
    if resized + len(alone) + sum("Update" not in update for update in updates) != 1:
        raise Refused("ValidationException", "UpdateTable takes exactly one kind of change")
    table = view.client("dynamodb").describe_table(TableName=params["TableName"])["Table"]
    streaming = table.get("StreamSpecification", {}).get("StreamEnabled", False)
    if params.get("StreamSpecification", {}).get("StreamEnabled") == streaming:
        raise Refused("ValidationException", "The stream is already in that state")
    throughput = params.get("ProvisionedThroughput")
    if throughput and "BillingMode" not in params and throughput.items() <= table["ProvisionedThroughput"].items():
        raise Refused("ValidationException", "The provisioned throughput for the table will not change")
    if params.get("BillingMode") == "PROVISIONED" and len(updates) < len(table.get("GlobalSecondaryIndexes", ())):
        raise Refused("ValidationException", "ProvisionedThroughput must be specified for each index")


@rule("dynamodb:UpdateTimeToLive")
def ttl_must_change(params, view):
    ttl = view.client("dynamodb").describe_time_to_live(TableName=params["TableName"])["TimeToLiveDescription"]
    if (ttl["TimeToLiveStatus"] == "ENABLED") == params["TimeToLiveSpecification"]["Enabled"]:
        raise Refused("ValidationException", "TimeToLive is already in that state")
