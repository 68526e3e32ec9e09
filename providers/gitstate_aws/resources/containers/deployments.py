"""How far an ECS service's deployment has come."""

from __future__ import annotations

from gitstate.sdk import ProviderError, Unfinished
from gitstate_aws.client import Reply


def primary(service: Reply) -> Reply:
    """The deployment that the service is heading for. Empty where another controller deploys."""
    return next((each for each in service.get("deployments", ()) if each["status"] == "PRIMARY"), {})


def has_failed(deployment: Reply) -> bool:
    return deployment.get("rolloutState") == "FAILED"


def most_tasks(service: Reply) -> int:
    return int(max(service.get("runningCount", 0) + service.get("pendingCount", 0), service.get("desiredCount", 0)))


def progress(service: Reply) -> str:
    return f"{(primary(service) or service).get('runningCount', 0)} of {service.get('desiredCount', 0)} tasks running"


def require_steady(service: Reply, started: Reply) -> None:
    """Raise unless the deployment `started` runs alone and in full."""
    current, deployments = primary(service), service.get("deployments", ())
    ours: Reply = next((each for each in deployments if each["id"] == started.get("id")), {})
    events = [each for each in service.get("events", ()) if started and each["createdAt"] >= started["createdAt"]]
    news = f" ECS last said: {events[0]['message']}" if events else ""
    is_current = not started or current.get("id") == started["id"]
    # A lagging read and a rollback both show an earlier deployment in the lead, but a rollback has touched it since.
    if not (is_current or ours) and (not current or current["updatedAt"] < started["createdAt"]):
        raise Unfinished("the deployment to start")
    if has_failed(ours) or not is_current:
        why = (ours if has_failed(ours) else current).get("rolloutStateReason", "")
        outcome = "failed" if is_current else f"gave way to one of {current['taskDefinition']}"
        raise ProviderError(
            f"the deployment of {started['taskDefinition']} {outcome}. {why}{news}",
            "Read the service's events and its stopped tasks. The next run deploys again.",
        )
    running, wanted = (current or service).get("runningCount", 0), service["desiredCount"]
    if running != wanted or len(deployments) > 1 or current.get("rolloutState") == "IN_PROGRESS":
        raise Unfinished(f"the deployment, with {progress(service)}.{news}")
