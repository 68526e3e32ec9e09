"""What is in a cluster, a namespace or a custom kind, beyond what the cluster makes by itself."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gitstate.sdk import ProviderError, Values
from gitstate_kubernetes.catalog import Served
from gitstate_kubernetes.connection import Cluster
from gitstate_kubernetes.managed_fields import managers
from gitstate_kubernetes.names import at, each_at, key_of
from gitstate_kubernetes.refusals import Refusal
from gitstate_kubernetes.shapes import owner_of

_CLAIMS = Served("v1", "PersistentVolumeClaim", "persistentvolumeclaims", True, frozenset())
_STATEFUL_SETS = Served("apps/v1", "StatefulSet", "statefulsets", True, frozenset())
_EVENTS = ("event", "event.events.k8s.io")
_TRANSIENT = ("endpoints", "lease.coordination.k8s.io")
_IN_EVERY_NAMESPACE = {("serviceaccount", "default"), ("configmap", "kube-root-ca.crt")}
_SYSTEM_KINDS = ("node", "csinode.storage.k8s.io", "volumeattachment.storage.k8s.io")
_SYSTEM_NAMESPACES = ("kube-system", "kube-public", "kube-node-lease")
_SYSTEM_MANAGERS = {"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet"}
_SYSTEM_NOTES = {
    *("kubernetes.io/bootstrapping", "kube-aggregator.kubernetes.io/automanaged", "apf.kubernetes.io/autoupdate-spec"),
    *("pv.kubernetes.io/provisioned-by", "addonmanager.kubernetes.io/mode"),
}
_OTHER_TOOLS = {
    "meta.helm.sh/release-name": "Helm",
    "argocd.argoproj.io/tracking-id": "Argo CD",
    "argocd.argoproj.io/instance": "Argo CD",
    "kustomize.toolkit.fluxcd.io/name": "Flux",
    "kapp.k14s.io/app": "kapp",
}


def scanned(cluster: Cluster) -> Iterator[Values]:
    """The key of each object that a person or a tool made."""
    for served, document in _listed(cluster, cluster.catalog.everything(), None):
        if owner_of(document) or not _is_automatic(served.name, document):
            yield key_of(document)


def other_tool(document: Values) -> str | None:
    labels = at(document, "metadata.labels", {})
    if labels.get("owner") == "helm":  # its record of a release
        return "Helm"
    notes = {**labels, **at(document, "metadata.annotations", {})}
    return next((tool for name, tool in _OTHER_TOOLS.items() if name in notes), None)


def in_namespace(cluster: Cluster, namespace: str) -> dict[str, Values]:
    """What would be lost with it, by id. An object stands for those that it owns, except for volume claims."""
    kinds = [served for served in cluster.catalog.everything() if served.namespaced]
    local = {served.kind for served in kinds}
    return {
        served.id(key_of(document)): document
        for served, document in _listed(cluster, kinds, namespace)
        if owner_of(document) or not _is_furniture(served.name, document)
        if served.name == "persistentvolumeclaim"
        or local.isdisjoint(each_at(document, "metadata.ownerReferences.kind"))
    }


def of_definition(cluster: Cluster, definition: Values) -> list[str]:
    """The ids of a custom kind's objects."""
    spec = definition["spec"]
    versions = [version["name"] for version in spec["versions"] if version["served"]]
    if not any(each_at(definition, "status.acceptedNames.kind")):
        return []
    if not versions:
        raise ProviderError("it serves no version, so its objects can't be listed", "Serve one, or use `force`.")
    names, namespaced = definition["status"]["acceptedNames"], spec["scope"] == "Namespaced"
    served = Served(f"{spec['group']}/{versions[0]}", names["kind"], names["plural"], namespaced, frozenset())
    return [served.id(key_of(document)) for document in _documents(cluster, served, None)]


def stateful_of(cluster: Cluster, owner: Values, only_claims: bool) -> list[str]:
    """The ids of the claims and StatefulSets that would be collected after it, as with an operator's database."""
    namespace, owners = owner["metadata"].get("namespace"), {owner["metadata"].get("uid")}

    def owned(served: Served) -> list[Values]:
        documents = _documents(cluster, served, namespace)
        return [each for each in documents if not owners.isdisjoint(each_at(each, "metadata.ownerReferences.uid"))]

    sets = owned(_STATEFUL_SETS)
    owners.update(each["metadata"]["uid"] for each in sets)
    claims = [_CLAIMS.id(key_of(claim)) for claim in owned(_CLAIMS)]
    return claims if only_claims else [*claims, *(_STATEFUL_SETS.id(key_of(each)) for each in sets)]


def _listed(cluster: Cluster, kinds: Sequence[Served], namespace: str | None) -> list[tuple[Served, Values]]:
    def of_kind(served: Served) -> list[tuple[Served, Values]]:
        try:
            return [(served, document) for document in _documents(cluster, served, namespace)]
        except Refusal as refusal:
            if refusal.status == 404:  # its definition has just been deleted, perhaps by this run
                return []
            raise

    lists = cluster.api.runtime.map(of_kind, [served for served in kinds if served.name not in _EVENTS])
    return [pair for pairs in lists for pair in pairs]


def _documents(cluster: Cluster, served: Served, namespace: str | None) -> Iterator[Values]:
    """Only their metadata, and none that is being deleted."""
    for item in cluster.api.items(served.plural, served.collection(namespace)):
        if not at(item, "metadata.deletionTimestamp"):
            yield {"apiVersion": served.api_version, "kind": served.kind, "metadata": item["metadata"]}


def _is_furniture(kind: str, document: Values) -> bool:
    return kind in _TRANSIENT or (kind, document["metadata"]["name"]) in _IN_EVERY_NAMESPACE


def _is_automatic(kind: str, document: Values) -> bool:
    metadata, writers = document["metadata"], managers(document)
    return bool(
        metadata.get("ownerReferences")
        or _is_furniture(kind, document)
        or kind in _SYSTEM_KINDS
        or (metadata["name"] if kind == "namespace" else metadata.get("namespace")) in _SYSTEM_NAMESPACES
        or (kind, metadata["name"]) == ("servicecidr.networking.k8s.io", "kubernetes")
        or not _SYSTEM_NOTES.isdisjoint({**metadata.get("labels", {}), **metadata.get("annotations", {})})
        or (writers and writers <= _SYSTEM_MANAGERS)
    )
