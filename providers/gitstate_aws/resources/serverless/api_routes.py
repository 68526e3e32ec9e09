"""How config spells an HTTP API's routes and authorizers. Their plain form leaves out every default."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from gitstate.sdk import Field, Values
from gitstate_aws.fields import BOOLEAN, TEXT, TEXTS, matching, number, one_of, present, record, unordered
from gitstate_aws.resource import Problems

_METHODS = ("ANY", "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_VERSION = "authorizer_payload_format_version"
_FORMAT = one_of("1.0", "2.0")
TARGET = {
    "integration_uri": matching("^(arn:|https?://).+$"),
    "integration_method": one_of(*_METHODS),
    "payload_format_version": _FORMAT,
    "timeout_milliseconds": number(50, 30000),
}
_ROUTE = record(**TARGET, authorization_type=one_of("NONE", "AWS_IAM"), authorizer=TEXT, authorization_scopes=TEXTS)
_AUTHORIZER = record(
    jwt_configuration=record("issuer", "audience", issuer=TEXT, audience=TEXTS),
    authorizer_uri=matching("^arn:.+:function:.+$"),
    authorizer_payload_format_version=_FORMAT,
    authorizer_result_ttl_in_seconds=number(0, 3600),
    enable_simple_responses=BOOLEAN,
    identity_sources=TEXTS,
)
AUTHORIZER_DEFAULTS = {
    _VERSION: "2.0",
    "authorizer_result_ttl_in_seconds": 0,
    "enable_simple_responses": False,
    "identity_sources": ["$request.header.Authorization"],
}


def without(defaults: Values, values: Values) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None and value != defaults.get(name)}


def _function(uri: str) -> str:
    """A function's ARN from its `invoke_arn`. Anything else stays."""
    return re.sub(r"^arn:.+?:lambda:path/[\d-]+/functions/(.+)/invocations$", r"\1", uri)


def route_defaults(uri: str) -> dict[str, Any]:
    is_function = uri.startswith("arn:") and ":function:" in uri
    method, version = ("POST", "2.0") if is_function else ("ANY", "1.0")
    return {"integration_method": method, "payload_format_version": version, "timeout_milliseconds": 30000}


def plain_route(route: Values) -> dict[str, Any]:
    uri = _function(route.get("integration_uri", ""))
    spelled = {
        **route,
        "integration_uri": uri,
        "authorization_scopes": unordered(route.get("authorization_scopes", ())),
    }
    return without(route_defaults(uri) | {"authorization_type": "NONE"}, present(spelled))


def plain_authorizer(authorizer: Values) -> dict[str, Any]:
    result = without(AUTHORIZER_DEFAULTS, authorizer)
    if jwt := result.get("jwt_configuration"):
        return result | {"jwt_configuration": jwt | {"audience": unordered(jwt["audience"])}}
    return result | present({"authorizer_uri": _function(result.get("authorizer_uri", ""))})


def named(schema: Values, pattern: str, doc: str, normalize: Callable[[Values], Values]) -> Field:
    """A mapping that has all there is of one kind."""
    whole = {"type": "object", "propertyNames": {"pattern": pattern}, "additionalProperties": schema}
    return Field(whole, doc, default={}, normalize=lambda items: {n: normalize(items[n]) for n in sorted(items)})


FIELDS = {
    "routes": named(
        _ROUTE,
        rf"^(\$default|({'|'.join(_METHODS)}) /\S*)$",
        "All routes, by keys such as `GET /orders/{id}` or `$default`. `integration_uri` is a function's ARN, by"
        " default with payload format 2.0, or a URL, by default with the caller's method. `authorizer` names one of"
        " `authorizers`; with neither that nor `authorization_type: AWS_IAM`, anyone may call the route.",
        plain_route,
    ),
    "authorizers": named(
        _AUTHORIZER,
        r"^[a-zA-Z0-9._-]{1,128}$",
        "All authorizers, by name. Each has a `jwt_configuration`, or a function's ARN as `authorizer_uri`. By default"
        " it reads the `Authorization` header, and a function gets payload format 2.0 and no cache.",
        plain_authorizer,
    ),
}


def conflicts(properties: Values) -> Problems:
    routes, authorizers = (properties.get(name, {}) for name in FIELDS)
    for name, each in authorizers.items() if isinstance(authorizers, dict) else ():
        if isinstance(each, dict) and "authorizer_uri" not in each:
            if each.keys() - {"identity_sources"} != {"jwt_configuration"}:
                yield "authorizers", f"{name} needs `authorizer_uri`, or only `jwt_configuration` and its sources"
        elif isinstance(each, dict) and "jwt_configuration" in each:
            yield "authorizers", f"{name} can't have both `jwt_configuration` and `authorizer_uri`"
        elif isinstance(each, dict) and each.get("enable_simple_responses") is True and each.get(_VERSION) == "1.0":
            yield "authorizers", f"{name} has `enable_simple_responses`, which needs payload format 2.0"
    for key, route in routes.items() if isinstance(routes, dict) else ():
        if not isinstance(route, dict):
            continue
        name = route.get("authorizer")
        if isinstance(name, str) and isinstance(authorizers, dict) and name not in authorizers:
            yield "routes", f"the authorizer of {key} is not in `authorizers`"
        if name and "authorization_type" in route:
            yield "routes", f"{key} has an `authorizer`, which decides its `authorization_type`"
        if route.get("authorization_scopes") and not name:
            yield "routes", f"{key} has `authorization_scopes`, and no `authorizer` to check them"
        if route.keys() & TARGET.keys() and "integration_uri" not in route:
            yield "routes", f"{key} needs an `integration_uri`"
