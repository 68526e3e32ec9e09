"""How kinds and objects are named, as far as that needs no server."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from gitstate.sdk import Values

MANAGER = "gitstate"
MARK = "gitstate/owner"  # an annotation, since a label's value can't hold a slash
CREATOR = "gitstate/created-by"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
DEFAULT_NAMESPACE = "default"

CRD = "customresourcedefinition.apiextensions.k8s.io"
WORKLOADS = ("deployment.apps", "statefulset.apps", "daemonset.apps", "replicaset.apps", "job.batch", "cronjob.batch")

# Each of the API server's own groups, and those of its kinds that have no namespace.
_BUILT_IN = {
    "": "namespace node persistentvolume",
    "admissionregistration.k8s.io": "mutatingwebhookconfiguration validatingwebhookconfiguration "
    "mutatingadmissionpolicy mutatingadmissionpolicybinding validatingadmissionpolicy validatingadmissionpolicybinding",
    "apiextensions.k8s.io": "customresourcedefinition",
    "apiregistration.k8s.io": "apiservice",
    "apps": "",
    "autoscaling": "",
    "batch": "",
    "certificates.k8s.io": "certificatesigningrequest clustertrustbundle",
    "coordination.k8s.io": "",
    "discovery.k8s.io": "",
    "events.k8s.io": "",
    "flowcontrol.apiserver.k8s.io": "flowschema prioritylevelconfiguration",
    "networking.k8s.io": "ingressclass ipaddress servicecidr",
    "node.k8s.io": "runtimeclass",
    "policy": "",
    "rbac.authorization.k8s.io": "clusterrole clusterrolebinding",
    "resource.k8s.io": "deviceclass resourceslice",
    "scheduling.k8s.io": "priorityclass",
    "storage.k8s.io": "csidriver csinode storageclass volumeattachment volumeattributesclass",
}


def group_of(api_version: str) -> str:
    return api_version.rpartition("/")[0]


def kind_of(key: Values) -> str:
    """As kubectl prints it, such as `deployment.apps`. Empty while the key is unknown."""
    api_version, kind = key.get("api_version"), key.get("kind")
    if not (isinstance(api_version, str) and isinstance(kind, str)):
        return ""
    return f"{kind.lower()}.{group_of(api_version)}".rstrip(".")


def is_custom(kind: str) -> bool:
    return kind.partition(".")[2] not in _BUILT_IN


def is_global(kind: str) -> bool:
    """Whether it is known to have no namespace. Of a custom kind, only its definition tells."""
    name, _, group = kind.partition(".")
    return name in _BUILT_IN.get(group, "").split()


def path_of(kind: str, namespace: str | None, name: str) -> str:
    """An object's id, and a manifest's address."""
    return "/".join(quote(part, safe=":@") for part in (kind, namespace, name) if part)


def key_of(document: Values) -> dict[str, Any]:
    metadata = document["metadata"]
    place = {"namespace": metadata["namespace"]} if metadata.get("namespace") else {}
    return {"api_version": document["apiVersion"], "kind": document["kind"], **place, "name": metadata["name"]}


def defined_kind(definition: Values) -> str:
    """The kind that a custom resource definition is for."""
    return f"{str(at(definition, 'spec.names.kind')).lower()}.{at(definition, 'spec.group')}"


def each_at(value: Any, path: str) -> Iterator[Any]:
    """The values at a dotted path, through any lists. Data of another shape has none."""
    name, _, rest = path.partition(".")
    if isinstance(value, list):
        for item in value:
            yield from each_at(item, path)
    elif not path and value is not None:
        yield value
    elif isinstance(value, dict):
        yield from each_at(value.get(name), rest)


def at(value: Any, path: str, default: Any = None) -> Any:
    return next(each_at(value, path), default)
