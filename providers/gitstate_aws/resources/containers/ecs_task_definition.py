from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from gitstate.sdk import (
    UNKNOWN,
    Desired,
    Field,
    Live,
    Output,
    Permissions,
    ProviderError,
    Query,
    Unfinished,
    Values,
    holds_nothing,
)
from gitstate_aws import tags
from gitstate_aws.casing import camel, from_api, to_camel
from gitstate_aws.client import Reply
from gitstate_aws.fields import allow, list_of, matching, number, one_of, present, record, text, unordered
from gitstate_aws.resource import NamedResource, Problems
from gitstate_aws.resources.containers import container_definitions, task_volumes
from gitstate_aws.resources.containers.ecs import NAME, EcsResource, tags_in, to_pairs
from gitstate_aws.tags import Tags

_DEREGISTERED_AT_ONCE = 20  # between two reports of progress


def _in_units(large: str, value: str) -> str:
    """ECS turns `1 vCPU` and `1 GB` into `1024`."""
    amount, unit, _ = value.lower().partition(large)
    return str(round(float(amount) * (1024 if unit else 1)))


def _size(doc: str, large: str) -> Field:
    units = f"({large}|{large.lower()}|{large.upper()})"
    schema = matching(rf"^(\d{{1,9}}|\d{{0,4}}\.?\d{{1,4}} ?{units})$")
    return Field(schema, doc, default=None, normalize=partial(_in_units, large.lower()))


_PLAIN = {
    "cpu": _size("CPU units for the whole task: `1024` or `1 vCPU`.", "vCPU"),
    "memory": _size("MiB for the whole task: `2048` or `2 GB`.", "GB"),
    "network_mode": Field(one_of("bridge", "host", "awsvpc", "none"), "Fargate needs `awsvpc`.", default="bridge"),
    "requires_compatibilities": Field(
        list_of(one_of("EC2", "FARGATE", "EXTERNAL", "MANAGED_INSTANCES")),
        "The launch types that ECS checks it against.",
        default=[],
        normalize=unordered,
    ),
    "execution_role_arn": text("The role with which ECS pulls images, reads secrets and logs.", "^arn:", default=None),
    "task_role_arn": text("The role of the containers themselves.", "^arn:", default=None),
    "runtime_platform": Field(
        record(cpu_architecture=one_of("X86_64", "ARM64"), operating_system_family=matching("^[A-Z0-9_]+$")),
        "What the images are built for.",
        default=None,
        normalize=lambda platform: platform or None,
    ),
}
_CONTENT = {
    "container_definitions": container_definitions.FIELD,
    **_PLAIN,
    "ephemeral_storage": Field(
        record("size_in_gib", size_in_gib=number(21, 200)), "Fargate: more than the 20 GiB of disk.", default=None
    ),
    "volume": task_volumes.FIELD,
}

_PLAIN_IN_CONTAINER = """
    name image hostname user workingDirectory versionConsistency links dnsServers dnsSearchDomains dockerSecurityOptions
    repositoryCredentials restartPolicy linuxParameters environmentFiles volumesFrom dependsOn extraHosts ulimits
    systemControls resourceRequirements portMappings secrets mountPoints firelensConfiguration.type
    logConfiguration.logDriver logConfiguration.secretOptions logConfiguration.options.awslogs-*
    logConfiguration.options.mode logConfiguration.options.max-buffer-size
"""


class TaskDefinition(EcsResource, NamedResource):
    name = "aws.ecs_task_definition"
    doc = "A family of task definitions, as its latest active revision. Its `id` is its ARN without the revision."
    example = """\
web_task:
  type: aws.ecs_task_definition
  key: {family: shop-web}
  properties:
    requires_compatibilities: [FARGATE]
    network_mode: awsvpc
    cpu: 256
    memory: 512
    container_definitions:
      - name: web
        image: public.ecr.aws/nginx/nginx:1.27
        portMappings: [{containerPort: 80}]
"""
    notes = """\
An update registers a revision, and a service that refers to `arn` follows in the same run, or in the next if this one
is cut short. Settings that config doesn't declare are carried over. A change of tags alone registers nothing.

Earlier revisions stay active, so that a deployment can roll back. A delete deregisters the revisions that have our
mark, and no others. Adopting or releasing the family covers every active revision with the same mark as the latest, or
with none if that has none.

The latest revision says whose the family is: if another tool registers one without the mark, that is a conflict. To
deploy from CI, put a parameter in `image` and pass `--set`. A run without it keeps the latest revision's image, even
one that a service has rolled back.

The defaults that ECS fills into containers, and the order of containers, variables and secrets, make no difference.
Besides secrets, a plan hides each text in the latest revision's `environment`, `command` or `logConfiguration` that no
commit declared, a parameter's earlier value included. ECS shows those to anyone who
may read the revision, so give a container its passwords through `secrets`.
"""
    key = {"family": text("The name that the revisions share.", NAME, required=True)}
    properties = {**_CONTENT, "tags": tags.PROPERTY}
    outputs = {
        "arn": Output("The latest revision's ARN.", identifies=True, changes_with=tuple(_CONTENT)),
        "revision": Output("Its number.", changes_with=tuple(_CONTENT)),
        "arn_without_revision": Output("The family's ARN.", from_key=True),
    }
    permissions = allow(
        "ecs",
        read="DescribeTaskDefinition ListTagsForResource",
        write="RegisterTaskDefinition DeregisterTaskDefinition ListTaskDefinitions TagResource UntagResource",
        scan="ListTaskDefinitionFamilies",
        also=Permissions(write=("iam:PassRole",)),
    )
    create_overwrites = True
    plain = "cpu memory execution_role_arn task_role_arn runtime_platform volume " + " ".join(
        f"container_definitions.{member}" for member in _PLAIN_IN_CONTAINER.split()
    )

    absent = ("ClientException:Unable to describe task definition",)
    passing = {"ClientException:Too many concurrent attempts": 2, "ClientException:Role is not valid": 1}

    def predict(self, key: Values) -> Values:
        arn = self.connection.arn("ecs", f"task-definition/{key['family']}")
        return {"id": arn, "arn_without_revision": arn}

    def scan(self) -> Iterable[Query]:
        families = self.api.items("ListTaskDefinitionFamilies", "families", status="ACTIVE")
        return [Query({"family": family}) for family in families]

    def read(self, query: Query) -> Live | None:
        return self._revision(query.key["family"])

    def _revision(self, name: str) -> Live | None:
        reply = self.api.get("DescribeTaskDefinition", taskDefinition=name, include=["TAGS"])
        active = reply and reply["taskDefinition"]["status"] == "ACTIVE"
        return self._parse(reply["taskDefinition"], tags_in(reply)) if active else None

    def _parse(self, item: Reply, tagged: Tags) -> Live:
        described, disk = from_api(item), item.get("ephemeralStorage")
        properties = self.defaults(*_PLAIN) | {name: described[name] for name in _PLAIN if described.get(name)}
        properties |= {
            "container_definitions": container_definitions.parse(
                item.get("containerDefinitions", ()), properties["network_mode"]
            ),
            "ephemeral_storage": disk and {"size_in_gib": disk["sizeInGiB"]},
            "volume": task_volumes.parse(item.get("volumes", ())),
        }
        outputs = {**self.predict(item), "arn": item["taskDefinitionArn"], "revision": item.get("revision")}
        return self.live(outputs["id"], tagged, properties, outputs)

    def create(self, desired: Desired) -> Live:
        return self._register({"family": desired.key["family"]}, desired.properties, tags.at_creation(desired))

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        if changes.keys() == {"tags"}:
            super().update(live, desired, changes)
        else:
            self.change(live, desired, changes)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        item = self.api.read("DescribeTaskDefinition", taskDefinition=live.outputs["arn"])["taskDefinition"]
        tagged = tags.declared(changes.get("tags", live.properties["tags"])) | present(
            tags.remarked(live, desired.owner)
        )
        # As declared where they are, since the host ports that ECS filled in may not suit a new network mode.
        containers = desired.properties.get("container_definitions", live.properties["container_definitions"])
        current = self.api.accepted("RegisterTaskDefinition", item)
        made = self._register(current, {"container_definitions": containers, **changes}, tagged)
        # Or a lagging read would hand the old revision to the service.
        for _ in self.connection.runtime.attempts(self.connection.runtime.lag):
            if (latest := self._revision(item["family"])) and latest.outputs["revision"] >= made.outputs["revision"]:
                return
        raise ProviderError(f"{made.outputs['arn']} was registered, but reads don't show it", "Wait, then run again.")

    def _register(self, current: Values, properties: Values, tagged: Tags) -> Live:
        request = dict(current)
        for name, value in properties.items():
            if name in _PLAIN:
                request[camel(name)] = to_camel(_PLAIN[name].canonical(value))
        request["containerDefinitions"] = properties["container_definitions"]
        if "ephemeral_storage" in properties:
            disk = properties["ephemeral_storage"]
            request["ephemeralStorage"] = disk and {"sizeInGiB": disk["size_in_gib"]}
        if "volume" in properties:
            request["volumes"] = task_volumes.render(properties["volume"], current.get("volumes", ()))
        reply = self.api.write("RegisterTaskDefinition", tags=to_pairs(tagged), **present(request))
        return self._parse(reply["taskDefinition"], tagged)

    def _earlier(self, live: Live) -> Iterator[Live]:
        """The other active revisions with the same mark. Callers do the latest last, as it is how the rest is found."""
        family = live.id.rpartition("/")[2]
        for arn in self.api.items("ListTaskDefinitions", "taskDefinitionArns", familyPrefix=family, status="ACTIVE"):
            mine = arn.rpartition(":")[0] == live.id and arn != live.outputs["arn"]
            if mine and (revision := self._revision(arn)) and revision.owner == live.owner:
                yield revision

    def mark(self, live: Live, owner: str | None) -> None:
        for revision in [*self._earlier(live), live]:
            super().mark(revision, owner)

    contents = holds_nothing  # a delete leaves the revisions that others registered

    def remove(self, live: Live, force: bool) -> None:
        earlier = list(islice(self._earlier(live), _DEREGISTERED_AT_ONCE))
        more = len(earlier) == _DEREGISTERED_AT_ONCE
        for revision in earlier if more else [*earlier, live]:
            self.api.write("DeregisterTaskDefinition", taskDefinition=revision.outputs["arn"])
        if more:
            raise Unfinished(f"the revisions after {earlier[-1].outputs['revision']} to be deregistered")

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        needs, containers = properties.get("requires_compatibilities"), properties.get("container_definitions")
        if properties.get("network_mode") in ("awsvpc", "host") and container_definitions.remap_a_port(containers):
            yield "container_definitions", "in this `network_mode`, a `hostPort` must equal its `containerPort`"
        if isinstance(needs, list) and "FARGATE" in needs:
            if properties.get("network_mode") not in ("awsvpc", UNKNOWN):
                yield "requires_compatibilities", "FARGATE needs `network_mode: awsvpc`"
            if not properties.keys() >= {"cpu", "memory"}:
                yield "requires_compatibilities", "FARGATE needs `cpu` and `memory`"
