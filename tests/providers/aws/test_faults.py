"""Lost replies, lagging reads, throttling and refusals."""

import pytest

from tests.providers.aws.scenario import NETWORK, OURS, TRUST, assert_settled, group, named, server, subnet

# One object of each type that needs no parent, by its create call and the first call that reads it.
OBJECTS = {
    ("CreateVpc", "DescribeVpcs"): NETWORK["network"],
    ("RunInstances", "DescribeInstances"): server(),
    ("CreateSecurityGroup", "DescribeSecurityGroups"): named("security_group", "shop", egress=[]),
    ("CreateBucket", "HeadBucket"): named("s3_bucket", "shop", versioning=True),
    ("CreateQueue", "ListQueueTags"): named("sqs_queue", "shop", delay_seconds=1),
    ("CreateTopic", "GetTopicAttributes"): named("sns_topic", "shop"),
    ("CreateRole", "GetRole"): named("iam_role", "shop", assume_role_policy=TRUST),
    ("CreateTable", "DescribeTable"): named("dynamodb_table", "shop", hash_key="id", attributes={"id": "S"}),
    ("PutParameter", "GetParameters"): named("ssm_parameter", "shop", type="SecureString", generate={}),
    ("CreateSecret", "DescribeSecret"): named("secretsmanager_secret", "shop", generate={}),
}
EVERYTHING = {create.lower(): resource for (create, _), resource in OBJECTS.items()}


def assert_one_of_each(aws):
    assert [(kind, owner) for kind, _, owner in aws.inventory()] == sorted((r["type"], OURS) for r in OBJECTS.values())


def test_slow_reads(aws, project):
    aws.lag("CreateVpc", reads=3)
    aws.lag("CreateSubnet", reads=3)
    aws.fail("CreateSubnet", "InvalidVpcID.NotFound", 400, times=2)
    aws.fail("CreateSecurityGroup", "InvalidVpcID.NotFound", 400, times=1)
    aws.fail("RevokeSecurityGroupEgress", "InvalidGroup.NotFound", 400, times=1)
    project.apply(NETWORK | {"web": subnet("web"), "a": group("a", egress=[])})
    assert aws.inventory() == [
        ("aws.security_group", "a", OURS),
        ("aws.subnet", "web", OURS),
        ("aws.vpc", "shop", OURS),
    ]
    assert_settled(aws, project)


@pytest.mark.parametrize("lag", [0, 2])
def test_lost_reply(aws, project, lag):
    for create, _ in OBJECTS:
        aws.drop_reply(create)
        aws.lag(create, reads=lag)
    project.apply(EVERYTHING)
    assert_one_of_each(aws)
    assert [aws.writes.count(create) for create in ("CreateVpc", "RunInstances")] == [1, 1]
    aws.heal()
    assert_settled(aws, project)


def test_lost_replies_to_deletes(aws, project):
    project.apply(EVERYTHING)
    for create, _ in OBJECTS:
        aws.drop_reply(create.replace("Create", "Delete").replace("Put", "Delete").replace("Run", "Terminate"))
    project.apply({}, top='removed: {"*": force}')
    assert aws.inventory() == []


def test_a_create_that_fails_with_a_500_is_looked_up_before_it_is_sent_again(aws, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0.2")
    aws.fail("CreateQueue", "InternalError", 500, times=1)
    project.apply({"orders": named("sqs_queue", "orders")})
    operations = [call.operation for call in aws.calls]
    assert operations[operations.index("CreateQueue") + 1] == "ListQueueTags"
    assert aws.inventory() == [("aws.sqs_queue", "orders", OURS)]


@pytest.mark.parametrize(("code", "status"), [("AccessDenied", 403), ("InternalError", 500)])
def test_unreadable(aws, project, monkeypatch, code, status):
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0.2")
    for _, read in OBJECTS:
        aws.fail(read, code, status)
    aws.fail("ListBuckets", code, status)  # or it would show that the bucket is another account's
    placed = {"createsecuritygroup": group("shop") | {"key": {"name": "shop", "vpc_id": "vpc-1"}}}
    result = project.apply(EVERYTHING | placed, status=1)
    messages = " ".join(each["message"] for each in result.document["diagnostics"])
    assert [read for _, read in OBJECTS if f":{read} failed" not in messages] == []
    assert aws.writes == []


def test_an_unreadable_object_is_not_deleted(aws, project):
    project.apply(NETWORK)
    aws.clear()
    aws.fail("DescribeVpcs", "UnauthorizedOperation")
    assert "ec2:DescribeVpcs" in project.apply({}, status=1).stdout
    assert aws.writes == []


def test_throttling_and_passing_read_errors_are_retried(aws, project):
    for create, read in OBJECTS:
        aws.fail(create, "Throttling", 400, times=2)
        aws.fail(read, "RequestLimitExceeded", 503, times=1)
        aws.fail(read, "InternalError", 500, times=1)
        aws.drop_reply(read)
    project.apply(EVERYTHING)
    assert_one_of_each(aws)


def test_throttling_that_never_ends_is_an_error(aws, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0.05")
    aws.fail("CreateQueue", "RequestThrottled", 400)
    result = project.apply({"orders": named("sqs_queue", "orders")}, status=1)
    assert "sqs:CreateQueue failed: RequestThrottled" in result.stdout
    assert "--parallelism" in result.stdout


@pytest.mark.parametrize(
    ("create", "code", "message"),
    [
        ("CreateQueue", "QueueDeletedRecently", "You must wait 60 seconds."),
        ("CreateRole", "MalformedPolicyDocument", "Invalid principal in policy"),
        ("RunInstances", "InvalidParameterValue", "Invalid IAM Instance Profile name"),
        ("CreateBucket", "OperationAborted", "A conflicting conditional operation is in progress."),
    ],
)
def test_refusals_that_pass_are_waited_out(aws, project, create, code, message):
    aws.fail(create, code, 400, times=2, message=message)
    project.apply({"it": EVERYTHING[create.lower()]})
    assert aws.writes.count(create) == 3
    assert [owner for _, _, owner in aws.inventory()] == [OURS]


def test_a_lasting_refusal_is_sent_once(aws, project):
    aws.fail("CreateRole", "MalformedPolicyDocument", 400, message="Syntax errors in policy.")
    result = project.apply({"it": EVERYTHING["createrole"]}, status=1)
    assert "iam:CreateRole failed: MalformedPolicyDocument: Syntax errors in policy." in result.stdout
    assert aws.writes == ["CreateRole"]


def test_a_role_whose_delete_was_cut_short_goes_on_the_next_run(aws, project):
    document = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:*", "Resource": "*"}]}
    inline = {f"p{number}": document for number in range(7)}
    project.apply({"it": named("iam_role", "shop", assume_role_policy=TRUST, inline_policies=inline)})
    assert_settled(aws, project)
    aws.fail("DeleteRole", times=1)
    project.apply({}, status=1)
    assert project.reconcile().changes == ["delete it"]
    assert aws.inventory() == []
    assert aws.refusals == []


def test_a_role_in_an_instance_profile_needs_force(aws, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0.2")
    project.apply({"it": EVERYTHING["createrole"]})
    aws.client("iam").create_instance_profile(InstanceProfileName="fleet")
    aws.client("iam").add_role_to_instance_profile(InstanceProfileName="fleet", RoleName="shop")
    aws.clear()
    refused = project.apply({}, status=1)
    assert (refused.codes(), "fleet" in refused.stderr) == (["in_use"], True)
    assert aws.writes == []
    project.apply({}, top="removed: {it: force}")
    assert aws.inventory() == [("aws.iam_instance_profile", "fleet", None)]
