from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from gitstate.sdk import Live, Query, Values, is_known
from gitstate_aws.client import Reply, batches
from gitstate_aws.declared import (
    Batch,
    Call,
    Create,
    DeclaredType,
    Nothing,
    Patch,
    Read,
    Status,
    composed,
    keyed,
    member,
)
from gitstate_aws.fields import allow, list_of, one_of, present, record, unordered
from gitstate_aws.resource import Problems
from gitstate_aws.resources.containers import ecs
from gitstate_aws.resources.containers.ecs_service import MOST_SERVICES, Service

_PROVIDERS, _STRATEGY = "capacity_providers", "default_capacity_provider_strategy"
_SETTING = record("name", "value", name=one_of("containerInsights"), value=one_of("enabled", "enhanced", "disabled"))


class Cluster(DeclaredType):
    name = "aws.ecs_cluster"
    doc = "A group of ECS services and tasks. Its `id` is its ARN."
    example = """\
cluster:
  type: aws.ecs_cluster
  key: {name: shop}
  properties:
    setting:
      - {name: containerInsights, value: enabled}
    capacity_providers: [FARGATE, FARGATE_SPOT]
"""
    notes = """\
A deleted cluster stays visible as `INACTIVE`, and counts as absent. AWS refuses to delete a cluster that still has
services, tasks or instances, and gitstate removes none that config did not declare, also with `deletion: force`. A plan
that would leave a service in it is refused.
"""
    key = {"name": keyed("clusterName", "The cluster's name.", pattern=ecs.NAME)}
    properties = {
        "setting": member(
            "settings",
            "Container Insights. A new cluster without it follows the account's setting.",
            schema={**list_of(_SETTING), "minItems": 1, "maxItems": 1},
            default=[{"name": "containerInsights", "value": "disabled"}],
            exact=True,
        ),
        _PROVIDERS: member(
            "capacityProviders",
            "The capacity providers that services may use.",
            default=[],
            ordered=True,
            normalize=unordered,
        ),
        _STRATEGY: member(
            "defaultCapacityProviderStrategy",
            "For services that give neither a strategy nor a launch type.",
            default=[],
            ordered=True,
            normalize=ecs.strategy,
        ),
    }
    outputs = {"arn": composed("{id}", "The cluster's ARN.", identifies=True)}
    permissions = allow(
        "ecs",
        read="DescribeServices ListServices ListTagsForResource",
        scan="ListClusters",
        also=allow("iam", write="CreateServiceLinkedRole"),
    )
    plain = f"{_PROVIDERS} {_STRATEGY}"
    create_overwrites = True

    service = "ecs"
    id = "arn:{partition}:ecs:{region}:{account}:cluster/{name}"
    target = {"cluster": "{id}"}
    finds = Read("DescribeClusters", "clusters", clusters=Batch("{name}", 100), include=["SETTINGS", "ATTACHMENTS"])
    status = Status(
        "status == 'ACTIVE' && attachmentsStatus || status",
        gone="INACTIVE",
        going="DEPROVISIONING",
        busy="PROVISIONING UPDATE_IN_PROGRESS",
        quick=True,
    )
    creates = Create("CreateCluster", "cluster", taken="InvalidParameterException:idempotent")
    updates = [Patch("UpdateCluster", "setting"), Patch("PutClusterCapacityProviders")]
    deletes = Call("DeleteCluster")
    tag_calls = ecs.TAG_CALLS
    data = [Nothing()]
    absent = ("ClusterNotFoundException",)
    passing = {
        "InvalidParameterException:Unable to assume the service linked role": 2,  # an account's first cluster
        "ClusterContainsServicesException": 1,
        "ClusterContainsTasksException": 6,
        "ResourceInUseException": 2,
        "UpdateInProgressException": 10,
    }

    def scan(self) -> Iterable[Query]:
        names = map(ecs.last_part, self.api.items("ListClusters", "clusterArns"))
        return [Query({"name": name}) for name in names if name != "default"]

    def items_for(self, read: Read, request: Values, unless: Sequence[str] | None = None) -> Iterator[Any]:
        return iter(ecs.describe(self.api, read.operation, read.items, **request))

    def tidied(self, document: Reply) -> Reply:
        return present(document)

    def holders(self, live: Live, force: bool) -> list[tuple[str, str]]:
        # Without the permission nothing is lost: AWS refuses the delete.
        unless = ["AccessDeniedException", *self.absent]
        listed = self.api.items("ListServices", "serviceArns", unless=unless, cluster=live.id)
        replies = (
            self.api.read("DescribeServices", unless=unless, cluster=live.id, services=batch)
            for batch in batches(list(listed), MOST_SERVICES)
        )
        # A deleted service may still be listed, and holds nothing.
        services = (each for reply in replies for each in reply.get("services", ()))
        return [(Service.name, each["serviceArn"]) for each in services if each["status"] != "INACTIVE"]

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        providers, strategy = properties.get(_PROVIDERS, []), properties.get(_STRATEGY, [])
        if is_known([providers, strategy]) and any(share["capacity_provider"] not in providers for share in strategy):
            yield _STRATEGY, f"`{_STRATEGY}` may name only those in `{_PROVIDERS}`"
