"""What the delete of one object would lose that no commit can make again."""

from __future__ import annotations

import base64
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from gitstate.sdk import UNKNOWN, Live, Values
from gitstate_kubernetes.managed_fields import is_set_by_others
from gitstate_kubernetes.names import at, each_at, is_custom

_STORAGE = {
    "persistentvolumeclaim": "a volume's data",
    "persistentvolume": "a volume's data",
    "volumesnapshot.snapshot.storage.k8s.io": "a snapshot's data",
    "volumesnapshotcontent.snapshot.storage.k8s.io": "a snapshot's data",
}
_BINDINGS = ("rolebinding.rbac.authorization.k8s.io", "clusterrolebinding.rbac.authorization.k8s.io")
_COLLECTORS = ("foregroundDeletion", "orphan")  # the garbage collector's own finalizers


def losses(kind: str, document: Values, live: Live) -> Iterator[str]:
    """Each in a few words, which never have a value of a Secret."""
    if kind in _STORAGE:
        yield _STORAGE[kind]
    drops_claims = at(document, "spec.persistentVolumeClaimRetentionPolicy.whenDeleted") == "Delete"
    if kind == "statefulset.apps" and drops_claims and at(document, "spec.volumeClaimTemplates"):
        yield "volume claims that go with it"
    if live.is_new:
        return
    finalizers = [name for name in each_at(document, "metadata.finalizers") if name not in _COLLECTORS]
    if kind == "statefulset.apps" and (pods := _pods(document)):
        yield f"{pods} running pod{'s' * (pods > 1)}"
    elif kind == "secret":
        yield from (f"a generated or hand-set value of `{name}`" for name in _not_from_config(document, live.declared))
    elif kind == "configmap":
        declared = {name for part in _mappings(live.declared, "data", "binaryData") for name in part}
        theirs = (name for part in _mappings([document], "data", "binaryData") for name in part if name not in declared)
        yield from (f"the entry `{name}`" for name in theirs if is_set_by_others(document, name))
    elif kind in _BINDINGS:
        members = [(at(each, "kind"), at(each, "name")) for each in each_at(list(live.declared), "subjects")]
        for each in each_at(document, "subjects"):
            if (each["kind"], each["name"]) not in members and (each["kind"], UNKNOWN) not in members:
                yield f"the member {each['name']}"
    elif addresses := _own_addresses(kind, document, bool(finalizers)):
        pinned = set(each_at(list(live.declared), "spec.loadBalancerIP"))
        pinned.update(each_at(list(live.declared), "spec.addresses.value"))
        yield from (f"the address {address}" for address in addresses if address not in pinned)
    elif is_custom(kind) and kind not in _STORAGE and finalizers:
        yield f"whatever its controller deletes with it (finalizers: {', '.join(finalizers)})"


def _pods(stateful_set: Values) -> int:
    """Until its controller has seen the last write, the status may be short of some."""
    is_current = at(stateful_set, "status.observedGeneration") == at(stateful_set, "metadata.generation")
    return int(max(at(stateful_set, "status.replicas", 0), 0 if is_current else at(stateful_set, "spec.replicas", 0)))


def _own_addresses(kind: str, document: Values, is_finalized: bool) -> list[str]:
    """An Ingress with no finalizer has nothing to free: it shows the address that its controller serves all from."""
    if kind == "gateway.gateway.networking.k8s.io":
        return list(each_at(document, "status.addresses.value"))
    if kind == "service" or (kind == "ingress.networking.k8s.io" and is_finalized):
        balancers = each_at(document, "status.loadBalancer.ingress")
        return [address for each in balancers if (address := each.get("ip") or each.get("hostname"))]
    return []


def _not_from_config(secret: Values, declared: Sequence[Values]) -> Iterator[str]:
    """A value that came from a secret can't be compared, and is ours unless somebody else has written it since."""
    for name, data in (secret.get("data") or {}).items():
        versions = list(_versions(declared, name))
        is_ours = UNKNOWN in versions and not is_set_by_others(secret, name)
        if data and base64.b64decode(data) not in versions and not is_ours:
            yield name


def _versions(declared: Sequence[Values], name: str) -> Iterator[Any]:
    """The bytes that each declaration gave an entry of a Secret, or `UNKNOWN`."""
    for properties in declared:
        for part, decode in (("data", base64.b64decode), ("stringData", str.encode)):
            entries = properties.get(part)
            value = entries.get(name) if isinstance(entries, dict) else entries
            with suppress(ValueError):  # an old commit's may be no base64
                yield decode(value) if isinstance(value, str) else value


def _mappings(documents: Sequence[Values], *names: str) -> list[Values]:
    return [part for document in documents for name in names if isinstance(part := document.get(name), dict)]
