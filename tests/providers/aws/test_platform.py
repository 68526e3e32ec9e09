"""The whole life of fixtures/platform."""

import json
import shutil
from pathlib import Path

import pytest

from tests.providers.aws.shorthand import make_network, parameter_value, queue_attributes, queue_url

VERSIONS = Path(__file__).parents[3] / "fixtures" / "platform"
SANDBOX = ("aws.vpc", "sandbox", None)
PAYMENT_KEY = "pk-live-51f0c2"
BOTH = {"orders": ["placed", "shipped"], "billing": ["invoices"]}
ORDERS = {"orders": BOTH["orders"]}


def commit_version(project, number):
    (folder,) = VERSIONS.glob(f"{number}-*")
    shutil.rmtree(project.path / "modules", ignore_errors=True)
    shutil.copytree(folder, project.path, dirs_exist_ok=True)
    project.commit_files({}, folder.name)


def objects_of(environment, services, dead_letters=False):
    prefix = f"platform-{environment}"
    objects = [("s3_bucket", f"{prefix}-uploads-123456789012")]
    objects += [("ssm_parameter", f"/platform/{environment}/{name}") for name in ("release", "payment-key")]
    if zones := {"dev": "a", "prod": "ab"}.get(environment):
        objects += [("vpc", prefix), *(("subnet", f"{prefix}-{zone}") for zone in zones)]
    if environment == "prod":
        objects.append(("sns_topic", f"{prefix}-alerts"))
    for service, queues in services.items():
        objects += [(kind, f"{prefix}-{service}") for kind in ("security_group", "iam_role")]
        endings = ["", "-failed"] if dead_letters else [""]
        objects += [("sqs_queue", f"{prefix}-{service}-{name}{ending}") for name in queues for ending in endings]
    return [(f"aws.{kind}", name, f"platform/{environment}") for kind, name in objects]


@pytest.fixture
def run(aws, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_PAYMENT_KEY", PAYMENT_KEY)

    def run(command, environment, *arguments, status=0):
        aws.clear()
        result = project.run(command, "--env", environment, "--yes", "--format", "json", *arguments, status=status)
        assert aws.refusals == []
        assert PAYMENT_KEY not in result.stdout + result.stderr
        return result

    return run


@pytest.mark.long
def test_its_whole_life(aws, project, run):
    def assert_exists(*environments):
        assert aws.inventory() == sorted([SANDBOX, *(row for objects in environments for row in objects)])

    def output(environment, name):
        return project.run("outputs", name, "--env", environment).stdout.strip()

    sandbox = make_network(aws, Name="sandbox")
    commit_version(project, 1)
    run("reconcile", "dev", "--set", "release=v2")
    run("reconcile", "prod", "--set", "release=v1")
    dev, prod = objects_of("dev", BOTH), objects_of("prod", BOTH)
    assert_exists(dev, prod)
    assert parameter_value(aws, "/platform/prod/payment-key") == PAYMENT_KEY
    subnets = aws.client("ec2").describe_subnets(Filters=[{"Name": "vpc-id", "Values": [output("prod", "vpc_id")]}])
    ranges = {subnet["AvailabilityZone"]: subnet["CidrBlock"] for subnet in subnets["Subnets"]}
    assert ranges == {"us-east-1a": "10.20.0.0/24", "us-east-1b": "10.20.1.0/24"}

    # One preview is of a branch that is never merged, and is destroyed from the main branch.
    run("reconcile", "pr-7", "--set", "release=pr7")
    project.git("switch", "--quiet", "--create", "refunds")
    config = (project.path / "gitstate.yaml").read_text()
    project.commit_files({"gitstate.yaml": config.replace("[placed, shipped]", "[placed, refunded]")})
    run("reconcile", "pr-8", "--set", "release=pr8")
    project.git("switch", "--quiet", "main")
    preview = objects_of("pr-7", ORDERS)
    assert_exists(dev, prod, preview, objects_of("pr-8", {"orders": ["placed", "refunded"]}))
    assert output("pr-7", "vpc_id") == sandbox
    aws.client("sqs").send_message(QueueUrl=queue_url(aws, "platform-pr-8-orders-refunded"), MessageBody="test")
    run("destroy", "pr-8")
    assert_exists(dev, prod, preview)

    commit_version(project, 2)
    for environment in ("dev", "pr-7"):
        assert run("reconcile", environment).changes == []
        assert aws.writes == []

    commit_version(project, 3)
    assert len(run("reconcile", "dev").changes) == 6
    assert_exists(objects_of("dev", BOTH, dead_letters=True), prod, preview)

    commit_version(project, 4)
    assert {change.split()[0] for change in run("reconcile", "dev").changes} == {"delete"}
    run("destroy", "pr-7")
    dev = objects_of("dev", ORDERS, dead_letters=True)
    assert_exists(dev, prod)
    assert (output("dev", "release"), output("prod", "release")) == ("v2", "v1")

    # prod is still at the first version.
    commit_version(project, 5)
    result = run("reconcile", "prod", "--set", "release=v2", status=1)
    assert (result.codes(), result.codes("warning")) == (["owner_gone"], [])
    assert result.change("delete", "service[billing].role")["reason"] == "history"
    prod = objects_of("prod", ORDERS, dead_letters=True)
    assert_exists(dev, prod)
    placed = queue_attributes(aws, "platform-prod-orders-placed")
    assert placed["VisibilityTimeout"] == "30"
    assert json.loads(placed["RedrivePolicy"])["deadLetterTargetArn"] == placed["QueueArn"] + "-failed"
    assert json.loads(output("prod", "queues"))[0] == placed["QueueArn"]
    assert parameter_value(aws, "/platform/prod/release") == "v2"

    run("destroy", "dev")
    assert run("reconcile", "prod").changes == []
    assert_exists(prod)
    run("destroy", "prod")
    assert_exists()
