"""A target group's targets: how they are doing, and how many of them are the tasks of a service."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from enum import Enum, auto
from weakref import WeakKeyDictionary

from gitstate.sdk import Live, Runtime
from gitstate_aws.client import Client, Reply

_LEAVING = ("Target.NotRegistered", "Target.DeregistrationInProgress")

# For each run, by group and owner: the most targets that each service was seen to have. A target doesn't say who
# registered it, and the check just before a group's delete comes after its service has gone.
_tasks: WeakKeyDictionary[Runtime, dict[tuple[str, str | None], dict[str, int]]] = WeakKeyDictionary()


class Health(Enum):
    """That of a group's best target."""

    SERVING = auto()
    UNTRIED = auto()  # its first checks are under way, or wait for a balancer
    FAILING = auto()
    EMPTY = auto()


def registered(api: Client, group: str) -> list[Reply]:
    return staying(api.read("DescribeTargetHealth", TargetGroupArn=group))


def staying(reply: Reply) -> list[Reply]:
    found = reply.get("TargetHealthDescriptions", ())
    return [each for each in found if each.get("TargetHealth", {}).get("Reason") not in _LEAVING]


def id_of(group: str, target: Reply) -> str:
    return f"{group},{target['Id']},{target.get('Port', '')}"


def health(api: Client, group: str) -> Health:
    reports = [each.get("TargetHealth", {}) for each in registered(api, group)]
    if any(each.get("State") == "healthy" or each.get("Reason") == "Target.HealthCheckDisabled" for each in reports):
        return Health.SERVING
    if any(each.get("State") == "initial" or each.get("Reason") == "Target.NotInUse" for each in reports):
        return Health.UNTRIED
    return Health.FAILING if reports else Health.EMPTY


def note_service(runtime: Runtime, service: Live, tasks: int) -> None:
    joins: Mapping[str, int] = Counter(each.get("target_group_arn") for each in service.properties["load_balancer"])
    for group, ports in joins.items():
        seen = _tasks.setdefault(runtime, {}).setdefault((group, service.owner), {})
        seen[service.id] = max(seen.get(service.id, 0), tasks * ports)


def of_own_services(runtime: Runtime, group: Live) -> int:
    """How many targets are accounted for by the services that this run has read, and that have the group's owner."""
    return sum(_tasks.get(runtime, {}).get((group.id, group.owner), {}).values())
