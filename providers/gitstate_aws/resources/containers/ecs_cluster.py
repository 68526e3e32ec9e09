from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitstate.sdk import Desired, Field, Live, Output, Permissions, Query, State, Values, holds_nothing, is_known
from gitstate_aws import tags
from gitstate_aws.casing import from_api, to_camel
from gitstate_aws.client import Reply, batches
from gitstate_aws.fields import TEXTS, allow, list_of, one_of, record, text, unordered
from gitstate_aws.resource import Problems
from gitstate_aws.resources.containers.ecs import NAME, EcsResource, last_part, strategy_field, tags_in, to_pairs
from gitstate_aws.resources.containers.ecs_service import MOST_SERVICES, Service

_PROVIDERS, _STRATEGY = "capacity_providers", "default_capacity_provider_strategy"
_SETTING = record("name", "value", name=one_of("containerInsights"), value=one_of("enabled", "enhanced", "disabled"))
_STATES = {"PROVISIONING": State.BUSY, "DEPROVISIONING": State.GOING}
_MOST_DESCRIBED = 100


class Cluster(EcsResource):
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
    key = {"name": text("The cluster's name.", NAME, required=True)}
    properties = {
        "setting": Field(
            {**list_of(_SETTING), "minItems": 1, "maxItems": 1},
            "Container Insights. A new cluster without it follows the account's setting.",
            default=[{"name": "containerInsights", "value": "disabled"}],
        ),
        _PROVIDERS: Field(TEXTS, "The capacity providers that services may use.", default=[], normalize=unordered),
        _STRATEGY: strategy_field("For services that give neither a strategy nor a launch type.", default=[]),
        "tags": tags.PROPERTY,
    }
    outputs = {"arn": Output("The cluster's ARN.", identifies=True, from_key=True)}
    permissions = allow(
        "ecs",
        read="DescribeClusters DescribeServices ListServices ListTagsForResource",
        write="CreateCluster DeleteCluster UpdateCluster PutClusterCapacityProviders TagResource UntagResource",
        scan="ListClusters",
        also=Permissions(write=("iam:CreateServiceLinkedRole",)),
    )
    create_overwrites = True
    settles = True

    absent = ("ClusterNotFoundException",)
    passing = {
        "InvalidParameterException:Unable to assume the service linked role": 2,  # an account's first cluster
        "ClusterContainsServicesException": 1,
        "ClusterContainsTasksException": 6,
        "ResourceInUseException": 2,
        "UpdateInProgressException": 10,
    }

    def predict(self, key: Values) -> Values:
        return dict.fromkeys(("id", "arn"), self.connection.arn("ecs", f"cluster/{key['name']}"))

    def scan(self) -> Iterable[Query]:
        names = map(last_part, self.api.items("ListClusters", "clusterArns"))
        return [Query({"name": name}) for name in names if name != "default"]

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        def describe(names: Sequence[str]) -> dict[str, Reply]:
            items = self.described("DescribeClusters", "clusters", clusters=names, include=["SETTINGS", "ATTACHMENTS"])
            return {item["clusterName"]: item for item in items if item["status"] != "INACTIVE"}

        return self.find_in_batches([query.key["name"] for query in queries], _MOST_DESCRIBED, describe, self._parse)

    def _parse(self, item: Reply) -> Live:
        arn, described = item["clusterArn"], from_api(item)
        properties = {name: described.get(name, []) for name in (_PROVIDERS, _STRATEGY)}
        properties["setting"] = item.get("settings") or self.properties["setting"].default
        state = State.BUSY if item.get("attachmentsStatus") == "UPDATE_IN_PROGRESS" else State.READY
        return self.live(arn, tags_in(item), properties, {"arn": arn}, _STATES.get(item["status"], state))

    def create(self, desired: Desired) -> Live:
        wanted, pairs = desired.properties, to_pairs(tags.at_creation(desired))
        reply = self.api.write(
            "CreateCluster",
            taken=["InvalidParameterException:idempotent"],
            clusterName=desired.key["name"],
            settings=wanted.get("setting"),
            tags=pairs,
            **to_camel({name: wanted.get(name) for name in (_PROVIDERS, _STRATEGY)}),
        )
        return self._parse(reply["cluster"] | {"tags": pairs})

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if "setting" in changes:
            self.api.write("UpdateCluster", cluster=live.id, settings=changes["setting"])
        if changes.keys() & {_PROVIDERS, _STRATEGY}:
            both = {name: changes.get(name, live.properties[name]) for name in (_PROVIDERS, _STRATEGY)}
            self.api.write("PutClusterCapacityProviders", cluster=live.id, **to_camel(both))

    contents = holds_nothing  # a delete takes nothing along: `holders` stop it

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

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteCluster", cluster=live.id)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        providers, strategy = properties.get(_PROVIDERS, []), properties.get(_STRATEGY, [])
        if is_known([providers, strategy]) and any(share["capacity_provider"] not in providers for share in strategy):
            yield _STRATEGY, f"`{_STRATEGY}` may name only those in `{_PROVIDERS}`"
