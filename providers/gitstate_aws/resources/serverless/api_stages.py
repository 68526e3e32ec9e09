"""An HTTP API's stages."""

from __future__ import annotations

from typing import Any

from gitstate.sdk import Values
from gitstate_aws.casing import from_api, to_api
from gitstate_aws.client import Client, Reply
from gitstate_aws.fields import BOOLEAN, TEXT, matching, number, present, record
from gitstate_aws.resources.serverless.api_routes import named, without

# Limits can't be taken off a stage, and 0 refuses every request, so these stand for none: an account's usual quota.
_UNLIMITED = {"throttling_burst_limit": 5000, "throttling_rate_limit": 10000}
_ROUTE_DEFAULTS = {"detailed_metrics_enabled": False, **_UNLIMITED}
_STAGE = record(
    auto_deploy=BOOLEAN,
    access_log_settings=record(
        "destination_arn",
        "format",
        destination_arn=matching("^arn:.+$"),
        format=matching(r"\$context\.(requestId|extendedRequestId)"),
    ),
    default_route_settings=record(
        detailed_metrics_enabled=BOOLEAN,
        throttling_burst_limit=number(0),
        throttling_rate_limit={"type": "number", "minimum": 0},
    ),
    stage_variables={"type": "object", "additionalProperties": {**TEXT, "minLength": 1}},
)


def _plain(stage: Values) -> dict[str, Any]:
    result = {**stage, "default_route_settings": without(_ROUTE_DEFAULTS, stage.get("default_route_settings", {}))}
    if log := stage.get("access_log_settings"):
        arn = log["destination_arn"].removesuffix(":*")
        result["access_log_settings"] = {"destination_arn": arn, "format": log["format"].strip()}
    return without({"auto_deploy": True}, present(result))


FIELD = named(
    _STAGE,
    r"^(\$default|[a-zA-Z0-9_-]{1,128})$",
    "All stages, by name. An API answers only through a stage: `$default: {}` serves it at `api_endpoint`."
    " `auto_deploy` is on unless it is turned off; such a stage serves nothing until it is deployed by other means."
    " A log's `format` must have `$context.requestId`.",
    _plain,
)


def read(api: Client, id: str) -> dict[str, Any]:
    return {item["StageName"]: _parse(item) for item in api.items("GetStages", "Items", ApiId=id)}


def _parse(item: Reply) -> Values:
    limits = from_api(item.get("DefaultRouteSettings", {}))
    return _plain(
        {
            "auto_deploy": item.get("AutoDeploy", False),
            "access_log_settings": from_api(item.get("AccessLogSettings")),
            "default_route_settings": {name: limits.get(name) for name in _ROUTE_DEFAULTS},
            "stage_variables": item.get("StageVariables"),
        }
    )


def update(api: Client, id: str, before: Values, after: Values) -> None:
    for name, stage in FIELD.canonical(after).items():
        old, where = before.get(name, {}), {"ApiId": id, "StageName": name}
        if name in before and stage == old:
            continue
        limits = {each: _ROUTE_DEFAULTS[each] for each in old.get("default_route_settings", ())}
        variables = dict.fromkeys(old.get("stage_variables", ()), "")  # an update merges them, and drops empty ones
        api.write(
            "UpdateStage" if name in before else "CreateStage",
            AutoDeploy=stage.get("auto_deploy", True),
            AccessLogSettings=to_api(stage.get("access_log_settings")),
            DefaultRouteSettings=to_api(limits | stage.get("default_route_settings", {})) or None,
            StageVariables=variables | stage.get("stage_variables", {}) or None,
            **where,
        )
        if "access_log_settings" in old.keys() - stage.keys():
            api.write("DeleteAccessLogSettings", **where)
    for name in sorted(before.keys() - after.keys()):
        api.write("DeleteStage", unless=["NotFoundException"], ApiId=id, StageName=name)
