"""What a first try meets on moto alone, without the strict layer's stand-ins."""

from contextlib import closing
from pathlib import Path

import pytest

from tests.providers.aws.scenario import DISPOSABLE, named, tagged
from tests.providers.aws.test_stories import commit_version
from tests.support.aws.server import Reply, Server

PAGE = b"<html lang='en'>\n<title>Out of\n  order</title>\n<p>" + b"Try again later. " * 50 + b"</p></html>"


@pytest.fixture
def plain(aws, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", aws.client("sts").meta.endpoint_url)


def test_an_address_is_released_only_once_its_gateway_is_gone(plain, aws, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0")
    project.apply({"outbound": tagged("eip", "outbound") | DISPOSABLE})
    ec2 = aws.client("ec2")
    (address,), subnet = ec2.describe_addresses()["Addresses"], ec2.describe_subnets()["Subnets"][0]["SubnetId"]
    other = ec2.create_nat_gateway(SubnetId=subnet, AllocationId=ec2.allocate_address()["AllocationId"])
    user = ec2.create_nat_gateway(SubnetId=subnet, AllocationId=address["AllocationId"])
    ec2.delete_nat_gateway(NatGatewayId=other["NatGateway"]["NatGatewayId"])
    assert f"{address['PublicIp']} is in use by eni-" in project.apply({}, status=1).stdout
    ec2.delete_nat_gateway(NatGatewayId=user["NatGateway"]["NatGatewayId"])
    assert project.reconcile().changes == ["delete outbound"]
    assert address["PublicIp"] not in [each["PublicIp"] for each in ec2.describe_addresses()["Addresses"]]


def test_the_serverless_fixture_needs_no_stand_in(plain, aws, project):
    commit_version(project, Path(__file__).parents[3] / "fixtures" / "serverless-api" / "1-take-orders")
    assert "create gateway" in project.reconcile().changes
    assert project.plan().changes == []
    project.run("destroy", "--yes")
    assert (aws.inventory(), aws.calls) == ([], [])


@pytest.mark.parametrize("status", [403, 500])
def test_an_error_page_is_one_short_line(aws, project, monkeypatch, status):
    """One type for each of AWS's protocols."""
    resources = {
        "gateway": tagged("apigatewayv2_api", "shop") | {"properties": {"name": "shop"}},
        "network": tagged("vpc", "shop", cidr_block="10.0.0.0/16"),
        "orders": named("sqs_queue", "orders"),
        "alerts": named("sns_topic", "alerts"),
        "zone": named("route53_zone", "shop.example"),
    }
    monkeypatch.setenv("AWS_ENDPOINT_URL_STS", aws.url)
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0")
    with closing(Server(lambda request: Reply(status, PAGE))) as proxy:
        monkeypatch.setenv("AWS_ENDPOINT_URL", proxy.url)
        said = [each["message"] for each in project.apply(resources, status=1).document["diagnostics"]]
    assert len(said) == len(resources)
    assert [message for message in said if "<" in message or len(message) > 200] == []
    assert any(f"GetApis failed: {status}: the endpoint answered with a web page (Out of order)" in m for m in said)
