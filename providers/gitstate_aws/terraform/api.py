"""HTTP APIs and their parts."""

from __future__ import annotations

from collections.abc import Mapping

from gitstate.sdk import Live, TerraformType, Values
from gitstate_aws.resources.serverless.apigatewayv2_api import Api
from gitstate_aws.terraform.entries import tagged, unless_same
from gitstate_aws.terraform.lookups import ApiWithItems


def _http_only(key: Values, attributes: Values) -> Values:
    if attributes.get("protocol_type") != "HTTP":
        raise ValueError("only HTTP APIs can be found")
    return key


def _part(noun: str, id_member: str, members: Mapping[str, str], becomes: str) -> TerraformType:
    """`members` has the attributes that say which one is meant, each with its name in the API."""
    call = f"Get{noun}s"
    named_by = next((name for name in ("name", "route_key") if name in members), None)

    def ids(attributes: Values, api: Live) -> list[str]:
        meant = [attributes.get(name) or None for name in members]
        items = (
            item for item in api.properties[call] if [item.get(each) or None for each in members.values()] == meant
        )
        return sorted(item[id_member] for item in items)

    return TerraformType(
        ApiWithItems,
        by_id="api_id",
        part=noun.lower(),
        also=tuple(members),
        wanted=frozenset({call}),
        exists=lambda attributes, api: bool(ids(attributes, api)),
        seed=lambda attributes, api: {"id": ids(attributes, api)[0]},
        remainder=unless_same(ids),
        declares=lambda attributes: {becomes: {attributes[named_by]: {}}} if named_by else {},
        becomes=becomes,
    )


# An integration has no name. Two with one target differ at most in their descriptions.
_INTEGRATION = {
    "integration_type": "IntegrationType",
    "integration_subtype": "IntegrationSubtype",
    "integration_uri": "IntegrationUri",
    "description": "Description",
}

TYPES = {
    "aws_apigatewayv2_api": tagged(Api, "api_endpoint", "execution_arn", also=("protocol_type",), adjust=_http_only),
    "aws_apigatewayv2_authorizer": _part("Authorizer", "AuthorizerId", {"name": "Name"}, "authorizers"),
    "aws_apigatewayv2_integration": _part("Integration", "IntegrationId", _INTEGRATION, "routes"),
    "aws_apigatewayv2_route": _part("Route", "RouteId", {"route_key": "RouteKey"}, "routes"),
    "aws_apigatewayv2_stage": _part("Stage", "StageName", {"name": "StageName"}, "stages"),
}
