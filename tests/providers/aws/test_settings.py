"""Credentials, regions, accounts and default tags."""

import socket
import subprocess
import sys
from datetime import timedelta

import pytest

from gitstate.sdk import Runtime
from gitstate_aws import AwsProvider
from gitstate_aws.resources.identity.iam_role import Role
from gitstate_aws.resources.messaging.sqs_queue import Queue
from tests.providers.aws.scenario import OURS, TRUST, assert_settled, header, named

ORDERS = {"orders": named("sqs_queue", "orders")}
MADE = [("aws.sqs_queue", "orders", OURS)]
OTHER = "210987654321"
ROLE = f"arn:aws:iam::{OTHER}:role/deploy"


def refusal(project, settings="region: us-east-1"):
    """The one error of a run, with its remedy."""
    result = project.apply(ORDERS, header=header(settings), status=1)
    assert len(result.codes()) == 1
    return result.stdout


@pytest.fixture
def profiles(tmp_path, monkeypatch):
    def write(text):
        (tmp_path / "config").write_text(text)
        monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))

    return write


def test_importing_the_provider_leaves_boto_alone():
    code = "import sys, gitstate_aws; print([name for name in sys.modules if name.startswith('boto')])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_no_credentials(aws, project, monkeypatch, tmp_path):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    monkeypatch.setenv("BOTO_CONFIG", str(tmp_path / "none"))
    assert "no AWS credentials" in refusal(project)
    assert aws.calls == []


def test_half_of_a_key(aws, project, monkeypatch):
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "AWS_SECRET_ACCESS_KEY" in refusal(project)


def test_expired_credentials(aws, project):
    aws.fail("GetCallerIdentity", "ExpiredToken")
    assert "Renew" in refusal(project)


def test_an_unreachable_endpoint(project, monkeypatch):
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0.2")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        assert f"can't connect to {url}" in refusal(project)


def test_an_endpoint_that_is_no_url(project, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "not a url")
    assert "Invalid endpoint" in refusal(project)


def test_an_unknown_profile(aws, project):
    assert "no AWS profile named nobody" in refusal(project, "region: us-east-1, profile: nobody")


def test_a_broken_aws_config(aws, project, profiles):
    profiles("[profile")
    assert "Unable to parse" in refusal(project)


def test_no_region(aws, project):
    assert "no AWS region" in refusal(project, "")


@pytest.mark.parametrize("variable", ["AWS_REGION", "AWS_DEFAULT_REGION"])
def test_the_machines_region_is_used_with_a_warning(aws, project, monkeypatch, variable):
    monkeypatch.setenv(variable, "eu-west-1")
    (warning,) = project.apply(ORDERS, header=header("")).document["diagnostics"]
    assert "region: eu-west-1" in warning["message"]
    assert aws.inventory("eu-west-1") == MADE


def test_the_pin(aws, project):
    assert "account 123456789012" in refusal(project, f"region: us-east-1, account_id: {OTHER}")
    assert [call.operation for call in aws.calls] == ["GetCallerIdentity"]


def test_a_pin_that_holds(aws, project):
    project.apply(ORDERS, header=header("region: us-east-1, account_id: 123456789012"))
    assert aws.inventory() == MADE


def test_a_profile_wins_over_the_environment(aws, project, profiles):
    iam = aws.client("iam", account=OTHER)
    iam.create_user(UserName="deploy")
    key = iam.create_access_key(UserName="deploy")["AccessKey"]
    profiles(f"[profile other]\naws_access_key_id={key['AccessKeyId']}\naws_secret_access_key=testing\n")
    project.apply(ORDERS, header=header("region: us-east-1, profile: other"))
    assert (aws.inventory(), aws.inventory(account=OTHER)) == ([], MADE)


def test_a_profile_that_would_prompt(aws, project, profiles):
    profiles(
        "[profile base]\naws_access_key_id=testing\naws_secret_access_key=testing\n"
        f"[profile mfa]\nrole_arn={ROLE}\nsource_profile=base\nmfa_serial=device\n"
    )
    assert "MFA" in refusal(project, "region: us-east-1, profile: mfa")


def test_assume_role_with_options(aws, project):
    settings = f"region: us-east-1, assume_role: {{role_arn: '{ROLE}', external_id: abc, session_name: ci}}"
    project.apply(ORDERS, header=header(settings))
    (assumed,) = [call.params for call in aws.calls if call.operation == "AssumeRole"]
    assert assumed == {"RoleArn": ROLE, "ExternalId": "abc", "RoleSessionName": "ci"}
    assert (aws.inventory(), aws.inventory(account=OTHER)) == ([], MADE)


def test_a_role_that_refuses(aws, project):
    aws.fail("AssumeRole")
    assert f"can't assume {ROLE}" in refusal(project, f"region: us-east-1, assume_role: '{ROLE}'")


def test_assumed_credentials_are_renewed_only_as_they_near_expiry(aws):
    role = {"role_arn": ROLE, "duration_seconds": 900}
    connection = AwsProvider.connect({"region": "us-east-1", "assume_role": role}, Runtime(parallelism=1))
    connection.client("sqs").read("ListQueues")
    connection._session.get_credentials()._expiry_time -= timedelta(seconds=800)
    connection.client("sqs").read("ListQueues")
    first, second, third = (call for call in aws.calls if call.operation != "AssumeRole")
    assert first.access_key == second.access_key != third.access_key
    assert first.account == third.account == OTHER


def test_several_regions_and_accounts(aws, project):
    providers = header("region: us-east-1") + (
        "  europe: {type: aws, region: eu-west-1}\n"
        f"  audit: {{type: aws, region: us-east-1, assume_role: '{ROLE}'}}\n"
    )
    resources = {name: ORDERS["orders"] | {"provider": name} for name in ("aws", "europe", "audit")}
    scopes = {
        change["address"]: change["scope"] for change in project.apply(resources, header=providers).document["changes"]
    }
    assert scopes == {
        "aws": "123456789012/us-east-1",
        "europe": "123456789012/eu-west-1",
        "audit": f"{OTHER}/us-east-1",
    }
    assert aws.inventory() == aws.inventory("eu-west-1") == aws.inventory(account=OTHER) == MADE
    assert_settled(aws, project)


def test_a_changed_region_moves_a_queue_and_leaves_a_role(aws, project):
    resources = ORDERS | {"worker": named("iam_role", "worker", assume_role_policy=TRUST)}
    project.apply(resources)
    assert project.apply(resources, header=header("region: eu-west-1")).changes == ["create orders", "delete orders"]
    assert aws.inventory() == [("aws.iam_role", "worker", OURS)]


def test_arns_are_in_the_regions_partition(aws):
    connection = AwsProvider.connect({"region": "cn-north-1"}, Runtime())
    assert Queue(connection).predict({"name": "q"})["arn"] == "arn:aws-cn:sqs:cn-north-1:123456789012:q"


@pytest.mark.parametrize(
    ("settings", "regional", "global_"),
    [
        ({"region": "eu-west-1"}, None, None),
        ({"account_id": OTHER}, None, OTHER),
        ({"region": "eu-west-1", "assume_role": ROLE}, f"{OTHER}/eu-west-1", OTHER),
        ({"region": "eu-west-1", "assume_role": {"role_arn": ROLE}}, f"{OTHER}/eu-west-1", OTHER),
    ],
)
def test_pinned_scope(settings, regional, global_):
    assert [AwsProvider.pinned_scope(settings, kind) for kind in (Queue, Role)] == [regional, global_]


def test_default_tags(aws, project):
    resources = {"orders": named("sqs_queue", "orders", tags={"team": "orders"})}
    project.apply(resources, header=header("region: us-east-1, default_tags: {team: shop, cost: 7}"))
    assert aws.objects()[0][2] == {"team": "orders", "cost": "7", "gitstate:owner": OURS}
    assert project.apply(resources, header=header("region: us-east-1, default_tags: {tier: web}")).changes == [
        "update orders"
    ]
    assert aws.objects()[0][2] == {"team": "orders", "tier": "web", "gitstate:owner": OURS}
