"""What UpdateFunctionConfiguration changes."""

from __future__ import annotations

import json
from typing import Any

from gitstate.sdk import Field, Values
from gitstate_aws.client import Reply
from gitstate_aws.fields import BOOLEAN, TEXT, TEXTS, integer, number, one_of, present, record, text, unordered
from gitstate_aws.resource import Problems
from gitstate_aws.resources.serverless.lambda_calls import Settings

_VARIABLES = {"type": "object", "propertyNames": {"pattern": "^[a-zA-Z][a-zA-Z0-9_]+$"}, "additionalProperties": TEXT}
_SET_BY_LAMBDA = {"AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"}
_NETWORK = record(
    "subnet_ids",
    "security_group_ids",
    subnet_ids={**TEXTS, "minItems": 1, "maxItems": 16},
    security_group_ids={**TEXTS, "minItems": 1, "maxItems": 5},
    ipv6_allowed_for_dual_stack=BOOLEAN,
)
_LOGGING = record(
    log_format=one_of("Text", "JSON"),
    log_group=TEXT,
    application_log_level=one_of("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"),
    system_log_level=one_of("DEBUG", "INFO", "WARN"),
)


def _unless_empty(value: Values) -> Values | None:
    return present(value) or None


def _network(value: Values) -> Values | None:
    ids = {name: unordered(value.get(name, ())) for name in _NETWORK["required"]}
    ipv6 = {"ipv6_allowed_for_dual_stack": True} if value.get("ipv6_allowed_for_dual_stack") else {}
    return ids | ipv6 if ids["subnet_ids"] else None


_PLAIN = Settings(
    {
        "role": text("The ARN of the role that it runs as.", r"^arn:[a-z-]+:iam::\d{12}:role/.+$", required=True),
        "runtime": text("Such as `python3.13`. Not for an image.", "^.+$"),
        "handler": text("What the runtime calls, such as `app.handler`. Not for an image.", r"^\S{1,128}$"),
        "description": Field({**TEXT, "maxLength": 256}, "What it is for.", default=""),
        "timeout": integer("Seconds that one invocation may take.", 1, 5400, default=3),
        "memory_size": integer("In MB.", 128, 32768, default=128),
        "ephemeral_storage": Field(record("size", size=number(512, 32768)), "`/tmp`, in MB.", default={"size": 512}),
        "layers": Field({**TEXTS, "maxItems": 5}, "ARNs of layer versions, in order.", default=[]),
        "kms_key_arn": text("A KMS key to encrypt the environment with.", "^arn:.+$", default=None),
        "tracing_config": Field(
            record("mode", mode=one_of("PassThrough", "Active")), "X-Ray tracing.", default={"mode": "PassThrough"}
        ),
        "dead_letter_config": Field(
            record("target_arn", target_arn=TEXT),
            "A queue or topic for asynchronous events that keep failing.",
            default=None,
            normalize=_unless_empty,
        ),
        "vpc_config": Field(_NETWORK, "The network to run in.", default=None, normalize=_network, holds=True),
        "logging_config": Field(_LOGGING, "Levels need `log_format: JSON`.", entries=True),
        "image_config": Field(
            record(command=TEXTS, entry_point=TEXTS, working_directory=TEXT),
            "Overrides for an image's own settings.",
            default=None,
            normalize=_unless_empty,
        ),
    },
    cleared={
        "kms_key_arn": "",
        "dead_letter_config": {"TargetArn": ""},
        "vpc_config": {"SubnetIds": [], "SecurityGroupIds": [], "Ipv6AllowedForDualStack": False},
        "image_config": {},
    },
    members={"kms_key_arn": "KMSKeyArn"},
)

FIELDS = _PLAIN.fields | {
    "environment": Field(
        record(variables=_VARIABLES),
        "All of its environment variables.",
        default=None,
        normalize=_unless_empty,
        guarded=True,
    )
}


def parse(item: Reply) -> dict[str, Any]:
    layers = [layer["Arn"] for layer in item.get("Layers", ())]
    image = item.get("ImageConfigResponse", {}).get("ImageConfig")
    environment = _unless_empty({"variables": item.get("Environment", {}).get("Variables")})
    return _PLAIN.parse(item | {"Layers": layers, "ImageConfig": image}) | {"environment": environment}


def render(properties: Values) -> dict[str, Any]:
    request = _PLAIN.render(properties)
    if "environment" in properties:
        request["Environment"] = {"Variables": (properties["environment"] or {}).get("variables", {})}
    if "VpcConfig" in request:
        request["VpcConfig"] = {"Ipv6AllowedForDualStack": False} | request["VpcConfig"]
    if request.get("LoggingConfig", {}).get("LogFormat") == "Text":  # the levels that JSON had would be refused
        request["LoggingConfig"] = {n: v for n, v in request["LoggingConfig"].items() if not n.endswith("Level")}
    return request


def conflicts(properties: Values) -> Problems:
    logging, environment = properties.get("logging_config"), properties.get("environment")
    if isinstance(logging, dict) and logging.get("log_format", "Text") == "Text":
        yield from (("logging_config", f"`{name}` needs `log_format: JSON`") for name in logging if "_level" in name)
    if isinstance(environment, dict) and isinstance(variables := environment.get("variables"), dict):
        yield from (("environment", f"Lambda sets {name} itself") for name in variables if name in _SET_BY_LAMBDA)
        known = {name: value for name, value in variables.items() if isinstance(value, str)}
        if len(json.dumps(known, separators=(",", ":"), ensure_ascii=False).encode(errors="replace")) > 4096:
            yield "environment", "Lambda takes at most 4 KB of variables, measured as JSON"
