"""ECR and ECS. moto runs no tasks, so deployments and draining are played here, one stage for each read.

A deployment of an image tagged `broken` fails, and one of an image tagged `stuck` never ends.
"""

from datetime import UTC, datetime

from botocore.exceptions import ClientError

from tests.support.aws.conduct import Answer, Refused, edit, lister, rule, stand_in
from tests.support.aws.inventory import every, tags_of
from tests.support.aws.services.balancing import attached

_DROPPED_AT_CREATION = (
    "availabilityZoneRebalancing",
    "capacityProviderStrategy",
    "deploymentConfiguration",
    "enableECSManagedTags",
    "enableExecuteCommand",
    "healthCheckGracePeriodSeconds",
)
_DEPLOYED = {"taskDefinition", "networkConfiguration", "loadBalancers", "platformVersion", "forceNewDeployment"}


def _tags(item):
    return {pair["key"]: pair["value"] for pair in item.get("tags", ())}


def _name(arn):
    return arn.rpartition("/")[2]


def _active(ecs, family=None):
    return ecs.list_task_definitions(status="ACTIVE", **{"familyPrefix": family} if family else {})[
        "taskDefinitionArns"
    ]


def _family(arn):
    return _name(arn).partition(":")[0]


def _services(ecs, cluster):
    arns = ecs.list_services(cluster=cluster)["serviceArns"]
    found = ecs.describe_services(cluster=cluster, services=arns, include=["TAGS"])["services"] if arns else []
    return [service for service in found if service["status"] != "INACTIVE"]


def _played(view, cluster=None, service=None):
    """What moto doesn't know of one service, or of all."""
    services = view.memory.setdefault("services", {})
    return services.get((_name(cluster), _name(service))) if service else services


@lister("ecr")
def repositories(client):
    ecr = client("ecr")
    for item in every(ecr, "describe_repositories", "repositories"):
        pairs = ecr.list_tags_for_resource(resourceArn=item["repositoryArn"])["tags"]
        yield "aws.ecr_repository", item["repositoryName"], tags_of(pairs)


@lister("ecs")
def clusters_families_and_services(client):
    ecs = client("ecs")
    for cluster in ecs.describe_clusters(clusters=ecs.list_clusters()["clusterArns"], include=["TAGS"])["clusters"]:
        if cluster["status"] != "INACTIVE":
            yield "aws.ecs_cluster", cluster["clusterName"], _tags(cluster)
        for service in _services(ecs, cluster["clusterName"]):
            yield "aws.ecs_service", service["serviceName"], _tags(service)
    for family, arn in {_family(arn): arn for arn in _active(ecs)}.items():
        yield (
            "aws.ecs_task_definition",
            family,
            _tags(ecs.describe_task_definition(taskDefinition=arn, include=["TAGS"])),
        )


@stand_in("ecs:CreateCluster")
def an_existing_cluster_is_returned_whoever_made_it(params, view):
    found = view.client("ecs").describe_clusters(clusters=[params["clusterName"]])["clusters"]
    return {"cluster": found[0]} if found and found[0]["status"] == "ACTIVE" else None


@rule("ecs:DeleteCluster")
def cluster_must_be_empty(params, view):
    if _services(view.client("ecs"), params["cluster"]):
        raise Refused("ClusterContainsServicesException", "The Cluster cannot be deleted while Services are active.")
    if any(cluster == _name(params["cluster"]) for cluster, _ in _played(view)):
        raise Refused("ClusterContainsTasksException", "The Cluster cannot be deleted while Tasks are active.")


@rule("ec2:DeleteSubnet", "ec2:DeleteSecurityGroup")
def tasks_hold_their_network(params, view):
    id = params.get("SubnetId") or params.get("GroupId")
    if any(id in str(played["network"]) for played in _played(view).values()):
        raise Refused("DependencyViolation", f"{id} has a task's network interface")


@stand_in("ecs:DescribeTaskDefinition")
def a_family_means_its_latest_active_revision(params, view):
    if ":" in params["taskDefinition"]:
        return None
    ecs = view.client("ecs")
    for arn in _active(ecs, params["taskDefinition"])[-1:]:
        return ecs.describe_task_definition(**params | {"taskDefinition": arn})
    raise Answer("ClientException", "Unable to describe task definition.")


@stand_in("ecs:ListTaskDefinitionFamilies")
def families_have_an_active_revision(params, view):
    return {"families": sorted(set(map(_family, _active(view.client("ecs")))))}


@rule("ecs:RegisterTaskDefinition")
def host_port_repeats_the_containers(params, view):
    ports = [port for each in params["containerDefinitions"] for port in each.get("portMappings", ())]
    if params.get("networkMode") == "awsvpc" and any(
        p.get("hostPort", 0) not in (0, p["containerPort"]) for p in ports
    ):
        raise Refused("ClientException", "When networkMode=awsvpc, the host ports and container ports must match.")


@edit("ecs:DescribeTaskDefinition", "ecs:RegisterTaskDefinition")
def defaults_are_filled_in(params, reply, view):
    definition = reply["taskDefinition"]
    for volume in definition.get("volumes", ()):
        if volume.keys() == {"name"}:
            volume["host"] = {}
    for container in definition["containerDefinitions"]:
        container["environment"].reverse()
        container.setdefault("systemControls", [])
        for port in container["portMappings"]:
            port.setdefault("protocol", "tcp")
            port.setdefault("hostPort", 0 if definition["networkMode"] == "bridge" else port["containerPort"])
        if "healthCheck" in container:
            container["healthCheck"] = {"interval": 30, "timeout": 5, "retries": 3} | container["healthCheck"]
        if "firelensConfiguration" in container:
            container.setdefault("user", "0")


@rule("ecs:DescribeServices")
def services_come_ten_at_a_time(params, view):
    if len(params["services"]) > 10:
        raise Refused("InvalidParameterException", "services can have at most 10 items.")


@rule("ecs:CreateService", "ecs:UpdateService")
def service_needs_an_active_revision_and_attached_groups(params, view):
    if "taskDefinition" in params and _name(params["taskDefinition"]) not in map(_name, _active(view.client("ecs"))):
        raise Refused("ClientException", "TaskDefinition is inactive")
    for group in (each["targetGroupArn"] for each in params.get("loadBalancers", ())):
        if group not in attached(view):
            message = f"The target group with targetGroupArn {group} does not have an associated load balancer."
            raise Refused("InvalidParameterException", message)
    if "service" in params and "capacityProviderStrategy" in params and not params.get("forceNewDeployment"):
        raise Refused("InvalidParameterException", "To change a strategy, you must force a new deployment.")


@rule("ecs:CreateService")
def service_name_must_be_free(params, view):
    played = _played(view, params["cluster"], params["serviceName"])
    if played and played["ending"] == ["DRAINING", "STOPPING"]:
        raise Refused("InvalidParameterException", "Unable to Start a service that is still Draining.")
    try:
        taken = params["serviceName"] in (s["serviceName"] for s in _services(view.client("ecs"), params["cluster"]))
    except ClientError:
        return
    if taken:
        raise Answer("InvalidParameterException", "Creation of service was not idempotent.")


@edit("ecs:CreateService")
def service_starts(params, reply, view):
    it = {"cluster": params["cluster"], "service": params["serviceName"]}
    if rest := {name: params[name] for name in _DROPPED_AT_CREATION if name in params}:
        reply["service"] = view.client("ecs").update_service(**it, **rest)["service"]
    played = {"deployments": [], "ending": None, "launched": "launchType" in params}
    _played(view)[_name(it["cluster"]), it["service"]] = played
    _deploy(played, reply["service"], view)


@edit("ecs:UpdateService")
def service_deploys(params, reply, view):
    played = _played(view, params["cluster"], params["service"])
    if played and "capacityProviderStrategy" in params:
        played["launched"] = not params["capacityProviderStrategy"]
    if played and params.keys() & _DEPLOYED:
        _deploy(played, reply["service"], view)
    elif played:
        _show(played, reply["service"])


def _deploy(played, service, view):
    definition = view.client("ecs").describe_task_definition(taskDefinition=service["taskDefinition"])["taskDefinition"]
    tag = definition["containerDefinitions"][0]["image"].rpartition(":")[2]
    now = datetime.now(UTC)
    new = {"id": f"ecs-svc/{now.timestamp()}", "createdAt": now, "taskDefinition": definition["taskDefinitionArn"]}
    played["deployments"].insert(0, new | {"rolloutState": "IN_PROGRESS", "updatedAt": now})
    played |= {"network": service.get("networkConfiguration"), "tag": tag, "reads": 4}
    _show(played, service)


def _show(played, service):
    service["deployments"] = [
        each | {"status": "ACTIVE" if n else "PRIMARY", "runningCount": 0}
        for n, each in enumerate(played["deployments"])
    ]
    if played["deployments"][0]["rolloutState"] == "COMPLETED":
        service["runningCount"] = service["deployments"][0]["runningCount"] = service["desiredCount"]
        service["pendingCount"] = 0
    service["events"] = [{"createdAt": datetime.now(UTC), "message": f"(service) is starting {played['tag']}."}]
    if not played["launched"]:
        service.pop("launchType", None)


@edit("ecs:DescribeServices")
def services_move_on(params, reply, view):
    for service in reply["services"]:
        if played := _played(view, service["clusterArn"], service["serviceName"]):
            if played["ending"] == ["DRAINING", "STOPPING"]:
                service["status"] = played["ending"].pop(0)
            played["reads"] -= 1
            if played["reads"] == 0 and played["tag"] != "stuck":
                _conclude(played, service, view)
            _show(played, service)


def _conclude(played, service, view):
    new, *old = played["deployments"]
    breaker = service.get("deploymentConfiguration", {}).get("deploymentCircuitBreaker", {})
    if played["tag"] != "broken":
        played["deployments"] = [new | {"rolloutState": "COMPLETED"}]
    elif old and breaker.get("rollback"):
        played["deployments"] = [old[-1] | {"updatedAt": datetime.now(UTC), "rolloutStateReason": "Rolling back."}]
        service["taskDefinition"] = old[-1]["taskDefinition"]
        it = {"cluster": service["clusterArn"], "service": service["serviceName"]}
        view.client("ecs").update_service(**it, taskDefinition=service["taskDefinition"])
    else:
        new |= {"rolloutState": "FAILED", "rolloutStateReason": "Circuit breaker: tasks failed to start."}


@edit("ecs:DeleteService")
def service_drains(params, reply, view):
    if played := _played(view, params["cluster"], params["service"]):
        played["ending"] = ["DRAINING", "STOPPING"]


@stand_in("ecs:ListTasks")
def stopping_tasks_are_listed(params, view):
    here = [name for (cluster, name), p in _played(view).items() if cluster == _name(params["cluster"]) and p["ending"]]
    return {"taskArns": [f"task/{name}" for name in here]}


@stand_in("ecs:DescribeTasks")
def tasks_stop_after_one_look(params, view):
    tasks = []
    for name in map(_name, params["tasks"]):
        tasks.append({"group": f"service:{name}", "lastStatus": "DEPROVISIONING"})
        if (_played(view, params["cluster"], name) or {}).get("ending") == ["STOPPING"]:
            del _played(view)[_name(params["cluster"]), name]
    return {"tasks": tasks}
