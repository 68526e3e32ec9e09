from __future__ import annotations

import hashlib
import ipaddress
import json
import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Field, Live, Marking, Permissions, Query, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply, batches
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    Nothing,
    Patch,
    Read,
    Sighting,
    TagCalls,
    arn,
    described,
    member,
)
from gitstate_aws.fields import TEXT, list_of, present
from gitstate_aws.resource import Problems
from gitstate_aws.resources.edge.record_sets import RecordSets, record_id
from gitstate_aws.tags import Tags

_AT_ONCE = 10  # tags in a write, or checks in a read of tags
_RESETTABLE = ("FullyQualifiedDomainName", "Regions", "ResourcePath", "ChildHealthChecks")
_EVERYWHERE = {
    *("us-east-1", "us-west-1", "us-west-2", "eu-west-1"),
    *("ap-southeast-1", "ap-southeast-2", "ap-northeast-1", "sa-east-1"),
}
_NEEDS = {
    "HTTP_STR_MATCH": ["search_string"],
    "HTTPS_STR_MATCH": ["search_string"],
    "TCP": ["port"],
    "CLOUDWATCH_METRIC": ["cloudwatch_alarm_name", "cloudwatch_alarm_region"],
    "RECOVERY_CONTROL": ["routing_control_arn"],
}


def _address(value: str) -> str:
    try:
        return str(ipaddress.ip_address(value))
    except ValueError:
        raise ValueError("expected an IPv4 or IPv6 address") from None


def _stamp(key_tags: Values) -> str:
    return f"gitstate-{hashlib.sha256(json.dumps(key_tags, sort_keys=True).encode()).hexdigest()[:12]}-"


class HealthCheck(DeclaredType):
    name = "aws.route53_health_check"
    doc = "Watches an endpoint, an alarm or other checks. Its `id` goes in a record's `health_check_id`."
    example = """\
up:
  type: aws.route53_health_check
  key: {tags: {Name: shop}}
  properties: {type: HTTPS, fqdn: shop.example, resource_path: /health}
"""
    notes = """\
A check can't be tagged as it is created, so its caller reference has a digest of its key. That finds it until it has
tags, if a run stops in between.

Route 53 would delete a check that a record still names, so gitstate reads every zone first and refuses, unless
`deletion` is `force`. To replace a check that is in use, give it a new key.
"""
    key = {"tags": tags.KEY}
    properties = {
        "type": member("Type", "What it watches, and how.", required=True, immutable=True),
        "fqdn": member(
            "FullyQualifiedDomainName", "The host, or with `ip_address` just its `Host` header.", default=""
        ),
        "ip_address": member(
            "IPAddress",
            "The address. Adding or dropping it needs a new check.",
            default=None,
            spell=_address,
            immutable=lambda before, after: (before is None) != (after is None),
        ),
        "port": member("Port", "The port. By default it is 80, or 443 for HTTPS.", default=None),
        "resource_path": member("ResourcePath", "The path to ask for.", default=""),
        "search_string": member("SearchString", "Text that the first 5,120 bytes of the body must have."),
        "request_interval": member(
            "RequestInterval",
            "The seconds between two requests of one checker.",
            schema={"type": "integer", "enum": [10, 30]},
            default=30,
            immutable=True,
        ),
        "failure_threshold": member("FailureThreshold", "How many results in a row change its state.", default=3),
        "enable_sni": member("EnableSNI", "Whether TLS names the host. Only HTTPS has it.", default=True),
        "regions": member(
            "Regions",
            "At least three regions to check from. By default it is all eight.",
            schema=list_of(TEXT),
            normalize=lambda names: [] if set(names) == _EVERYWHERE else sorted(set(names)),
            default=[],
        ),
        "measure_latency": member("MeasureLatency", "Whether it reports latency too.", default=False, immutable=True),
        "invert_healthcheck": member("Inverted", "Whether healthy and unhealthy are swapped.", default=False),
        "disabled": member("Disabled", "Whether it stops checking, and counts as healthy.", default=False),
        "child_healthchecks": member(
            "ChildHealthChecks", "For `CALCULATED`: other checks' ids.", default=[], holds=name
        ),
        "child_health_threshold": member("HealthThreshold", "How many of them must be healthy."),
        "cloudwatch_alarm_name": member("AlarmIdentifier.Name", "For `CLOUDWATCH_METRIC`: the alarm."),
        "cloudwatch_alarm_region": member("AlarmIdentifier.Region", "The alarm's region."),
        "insufficient_data_health_status": member(
            "InsufficientDataHealthStatus", "Its state while the alarm lacks data.", default="LastKnownStatus"
        ),
        "routing_control_arn": member(
            "RoutingControlArn", "For `RECOVERY_CONTROL`: the routing control.", default=None, immutable=True
        ),
        "reference_name": Field(
            {**TEXT, "maxLength": 27}, "The start of its caller reference.", create_only=True, procedural=True
        ),
    }
    outputs = {"arn": arn("arn:{partition}:route53:::healthcheck/{id}")}
    plain = "fqdn ip_address resource_path search_string regions child_healthchecks cloudwatch_alarm_region"
    permissions = Permissions(
        read=("route53:ListTagsForResources", "route53:ListHostedZones", "route53:ListResourceRecordSets"),
        write=("cloudwatch:DescribeAlarms", "route53-recovery-control-config:DescribeRoutingControl"),
    )
    marking = Marking.AFTER_CREATE

    service = "route53"
    is_global = True
    id = "{Id}"
    target = {"HealthCheckId": "{id}", "ResourceType": "healthcheck", "ResourceId": "{id}"}
    finds = Read("ListHealthChecks", "HealthChecks")
    managed_by = "LinkedService.ServicePrincipal"
    creates = Create("CreateHealthCheck", "HealthCheck", within="HealthCheckConfig", CallerReference="{reference}")
    updates = [Patch("UpdateHealthCheck", also="cloudwatch_alarm_name cloudwatch_alarm_region")]
    deletes = Call("DeleteHealthCheck")
    tag_calls = TagCalls(
        Call("ChangeTagsForResource", AddTags="{tags}"), Call("ChangeTagsForResource", RemoveTagKeys="{tags}")
    )
    data = [Nothing()]
    absent = ("NoSuchHealthCheck",)
    passing = {"HealthCheckInUse": 1}

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        def match(query: Query, sighting: Sighting) -> Live | None:
            wanted, tagged, document = query.key["tags"], sighting.tagged or {}, sighting.document
            if query.id == document["Id"] if query.id else wanted.items() <= tagged.items():
                return self.parse(sighting, query.wanted)
            if query.id or not all(map(tags.is_reserved, tagged)) or _stamp(wanted) not in document["CallerReference"]:
                return None
            live = self.parse(sighting, query.wanted)
            return live and replace(
                live, properties={**live.properties, "tags": wanted}, unfinished=frozenset({"tags"})
            )

        ids = {query.id for query in queries}
        everything = self.steadily(self._with_tags, None if None in ids else ids)
        return [[live for each in everything if (live := match(query, each))] for query in queries]

    def _with_tags(self, ids: set[str] | None) -> list[Sighting]:
        checks = {item["Id"]: item for item in self.items(self.finds, {}) if ids is None or item["Id"] in ids}
        tagged = {
            each.get("ResourceId"): tags.from_pairs(each.get("Tags"))
            for batch in batches(list(checks), _AT_ONCE)
            for each in self.api.items(
                "ListTagsForResources", "ResourceTagSets", ResourceType="healthcheck", ResourceIds=batch
            )
        }
        return [Sighting(item, {}, tagged.get(id, {})) for id, item in checks.items()]

    def tidied(self, document: Reply) -> Reply:
        return {**document, **document["HealthCheckConfig"]}

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        live = super().parse(sighting, wanted)
        assert live
        kind = live.properties["type"] or ""
        defaults: dict[str, Any] = {"enable_sni": kind.startswith("HTTPS")}
        if kind.startswith("HTTP"):
            defaults["port"] = 443 if kind.startswith("HTTPS") else 80
        has_sni = described(live).document.get("EnableSNI", False)
        return replace(live, properties={**live.properties, "enable_sni": has_sni}, defaults=defaults)

    def is_blank(self, live: Live) -> bool:
        return not described(live).tagged and "gitstate-" in described(live).document["CallerReference"]

    def create(self, desired: Desired) -> Live:
        parts = [desired.properties.get("reference_name"), _stamp(desired.key["tags"]) + secrets.token_hex(6)]
        reference = "-".join(filter(None, parts))
        return super().create(replace(desired, properties={**desired.properties, "reference": reference}))

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        untagged = replace(live, properties={**live.properties, "tags": {}})
        super().update(untagged if live.unfinished else live, desired, changes)

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if operation != "UpdateHealthCheck":
            return request
        return present(request | {"ResetElements": [name for name in _RESETTABLE if request.get(name) in ("", [])]})

    def add_tags(self, live: Live, added: Tags) -> None:
        for batch in batches(list(added.items()), _AT_ONCE):
            super().add_tags(live, dict(batch))

    def remove_tags(self, live: Live, names: list[str]) -> None:
        for batch in batches(names, _AT_ONCE):
            super().remove_tags(live, list(batch))

    def holders(self, live: Live, force: bool) -> list[tuple[str, str]]:
        zones = [] if force else self.api.items("ListHostedZones", "HostedZones")
        return [
            ("aws.route53_record", record_id(zone, item))
            for zone in (each["Id"].rpartition("/")[2] for each in zones)
            for item in RecordSets(self.api, zone).all()
            if item.get("HealthCheckId") == live.id
        ]

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {name: value for name, value in properties.items() if name != "regions" or set(value) != _EVERYWHERE}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if not isinstance(kind := properties.get("type"), str):
            return
        yield from (("type", f"`{kind}` needs `{name}`") for name in _NEEDS.get(kind, ()) if name not in properties)
        if kind.startswith(("HTTP", "TCP")) and not properties.keys() & {"fqdn", "ip_address"}:
            yield "type", f"`{kind}` needs `fqdn` or `ip_address`"
        if isinstance(regions := properties.get("regions"), list) and 0 < len(regions) < 3:
            yield "regions", "give at least three"
