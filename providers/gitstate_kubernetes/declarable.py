"""Takes out of a stored object what the cluster assigned to it, and could not give a new one again."""

from __future__ import annotations

import copy
from typing import Any

from gitstate.sdk import Values
from gitstate_kubernetes.names import at

_NOTES = (
    *(
        "kubernetes.io/metadata.name",
        "kubernetes.io/service-account.uid",
        "kubectl.kubernetes.io/",
        "pv.kubernetes.io/",
    ),
    *("volume.kubernetes.io/", "volume.beta.kubernetes.io/", "batch.kubernetes.io/", "controller-uid", "job-name"),
)
_ASSIGNED = {
    "namespace": ("finalizers",),
    "service": ("clusterIP", "clusterIPs", "ipFamilies", "healthCheckNodePort"),
    "persistentvolumeclaim": ("volumeName",),
    "persistentvolume": ("claimRef",),
    "job.batch": ("selector",),
    "pod": ("nodeName",),
}


def without_assigned(kind: str, properties: Values) -> Values:
    result = copy.deepcopy(dict(properties))
    _tidy(result.get("metadata", {}))
    result.get("metadata", {}).pop("finalizers", None)
    if kind in _ASSIGNED and not at(result, "spec.manualSelector"):
        spec = result.get("spec", {})
        result["spec"] = {k: v for k, v in spec.items() if k not in _ASSIGNED[kind] or (k, v) == ("clusterIP", "None")}
        _tidy(at(result, "spec.template.metadata", {}))
    return {name: value for name, value in result.items() if value != {}}


def _tidy(metadata: dict[str, Any]) -> None:
    for section in ("labels", "annotations"):
        if kept := {name: text for name, text in metadata.pop(section, {}).items() if not name.startswith(_NOTES)}:
            metadata[section] = kept
