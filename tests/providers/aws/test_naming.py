"""What the sweep can't show of Cloud Map."""

import pytest

from gitstate.sdk import Runtime
from gitstate_aws import AwsProvider
from tests.providers.aws.scenario import DISPOSABLE, NETWORK, ref, tagged
from tests.providers.aws.test_sign_in import refusals
from tests.providers.aws.test_terraform_types import look_up
from tests.support.aws.conduct import EDITS

pytestmark = pytest.mark.slow


def namespace(vpc="network"):
    return {
        "type": "aws.service_discovery_private_dns_namespace",
        "key": {"vpc": ref(f"{vpc}.id"), "name": "shop.local"},
    }


NAMES = NETWORK | {"names": namespace()}
API = {
    "type": "aws.service_discovery_service",
    "key": {"namespace_id": ref("names.id"), "name": "api"},
    "properties": {"dns_config": {"dns_records": [{"type": "A", "ttl": 10}]}},
}


def test_an_instance_is_data_unless_ecs_registered_it(ministack, project):
    project.apply(NAMES | {"api": API})
    client = ministack.client("servicediscovery")
    (api,) = client.list_services()["Services"]
    for name, more in (("by-hand", {}), ("task", {"ECS_SERVICE_NAME": "api"})):
        client.register_instance(
            ServiceId=api["Id"], InstanceId=name, Attributes={"AWS_INSTANCE_IPV4": "10.0.0.9"} | more
        )
    assert refusals(project, NAMES).endswith("holds the instance by-hand.")
    client.deregister_instance(ServiceId=api["Id"], InstanceId="task")
    project.apply(NAMES | {"api": API | DISPOSABLE})
    assert project.apply(NAMES).changes == ["delete api"]


def test_another_vpcs_namespace_of_that_name_is_not_found(ministack, project):
    other = {"other": tagged("vpc", "other", cidr_block="10.1.0.0/16")}
    project.apply(NAMES | other)
    project.commit(NAMES | other | {"second": namespace("other")})
    assert project.plan().changes == ["create second"]


def test_an_operation_that_fails_says_why(aws, project, monkeypatch):
    def fail(params, reply, view):
        reply["Operation"] |= {"Status": "FAIL", "ErrorMessage": "The VPC has a zone of that name."}

    monkeypatch.setitem(EDITS, "servicediscovery:GetOperation", [fail])
    assert "The VPC has a zone of that name." in project.apply(NAMES, status=1).stderr


def test_terraform_finds_a_service_by_the_namespace_in_its_records(ministack, project):
    project.apply(NAMES | {"api": API})
    client = ministack.client("servicediscovery")
    attributes = {"name": "api", "dns_config": [{"namespace_id": client.list_namespaces()["Namespaces"][0]["Id"]}]}
    connection = AwsProvider.connect({"region": "us-east-1"}, Runtime(1))
    found = look_up(connection, "aws_service_discovery_service", attributes)
    assert [live.id for live in found] == [client.list_services()["Services"][0]["Id"]]
