"""Stacks, builds, pipelines, schedules and connections, and the parts of functions and log groups."""

import json
from datetime import UTC, datetime

import pytest

from gitstate_aws.client import Client
from tests.providers.aws.scenario import DISPOSABLE, OURS, assert_settled, named, ref

pytestmark = pytest.mark.slow

ROLE = "arn:aws:iam::123456789012:role/runner"
TOPIC = {"Type": "AWS::SNS::Topic"}
SECRETIVE = {
    "Parameters": {"Token": {"Type": "String", "NoEcho": True}, "Size": {"Type": "Number", "Default": 1}},
    "Resources": {"A": TOPIC},
    "Outputs": {"Size": {"Value": {"Ref": "Size"}}},
}
FUNCTION = {"worker": named("lambda_function", "worker", role=ROLE, image_uri="shop:1")}


def sent(aws, operation):
    return [call.params for call in aws.calls if call.operation == operation]


def keyed(kind, key, **properties):
    return {"type": f"aws.{kind}", "key": key, "properties": properties}


def stack(*topics, **properties):
    template = {"Resources": dict.fromkeys(topics, TOPIC)}
    return {"it": named("cloudformation_stack", "shop", **{"template_body": template} | properties)}


def build(*variables):
    environment = {"type": "LINUX_CONTAINER", "compute_type": "BUILD_GENERAL1_SMALL", "image": "shop"}
    return named(
        "codebuild_project",
        "shop",
        service_role=ROLE,
        source={"type": "GITHUB", "location": "https://git.example/shop.git"},
        artifacts={"type": "NO_ARTIFACTS"},
        environment=environment | {"environment_variable": [{"name": name, "value": "1"} for name in variables]},
    )


def connection(key, version=1, **more):
    parameters = {"auth_parameters": {"api_key": {"key": "X-Key", "value": key}}, "auth_parameters_wo_version": version}
    return {"it": named("cloudwatch_event_connection", "shop", authorization_type="API_KEY", **parameters, **more)}


def schedule(**more):
    target = {"arn": "arn:aws:sqs:us-east-1:123456789012:shop", "role_arn": ROLE}
    return {"it": named("scheduler_schedule", "shop", schedule_expression="rate(1 day)", target=target, **more)}


@pytest.fixture
def edited(monkeypatch):
    """By operation, a function that changes each reply in place."""
    edits, read = {}, Client.read

    def changed(self, operation, **parameters):
        reply = read(self, operation, **parameters)
        if reply and operation in edits:
            edits[operation](reply)
        return reply

    monkeypatch.setattr(Client, "read", changed)
    return edits


@pytest.fixture
def runner(ministack):
    ministack.client("iam").create_role(RoleName="runner", AssumeRolePolicyDocument="{}")


def test_a_stack_loses_only_the_resources_that_are_disposable(ministack, project):
    project.apply(stack("A", "B"))
    refused = project.apply(stack("A"), status=1)
    assert "disposable_resources: [B]" in refused.stderr
    assert sent(ministack, "UpdateStack") == []
    project.apply(stack("A", disposable_resources=["B"]))
    (update,) = sent(ministack, "UpdateStack")
    allowed, banned = json.loads(update["StackPolicyDuringUpdateBody"])["Statement"]
    assert (allowed["Effect"], banned["Effect"], banned["Resource"]) == ("Allow", "Deny", ["LogicalResourceId/A"])
    assert update["Tags"][0] == {"Key": "gitstate:stack:owner", "Value": OURS}
    assert project.apply({}, status=1).codes() == ["holds_data"]


def test_an_update_keeps_the_stacks_own_policy_and_sends_its_role(ministack, project):
    own = {"Effect": "Allow", "Action": "Update:Modify", "Principal": "*", "Resource": "*"}
    topics = ["arn:aws:sns:us-east-1:123456789012:stacks"]
    project.apply(stack("A", policy_body={"Statement": [own]}))
    project.apply(stack("A", "B", policy_body={"Statement": [own]}, iam_role_arn=ROLE, notification_arns=topics))
    (update,) = sent(ministack, "UpdateStack")
    assert json.loads(update["StackPolicyDuringUpdateBody"])["Statement"][0] == own
    assert (update["RoleARN"], update["NotificationARNs"]) == (ROLE, topics)


def test_hidden_parameters_are_write_only_and_outputs_can_be_used(ministack, project):
    refused = project.apply(stack(template_body=SECRETIVE, parameters={"Token": "x"}), status=1)
    assert "belongs in `parameters_wo`" in refused.stderr

    def resources(size):
        hidden = {"parameters_wo": {"Token": "hunter2"}, "parameters_wo_version": 1}
        user = named("sqs_queue", "shop", tags={"size": ref("it.outputs.Size")})
        return stack(template_body=SECRETIVE, parameters={"Size": size}, **hidden) | {"user": user}

    for size in (2, 1):  # the second is the template's default
        run = project.apply(resources(size))
        assert "hunter2" not in run.stdout + run.stderr
        sqs = ministack.client("sqs")
        assert sqs.list_queue_tags(QueueUrl=sqs.get_queue_url(QueueName="shop")["QueueUrl"])["Tags"]["size"] == str(
            size
        )
        assert_settled(ministack, project)


def test_a_rollback_fails_the_run_that_caused_it_and_no_other(ministack, project, edited):
    project.apply(stack("A"))
    failure = {"LogicalResourceId": "B", "ResourceStatus": "CREATE_FAILED", "ResourceStatusReason": "No quota"}
    edited["DescribeStacks"] = lambda reply: reply["Stacks"][0].update(StackStatus="UPDATE_ROLLBACK_COMPLETE")
    edited["DescribeStackEvents"] = lambda reply: reply.update(StackEvents=[failure])
    assert_settled(ministack, project)
    assert "UPDATE_ROLLBACK_COMPLETE: B: No quota" in project.apply(stack("A", "B"), status=1).stderr


def test_a_variable_that_was_set_by_hand_is_hidden_and_is_data(ministack, project):
    project.apply({"it": build("PORT")})
    codebuild = ministack.client("codebuild")
    (found,) = codebuild.batch_get_projects(names=["shop"])["projects"]
    found["environment"]["environmentVariables"].append({"name": "TOKEN", "value": "hunter2"})
    codebuild.update_project(name="shop", environment=found["environment"], tags=found["tags"])
    plan = project.run("drift")
    assert "environment" in plan.stdout
    assert "hunter2" not in plan.stdout + plan.stderr
    assert "the variable TOKEN" in project.apply({}, status=1).stderr


def test_a_webhook_goes_with_its_project_only_if_it_is_ours(aws, project):
    hook = keyed("codebuild_webhook", {"project_name": ref("it.name")})
    run = project.apply({"it": build(), "hook": hook})
    assert "hunter2" not in run.stdout + run.stderr
    assert "a webhook" in project.apply({}, "removed: {hook: keep}", status=1).stderr
    project.apply({"it": build(), "hook": hook})
    project.commit({})
    assert len(project.reconcile("--allow-mass-delete").changes) == 2


def test_credentials_are_sent_with_their_version_and_never_shown(ministack, project, edited):
    runs = [project.apply(connection("hunter-1"))]
    assert_settled(ministack, project)
    runs.append(project.apply(connection("hunter-2", 2, kms_key_identifier="alias/shop")))
    (update,) = sent(ministack, "UpdateConnection")
    assert update["AuthParameters"]["ApiKeyAuthParameters"]["ApiKeyValue"] == "hunter-2"
    assert update["KmsKeyIdentifier"] == "alias/shop"
    assert f"[gitstate:owner={OURS}]" in update["Description"]
    assert "[gitstate:version=2]" in update["Description"]
    assert not any("hunter" in run.stdout + run.stderr for run in runs)
    edited["DescribeConnection"] = lambda reply: reply.update(KmsKeyIdentifier="alias/shop")
    project.apply(connection("hunter-2", 2, kms_key_identifier="alias/shop", description="Parcels"))
    assert sent(ministack, "UpdateConnection")[-1]["KmsKeyIdentifier"] == "alias/shop"


def test_refused_credentials_fail_the_run(ministack, project, edited):
    edited["DescribeConnection"] = lambda reply: reply.update(ConnectionState="DEAUTHORIZED", StateReason="Got 401")
    assert "DEAUTHORIZED: Got 401" in project.apply(connection("wrong"), status=1).stderr


def test_a_description_leaves_room_for_the_mark(ministack, project):
    assert "Shorten `description`" in project.apply(schedule(description="x" * 500), status=1).stderr
    assert ministack.writes == []


def test_a_schedule_that_has_begun_can_still_be_changed(ministack, project, edited):
    begun = {"start_date": "2020-01-01T00:00:00Z"}
    project.apply(schedule(**begun))
    assert_settled(ministack, project)
    edited["GetSchedule"] = lambda reply: reply.update(StartDate=datetime(2020, 1, 1, tzinfo=UTC))
    project.apply(schedule(**begun, state="DISABLED"))
    assert [(each["State"], each.get("StartDate")) for each in sent(ministack, "UpdateSchedule")] == [
        ("DISABLED", None)
    ]


def test_a_pipeline_does_not_keep_the_trigger_that_aws_implied(aws, project, edited):
    def resources(branch, **more):
        kind = {"owner": "AWS", "version": "1"}
        source = {"name": "Code", "category": "Source", "provider": "CodeStarSourceConnection", **kind}
        stages = [
            {"name": "Source", "action": [source | {"configuration": {"BranchName": branch}}]},
            {"name": "Wait", "action": [{"name": "Ask", "category": "Approval", "provider": "Manual", **kind}]},
        ]
        return {
            "it": named(
                "codepipeline",
                "shop",
                role_arn=ROLE,
                artifact_store=[{"location": "shop"}],
                stage=stages,
                pipeline_type="V2",
                **more,
            )
        }

    trust = {"Statement": [{"Effect": "Allow", "Principal": {"Service": "codepipeline.amazonaws.com"}}]}
    aws.client("iam").create_role(RoleName="runner", AssumeRolePolicyDocument=json.dumps(trust))
    project.apply(resources("main"))
    pushes = {"sourceActionName": "Code", "push": [{"branches": {"includes": ["main"]}}]}
    implied = [{"providerType": "CodeStarSourceConnection", "gitConfiguration": pushes}]
    edited["GetPipeline"] = lambda reply: reply["pipeline"].update(triggers=implied)
    project.apply(resources("trunk"))
    assert ["triggers" in update["pipeline"] for update in sent(aws, "UpdatePipeline")] == [False]

    push = {"source_action_name": "Code", "push": pushes["push"]}
    project.apply(resources("main", trigger=[{"provider_type": "CodeStarSourceConnection", "git_configuration": push}]))
    assert project.apply(resources("main")).changes == []

    def masked(reply):
        reply["pipeline"]["stages"][1]["actions"][0]["configuration"] = {"ClientSecret": "****"}

    edited["GetPipeline"] = masked
    refused = project.apply(resources("main", execution_mode="QUEUED"), status=1)
    assert "overwrite `ClientSecret` of the action Ask" in refused.stderr


def test_a_state_machine_with_executions_goes_only_by_force(aws, project):
    definition = {"StartAt": "A", "States": {"A": {"Type": "Succeed"}}}
    project.apply({"it": named("sfn_state_machine", "shop", role_arn=ROLE, definition=definition)})
    arn = "arn:aws:states:us-east-1:123456789012:stateMachine:shop"
    aws.client("stepfunctions").start_execution(stateMachineArn=arn)
    assert project.apply({}, status=1).codes() == ["holds_data"]


def test_parts_that_the_run_deletes_do_not_hold_back_their_parents(ministack, runner, project):
    def url(**key):
        return DISPOSABLE | keyed("lambda_function_url", function | key, authorization_type="AWS_IAM")

    function = {"function_name": ref("worker.name")}
    caller = {"action": "lambda:InvokeFunction", "principal": "s3.amazonaws.com"}
    resources = FUNCTION | {
        "live": keyed("lambda_alias", function | {"name": "live"}, function_version="$LATEST"),
        "url": url(),
        "live_url": url(qualifier=ref("live.name")),
        "caller": keyed("lambda_permission", {"function_name": ref("live.arn"), "statement_id": "s3"}, **caller),
        "logs": named("cloudwatch_log_group", "shop"),
        "filter": keyed(
            "cloudwatch_log_subscription_filter",
            {"log_group_name": ref("logs.name"), "name": "all"},
            destination_arn=ref("worker.arn"),
        ),
    }
    project.apply(resources)
    refused = project.apply(FUNCTION, "removed: {live_url: keep, caller: keep}", status=1)
    assert "holds a URL, the permission s3" in refused.stderr
    project.apply(resources)
    project.commit({name: resources[name] for name in ("worker", "url")})
    assert len(project.reconcile("--allow-mass-delete").changes) == 5
    project.apply(FUNCTION | {"url": url(), "live": resources["live"]})
    project.commit({})
    assert len(project.reconcile("--allow-mass-delete").changes) == 3


def test_a_subscription_filter_sends_what_the_emulators_forget(ministack, project):
    extras = {"apply_on_transformed_logs": True, "emit_system_fields": ["@aws.region"]}
    key, stream = {"log_group_name": ref("logs.name"), "name": "all"}, "arn:aws:kinesis:us-east-1:123456789012:stream/a"
    it = keyed("cloudwatch_log_subscription_filter", key, destination_arn=stream, **extras)
    project.apply({"logs": named("cloudwatch_log_group", "shop"), "it": it})
    put = sent(ministack, "PutSubscriptionFilter")[0]
    assert [put["applyOnTransformedLogs"], put["emitSystemFields"]] == [*extras.values()]


def test_a_put_never_overwrites_a_strangers_object(ministack, project):
    policy = {"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "logs:PutLogEvents", "Resource": "*"}]}
    ministack.client("cloudwatch").put_dashboard(DashboardName="shop", DashboardBody='{"widgets": []}')
    ministack.client("logs").put_resource_policy(policyName="shop", policyDocument=json.dumps(policy))
    ministack.clear()
    resources = {
        "page": named("cloudwatch_dashboard", "shop", dashboard_body={"widgets": [{"type": "text"}]}),
        "policy": named("cloudwatch_log_resource_policy", "shop", policy_document=policy),
    }
    assert project.apply(resources, status=1).codes() == ["conflict", "conflict"]
    assert ministack.writes == []
