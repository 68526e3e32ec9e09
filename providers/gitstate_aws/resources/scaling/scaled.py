"""The links that order a service or a table before its scalable targets, where `resource_id` is plain text."""

from __future__ import annotations

from typing import Any

from gitstate.sdk import Links

_ANY_CLUSTER = "*"  # config usually has the cluster as a reference, which only a run can resolve


def service(cluster: Any, name: Any) -> Links:
    place = cluster.rpartition("/")[2] if isinstance(cluster, str) else _ANY_CLUSTER
    return Links([f"scaled service/{place}/{name}"] if isinstance(name, str) else [])


def table(name: Any) -> Links:
    return Links([f"scaled table/{name}"] if isinstance(name, str) else [])


def meant_by(resource_id: Any) -> list[str]:
    match resource_id.split("/") if isinstance(resource_id, str) else []:
        case ["service", cluster, name]:
            return [*service(cluster, name).provides, *service(_ANY_CLUSTER, name).provides]
        case ["table", name, *_]:  # or one of its indexes
            return [*table(name).provides]
    return []
