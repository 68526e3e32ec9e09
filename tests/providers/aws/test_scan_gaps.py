"""A scan of every type, where some services are missing, silent or denied."""

import socket
from collections import Counter

import pytest
from moto.server import ThreadedMotoServer

from gitstate_aws import AwsProvider
from tests.discover.test_discover import discover
from tests.support.project import HEADER

pytestmark = pytest.mark.slow


@pytest.fixture
def moto_server(aws, monkeypatch):
    """As users run it: what it lacks is an error page."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
    yield aws
    server.stop()


@pytest.fixture
def unresolved(aws, monkeypatch):
    """Only loopback resolves. It counts the other names that were asked for."""
    asked = Counter()

    def resolve(host, *arguments, resolve=socket.getaddrinfo, **options):
        if host == "127.0.0.1":
            return resolve(host, *arguments, **options)
        asked[host] += 1
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    for name in ("NO_PROXY", "no_proxy"):  # a proxy would resolve them
        monkeypatch.setenv(name, "*")
    return asked


@pytest.mark.parametrize("emulator", ["moto_server", "ministack"])
def test_what_an_emulator_lacks_is_named_and_is_no_failure(project, request, emulator):
    request.getfixturevalue(emulator).client("sqs").create_queue(QueueName="jobs")
    project.commit({})
    found = discover(project).document
    assert (found["complete"], found["diagnostics"], [*found["resources"]]) == (True, [], ["sqs_queue_jobs"])
    (lacking,) = [line for line in found["not_looked_for"] if "The emulator at" in line]
    assert "aws.ec2_client_vpn_endpoint" in lacking
    orphans = project.run("orphans", "--detailed-exitcode").stdout
    assert lacking in orphans and "aws.s3_object" in orphans
    for asked_for in ("aws.ec2_client_vpn_endpoint", "aws.s3_object"):
        assert discover(project, f"--type={asked_for}", status=1).codes("warning") == ["scan_incomplete"]


def test_no_denied_listing_passes_for_an_empty_one(project, aws, monkeypatch):
    project.commit({})
    aws.on_call = lambda call: call.service == "sts" or aws.fail(call.name)
    assert discover(project, status=1).codes("warning") == ["scan_incomplete"] * 2  # the account, and its region
    monkeypatch.setattr("gitstate.live.scan._MOST_NAMED", 1000)
    said = project.run("orphans", "--detailed-exitcode", status=1).stderr
    listed = {kind.name for kind in AwsProvider.types if kind.is_listed and not kind.lookup_only}
    assert listed - set(said.replace(",", " ").split()) == set()
    assert "types --policy" in said


def test_a_service_that_the_account_or_the_region_lacks_is_no_failure(project, aws):
    project.commit({})
    aws.fail("ListMalwareProtectionPlans", "SubscriptionRequiredException")
    aws.fail("ListProtections", "ResourceNotFoundException", 400, message="The subscription does not exist.")
    found = discover(project).document
    assert found["complete"]
    assert "aws.guardduty_malware_protection_plan: The account isn't signed up" in "".join(found["not_looked_for"])


@pytest.mark.parametrize(("region", "is_offered"), [("us-gov-west-1", False), ("us-east-1", True)])
def test_a_name_that_does_not_resolve_is_retried_only_where_aws_has_it(
    project, aws, unresolved, monkeypatch, region, is_offered
):
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    monkeypatch.setenv("AWS_ENDPOINT_URL_STS", aws.url)
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "1")
    project.write({"gitstate.yaml": HEADER.replace("us-east-1", region)})
    said = discover(project, "--type=aws.shield_protection", status=1).stderr
    assert ("AWS doesn't offer the API" in said, unresolved.total() > 1) == (not is_offered, is_offered)


def test_only_the_first_silent_service_gets_the_whole_wait(project, aws, unresolved, monkeypatch):
    for service in ("SNS", "SQS"):
        monkeypatch.setenv(f"AWS_ENDPOINT_URL_{service}", f"http://{service}.invalid")
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "2")
    monkeypatch.setattr("gitstate_aws.availability._BRIEF_SECONDS", 0)
    project.commit({})
    result = discover(project, "--type=aws.sns_topic", "--type=aws.sqs_queue", "--parallelism=1", status=1)
    assert result.codes("warning") == ["scan_incomplete"]
    second, first = sorted(unresolved.values())
    assert second == 1 < first
