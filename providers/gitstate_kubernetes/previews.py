"""What a write would do, as the server's dry run tells it."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from typing import Any

from gitstate.sdk import UNKNOWN, Desired, NotYet, Preview, ProviderError, Values, is_known
from gitstate_kubernetes import managed_fields
from gitstate_kubernetes.allocations import allocations
from gitstate_kubernetes.catalog import Served
from gitstate_kubernetes.connection import Cluster
from gitstate_kubernetes.names import CRD, DEFAULT_NAMESPACE, MANAGER, at, group_of, is_custom, kind_of
from gitstate_kubernetes.nulls import has_nulls, storable
from gitstate_kubernetes.refusals import Refusal
from gitstate_kubernetes.shapes import SECRET_PARTS, body_of, live_properties, owner_of, properties_of

_NO_DEFAULTS = ("f:metadata", "f:data", "f:binaryData")
_UNAUTHORIZED = re.compile(r"cannot \w+ resource")
_MOST_READS = 5


def served_as_declared(cluster: Cluster, key: Values) -> Served:
    api_version, kind = key["api_version"], key["kind"]
    if served := cluster.catalog.exactly(api_version, kind):
        return served
    if other := cluster.catalog.at_any_version(api_version, kind):
        remedy = f"It serves {other.api_version}."
    elif near := difflib.get_close_matches(kind, cluster.catalog.kinds(api_version), n=1):
        remedy = f"Did you mean `{near[0]}`?"
    else:
        remedy = "Check both. Declare a custom kind's definition too, or add `depends_on` for what installs it."
    raise NotYet(f"the cluster serves no {kind} at {api_version}", remedy, patience=2)


def body_to_send(cluster: Cluster, served: Served, desired: Desired, stored: Values | None) -> dict[str, Any]:
    body = body_of(desired, served.namespace(desired.key), stored)
    if has_nulls(body):
        body = storable(body, cluster.catalog.schema(served))
    if stored and _is_autoscaled(cluster, served, body, stored):
        body["spec"] = {name: value for name, value in body["spec"].items() if name != "replicas"}
    return body


def _is_autoscaled(cluster: Cluster, served: Served, body: Values, stored: Values) -> bool:
    """Whether an autoscaler has taken over declared replicas. It leaves a count of zero alone, and so must we."""
    declared, present = at(body, "spec.replicas"), at(stored, "spec.replicas")
    is_ours = at(managed_fields.our_fields(stored), "f:spec.f:replicas") is not None
    if is_ours or not (declared and present and served.namespaced) or declared == present:
        return False
    path = f"/apis/autoscaling/v2/namespaces/{stored['metadata']['namespace']}/horizontalpodautoscalers"
    targets = (
        at(each, "spec.scaleTargetRef", {}) for each in cluster.api.items("autoscalers", path, only_metadata=False)
    )
    return any(
        (target.get("kind"), target.get("name")) == (served.kind, stored["metadata"]["name"]) for target in targets
    )


class DryRun:
    def __init__(
        self,
        cluster: Cluster,
        stored: Values | None,
        desired: Desired,
        pending: Sequence[Values],
        leaving: Sequence[Values],
    ) -> None:
        """`leaving` has the keys of the Services that config no longer declares."""
        self._leaving = leaving
        self._cluster, self._stored, self._desired, self._key = cluster, stored, desired, desired.key
        self._pending = {kind_of(key) for key in pending}
        self._is_custom = is_custom(kind_of(desired.key))

    def preview(self) -> Preview:
        try:
            served = served_as_declared(self._cluster, self._key)
        except NotYet:
            if not (self._is_custom and self._pending - {"namespace"}):
                raise
            return self._supposed(body_of(self._desired, None, self._stored))
        if served.namespaced and "namespace" not in self._key and self._cluster.namespace != DEFAULT_NAMESPACE:
            message = "its key has no `namespace`, and the provider's is for manifests only"
            raise ProviderError(message, "Add `namespace` to the key.")
        body = body_to_send(self._cluster, served, self._desired, self._stored)
        try:
            return self._compared(served, body)
        except Refusal as refusal:
            if refusal.immutable and self._stored:
                return self._replacement(served, body, refusal.immutable)
            if self._may_pass(refusal, body) or self._is_freed_first(refusal, body):
                return self._supposed(body)
            raise refusal.of_write(self._is_custom) from None

    def _may_pass(self, refusal: Refusal, body: Values) -> bool:
        """Whether what the run does first, or a value that it has yet to learn, may change the answer."""
        if self._is_custom and CRD in self._pending:
            return True
        if refusal.is_misshapen or refusal.status in (0, 401):
            return False
        if refusal.status == 403 and _UNAUTHORIZED.search(refusal.text):
            return any(kind == "namespace" or kind.endswith(".rbac.authorization.k8s.io") for kind in self._pending)
        return not is_known(body) if refusal.is_invalid else bool(self._pending)

    def _is_freed_first(self, refusal: Refusal, body: Values) -> bool:
        """Whether it lacks only ports and addresses of our Services that the run deletes."""
        if not _is_about_allocations(refusal):
            return False
        olds = (answer[1] for key in self._leaving if (answer := self._cluster.read(key)))
        freed = {span for old in olds if owner_of(old) == self._desired.owner for span in allocations(old)}
        return not freed.isdisjoint(allocations(body))

    def _compared(self, served: Served, body: Values) -> Preview:
        what, path, stored = served.id(self._key), served.path(self._key), self._stored
        for _ in range(_MOST_READS):
            result = self._cluster.api.apply(what, path, _without_unknown(body, stored), dry_run=True)
            if stored is None:
                return Preview()
            if _revision(result) == _revision(stored):
                break
            # Somebody wrote to it since it was read, which must not show as our change.
            stored = self._cluster.api.read(what, path)
            if _revision(result) == _revision(stored):
                break
        assert stored
        after, fields = live_properties(result), managed_fields.our_fields(result)
        for name, value in properties_of(body).items():
            if not is_known(value):
                after[name] = _with_unknown(after.get(name), value, fields.get(f"f:{name}"))
        changes = self._changes(live_properties(stored), after)
        return Preview(changes, note="" if changes else self._note(stored, result))

    def _note(self, stored: Values, result: Values) -> str:
        """Only a field that is ours alone is removed when config drops it, so owning it is worth a write."""
        ignored = {str(path[0]) for path in self._desired.ignored}
        others = {entry.get("manager", "") for entry in managed_fields.rivals(result, ignored).values()}
        gained = managed_fields.our_paths(result, ignored) - managed_fields.our_paths(stored)
        was, now = managed_fields.ours(stored).get("apiVersion"), self._key["api_version"]
        if was not in (None, now) and group_of(was) == group_of(now):
            return f"no value changes, but it was last written as {was}"
        if others or any(path[0] in _NO_DEFAULTS for path in gained):
            names = ", ".join(sorted(others - {MANAGER}))
            return "no value changes, but its declared fields are taken over" + (f" from {names}" if names else "")
        return ""

    def _replacement(self, served: Served, body: Values, fields: Sequence[str]) -> Preview:
        """The old object must not go unless the new one would be accepted. A create is validated before its name."""
        named = {*self._desired.properties, *(path[0] for path in self._desired.ignored)}
        if served.name == "secret" and at(self._stored, "data") and named.isdisjoint(SECRET_PARTS):
            message = f"the server won't change {fields[0]}, and a new Secret would lose values that it doesn't declare"
            raise ProviderError(message, "Declare its values, or `data: {}` to let them go, or give it a new name.")
        body = body_of(self._desired, served.namespace(self._key), self._stored)
        collection, known = served.collection(served.namespace(self._key)), _without_unknown(body, self._stored)
        try:
            self._cluster.api.create(served.id(self._key), collection, known, dry_run=True)
        except Refusal as refusal:
            is_taken = refusal.status == 409 or "exceeded quota" in refusal.text
            is_taken |= _is_about_allocations(refusal)
            is_curable = not refusal.is_invalid and "not found" in refusal.text and self._may_pass(refusal, body)
            if refusal.is_invalid and self._may_pass(refusal, body):
                refusal.remedy += " If it needs something else that this run makes, commit that first."
            if not (is_taken or is_curable):
                raise
        changes = self._supposed(body).changes
        tops = {re.split(r"[.\[]", field)[0].lower() for field in fields}
        forcing = [name for name in changes if name.lower() in tops] or list(changes) or ["metadata"]
        return Preview(changes, forcing, f"the server won't change {', '.join(dict.fromkeys(fields))}")

    def _supposed(self, body: Values) -> Preview:
        if self._stored is None:
            return Preview()
        after = managed_fields.overlaid(self._stored, body, managed_fields.our_fields(self._stored) or None)
        return Preview(self._changes(live_properties(self._stored), live_properties(after)))

    def _changes(self, before: Values, after: Values) -> dict[str, Any]:
        changes = {name: after.get(name) for name in [*after, *before] if before.get(name) != after.get(name)}
        if kind_of(self._key) == "secret":  # its two spellings differ together, and are shown as they were declared
            changes.pop("stringData", None)
            if "data" in changes and "stringData" in self._desired.properties:
                changes["stringData"] = self._desired.properties["stringData"]
                if "data" not in self._desired.properties:
                    del changes["data"]
        declared = self._desired.properties.items()
        return changes | {
            name: value for name, value in declared if not is_known(value) and is_known(changes.get(name))
        }


def _is_about_allocations(refusal: Refusal) -> bool:
    return bool(refusal.causes) and all("already allocated" in message for _, message in refusal.causes)


def _revision(document: Values) -> tuple[str, str | None]:
    return document["apiVersion"], document["metadata"].get("resourceVersion")


def _with_unknown(result: Any, declared: Any, fields: Values | None) -> Any:
    """A dry run's result, defaults and all, with each unknown back in its place."""
    if is_known(declared):
        return result
    if isinstance(result, dict) and isinstance(declared, dict):
        inner = fields or {}
        parts = ((name, item) for name, item in declared.items() if not is_known(item))
        return result | {name: _with_unknown(result.get(name), item, inner.get(f"f:{name}")) for name, item in parts}
    if isinstance(result, list) and isinstance(declared, list) and len(result) == len(declared):
        pairs = list(zip(result, declared, strict=True))
        if all(at(item, "name") in (None, UNKNOWN, at(got, "name")) for got, item in pairs):
            return [_with_unknown(got, item, None) for got, item in pairs]
    return managed_fields.overlaid(result, declared, fields)


def _without_unknown(value: Any, live: Any) -> Any:
    """With the present value in place of one that is still unknown, or else nothing."""
    if isinstance(value, dict):
        present = live if isinstance(live, dict) else {}
        items = ((name, _without_unknown(item, present.get(name))) for name, item in value.items())
        return {name: item for name, item in items if item is not None or value[name] is None}
    if isinstance(value, list):
        others = [*(live if isinstance(live, list) else ()), *[None] * len(value)]
        pairs = zip(value, others, strict=False)
        return [_without_unknown(item, other) for item, other in pairs if item is not UNKNOWN or other is not None]
    return live if value is UNKNOWN else value
