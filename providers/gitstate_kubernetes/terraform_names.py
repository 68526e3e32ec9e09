"""What config writes for the types of Terraform's providers for Kubernetes: all are `kubernetes.object`."""

from __future__ import annotations

import re

from gitstate.sdk import Values

_KINDS = {
    "v1": "ConfigMap Endpoints LimitRange Namespace PersistentVolume PersistentVolumeClaim Pod ReplicationController"
    " ResourceQuota Secret Service ServiceAccount",
    "admissionregistration.k8s.io/v1": "MutatingWebhookConfiguration ValidatingAdmissionPolicy"
    " ValidatingWebhookConfiguration",
    "apiregistration.k8s.io/v1": "APIService",
    "apps/v1": "DaemonSet Deployment StatefulSet",
    "autoscaling/v2": "HorizontalPodAutoscaler",
    "batch/v1": "CronJob Job",
    "certificates.k8s.io/v1": "CertificateSigningRequest",
    "discovery.k8s.io/v1": "EndpointSlice",
    "networking.k8s.io/v1": "Ingress IngressClass NetworkPolicy",
    "node.k8s.io/v1": "RuntimeClass",
    "policy/v1": "PodDisruptionBudget",
    "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
    "scheduling.k8s.io/v1": "PriorityClass",
    "storage.k8s.io/v1": "CSIDriver StorageClass",
}
_BY_NAME = {kind.lower(): (version, kind) for version, kinds in _KINDS.items() for kind in kinds.split()}
_PROPERTIES = {
    "annotations": "metadata",
    "labels": "metadata",
    "configmapdata": "data",
    "secretdata": "data",
    "env": "spec",
    "nodetaint": "spec",
}
_VERSION = re.compile(r"_v\d+(?:(?:alpha|beta)\d+)?(?=_|$)")


def kind_named(name: str) -> Values | None:
    """The API version and kind of a type, whose name comes without the provider's."""
    found = _BY_NAME.get(_bare(name))
    return {"api_version": found[0], "kind": found[1]} if found else None


def _bare(name: str) -> str:
    return _VERSION.sub("", name).replace("_", "").removeprefix("default")


def instead_of(name: str) -> str | None:
    prefix, _, rest = name.partition("_")
    if name == "helm_release":
        return "Commit the chart's manifests with `gitstate render`, and name them in `providers.kubernetes.manifests`."
    if prefix not in ("kubernetes", "kubectl") or "." in name:
        return None
    bare = _bare(rest)
    if bare in _PROPERTIES:
        return f"Here it is in the property `{_PROPERTIES[bare]}` of `kubernetes.object`."
    if bare in _BY_NAME:
        version, kind = _BY_NAME[bare]
        return f"Here it is `kubernetes.object`, with `api_version: {version}` and `kind: {kind}` in its key."
    return "Every kind is a `kubernetes.object`. For files of manifests, set `providers.kubernetes.manifests`."
