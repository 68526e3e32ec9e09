"""`discover` in an account. That each type's output adopts it, and changes nothing, is part of the sweep."""

import json

from tests.discover.test_discover import adopt, discover
from tests.support.project import HEADER
from tests.support.resources import (
    OURS,
    bucket,
    group,
    queue_owner,
    ref,
    vpc,
)


def policy(resource):
    statement = {"Effect": "Deny", "Principal": {"AWS": "*"}, "Action": "*", "Resource": resource}
    return {"Version": "2012-10-17", "Statement": [statement]}


def test_from_init_to_an_adopted_account(project, aws):
    ec2, iam, s3, sqs, ssm = map(aws.client, ("ec2", "iam", "s3", "sqs", "ssm"))
    project.run("init", "--provider", "aws", "--project", "shop", "--set", "region=us-east-1")
    with (project.path / "gitstate.yaml").open("a") as file:
        file.write("include: found.yaml\n")
    vpc_id = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    subnet = ec2.create_subnet(VpcId=vpc_id, CidrBlock="10.0.1.0/24")["Subnet"]["SubnetId"]
    (default,) = [each["VpcId"] for each in ec2.describe_vpcs()["Vpcs"] if each["IsDefault"]]
    ec2.create_tags(Resources=[vpc_id, default], Tags=[{"Key": "Name", "Value": "main"}])
    ec2.create_security_group(GroupName="ssh", Description="SSH", VpcId=default)
    launch = {"ImageId": "ami-12c6146b", "MinCount": 1, "MaxCount": 1, "SubnetId": subnet}
    groups = ec2.describe_security_groups(Filters=[{"Name": "vpc-id", "Values": [vpc_id]}])["SecurityGroups"]
    launch["SecurityGroupIds"] = [groups[0]["GroupId"]]
    for tag in ({"Key": "Name", "Value": "web"}, {"Key": "aws:autoscaling:groupName", "Value": "pool"}):
        ec2.run_instances(**launch, UserData="hunter2", TagSpecifications=[{"ResourceType": "instance", "Tags": [tag]}])
    ec2.terminate_instances(InstanceIds=[ec2.run_instances(**launch)["Instances"][0]["InstanceId"]])
    iam.create_service_linked_role(AWSServiceName="autoscaling.amazonaws.com")
    iam.create_role(RoleName="sso", Path="/aws-reserved/sso.amazonaws.com/", AssumeRolePolicyDocument="{}")
    aws.client("s3", "eu-west-1").create_bucket(
        Bucket="far", CreateBucketConfiguration={"LocationConstraint": "eu-west-1"}
    )
    s3.create_bucket(Bucket="jobs")
    s3.put_bucket_policy(Bucket="jobs", Policy=json.dumps(policy("arn:aws:s3:::jobs/*")))
    sqs.create_queue(QueueName="jobs", tags={"bucket": "jobs", "db_password": "hunter2"})
    sqs.create_queue(QueueName="theirs", tags={"gitstate:owner": "other/prod"})
    aws.client("sns").create_topic(Name="news")
    ssm.put_parameter(Name="/shop/key", Value="hunter2", Type="SecureString")
    ssm.put_parameter(Name="/shop/network", Value=vpc_id, Type="String")
    aws.client("secretsmanager").create_secret(Name="db", SecretString="hunter2")
    aws.fail("GetSecretValue")

    found, changed = adopt(project)
    network, place = "vpc_main", subnet.replace("-", "_")
    assert changed == {network: ["tags"], place: ["tags"]}
    assert found[network]["key"] == {"tags": {"AdoptedId": vpc_id}}  # the default VPC has its name too
    server = found.pop("instance_web")
    assert (server["properties"]["subnet_id"], server["ignore"]) == (ref(place), ["user_data"])
    assert found.pop(place)["properties"]["vpc_id"] == ref(network)
    assert found["security_group_ssh"]["key"] == {"name": "ssh", "vpc_id": default}
    for name in ("far", "jobs"):  # moto's buckets are open, as AWS's were before 2023
        for setting in ("public_access_block", "object_ownership"):
            del found[f"s3_bucket_{name}"]["properties"][setting]
    assert {address: each.get("properties") for address, each in found.items()} == {
        network: {"cidr_block": "10.0.0.0/16", "tags": {"Name": "main"}},
        "s3_bucket_far": {"region": "eu-west-1"},
        "s3_bucket_jobs": {},
        "s3_bucket_policy_jobs": {"policy": policy(ref("s3_bucket_jobs", "arn") + "/*")},
        "secretsmanager_secret_db": None,
        "security_group_ssh": {"description": "SSH"},
        "sns_topic_news": None,
        "sqs_queue_jobs": {"tags": {"bucket": "jobs"}},
        "ssm_parameter_shop_key": {"type": "SecureString", "generate": {}},
        "ssm_parameter_shop_network": {"type": "String", "value": "${{ secrets.SSM_PARAMETER_SHOP_NETWORK_VALUE }}"},
    }
    text = (project.path / "found.yaml").read_text()
    assert "hunter2" not in text and "managed by Auto Scaling" in text
    assert not any(call.params.get("WithDecryption") and "/shop/key" in call.params["Names"] for call in aws.calls)
    assert ssm.get_parameter(Name="/shop/key", WithDecryption=True)["Parameter"]["Value"] == "hunter2"
    assert (queue_owner(aws, "jobs"), queue_owner(aws, "theirs")) == (OURS, "other/prod")


def test_free_text_is_written_only_when_asked_for(project, aws):
    aws.client("ssm").put_parameter(Name="/app/signing", Value="hunter2-a", Type="String")
    aws.client("events").put_rule(Name="nightly", ScheduleExpression="rate(1 day)")
    target = {"Id": "job", "Arn": "arn:aws:sqs:us-east-1:123456789012:jobs", "Input": '{"k": "hunter2-b"}'}
    aws.client("events").put_targets(Rule="nightly", Targets=[target])
    container = {"name": "web", "image": "nginx", "memory": 128, "command": ["serve", "-p", "hunter2-c"]}
    aws.client("ecs").register_task_definition(family="web", containerDefinitions=[container])
    statement = {"Effect": "Allow", "Principal": {"AWS": "111122223333"}, "Action": "sts:AssumeRole"}
    trust = {"Statement": [statement | {"Condition": {"StringEquals": {"sts:ExternalId": "hunter2-d"}}}]}
    aws.client("iam").create_role(RoleName="vendor", AssumeRolePolicyDocument=json.dumps(trust))
    topic = aws.client("sns").create_topic(Name="alarms")["TopicArn"]
    aws.client("sns").subscribe(TopicArn=topic, Protocol="https", Endpoint="https://pager.example/hunter2-e/enqueue")
    project.write({"gitstate.yaml": f"{HEADER}include: found.yaml\n"})

    asked = project.run("discover", "--all-values").stdout
    assert [letter for letter in "abcde" if f"hunter2-{letter}" in asked] == list("abcde")
    found, changed = adopt(project)
    text = (project.path / "found.yaml").read_text()
    assert (changed, "hunter2" in text, "nginx" in text, "sts:AssumeRole" in text) == ({}, False, True, True)
    assert "other regions and accounts" in text and len(found) == 6
    assert aws.client("ssm").get_parameter(Name="/app/signing")["Parameter"]["Value"] == "hunter2-a"


def test_providers_default_tags_and_denied_calls(project, aws):
    more = "  aws: {region: us-east-1, default_tags: {team: shop}}\n  eu: {type: aws, region: eu-west-1}\n"
    project.write({"gitstate.yaml": HEADER.replace("  aws: {region: us-east-1}\n", more)})
    for region in ("us-east-1", "eu-west-1"):
        aws.client("sqs", region).create_queue(QueueName="jobs", tags={"team": "shop"})
    aws.client("s3").create_bucket(Bucket="once")
    aws.fail("ListTopics")
    types = [f"--type=aws.{name}" for name in ("sqs_queue", "sns_topic", "s3_bucket")]

    result = discover(project, *types, status=1)
    assert (result.document["complete"], result.codes("warning")) == (False, ["scan_incomplete"] * 2)
    assert "aws.sns_topic in 123456789012/eu-west-1 was not scanned: sns:ListTopics failed" in result.stderr
    assert sorted(
        (r["type"], r.get("provider", ""), "tags" in r.get("properties", ()))
        for r in result.document["resources"].values()
    ) == [
        ("aws.s3_bucket", "", False),
        ("aws.sqs_queue", "", False),
        ("aws.sqs_queue", "eu", True),
    ]
    assert aws.writes == []
    assert "Did you mean `aws.sqs_queue`?" in project.run("discover", "--type", "aws.sqs_queu", status=1).stderr


def test_what_a_parent_describes_is_not_found_again(project, aws):
    rules = [{"protocol": "tcp", "from_port": 80, "security_groups": [ref("peer")]}]
    files = bucket("files", policy=policy("arn:aws:s3:::files"))
    project.apply({"net": vpc("shop"), "peer": group("peer"), "web": group("web", ingress=rules), "files": files})
    types = [
        f"--type=aws.{name}" for name in ("security_group", "security_group_rule", "s3_bucket", "s3_bucket_policy")
    ]
    assert discover(project, *types).document["resources"] == {}
    project.write({"gitstate.yaml": HEADER.replace("shop", "other")})
    assert discover(project, *types).document["resources"] == {}


def test_a_route_in_a_main_table_is_its_vpcs_owners(project, aws):
    ec2, tables = aws.client("ec2"), {}
    for name in ("Name", "gitstate:owner"):
        marks = [{"ResourceType": "vpc", "Tags": [{"Key": name, "Value": "other/prod"}]}]
        network = ec2.create_vpc(CidrBlock="10.0.0.0/16", TagSpecifications=marks)["Vpc"]["VpcId"]
        gateway = ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"]
        ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=network)
        (table,) = ec2.describe_route_tables(Filters=[{"Name": "vpc-id", "Values": [network]}])["RouteTables"]
        tables[name] = table["RouteTableId"]
        ec2.create_route(RouteTableId=tables[name], DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
    project.write({"gitstate.yaml": HEADER})
    found = discover(project, "--type=aws.route", "--type=aws.vpc").document["resources"].values()
    assert [each["key"]["route_table_id"] for each in found if each["type"] == "aws.route"] == [tables["Name"]]


def test_what_an_autoscaler_moves_is_ignored_and_made_first(project, aws):
    for name in ("busy", "calm"):
        aws.client("dynamodb").create_table(
            TableName=name,
            KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
            ProvisionedThroughput={"ReadCapacityUnits": 3, "WriteCapacityUnits": 1},
        )
    scaled = {"ResourceId": "table/busy", "ScalableDimension": "dynamodb:table:ReadCapacityUnits"}
    aws.client("application-autoscaling", layer=True).register_scalable_target(
        ServiceNamespace="dynamodb", **scaled, MinCapacity=1, MaxCapacity=9
    )
    project.write({"gitstate.yaml": HEADER})
    found = discover(project, "--type=aws.dynamodb_table", "--type=aws.appautoscaling_target").document["resources"]
    assert [each.get("ignore") for each in found.values()] == [None, ["read_capacity"], None]
    project.commit(found)
    changes = {change["address"]: change for change in project.plan().document["changes"]}
    assert changes[next(iter(found))]["after"] == [changes["dynamodb_table_busy"]["id"]]
