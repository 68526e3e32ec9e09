"""Whether an object's last write has taken effect. Rollouts are judged as `kubectl rollout status` judges them."""

from __future__ import annotations

from gitstate.sdk import State, Values
from gitstate_kubernetes.names import CRD, at, each_at


def state_of(kind: str, document: Values, waits_for_rollouts: bool) -> tuple[State, str]:
    if at(document, "metadata.deletionTimestamp"):
        left = _conditions(document, "NamespaceFinalizersRemaining", "True")
        finalizers = [*each_at(document, "metadata.finalizers"), *each_at(document, "spec.finalizers")]
        return State.GOING, left or (f"finalizers: {', '.join(map(str, finalizers))}" if finalizers else "")
    if kind == CRD:
        progress = _definition(document)
    elif kind in _ROLLOUTS and waits_for_rollouts:
        is_seen = at(document, "status.observedGeneration", 0) >= at(document, "metadata.generation", 0)
        progress = _ROLLOUTS[kind](document) if is_seen else "its controller has not seen the change"
    elif kind == "job.batch" and waits_for_rollouts and _is_hook(document):
        progress = _job(document)
    else:
        progress = ""
    return State.UNSETTLED if progress else State.READY, progress


def _definition(document: Values) -> str:
    if _conditions(document, "Established", "True"):
        return ""
    return _conditions(document, "NamesAccepted", "False") or "it is not established"


def _is_hook(job: Values) -> bool:
    """Of a chart's install or upgrade. One that removes itself could be gone before its end is seen."""
    events = str(at(job, "metadata.annotations", {}).get("helm.sh/hook")).lower()
    return ("-install" in events or "-upgrade" in events) and at(job, "spec.ttlSecondsAfterFinished") is None


def _job(document: Values) -> str:
    if failure := _conditions(document, "Failed", "True"):
        return f"it has failed, and runs again once it is changed or deleted: {failure}"
    return "" if _conditions(document, "Complete", "True") else "it has not completed"


def _deployment(document: Values) -> str:
    if at(document, "spec.paused"):
        return ""
    wanted, status = at(document, "spec.replicas", 1), document.get("status", {})
    old = status.get("replicas", 0) - status.get("updatedReplicas", 0)
    progress = (
        _short(status, "updatedReplicas", wanted, "replicas are updated")
        or _short(status, "availableReplicas", wanted, "replicas are available")
        or (f"old replicas left: {old}" if old > 0 else "")
    )
    cause = _conditions(document, "ReplicaFailure", "True") or _conditions(document, "Progressing", "False")
    return f"{progress}; {cause}" if progress and cause else progress


def _stateful_set(document: Values) -> str:
    if at(document, "spec.updateStrategy.type") == "OnDelete":
        return ""
    wanted, status = at(document, "spec.replicas", 1), document.get("status", {})
    due = wanted - at(document, "spec.updateStrategy.rollingUpdate.partition", 0)
    ready = _short(status, "readyReplicas", wanted, "replicas are ready")
    return ready or _short(status, "updatedReplicas", due, "replicas are updated")


def _daemon_set(document: Values) -> str:
    if at(document, "spec.updateStrategy.type") == "OnDelete":
        return ""
    wanted, status = at(document, "status.desiredNumberScheduled", 0), document.get("status", {})
    updated = _short(status, "updatedNumberScheduled", wanted, "pods are updated")
    return updated or _short(status, "numberAvailable", wanted, "pods are available")


_ROLLOUTS = {"deployment.apps": _deployment, "statefulset.apps": _stateful_set, "daemonset.apps": _daemon_set}


def _short(status: Values, count: str, wanted: int, what: str) -> str:
    return f"{status.get(count, 0)} of {wanted} {what}" if status.get(count, 0) < wanted else ""


def _conditions(document: Values, name: str, status: str) -> str:
    """The message of a condition that is in this state."""
    found = (c for c in each_at(document, "status.conditions") if (at(c, "type"), at(c, "status")) == (name, status))
    return next((str(condition.get("message") or name) for condition in found), "")
