"""How each of the providers' resource types is found."""

from __future__ import annotations

from collections.abc import Callable

from gitstate.sdk import Live, TerraformType, Values
from gitstate_kubernetes.names import at, each_at, is_global, key_of, kind_of
from gitstate_kubernetes.object import as_stored
from gitstate_kubernetes.terraform import helm_values, manifest
from gitstate_kubernetes.terraform.objects import Written
from gitstate_kubernetes.terraform.release import Release, installed
from gitstate_kubernetes.terraform_names import kind_named

_METADATA = {"namespace": "metadata.0.namespace", "name": "metadata.0.name"}
_ANY_KIND = {"api_version": "api_version", "kind": "kind", **_METADATA}
_BOTH = (
    "api_service cluster_role cluster_role_binding config_map cron_job csi_driver default_service_account deployment"
    " endpoints horizontal_pod_autoscaler ingress ingress_class job limit_range mutating_webhook_configuration"
    " namespace network_policy persistent_volume persistent_volume_claim pod pod_disruption_budget priority_class"
    " replication_controller resource_quota role role_binding secret service service_account stateful_set storage_class"
    " validating_webhook_configuration"
)
_ONE = "daemonset daemon_set_v1 endpoint_slice_v1 horizontal_pod_autoscaler_v2 runtime_class_v1"
_KINDS = {
    f"kubernetes_{name}": kind_named(name) or {}
    for name in (*(name + ending for name in _BOTH.split() for ending in ("", "_v1")), *_ONE.split())
}
_EXPIRY = "spec.0.ttl_seconds_after_finished"
_OTHER_VALUES = "# The release has other values than the code gives.\n"


def is_namespaced(type: str) -> bool:
    return not is_global(kind_of(_KINDS[type]))


def _typed(type: str) -> TerraformType:
    kind = _KINDS[type]

    def adjust(key: Values, attributes: Values) -> Values:
        if at(attributes, _EXPIRY):
            raise ValueError("`ttl_seconds_after_finished` deletes it, so every later run would start it again")
        return {**kind, **key}

    return TerraformType(
        Written,
        _METADATA if is_namespaced(type) else {"name": _METADATA["name"]},
        also=(_EXPIRY,) if kind["kind"] == "Job" else (),
        adjust=adjust,
        seed=lambda attributes, live: {"id": "/".join(_place(live).values())},
        declares=_DECLARES.get(kind["kind"], lambda attributes: {}),
    )


def _entries(path: str, kind: Values) -> TerraformType:
    """For a resource that applies some entries to another's object, as a field manager of its own."""

    def exists(attributes: Values, live: Live) -> bool:
        records = each_at(as_stored(live).document, "metadata.managedFields")
        ours = (each for each in records if each.get("manager") == attributes.get("field_manager", "Terraform"))
        return any(at(each, f"fieldsV1.{path}") and each["operation"] == "Apply" for each in ours)

    def seed(attributes: Values, live: Live) -> Values:
        if kind:
            return {"id": "/".join(_place(live).values())}
        parts = {"apiVersion": attributes["api_version"], "kind": attributes["kind"], **_place(live)}
        return {"id": ",".join(f"{name}={value}" for name, value in parts.items())}

    return TerraformType(
        Written,
        _METADATA if kind else _ANY_KIND,
        also=("field_manager",),
        adjust=lambda key, attributes: {**kind, **key},
        exists=exists,
        seed=seed,
        part=path,
        declares=_DECLARES[kind["kind"]] if kind else lambda attributes: {},
    )


def _place(live: Live) -> Values:
    return {name: value for name, value in key_of(as_stored(live).document).items() if name in _METADATA}


def _release(attributes: Values, live: Live) -> Values:
    """A document that is only a comment has Terraform upgrade the release, and is harmless if it is sent."""
    is_stale = helm_values.differ(attributes, installed(live).release.get("config") or {})
    return {"id": attributes["name"]} | ({"values": [*attributes.get("values", ()), _OTHER_VALUES]} if is_stale else {})


def _members(attributes: Values) -> Values:
    return {"subjects": attributes.get("subject")}


_DECLARES: dict[str, Callable[[Values], Values]] = {
    "ConfigMap": lambda given: {"binaryData": given.get("binary_data")},
    "Secret": lambda given: {"stringData": given.get("data"), "data": given.get("binary_data")},
    "Service": lambda given: {"spec": {"loadBalancerIP": at(given, "spec.load_balancer_ip")}},
    "RoleBinding": _members,
    "ClusterRoleBinding": _members,
}

TYPES = {
    **{type: _typed(type) for type in _KINDS},
    "kubernetes_annotations": _entries("f:metadata.f:annotations", {}),
    "kubernetes_labels": _entries("f:metadata.f:labels", {}),
    "kubernetes_config_map_v1_data": _entries("f:data", _KINDS["kubernetes_config_map"]),
    "kubernetes_secret_v1_data": _entries("f:data", _KINDS["kubernetes_secret"]),
    "kubernetes_manifest": TerraformType(
        Written,
        {"api_version": "manifest.apiVersion", "kind": "manifest.kind"}
        | {name: f"manifest.metadata.{name}" for name in _METADATA},
        seed=manifest.seed,
        declares=manifest.declares,
    ),
}
HELM_TYPES = {
    "helm_release": TerraformType(Release, {name: name for name in _METADATA}, seed=_release, in_config=False)
}
