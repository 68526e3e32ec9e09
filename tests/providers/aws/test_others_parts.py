"""A delete is refused for what others have added to an object, and never for what config declared."""

import base64
import io
import json
import zipfile
from unittest.mock import patch

import pytest

from tests.providers.aws.scenario import TRUST, assert_settled, header, named, ref, tagged
from tests.providers.aws.shorthand import policy, queue_url
from tests.support.aws.conduct import RULES, Answer

QUEUES = "arn:aws:sqs:us-east-1:123456789012"
TOPIC = "arn:aws:sns:us-east-1:123456789012:shop"
READ = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}]}
WIDER = json.dumps(policy({"Sid": "ours"}, {"Sid": "theirs"}))
INDEX = {
    "IndexName": "theirs",
    "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}],
    "Projection": {"ProjectionType": "ALL"},
}


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("main.py"), "")
    return base64.b64encode(data.getvalue()).decode()


def keyed(kind, key, **properties):
    return {"type": f"aws.{kind}", "key": key, "properties": properties}


def role(**properties):
    return named("iam_role", "shop", **{"assume_role_policy": TRUST} | properties)


ROLE = {
    "shared": named("iam_policy", "shop", policy=READ),
    "it": role(inline_policies={"Ours": READ}, managed_policy_arns=[ref("shared.arn")]),
}
PROFILE = {"role": role(), "it": named("iam_instance_profile", "shop", role=ref("role.name"))}
SUBSCRIBED = {
    "it": named("sns_topic", "shop"),
    "ours": keyed(
        "sns_topic_subscription", {"topic_arn": ref("it.arn"), "protocol": "sqs", "endpoint": f"{QUEUES}:ours"}
    ),
}
FUNCTION = {
    "role": role(),
    "it": named(
        "lambda_function",
        "shop",
        role=ref("role.arn"),
        code=zipped(),
        runtime="python3.12",
        handler="main.run",
        environment={"variables": {"ROLE": ref("role.arn")}},
    ),
    "ours": keyed(
        "lambda_permission",
        {"function_name": ref("it.arn"), "statement_id": "ours"},
        action="lambda:InvokeFunction",
        principal="sns.amazonaws.com",
    ),
}
BUCKET = {
    "it": named("s3_bucket", "shop"),
    "ours": keyed(
        "s3_bucket_policy",
        {"bucket": ref("it.id")},
        policy=policy({"Effect": "Deny", "Action": "s3:*", "Resource": "arn:aws:s3:::shop/*"}),
    ),
}
API = tagged("apigatewayv2_api", "shop", routes={"GET /": {"integration_uri": "https://shop.example"}})
API["properties"] |= {"name": "shop", "stages": {"$default": {}}}


def add_to_role(aws):
    iam = aws.client("iam")
    arn = iam.create_policy(PolicyName="theirs", PolicyDocument=json.dumps(READ))["Policy"]["Arn"]
    iam.attach_role_policy(RoleName="shop", PolicyArn=arn)
    iam.put_role_policy(RoleName="shop", PolicyName="theirs", PolicyDocument=json.dumps(READ))


def add_to_topic(aws):
    aws.client("sns").subscribe(TopicArn=TOPIC, Protocol="sqs", Endpoint=f"{QUEUES}:theirs")
    aws.client("sns").set_topic_attributes(
        TopicArn=TOPIC, AttributeName="Policy", AttributeValue=json.dumps(policy({"Sid": "theirs"}))
    )


def add_to_function(aws):
    functions, it = aws.client("lambda"), {"FunctionName": "shop"}
    functions.add_permission(StatementId="theirs", Action="lambda:InvokeFunction", Principal="s3.amazonaws.com", **it)
    functions.create_alias(Name="live", FunctionVersion=functions.publish_version(**it)["Version"], **it)
    functions.create_function_url_config(AuthType="AWS_IAM", **it)
    functions.update_function_configuration(Environment={"Variables": {"ROLE": "x", "TOKEN": "hunter2"}}, **it)


def add_to_api(aws):
    gateway = aws.client("apigatewayv2")
    gateway.create_route(ApiId=gateway.get_apis()["Items"][0]["ApiId"], RouteKey="GET /theirs")


def add_to_bucket(aws):
    notified = [{"QueueArn": f"{QUEUES}:theirs", "Events": ["s3:ObjectCreated:*"]}]
    aws.client("sqs").create_queue(QueueName="theirs")
    aws.client("s3").put_bucket_notification_configuration(
        Bucket="shop", NotificationConfiguration={"QueueConfigurations": notified}
    )


def add_to_queue(aws):
    aws.client("sqs").set_queue_attributes(QueueUrl=queue_url(aws, "shop"), Attributes={"Policy": WIDER})


def add_to_log_group(aws):
    metric = {"metricName": "errors", "metricNamespace": "shop", "metricValue": "1"}
    aws.client("logs").put_metric_filter(
        logGroupName="shop", filterName="theirs", filterPattern="ERROR", metricTransformations=[metric]
    )


def add_to_table(aws):
    aws.client("dynamodb").update_table(
        TableName="shop",
        AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
        GlobalSecondaryIndexUpdates=[{"Create": INDEX}],
    )


CASES = {
    "role": (
        ROLE,
        add_to_role,
        "the attached policy arn:aws:iam::123456789012:policy/theirs, the inline policy theirs",
    ),
    "topic": (SUBSCRIBED, add_to_topic, f"the subscription of {QUEUES}:theirs, the policy statement theirs"),
    "function": (
        FUNCTION,
        add_to_function,
        "the variable TOKEN, the permission theirs, the alias live, the version 1, a URL",
    ),
    "api": ({"it": API}, add_to_api, "the route GET /theirs"),
    "bucket": (BUCKET, add_to_bucket, "event notifications"),
    "queue": (
        {"it": named("sqs_queue", "shop", policy=policy({"Sid": "ours"}))},
        add_to_queue,
        "the policy statement theirs",
    ),
    "log group": ({"it": named("cloudwatch_log_group", "shop")}, add_to_log_group, "the metric filter theirs"),
    "table": (
        {"it": named("dynamodb_table", "shop", hash_key="id", attributes={"id": "S"})},
        add_to_table,
        "the index theirs",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_only_what_others_added_needs_force(aws, project, case):
    resources, add, lost = CASES[case]
    project.apply(resources)
    project.commit({})
    assert "delete it" in project.reconcile("--dry-run", "--allow-mass-delete").changes
    add(aws)
    aws.clear()
    (refusal,) = project.reconcile("--allow-mass-delete", status=1).document["diagnostics"]
    assert (refusal["code"], refusal["address"], aws.writes) == ("holds_data", "it", [])
    assert refusal["message"].endswith(f"would be deleted, and holds {lost}.")
    project.commit({}, "removed: {it: force}")
    assert "delete it" in project.reconcile("--allow-mass-delete").changes


def test_a_subscription_that_spells_out_its_topic_goes_with_it(aws, project):
    ours = keyed("sns_topic_subscription", SUBSCRIBED["ours"]["key"] | {"topic_arn": TOPIC})
    project.apply({"it": SUBSCRIBED["it"]})
    project.apply(SUBSCRIBED | {"ours": ours})
    project.commit({})
    project.reconcile("--allow-mass-delete")
    assert aws.inventory() == []


def test_a_role_is_replaced_with_its_own_policies(aws, project):
    project.apply({"it": role(inline_policies={"ours": READ})})
    assert project.apply({"it": role(inline_policies={"ours": READ}, path="/app/")}).changes == ["replace it"]
    assert aws.client("iam").list_role_policies(RoleName="shop")["PolicyNames"] == ["ours"]


def test_a_region_that_the_organization_closes_does_not_hold_a_profile(aws, project):
    def deny_abroad(why):
        def deny(params, view):
            if view.client("ec2").meta.region_name != "us-east-1":
                raise Answer("UnauthorizedOperation", f"You are not authorized {why}.", 403)

        return deny

    project.apply(PROFILE)
    for why, status in (("by any policy", 1), ("with an explicit deny in a service control policy", 0)):
        with patch.dict(RULES, {"ec2:DescribeInstances": [deny_abroad(why)]}):
            assert project.apply({"role": role()}, status=status).changes == ["delete it"]


@pytest.mark.parametrize("region", ["us-east-1", "eu-west-1"])
def test_a_profile_that_anothers_instance_uses_needs_force(aws, project, region):
    project.apply(PROFILE)
    reply = aws.client("ec2", region=region).run_instances(
        ImageId="ami-12c6146b", MinCount=1, MaxCount=1, IamInstanceProfile={"Name": "shop"}
    )
    (refusal,) = project.apply({"role": role()}, status=1).document["diagnostics"]
    assert refusal["message"].endswith(f"is used by aws.instance {reply['Instances'][0]['InstanceId']}.")
    assert project.apply({"role": role()}, "removed: {it: force}").changes == ["delete it"]


def test_a_role_that_trusts_itself_is_made_and_then_updated(aws, project):
    itself = {"AWS": ["arn:aws:iam::123456789012:role/app/shop"]}
    trust = TRUST | {"Statement": [*TRUST["Statement"], TRUST["Statement"][0] | {"Principal": itself}]}
    project.apply({"it": role(assume_role_policy=trust, path="/app/")})
    assert aws.writes == ["CreateRole", "UpdateAssumeRolePolicy"]
    assert aws.client("iam").get_role(RoleName="shop")["Role"]["AssumeRolePolicyDocument"] == trust
    assert_settled(aws, project)


@pytest.mark.parametrize("resource", [role(), named("iam_policy", "shop", policy=READ), PROFILE["it"]])
def test_tag_names_that_iam_takes_for_one_are_refused(aws, project, resource):
    properties = {name: value for name, value in resource["properties"].items() if name != "role"}
    resources = {"it": resource | {"properties": properties | {"tags": {"Team": "web"}}}}
    project.commit(resources, header=header("region: us-east-1, default_tags: {team: shop}"))
    assert "IAM takes `team` and `Team` for one tag" in project.reconcile(status=1).stdout
    assert aws.writes == []


def test_ignored_capacity_covers_the_indexes(aws, project):
    def table(*names):
        capacity = {"read_capacity": 1, "write_capacity": 1}
        indexes = [{"name": f"by-{name}", "hash_key": name} | capacity for name in names]
        shape = {"hash_key": "id", "attributes": dict.fromkeys(["id", *names], "S"), "global_secondary_index": indexes}
        return {"it": named("dynamodb_table", "shop", **shape, **capacity) | {"ignore": ["read_capacity"]}}

    def capacities():
        indexes = tables.describe_table(TableName="shop")["Table"]["GlobalSecondaryIndexes"]
        units = {each["IndexName"]: each["ProvisionedThroughput"] for each in indexes}
        return {name: (each["ReadCapacityUnits"], each["WriteCapacityUnits"]) for name, each in units.items()}

    tables = aws.client("dynamodb")
    project.apply(table("town"))
    scaled = {"IndexName": "by-town", "ProvisionedThroughput": {"ReadCapacityUnits": 50, "WriteCapacityUnits": 9}}
    tables.update_table(TableName="shop", GlobalSecondaryIndexUpdates=[{"Update": scaled}])
    project.apply(table("age", "town"))
    assert capacities() == {"by-town": (50, 1), "by-age": (1, 1)}
    assert_settled(aws, project)
