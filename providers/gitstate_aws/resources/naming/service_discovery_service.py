from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from gitstate.sdk import Permissions, Query, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Converted,
    Create,
    InTerraform,
    Nested,
    Parts,
    Put,
    Read,
    Sighting,
    keyed,
    member,
    paths,
)
from gitstate_aws.fields import number, record
from gitstate_aws.resources.naming.cloud_map import CloudMap

# Cloud Map takes any threshold, and always uses 1.
_CUSTOM_CHECK = Converted(
    record(failure_threshold=number(1, 10)),
    lambda value: {"FailureThreshold": 1},
    lambda found: {"failure_threshold": 1},
)


def _is_more_than_ttl(before: Any, after: Any) -> bool:
    fixed = "[routing_policy, sort(dns_records[].type || `[]`)]"
    return bool(paths.get(before, fixed) != paths.get(after, fixed))


class Service(CloudMap):
    name = "aws.service_discovery_service"
    doc = "A name in a namespace, under which instances such as ECS tasks register."
    given = "aws.service_discovery_private_dns_namespace"
    example = """\
api_name:
  type: aws.service_discovery_service
  key: {namespace_id: "${{ resources.internal.id }}", name: api}
  properties:
    dns_config: {dns_records: [{type: A, ttl: 10}]}
    health_check_custom_config: {}
"""
    notes = """\
Give its `arn` to an `aws.ecs_service` in `service_registries`. The tasks that ECS registers are not data, and Cloud Map
refuses a delete until ECS has taken them out.
"""
    key = {
        "namespace_id": keyed(
            "NamespaceId", "The namespace's id.", parent="aws.service_discovery_private_dns_namespace"
        ),
        "name": keyed("Name", "The first label of its domain."),
    }
    properties = {
        "description": member("Description", "What it is for.", default=""),
        "dns_config": member(
            "DnsConfig",
            "The records for each instance. Only a `ttl` changes in place.",
            default=None,
            immutable=_is_more_than_ttl,
        ),
        "health_check_custom_config": member(
            "HealthCheckCustomConfig",
            "Has ECS, or whatever registers an instance, report its health.",
            shape=_CUSTOM_CHECK,
            default=None,
            immutable=True,
        ),
        "health_check_config": member("HealthCheckConfig", "A check by Route 53, in a public namespace.", default=None),
    }
    nested = {"RoutingPolicy": Nested(default="MULTIVALUE"), "NamespaceId": Nested(omit=True)}
    plain = "description health_check_config"
    permissions = Permissions(write=("servicediscovery:GetOperation", "route53:ChangeResourceRecordSets"))

    finds = Read("ListServices", "Services", Filters=[{"Name": "NAMESPACE_ID", "Values": ["{namespace_id}"]}])
    scans = Read("ListServices", "Services")
    details = [Read("GetService", "Service", early=True)]
    creates = Create("CreateService", "Service", taken="ServiceAlreadyExists")
    updates = [Put(Call("UpdateService", within="Service"))]
    deletes = Call("DeleteService")
    data = [
        Parts(
            "instances that ECS didn't register",
            Read("ListInstances", "Instances[?Attributes.ECS_SERVICE_NAME == `null`].Id"),
            "the instance {item}",
            removes=Call("DeregisterInstance", InstanceId="{item}", unless=["InstanceNotFound"]),
        )
    ]
    terraform = InTerraform(key={"namespace_id": "dns_config.0.namespace_id"}, options={"force": "force_destroy"})
    absent = ("ServiceNotFound", "ResourceNotFoundException")

    def sightings(self, queries: Sequence[Query]) -> Iterable[Sighting]:
        names = {query.key["name"] for query in queries}
        return [each for each in super().sightings(queries) if each.document.get("Name") in names]

    def tidied(self, document: Reply) -> Reply:
        """One without records has an empty `DnsConfig`."""
        return document if paths.get(document, "DnsConfig.DnsRecords") else paths.put(document, "DnsConfig", None)

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if operation != "UpdateService":
            return request
        service = paths.put(request.get("Service", {}), "DnsConfig.RoutingPolicy", None)
        return request | {"Service": {"Description": "", **service}}
