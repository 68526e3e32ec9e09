from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import (
    Desired,
    Links,
    Live,
    NotYet,
    Output,
    Permissions,
    Preview,
    ProviderError,
    Query,
    State,
    Values,
    holds_nothing,
)
from gitstate_aws import emulator, tags
from gitstate_aws.client import Reply, batches
from gitstate_aws.errors import Absent
from gitstate_aws.fields import allow, flag, text
from gitstate_aws.resource import Problems
from gitstate_aws.resources.balancing import targets
from gitstate_aws.resources.containers import deployments, service_settings
from gitstate_aws.resources.containers.ecs import NAME, EcsResource, describe, last_part, tags_in, to_pairs
from gitstate_aws.resources.scaling import scaled

_DEPLOYING = "gitstate:deploying"
_WAIT, _STRATEGY = "wait_for_steady_state", "capacity_provider_strategy"
_UNATTACHED = "does not have an associated load balancer"
MOST_SERVICES, _MOST_TASKS = 10, 100  # in one describe call


class Service(EcsResource):
    name = "aws.ecs_service"
    doc = "Keeps a number of tasks running in an ECS cluster. Its `id` is its ARN."
    example = """\
cluster:
  type: aws.ecs_cluster
  key: {name: shop}
worker_task:
  type: aws.ecs_task_definition
  key: {family: shop-worker}
  properties:
    container_definitions:
      - {name: worker, image: "public.ecr.aws/docker/library/busybox:1.37", command: [sleep, infinity], memory: 128}
worker:
  type: aws.ecs_service
  key:
    cluster: ${{ resources.cluster.arn }}
    name: worker
  properties:
    task_definition: ${{ resources.worker_task.arn }}
    launch_type: EC2
    desired_count: 2
    deployment_circuit_breaker: {enable: true, rollback: true}
  ignore: [desired_count]
"""
    notes = """\
ECS takes a target group only once a balancer forwards to it, so name that listener or rule in `depends_on`. Where an
autoscaler owns the count, add `ignore: [desired_count]`: it is then sent only at creation.

A change is done when the new tasks run and the old ones are gone, and fails if the deployment fails or is rolled back.
Until then the service has the tag `gitstate:deploying`, so the next run takes up the wait, or deploys again, and holds
back the deletes. For a service that is made before its image exists, set `wait_for_steady_state: false`.

A service can go from `launch_type` to `capacity_provider_strategy` in place, and back to the launch type of those
providers: `FARGATE` for Fargate's, and `EC2` for others. Any other `launch_type` or `scheduling_strategy` is a replace,
and that is refused while it runs tasks. Give it a new name too, and the new service is ready before the old one goes.
Or first apply `desired_count: 0`. A `deployment_maximum_percent` of 100 turns `availability_zone_rebalancing` off.

A delete stops the tasks, and waits until they have drained and stopped. An `INACTIVE` service counts as absent. Only
rolling deployments and target groups are supported; other settings, such as Service Connect, are left alone. moto runs
no tasks, so deployments have run only against a simulation of their states. On plain moto a run waits only with
`wait_for_steady_state: true`: start it with `MOTO_ECS_SERVICE_RUNNING` set to the count.
"""
    key = {
        "cluster": text("The cluster's ARN or name.", required=True, normalize=last_part, holds=True),
        "name": text("The service's name.", NAME, required=True),
    }
    properties = {
        **service_settings.FIELDS,
        _WAIT: flag(
            "Whether a create or an update waits for its deployment. On unless given.",
            create_only=True,
            procedural=True,
        ),
        "tags": tags.PROPERTY,
    }
    outputs = {"arn": Output("The service's ARN.", identifies=True)}
    permissions = allow(
        "ecs",
        read="DescribeServices ListTagsForResource",
        write="CreateService UpdateService DeleteService ListTasks DescribeTasks TagResource UntagResource",
        scan="ListClusters ListServices",
        also=Permissions(write=("iam:PassRole", "iam:CreateServiceLinkedRole")),
    )
    create_overwrites = True
    settles = True
    timeout = 1200
    plain = """
        task_definition capacity_provider_strategy platform_version service_registries load_balancer
        network_configuration"""

    absent = ("ServiceNotFoundException", "ServiceNotActiveException", "ClusterNotFoundException")
    passing = {
        f"InvalidParameterException:{_UNATTACHED}": 10,  # long enough for a new balancer and its listener
        "InvalidParameterException:Unable to assume": 2,
        "InvalidParameterException:Draining": 10,
        "InvalidParameterException:Error retrieving": 1,  # a subnet or security group that is too new
    }

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        # What each awaited deployment was started for. A rollback reads like drift, and must not start another.
        self._awaited: dict[str, tuple[Values, Reply]] = {}

    def scan(self) -> Iterable[Query]:
        clusters = self.api.items("ListClusters", "clusterArns")
        listed = self.connection.runtime.map(
            lambda c: self.api.items("ListServices", "serviceArns", cluster=c), clusters
        )
        return [
            Query({"cluster": item["clusterArn"], "name": item["serviceName"]})
            for item in self._describe(dict(zip(clusters, listed, strict=True))).values()
            if "taskDefinition" in item and item.get("resourceManagementType") != "ECS"
        ]

    def _describe(self, names: Values) -> dict[tuple[str, str], Reply]:
        """By cluster and name, from the names in each cluster."""
        requests = [(cluster, batch) for cluster in names for batch in batches(sorted(names[cluster]), MOST_SERVICES)]
        replies = self.connection.runtime.map(
            lambda each: describe(self.api, "DescribeServices", "services", cluster=each[0], services=each[1]), requests
        )
        return {
            (cluster, item["serviceName"]): item
            for (cluster, _), items in zip(requests, replies, strict=True)
            for item in sorted(items, key=lambda item: item["status"] != "INACTIVE")
        }

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        names = defaultdict(set)
        for query in queries:
            names[query.key["cluster"]].add(query.key["name"])
        items = self._describe(names)

        def matches(query: Query) -> list[Live]:
            item = items.get((query.key["cluster"], query.key["name"]))
            if item and (item["status"] != "INACTIVE" or (query.id and self._has_tasks(item))):
                return [self._parse(item)]
            return []

        return list(map(matches, queries))

    def _has_tasks(self, item: Reply) -> bool:
        """A service is INACTIVE once its tasks begin to stop, while their interfaces still hold subnets and groups."""
        cluster, family = item["clusterArn"], last_part(item.get("taskDefinition", "")).partition(":")[0]
        arns = self.api.items("ListTasks", "taskArns", cluster=cluster, family=family or None, desiredStatus="STOPPED")
        return any(
            task.get("group") == f"service:{item['serviceName']}" and task["lastStatus"] not in ("STOPPED", "DELETED")
            for batch in batches(arns, _MOST_TASKS)
            for task in describe(self.api, "DescribeTasks", "tasks", cluster=cluster, tasks=batch)
        )

    def _parse(self, item: Reply) -> Live:
        arn, tagged = item["serviceArn"], tags_in(item)
        properties = service_settings.parse(item) | {"cluster": item["clusterArn"]}
        live = self.live(
            arn, tagged, properties, {"arn": arn}, State.READY if item["status"] == "ACTIVE" else State.GOING
        )
        targets.note_service(self.connection.runtime, live, deployments.most_tasks(item))
        if _DEPLOYING not in tagged and arn not in self._awaited:
            return live
        state = State.UNSETTLED if live.state is State.READY else live.state
        return replace(
            live, unfinished=frozenset({"task_definition"}), state=state, progress=deployments.progress(item)
        )

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> Preview | None:
        """Refuse a replace that would stop running tasks before there are others."""
        if live is None:
            return None
        wanted, current = desired.properties, live.properties
        forcing = [name for name in wanted if self.properties[name].immutable and wanted[name] != current[name]]
        leaves_providers = "launch_type" in forcing and current["launch_type"] is None
        if leaves_providers and [wanted["launch_type"]] == list(service_settings.implied_launch_types(current)):
            forcing.remove("launch_type")
        if forcing and self._item(desired.key).get("runningCount"):
            raise ProviderError(
                f"another `{forcing[0]}` needs a new service, and this one's tasks would stop before that has any.",
                "Give it a new name too, so that the new service is ready first. Or accept the gap, and first apply"
                " a commit that gives it `desired_count: 0`, or removes it.",
            )
        return Preview({name: wanted[name] for name in forcing}, forcing) if leaves_providers and forcing else None

    def _item(self, key: Values) -> Reply:
        item = self._describe({key["cluster"]: [key["name"]]}).get((key["cluster"], key["name"]))
        if item is None:
            raise Absent(f"ecs:DescribeServices does not list {key['name']}")
        return item

    def create(self, desired: Desired) -> Live:
        wanted = dict(desired.properties)
        if wanted.get("scheduling_strategy") != "DAEMON":
            wanted.setdefault("desired_count", 1)
        pairs = to_pairs(tags.at_creation(desired) | ({_DEPLOYING: "true"} if wanted.get(_WAIT, True) else {}))
        request = service_settings.render(wanted, {}) | {"serviceName": desired.key["name"], "tags": pairs}
        taken = ["InvalidParameterException:not idempotent"]
        return self._parse(self._write("CreateService", desired, taken=taken, **request) | {"tags": pairs})

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        item = self._item(desired.key)
        waits = desired.properties.get(_WAIT, not emulator.runs_no_tasks(self.api, item))
        if live.id not in self._awaited or self._awaited[live.id][0] != desired.properties:
            if waits and not live.unfinished:
                self.add_tags(live, {_DEPLOYING: "true"})
            item = self._deploy(live, desired, changes, item)
            self._awaited[live.id] = desired.properties, deployments.primary(item)
        try:
            if waits:
                deployments.require_steady(item, self._awaited[live.id][1])
        except ProviderError:
            del self._awaited[live.id]
            raise
        if waits or live.unfinished:
            self.remove_tags(live, [_DEPLOYING])
        del self._awaited[live.id]

    def _deploy(self, live: Live, desired: Desired, changes: Values, item: Reply) -> Reply:
        before, after = self.canonical({name: live.properties[name] for name in changes}), self.canonical(changes)
        request = service_settings.render(
            {name: changes[name] for name in changes if before[name] != after[name]}, item
        )
        if changes.keys() & {_STRATEGY, "launch_type"} or (
            live.unfinished and deployments.has_failed(deployments.primary(item))
        ):
            request["forceNewDeployment"] = True
        if request:
            item = self._write("UpdateService", desired, service=desired.key["name"], **request)
        if "launch_type" in changes and item.get("launchType") not in (None, changes["launch_type"]):
            raise ProviderError(
                f"ECS took the service back to its earlier launch type, {item['launchType']}",
                f"{changes['launch_type']} needs a new service: give it a new name.",
            )
        return item

    def _write(self, operation: str, desired: Desired, **request: Any) -> Reply:
        try:
            return dict(self.api.write(operation, cluster=desired.key["cluster"], **request)["service"])
        except NotYet as refusal:
            if _UNATTACHED in str(refusal):
                refusal.remedy = "Forward to the target group from a listener or rule, and name that in `depends_on`."
            raise

    contents = holds_nothing  # ECS may replace any of its tasks at any time

    def remove(self, live: Live, force: bool) -> None:
        # ECS's `force` only spares scaling to zero first, which an autoscaler would undo.
        self.api.write("DeleteService", cluster=live.properties["cluster"], service=live.id, force=True)

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        return scaled.service(key.get("cluster"), key.get("name"))

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if "launch_type" in properties and properties.get(_STRATEGY):
            yield "launch_type", f"give `launch_type` or `{_STRATEGY}`, not both"
        if properties.get("scheduling_strategy") == "DAEMON" and "desired_count" in properties:
            yield "desired_count", "a DAEMON service takes no `desired_count`"
        most = properties.get("deployment_maximum_percent")
        if most == 100 and properties.get("availability_zone_rebalancing") == "ENABLED":
            yield "availability_zone_rebalancing", "it needs a `deployment_maximum_percent` above 100"
        if properties.get("launch_type") == "FARGATE" and "network_configuration" not in properties:
            yield "launch_type", "FARGATE needs `network_configuration`"
