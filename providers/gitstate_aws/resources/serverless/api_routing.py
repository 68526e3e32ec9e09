"""Reads and changes an HTTP API's routes, with the integrations and authorizers that they point at."""

from __future__ import annotations

from collections.abc import Container
from functools import cached_property
from typing import Any

from gitstate.sdk import ProviderError, Values
from gitstate_aws.casing import to_api
from gitstate_aws.client import Client, Reply
from gitstate_aws.fields import present
from gitstate_aws.resources.serverless.api_routes import (
    AUTHORIZER_DEFAULTS,
    FIELDS,
    TARGET,
    plain_authorizer,
    plain_route,
    route_defaults,
    without,
)
from gitstate_aws.resources.serverless.lambda_calls import invoke_arn

_OURS = "Made by gitstate"  # an integration has no name and no tags, so its description says who may delete it
_GUARDS = {"JWT": "JWT", "REQUEST": "CUSTOM"}  # an authorizer's type -> that of its routes
# What config can't say of an integration, and a route keeps when it moves to a new one of the same type.
_KEPT = ("ConnectionId", "ConnectionType", "CredentialsArn", "RequestParameters", "ResponseParameters", "TlsConfig")


class Routing:
    """As it was just read, and as the writes made here leave it."""

    def __init__(self, api: Client, id: str) -> None:
        self._api, self._id = api, id
        self._routes = self._by("GetRoutes", "RouteKey")
        integrations = self._by("GetIntegrations", "IntegrationId")
        self._integrations = {f"integrations/{id}": item for id, item in integrations.items()}

    @cached_property
    def _authorizers(self) -> dict[str, Reply]:
        """Listed only once config or a route has one."""
        return self._by("GetAuthorizers", "Name")

    def _by(self, operation: str, member: str) -> dict[str, Reply]:
        return {item[member]: item for item in self._api.items(operation, "Items", ApiId=self._id)}

    def _write(self, operation: str, **parameters: Any) -> Reply:
        gone = ["NotFoundException"] if operation.startswith("Delete") else []
        return self._api.write(operation, unless=gone, ApiId=self._id, **parameters)

    def properties(self, wanted: Container[str]) -> dict[str, Any]:
        found = {"routes": {key: self._read_route(item) for key, item in self._routes.items()}}
        if "authorizers" in wanted:
            found["authorizers"] = {name: _read_authorizer(item) for name, item in self._authorizers.items()}
        return found

    def is_half_done(self) -> bool:
        return bool(self._unused()) or any(map(self._is_stale, self._routes.values()))

    def _is_stale(self, route: Reply) -> bool:
        """Whether its authorizer has become one of the other type."""
        if (kind := route.get("AuthorizationType")) not in _GUARDS.values():
            return False
        guards = {each["AuthorizerId"]: _GUARDS[each["AuthorizerType"]] for each in self._authorizers.values()}
        return bool(guards.get(route["AuthorizerId"], kind) != kind)

    def _unused(self) -> list[str]:
        """Our integrations that no route points at."""
        used = {route.get("Target") for route in self._routes.values()}
        ours = {target: item for target, item in self._integrations.items() if item.get("Description") == _OURS}
        return [item["IntegrationId"] for target, item in ours.items() if target not in used]

    def _read_route(self, item: Reply) -> Values:
        kind = item.get("AuthorizationType") or "NONE"
        access: dict[str, Any] = {"authorization_type": kind}
        if kind in _GUARDS.values():
            names = {each["AuthorizerId"]: name for name, each in self._authorizers.items()}
            id = item["AuthorizerId"]
            access = {"authorizer": names.get(id, id), "authorization_scopes": item.get("AuthorizationScopes", [])}
        return plain_route(_read_target(self._integrations.get(item.get("Target", ""), {})) | access)

    def update(self, changes: Values) -> None:
        """Nothing is removed before what replaces it is in use, and a route never exists without its authorizer."""
        before = self.properties(changes)
        routes, authorizers = (FIELDS[name].canonical(changes.get(name, before.get(name, {}))) for name in FIELDS)
        for name, authorizer in authorizers.items():
            if authorizer != before["authorizers"].get(name):
                request = _authorizer_request(name, authorizer, self._authorizers.get(name, {}))
                self._put(self._authorizers, name, "Authorizer", request)
        for key, route in routes.items():
            if route != before["routes"].get(key) or self._is_stale(self._routes[key]):
                self._put_route(key, route)
        for key in sorted(self._routes.keys() - routes.keys()):
            self._write("DeleteRoute", RouteId=self._routes.pop(key)["RouteId"])
        for id in self._unused():
            self._write("DeleteIntegration", IntegrationId=id)
        for name in sorted(before.get("authorizers", {}).keys() - authorizers.keys()):
            self._write("DeleteAuthorizer", AuthorizerId=self._authorizers[name]["AuthorizerId"])

    def _put(self, items: dict[str, Reply], name: str, noun: str, request: Values) -> None:
        if name in items:
            self._write(f"Update{noun}", **{f"{noun}Id": items[name][f"{noun}Id"]}, **request)
            items[name] |= request
        else:
            items[name] = self._write(f"Create{noun}", **request)

    def _access(self, route: Values) -> dict[str, Any]:
        if "authorizer" not in route:
            return {"AuthorizationType": route.get("authorization_type", "NONE")}
        if not (authorizer := self._authorizers.get(route["authorizer"])):
            raise ProviderError(f"the API has no authorizer named {route['authorizer']}", "Run again to make it.")
        return {
            "AuthorizationType": _GUARDS[authorizer["AuthorizerType"]],
            "AuthorizerId": authorizer["AuthorizerId"],
            "AuthorizationScopes": route.get("authorization_scopes", []),
        }

    def _put_route(self, key: str, route: Values) -> None:
        item = self._routes.get(key, {})
        cleared = {"AuthorizerId": "", "AuthorizationScopes": []} if item.get("AuthorizerId") else {}
        target = item.get("Target")
        wanted = {name: route[name] for name in TARGET if name in route}
        if wanted != _read_target(current := self._integrations.get(target or "", {})):
            target = self._integration(wanted, current) if wanted else ""
        # The key of a route that quick create made can't be in an update.
        request = cleared | self._access(route) | {"Target": target, "RouteKey": None if item else key}
        self._put(self._routes, key, "Route", request)

    def _integration(self, wanted: Values, current: Reply) -> str:
        """Integrations are shared, so they are never edited. One that fits may be what an interrupted run left."""
        defaults = route_defaults(wanted["integration_uri"])
        kind = "AWS_PROXY" if defaults["integration_method"] == "POST" else "HTTP_PROXY"
        kept = _kept(current) if current.get("IntegrationType") == kind and "IntegrationUri" in current else {}
        for target, item in self._integrations.items():
            if (_read_target(item), _kept(item)) == (wanted, kept):
                return target
        settings = {**defaults, **wanted}
        item = self._write(
            "CreateIntegration",
            Description=_OURS,
            IntegrationType=kind,
            IntegrationUri=settings["integration_uri"],
            IntegrationMethod=settings["integration_method"],
            PayloadFormatVersion=settings["payload_format_version"],
            TimeoutInMillis=settings["timeout_milliseconds"],
            **kept,
        )
        self._integrations[target := f"integrations/{item['IntegrationId']}"] = item
        return target


def _kept(integration: Reply) -> dict[str, Any]:
    return without({"ConnectionType": "INTERNET"}, present({member: integration.get(member) for member in _KEPT}))


def _read_target(integration: Reply) -> dict[str, Any]:
    if not integration.get("IntegrationUri"):
        return {}
    members = ("IntegrationUri", "IntegrationMethod", "PayloadFormatVersion", "TimeoutInMillis")
    return plain_route(dict(zip(TARGET, map(integration.get, members), strict=True)))


def _read_authorizer(item: Reply) -> Values:
    found: dict[str, Any] = {"identity_sources": item.get("IdentitySource", [])}
    if item["AuthorizerType"] == "JWT":
        jwt = item["JwtConfiguration"]
        found["jwt_configuration"] = {"issuer": jwt["Issuer"], "audience": jwt.get("Audience", [])}
    else:
        found["authorizer_uri"] = item["AuthorizerUri"]
        found["authorizer_payload_format_version"] = item.get("AuthorizerPayloadFormatVersion")
        found["authorizer_result_ttl_in_seconds"] = item.get("AuthorizerResultTtlInSeconds")
        found["enable_simple_responses"] = item.get("EnableSimpleResponses")
    return plain_authorizer(found)


def _authorizer_request(name: str, authorizer: Values, current: Reply) -> dict[str, Any]:
    settings = {**AUTHORIZER_DEFAULTS, **authorizer}
    request = {"Name": name, "IdentitySource": settings["identity_sources"]}
    if jwt := settings.get("jwt_configuration"):
        return request | {"AuthorizerType": "JWT", "JwtConfiguration": to_api(jwt)}
    simple = settings["enable_simple_responses"]
    return request | {
        "AuthorizerType": "REQUEST",
        "AuthorizerUri": invoke_arn(settings["authorizer_uri"]),
        "AuthorizerPayloadFormatVersion": settings["authorizer_payload_format_version"],
        "AuthorizerResultTtlInSeconds": settings["authorizer_result_ttl_in_seconds"],
        # Payload format 1.0 has no such setting, so it is sent only to turn it on, or off again.
        "EnableSimpleResponses": simple if simple or current.get("EnableSimpleResponses") else None,
    }
