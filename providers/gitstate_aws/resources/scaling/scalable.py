"""What names a scalable target, in its own key and in those of its policies."""

from __future__ import annotations

from gitstate.sdk import Values
from gitstate_aws.declared import keyed
from gitstate_aws.resource import Problems

KEY = {
    "service_namespace": keyed("ServiceNamespace", "The service, such as `ecs`."),
    "resource_id": keyed("ResourceId", "What is scaled, such as `service/CLUSTER/NAME` or `table/NAME`."),
    "scalable_dimension": keyed("ScalableDimension", "The amount that moves."),
}
ID = "{service_namespace}/{resource_id}/{scalable_dimension}"
NOT_IN_REGION = ("ValidationException:namespace",)


def link(key: Values) -> list[str]:
    """What orders a target before its policies, where config writes their keys out."""
    parts = [key.get(name) for name in KEY]
    return [f"scalable target {parts}"] if all(isinstance(part, str) for part in parts) else []


def conflicts(key: Values) -> Problems:
    service, dimension = key.get("service_namespace"), key.get("scalable_dimension")
    if isinstance(service, str) and isinstance(dimension, str) and not dimension.startswith(f"{service}:"):
        yield "scalable_dimension", f"it is not one of `{service}`"
