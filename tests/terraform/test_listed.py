"""Types that are found in a listing, as their code changes."""

import pytest

from tests.terraform.estate import apply, commit, plan, resource

API = "rest_api_id = aws_api_gateway_rest_api.it.id"


def gateway(path):
    parent = "parent_id = aws_api_gateway_rest_api.it.root_resource_id"
    triggers = "triggers = { redeployment = sha1(jsonencode([aws_api_gateway_resource.it.path_part])) }"
    deployment = "deployment_id = aws_api_gateway_deployment.it.id"
    return (
        resource("aws_api_gateway_rest_api", "it", name="shop")
        + resource("aws_api_gateway_resource", "it", API, parent, path_part=path)
        + resource("aws_api_gateway_deployment", "it", API, triggers, "lifecycle { create_before_destroy = true }")
        + resource("aws_api_gateway_stage", "it", API, deployment, stage_name="live")
    )


@pytest.mark.long
def test_a_rest_api_is_deployed_again_when_its_triggers_change(project, warm, ministack):
    client = ministack.client("apigateway")
    namesake = client.create_rest_api(name="shop")["id"]

    def served():
        (id,) = {each["id"] for each in client.get_rest_apis()["items"]} - {namesake}
        (deployment,) = client.get_deployments(restApiId=id)["items"]
        assert client.get_stage(restApiId=id, stageName="live")["deploymentId"] == deployment["id"]
        return sorted(each["path"] for each in client.get_resources(restApiId=id)["items"]), deployment["id"]

    commit(project, gateway("orders"))
    apply(project)
    paths, first = served()
    assert paths == ["/", "/orders"]

    commit(project, gateway("carts"))
    apply(project)
    paths, second = served()
    assert paths == ["/", "/carts"] and second != first
    again = plan(project)
    assert again.changes == [], again.document["changes"]
