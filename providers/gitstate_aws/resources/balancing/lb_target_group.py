from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from gitstate.sdk import UNKNOWN, Desired, Field, Live, Output, Permissions, Query, Values
from gitstate_aws import tags
from gitstate_aws.casing import pascal
from gitstate_aws.client import Reply
from gitstate_aws.declared import Scalar, member
from gitstate_aws.declared.members import Document
from gitstate_aws.fields import BOOLEAN, TEXT, integer, matching, number, one_of, present, record, text
from gitstate_aws.resource import Problems
from gitstate_aws.resources.balancing import targets
from gitstate_aws.resources.balancing.elbv2 import NAME, PROTOCOLS, Elbv2Resource, permitting
from gitstate_aws.tags import Tags

_FIXED = ("target_type", "vpc_id", "port", "protocol", "protocol_version", "ip_address_type")
_HEALTH = {
    "enabled": ("HealthCheckEnabled", BOOLEAN),
    "protocol": ("HealthCheckProtocol", one_of("HTTP", "HTTPS", "TCP")),
    "port": ("HealthCheckPort", matching(r"^(traffic-port|\d{1,5})$")),
    "path": ("HealthCheckPath", matching("^/")),
    "interval": ("HealthCheckIntervalSeconds", number(5, 300)),
    "timeout": ("HealthCheckTimeoutSeconds", number(2, 120)),
    "healthy_threshold": ("HealthyThresholdCount", number(2, 10)),
    "unhealthy_threshold": ("UnhealthyThresholdCount", number(2, 10)),
}
_ATTRIBUTES = Document(
    deregistration_delay=member(
        '"deregistration_delay.timeout_seconds"',
        "Seconds for which a leaving target may finish its requests.",
        shape=Scalar(number(0, 3600)),
        default=300,
    ),
    slow_start=member(
        '"slow_start.duration_seconds"',
        "HTTP: seconds over which a new target gets its full share; 0, or 30 and more.",
        shape=Scalar(number(0, 900)),
        default=0,
    ),
    load_balancing_algorithm_type=member(
        '"load_balancing.algorithm.type"',
        "HTTP: how a target is chosen.",
        shape=Scalar(one_of("round_robin", "least_outstanding_requests", "weighted_random")),
        default="round_robin",
    ),
    preserve_client_ip=member(
        '"preserve_client_ip.enabled"', "TCP: whether targets see the client's address.", shape=Scalar(BOOLEAN)
    ),
    proxy_protocol_v2=member(
        '"proxy_protocol_v2.enabled"',
        "TCP: whether the proxy protocol is spoken.",
        shape=Scalar(BOOLEAN),
        default=False,
    ),
)
_COOKIES = {
    "lb_cookie": {"cookie_duration": "stickiness.lb_cookie.duration_seconds"},
    "app_cookie": {
        "cookie_duration": "stickiness.app_cookie.duration_seconds",
        "cookie_name": "stickiness.app_cookie.cookie_name",
    },
}


def _stickiness(given: Values) -> Values | None:
    if not given.get("enabled", True):
        return None
    if given["type"] == "app_cookie" and not given.get("cookie_name"):
        raise ValueError("`app_cookie` needs `cookie_name`")
    filled = {"cookie_duration": 86400, **given}
    return {name: filled[name] for name in ("type", *_COOKIES.get(given["type"], ()))}


def _read_stickiness(attributes: Mapping[str, str]) -> Values | None:
    if attributes.get("stickiness.enabled") != "true":
        return None
    kind = attributes["stickiness.type"]
    cookie = {name: attributes[key] for name, key in _COOKIES.get(kind, {}).items() if key in attributes}
    return {"type": kind} | {name: int(value) if name == "cookie_duration" else value for name, value in cookie.items()}


def _health_request(check: Values, version: str | None) -> dict[str, Any]:
    request = {_HEALTH[name][0]: value for name, value in check.items() if name in _HEALTH}
    if "matcher" in check:
        request["Matcher"] = {"GrpcCode" if version == "GRPC" else "HttpCode": check["matcher"]}
    return request


class TargetGroup(Elbv2Resource):
    name = "aws.lb_target_group"
    doc = "The targets that a balancer forwards to, and how their health is checked. Its `id` is its ARN."
    example = """\
network:
  type: aws.vpc
  key:
    tags: {Name: shop}
  properties: {cidr_block: 10.0.0.0/16}
web:
  type: aws.lb_target_group
  key: {name: shop-web}
  properties:
    vpc_id: ${{ resources.network.id }}
    target_type: ip
    protocol: HTTP
    port: 8080
    health_check: {path: /healthz, matcher: 200-299}
"""
    notes = """\
AWS won't delete a group that a listener or rule forwards to. A change to an immutable property of one in use therefore
needs a new name too. While the group serves traffic, that takes two commits, and one that does it all is refused:

1. Declare the new group beside the old one. Add it to the ECS service's `load_balancer`, and to a weighted `forward`
   with the weight 0.
2. Once it has a healthy target, take the old group out of all three places.

Targets are left to whatever registers them, such as an ECS service or an `aws.lb_target_group_attachment`. They count
as contents, save for as many as the project's own services have tasks.
"""
    key = {"name": text("The name, of up to 32 characters.", f"^{NAME}", required=True)}
    properties = {
        "target_type": Field(
            one_of("instance", "ip", "lambda", "alb"),
            "What the targets are; tasks in `awsvpc` mode are `ip`.",
            default="instance",
            immutable=True,
        ),
        "vpc_id": text("The targets' VPC. Required, except for `lambda`.", immutable=True, holds=True),
        "port": integer("The targets' port. Required, except for `lambda`.", 1, 65535, immutable=True),
        "protocol": Field(one_of(*PROTOCOLS), "What they speak. Required, except for `lambda`.", immutable=True),
        "protocol_version": Field(one_of("HTTP1", "HTTP2", "GRPC"), "HTTP: `HTTP1` unless given.", immutable=True),
        "ip_address_type": Field(one_of("ipv4", "ipv6"), "The targets' addresses.", default="ipv4", immutable=True),
        "health_check": Field(
            record(**{name: schema for name, (_, schema) in _HEALTH.items()}, matcher=matching(r"^\d+([,-]\d+)*$")),
            "How targets are probed. `matcher` gives the good status codes.",
            entries=True,
        ),
        **_ATTRIBUTES.fields,
        "stickiness": Field(
            record(
                "type",
                type=one_of(*_COOKIES, "source_ip"),
                enabled=BOOLEAN,
                cookie_duration=number(1, 604800),
                cookie_name=TEXT,
            ),
            "Keeps a client on one target. A cookie lasts a day unless given.",
            default=None,
            normalize=_stickiness,
        ),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The group's ARN.", identifies=True),
        "arn_suffix": Output("Its `TargetGroup` dimension in CloudWatch."),
    }
    for_endpoints = ("port",)
    permissions = permitting(
        read="DescribeTargetGroups DescribeTargetGroupAttributes DescribeTargetHealth",
        write="CreateTargetGroup DeleteTargetGroup ModifyTargetGroup ModifyTargetGroupAttributes",
        also=Permissions(write=("ec2:DescribeInternetGateways", "ec2:DescribeVpcs")),
    )
    create_overwrites = True

    noun = "TargetGroup"
    plain = "vpc_id health_check stickiness"
    absent = ("TargetGroupNotFound",)
    passing = {"ResourceInUse": 4, "ValidationError:The VPC ID": 1}

    def scan(self) -> Iterable[Query]:
        items = self.scanned(self.listed(self.noun), lambda item: item.get("Protocol") == "GENEVE")
        return [Query({"name": item["TargetGroupName"]}) for item in items]

    def parse(self, item: Reply, tagged: Tags, wanted: frozenset[str]) -> Live:
        arn, codes = item["TargetGroupArn"], item.get("Matcher", {})
        check = {name: item.get(member) for name, (member, _) in _HEALTH.items()}
        properties = {name: item.get(pascal(name)) for name in _FIXED}
        properties["ip_address_type"] = item.get("IpAddressType", "ipv4")
        if item.get("Protocol") in ("HTTP", "HTTPS"):
            properties["protocol_version"] = item.get("ProtocolVersion", "HTTP1")
        properties["health_check"] = present(check | {"matcher": codes.get("GrpcCode") or codes.get("HttpCode")})
        if wanted & {"stickiness", *_ATTRIBUTES.fields}:
            attributes = self.attributes(arn)
            properties |= _ATTRIBUTES.properties(attributes) | {"stickiness": _read_stickiness(attributes)}
        return self.live(arn, tagged, properties, {"arn": arn, "arn_suffix": arn.rpartition(":")[2]})

    def create(self, desired: Desired) -> Live:
        wanted = desired.properties
        request = {pascal(name): wanted.get(name) for name in _FIXED}
        request |= _health_request(wanted.get("health_check", {}), wanted.get("protocol_version"))
        return self.make(desired, "DuplicateTargetGroupName", Name=desired.key["name"], **request)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        changes = self.canonical(changes)
        if "health_check" in changes:
            # Not the live settings too, some of which another protocol would refuse.
            check = desired.properties["health_check"]
            self.send("ModifyTargetGroup", live, **_health_request(check, live.properties["protocol_version"]))
        attributes = _ATTRIBUTES.changed({}, changes)
        if sticky := changes.get("stickiness"):
            attributes |= {"stickiness.enabled": "true", "stickiness.type": sticky["type"]}
            attributes |= {key: str(sticky[name]) for name, key in _COOKIES.get(sticky["type"], {}).items()}
        elif "stickiness" in changes:
            attributes["stickiness.enabled"] = "false"
        self.set_attributes(live, attributes)

    def contents(self, live: Live) -> str | None:
        """Only Terraform declares a target as a part of its group."""
        port, attached = live.properties["port"], [each["target"] for each in live.declared if "target" in each]
        declared = {(each.get("target_id"), each.get("port") or port) for each in attached}
        found = [each["Target"] for each in self.steadily(targets.registered, self.api, live.id)]
        undeclared = sum((each["Id"], each.get("Port") or port) not in declared for each in found)
        others = undeclared - targets.of_own_services(self.connection.runtime, live)
        return f"{others} target{'s' * (others > 1)} that no service of ours registered" if others > 0 else None

    def content_ids(self, live: Live) -> list[str]:
        return [targets.id_of(live.id, each["Target"]) for each in self.steadily(targets.registered, self.api, live.id)]

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        kind, protocol = properties.get("target_type"), properties.get("protocol")
        for name in ("vpc_id", "port", "protocol") if kind is not UNKNOWN else ():
            if (name in properties) == (kind == "lambda"):
                yield name, f"`{name}` is {'not for' if kind == 'lambda' else 'required, except for'} `lambda` targets"
        if "protocol_version" in properties and protocol not in ("HTTP", "HTTPS", UNKNOWN):
            yield "protocol_version", "`protocol_version` needs the protocol HTTP or HTTPS"
        check = properties.get("health_check")
        if isinstance(check, dict) and check.get("protocol") == "TCP" and check.keys() & {"path", "matcher"}:
            yield "health_check", "a TCP health check takes no `path` or `matcher`"
