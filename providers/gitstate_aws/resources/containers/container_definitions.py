"""A task's containers, which config spells as ECS does, and the defaults that ECS fills into them."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from gitstate.sdk import Field, Values, is_known
from gitstate_aws.fields import BOOLEAN, TEXT, TEXTS, list_of, number, one_of, record

_COUNT = number(0)
_MAPPING: Values = {"type": "object"}
_OPTIONS: Values = {"type": "object", "additionalProperties": TEXT}
_SECRETS = list_of(record("name", "valueFrom", name=TEXT, valueFrom=TEXT))
_PORT = record(
    containerPort=number(0, 65535),
    hostPort=number(0, 65535),
    protocol=one_of("tcp", "udp"),
    **dict.fromkeys(("name", "appProtocol", "containerPortRange"), TEXT),
)
_MEMBERS = {
    "name image hostname user workingDirectory versionConsistency": TEXT,
    "cpu memory memoryReservation startTimeout stopTimeout": _COUNT,
    "essential disableNetworking privileged readonlyRootFilesystem interactive pseudoTerminal": BOOLEAN,
    "entryPoint command links dnsServers dnsSearchDomains dockerSecurityOptions credentialSpecs": TEXTS,
    "repositoryCredentials restartPolicy linuxParameters": _MAPPING,
    "environmentFiles volumesFrom dependsOn extraHosts ulimits": list_of(_MAPPING),
    "systemControls": list_of(record(namespace=TEXT, value=TEXT)),
    "resourceRequirements": list_of({**_MAPPING, "properties": {"value": TEXT}}),
    "portMappings": list_of(_PORT),
    "environment": list_of(record("name", name=TEXT, value=TEXT)),
    "secrets": _SECRETS,
    "mountPoints": list_of(record(sourceVolume=TEXT, containerPath=TEXT, readOnly=BOOLEAN)),
    "dockerLabels": _OPTIONS,
    "logConfiguration": record("logDriver", logDriver=TEXT, options=_OPTIONS, secretOptions=_SECRETS),
    "firelensConfiguration": record("type", type=TEXT, options=_OPTIONS),
    "healthCheck": record(
        "command", command=TEXTS, **dict.fromkeys(("interval", "timeout", "retries", "startPeriod"), _COUNT)
    ),
}
_CONTAINER = record("name", "image", **{name: schema for names, schema in _MEMBERS.items() for name in names.split()})

_DEFAULTS: Values = {
    "cpu": 0,
    "essential": True,
    "versionConsistency": "enabled",
    "portMappings": {"protocol": "tcp"},
    "healthCheck": {"interval": 30, "timeout": 5, "retries": 3},
    "restartPolicy": {"restartAttemptPeriod": 300},
}


def _bare(value: Any, defaults: Any) -> Any:
    """Without defaults, and without empty lists and mappings."""
    if isinstance(value, list):
        return [_bare(item, defaults) for item in value]
    if not isinstance(value, dict):
        return value
    defaults = defaults if isinstance(defaults, dict) else {}
    members = {name: _bare(item, defaults.get(name)) for name, item in value.items()}
    return {name: item for name, item in members.items() if item not in ([], {}, defaults.get(name))}


def _container(given: Values) -> Values:
    variables = {
        "environment": sorted(({"value": "", **each} for each in given.get("environment", ())), key=itemgetter("name")),
        "secrets": sorted(given.get("secrets", ()), key=itemgetter("name")),
    }
    log_router = {"user": "0"} if "firelensConfiguration" in given else {}
    return dict(_bare({**given, **variables}, {**_DEFAULTS, **log_router}))


def _normalize(containers: Sequence[Values]) -> list[Values]:
    if len({container["name"] for container in containers}) < len(containers):
        raise ValueError("two containers have the same name")
    return sorted(map(_container, containers), key=itemgetter("name"))


def parse(items: Sequence[Values], network_mode: str) -> list[Values]:
    """A port has a `hostPort` exactly where that is a choice: in the other modes, ECS repeats the container's."""
    return [_with_host_ports(_container(item), network_mode == "bridge") for item in items]


def _with_host_ports(container: Values, chosen: bool) -> Values:
    def port(given: Values) -> Values:
        if chosen and "containerPort" in given:
            return {"hostPort": 0, **given}
        return {name: value for name, value in given.items() if name != "hostPort"}

    ports = list(map(port, container.get("portMappings", ())))
    return {**container, "portMappings": ports} if ports else container


def remap_a_port(containers: Any) -> bool:
    """As far as is known: values may be `UNKNOWN`."""
    lists = [each.get("portMappings", []) for each in _known_mappings(containers)]
    ports = [port for each in lists for port in _known_mappings(each) if is_known(port)]
    return any(port.get("hostPort", 0) not in (0, port.get("containerPort")) for port in ports)


def _known_mappings(items: Any) -> list[Values]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _satisfies(live: Sequence[Values], declared: Sequence[Values]) -> bool:
    chosen = any("hostPort" in port for container in live for port in container.get("portMappings", ()))
    return live == [_with_host_ports(container, chosen) for container in declared]


def _where_secrets_go(containers: Sequence[Values] | None) -> list[Any]:
    """Not the image, which is no secret though a parameter gave it."""
    return [
        [
            each.get("command"),
            each.get("logConfiguration"),
            [one["value"] or None for one in each.get("environment", ())],
        ]
        for each in containers or ()
    ]


FIELD = Field(
    {**list_of(_CONTAINER), "minItems": 1},
    "The containers, with ECS's own names for their settings. For a JSON file, write `file('...') | from_json`.",
    required=True,
    normalize=_normalize,
    satisfies=_satisfies,
    guarded=_where_secrets_go,
)
