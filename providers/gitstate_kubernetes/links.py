"""Which objects must be there before which, read from their declarations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gitstate.sdk import Links, Values
from gitstate_kubernetes.names import (
    CRD,
    DEFAULT_NAMESPACE,
    WORKLOADS,
    at,
    defined_kind,
    each_at,
    is_custom,
    is_global,
    kind_of,
)

_RBAC = "rbac.authorization.k8s.io"
_BINDINGS = (f"rolebinding.{_RBAC}", f"clusterrolebinding.{_RBAC}")
_WEBHOOKS = tuple(f"{kind}webhookconfiguration.admissionregistration.k8s.io" for kind in ("mutating", "validating"))
_POD_TEMPLATES = dict.fromkeys(WORKLOADS, "spec.template") | {"cronjob.batch": "spec.jobTemplate.spec.template"}

# A kind, and the places that name objects of it.
_IN_A_CONTAINER = {
    "configmap": ("envFrom.configMapRef.name", "env.valueFrom.configMapKeyRef.name"),
    "secret": ("envFrom.secretRef.name", "env.valueFrom.secretKeyRef.name"),
}
_IN_A_POD = {
    "configmap": ("volumes.configMap.name", "volumes.projected.sources.configMap.name"),
    "secret": ("volumes.secret.secretName", "volumes.projected.sources.secret.name", "imagePullSecrets.name"),
    "persistentvolumeclaim": ("volumes.persistentVolumeClaim.claimName",),
    "priorityclass.scheduling.k8s.io": ("priorityClassName",),
    "runtimeclass.node.k8s.io": ("runtimeClassName",),
}
_IN_A_SPEC = {
    "storageclass.storage.k8s.io": ("storageClassName", "volumeClaimTemplates.spec.storageClassName"),
    "persistentvolume": ("volumeName",),
    "ingressclass.networking.k8s.io": ("ingressClassName",),
}


def links_of(key: Values, properties: Values) -> Links:
    kind, namespace = kind_of(key), key.get("namespace", DEFAULT_NAMESPACE)
    provides = [_name(kind, namespace, key.get("name")), *_offers(kind, namespace, properties)]
    needs = [f"kind {kind}", f"webhook for {kind.partition('.')[2]}", *_wants(kind, namespace, properties)]
    return Links(provides, needs if is_global(kind) else [_name("namespace", None, namespace), *needs])


def _offers(kind: str, namespace: Any, properties: Values) -> Iterator[str]:
    if kind == CRD:
        yield f"kind {defined_kind(properties)}"
    elif kind in _BINDINGS:
        yield from (f"rights of {account}" for account in _accounts(properties, namespace))
    elif kind in _WEBHOOKS:
        # Custom groups only: what a webhook runs on is itself made of the built-in ones.
        groups = each_at(properties, "webhooks.rules.apiGroups")
        yield from (f"webhook for {group}" for group in groups if is_custom(f".{group}"))
    elif kind in _POD_TEMPLATES:
        yield f"workloads in {namespace}"
    elif kind in ("limitrange", "resourcequota"):
        yield f"limits in {namespace}"


def _wants(kind: str, namespace: Any, properties: Values) -> Iterator[str]:
    yield from _named(properties.get("spec"), _IN_A_SPEC, namespace)
    if kind == "pod" or kind in _POD_TEMPLATES:
        pod = at(properties, f"{_POD_TEMPLATES[kind]}.spec" if kind != "pod" else "spec")
        account = _name("serviceaccount", namespace, at(pod, "serviceAccountName", "default"))
        yield from (account, f"rights of {account}", f"limits in {namespace}")
        yield from _named(pod, _IN_A_POD, namespace)
        yield from _named([*each_at(pod, "containers"), *each_at(pod, "initContainers")], _IN_A_CONTAINER, namespace)
        yield from _named(properties.get("spec"), {"service": ("serviceName",)}, namespace)
    elif kind in _BINDINGS:
        role = f"{str(at(properties, 'roleRef.kind')).lower()}.{_RBAC}"
        yield from (_name(role, namespace, at(properties, "roleRef.name")), *_accounts(properties, namespace))
    elif kind == "secret" and isinstance(notes := at(properties, "metadata.annotations"), dict):
        yield _name("serviceaccount", namespace, notes.get("kubernetes.io/service-account.name"))
    elif kind in (*_WEBHOOKS, "apiservice.apiregistration.k8s.io"):
        for service in (*each_at(properties, "webhooks.clientConfig.service"), *each_at(properties, "spec.service")):
            yield _name("service", at(service, "namespace"), at(service, "name"))
            yield f"workloads in {at(service, 'namespace')}"


def _named(value: Any, places: Mapping[str, Iterable[str]], namespace: Any) -> Iterator[str]:
    for kind, paths in places.items():
        yield from (_name(kind, namespace, name) for path in paths for name in each_at(value, path))


def _accounts(binding: Values, namespace: Any) -> Iterator[str]:
    for subject in each_at(binding, "subjects"):
        if at(subject, "kind") == "ServiceAccount":
            yield _name("serviceaccount", at(subject, "namespace", namespace), at(subject, "name"))


def _name(kind: str, namespace: Any, name: Any) -> str:
    return f"{kind} {name}" if is_global(kind) else f"{kind} {namespace}/{name}"
