"""What Terraform code declares is no loss, whether inline or as a resource of its own."""

import json
import shlex
import sys

import pytest

from tests.terraform.estate import OWNER, apply, commit, names, problems, resource, topic

READ = 'jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:*", Resource = "*" }] })'
TRUST = (
    'jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole",'
    ' Principal = { Service = "lambda.amazonaws.com" } }] })'
)
SEND = (
    'jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sns:Publish",'
    ' Principal = { Service = "s3.amazonaws.com" }, Resource = aws_sns_topic.events.arn }] })'
)
ROLE, TOPIC = "role = aws_iam_role.app.name", "aws_sns_topic.events.arn"
STAYING = resource("aws_iam_policy", "shared", f"policy = {READ}", name="shared")
GOING = [
    resource("aws_iam_role", "app", f"assume_role_policy = {TRUST}", name="app"),
    resource("aws_iam_role_policy", "own", ROLE, f"policy = {READ}", name="own"),
    resource("aws_iam_role_policy_attachment", "shared", ROLE, "policy_arn = aws_iam_policy.shared.arn"),
    resource(
        "aws_lambda_function",
        "app",
        "role = aws_iam_role.app.arn",
        f"environment {{ variables = {{ TOPIC = {TOPIC} }} }}",
        function_name="app",
        package_type="Image",
        image_uri="123456789012.dkr.ecr.us-east-1.amazonaws.com/app:1",
    ),
    resource(
        "aws_lambda_permission",
        "events",
        "function_name = aws_lambda_function.app.function_name",
        statement_id="events",
        action="lambda:InvokeFunction",
        principal="sns.amazonaws.com",
    ),
    topic("events"),
    resource("aws_sns_topic_policy", "events", f"arn = {TOPIC}", f"policy = {SEND}"),
    resource(
        "aws_sns_topic_subscription",
        "app",
        f"topic_arn = {TOPIC}",
        "endpoint = aws_lambda_function.app.arn",
        protocol="lambda",
    ),
]


@pytest.mark.long
def test_only_a_policy_that_others_added_stops_a_teardown(project, warm, aws):
    commit(project, STAYING + "".join(GOING))
    apply(project)
    iam, theirs = aws.client("iam"), {"RoleName": "app", "PolicyName": "theirs"}
    document = iam.get_role_policy(RoleName="app", PolicyName="own")["PolicyDocument"]
    iam.put_role_policy(PolicyDocument=json.dumps(document), **theirs)
    commit(project, STAYING)
    assert problems(apply(project, status=1)) == [("holds_data", "aws_iam_role.app")]
    iam.delete_role_policy(**theirs)
    apply(project)
    assert [kind for kind, _, _ in aws.inventory()] == ["aws.iam_policy"]


def test_data_that_arrives_while_a_delete_waits_its_turn_stops_the_run(project, warm, aws):
    send = "import boto3, sys; boto3.client('sqs', 'us-east-1').send_message(QueueUrl=sys.argv[1], MessageBody='late')"
    marks = {"gitstate:owner": OWNER}
    url = aws.client("sqs").create_queue(QueueName="jobs", tags=marks)["QueueUrl"]
    aws.client("sns").create_topic(Name="slow", Tags=[{"Key": "gitstate:owner", "Value": OWNER}])
    command = json.dumps(f"{shlex.join([sys.executable, '-c', send, url])} && exec sleep 120")
    lingering = f'provisioner "local-exec" {{\nwhen = destroy\ncommand = {command}\n}}'
    code = resource("aws_sqs_queue", "jobs", name="jobs") + topic(
        "slow", "depends_on = [aws_sqs_queue.jobs]", lingering
    )
    commit(project, code)
    result = project.run("tf", "destroy", "--yes", "--format=json", status=1)
    assert problems(result) == [("change_failed", "aws_sqs_queue.jobs"), ("stopped", None)] and "jobs" in names(aws)
