"""Any object of any kind that the cluster serves."""

from __future__ import annotations

import base64
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from gitstate.sdk import (
    UNKNOWN,
    AlreadyExists,
    Desired,
    Field,
    Links,
    Live,
    NotYet,
    OpenFields,
    Output,
    Permissions,
    Preview,
    Query,
    ResourceType,
    Span,
    Values,
    is_known,
)
from gitstate_kubernetes import listing
from gitstate_kubernetes.allocations import allocations
from gitstate_kubernetes.catalog import Served
from gitstate_kubernetes.connection import Cluster
from gitstate_kubernetes.contents import losses
from gitstate_kubernetes.declarable import without_assigned
from gitstate_kubernetes.links import links_of
from gitstate_kubernetes.managed_fields import takeover_patch
from gitstate_kubernetes.names import (
    CRD,
    CREATOR,
    DEFAULT_NAMESPACE,
    MARK,
    WORKLOADS,
    group_of,
    is_custom,
    is_global,
    key_of,
    kind_of,
    path_of,
)
from gitstate_kubernetes.previews import DryRun, body_to_send, served_as_declared
from gitstate_kubernetes.readiness import state_of
from gitstate_kubernetes.refusals import Refusal
from gitstate_kubernetes.shapes import NOT_DECLARED, NOT_PROPERTIES, SECRET_PARTS, creator_of, live_properties, owner_of

NAMESPACE = {"type": "string", "pattern": "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"}

_TEXTS = {"type": "object", "additionalProperties": {"type": "string"}}
_METADATA = {"type": "object", "properties": {"labels": _TEXTS, "annotations": _TEXTS}}
_DATA = {"additionalProperties": {"type": ["string", "object", "array"]}}  # so that `port: 80` is text
_OPEN_IN_A_SECRET = ("metadata", "type", "immutable")
_PERMANENT = [path_of("namespace", None, name) for name in ("default", "kube-system", "kube-public")]
_MOST_NAMED = 5


@dataclass(frozen=True, kw_only=True)
class Stored(Live):
    served: Served
    document: Values = field(repr=False)


class Object(ResourceType):
    name = "kubernetes.object"
    doc = "An object of any kind that the cluster serves, custom ones included."
    example = """
        settings:
          type: kubernetes.object
          key: {api_version: v1, kind: ConfigMap, namespace: default, name: shop-settings}
          properties:
            metadata:
              labels: {app: shop}
            data: {currency: EUR}
    """
    notes = """
        The properties are the rest of the manifest, as Kubernetes spells it: any other top-level field, such as `rules`
        or `type`, is a property too. The server's dry run decides what differs, and what forces a replacement.
        The `data` and `stringData` of a Secret are never shown.
    """
    key = {
        "api_version": Field(
            {"type": "string", "pattern": "^([a-z0-9][a-z0-9.-]*/)?[a-z][a-z0-9-]*$"},
            "Such as `apps/v1`. Only the group is part of the identity, so another version is the same object.",
            required=True,
            normalize=group_of,
        ),
        "kind": Field({"type": "string", "pattern": "^[A-Za-z][A-Za-z0-9-]*$"}, "Such as `Deployment`.", required=True),
        "namespace": Field(
            NAMESPACE,
            "For a kind that has one. Without it, `default`.",
            normalize=lambda name: None if name == DEFAULT_NAMESPACE else name,
        ),
        "name": Field({"type": "string", "pattern": r"^(?!\.\.?$)[^/%]+$"}, "The object's name.", required=True),
    }
    properties = OpenFields(
        {
            "metadata": Field(
                _METADATA, "Labels, annotations and so on, without the name and namespace.", default=None
            ),
            "spec": Field({}, "What most kinds are described by.", default=None),
            "data": Field(_DATA, "A ConfigMap's entries, or a Secret's in base64.", default=None),
            "stringData": Field(_TEXTS, "A Secret's entries as plain text.", default=None),
        },
        other=Field({}, "Another top-level field of the manifest.", default=None),
        refused=NOT_PROPERTIES,
    )
    outputs = {
        "uid": Output("The UID that the server gave it."),
        "status": Output("Its `status` when it was last read.", changes_with=("spec",)),
        "within": Output("The ids of the namespace and the definition whose delete would take it along.", holds=True),
    }
    # A custom kind may have top-level fields of these names. A `uid` or a `status` says nothing of where an object is.
    for_keys = ("arn", "endpoint")
    for_endpoints = ("address", "port", "dns_name", "private_ip", "public_ip", "url")
    permissions = Permissions(read=("get", "patch", "create", "list"), write=("delete",), scan=("list",))
    settles = True
    timeout = 300

    connection: Cluster

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._ids = defaultdict[str, set[str]](set)  # by UID: a cluster may serve one object under two API groups
        self._leaving: Sequence[Values] = ()

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        answers = self.connection.api.runtime.map(self.connection.read, [query.key for query in queries])
        return [[self._live(*answer)] if answer else [] for answer in answers]

    def scan(self) -> Iterable[Query]:
        return [Query(key) for key in listing.scanned(self.connection)]

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> Preview:
        stored = as_stored(live).document if live else None
        return DryRun(self.connection, stored, desired, pending, self._leaving).preview()

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        def services(declarations: Sequence[Desired]) -> dict[tuple[str, str], Values]:
            keys = (each.key for each in declarations if kind_of(each.key) == "service" and is_known(each.key))
            return {(key.get("namespace", DEFAULT_NAMESPACE), key["name"]): key for key in keys}

        staying = services(head)
        self._leaving = [key for name, key in services(past).items() if name not in staying]

    def create(self, desired: Desired) -> Live:
        """Not an apply, which would take over an object that has appeared since the plan."""
        key, served = desired.key, served_as_declared(self.connection, desired.key)
        body = body_to_send(self.connection, served, desired, None)
        try:
            made = self.connection.api.create(served.id(key), served.collection(served.namespace(key)), body)
        except Refusal as refusal:
            if refusal.reason == "AlreadyExists":
                raise AlreadyExists(str(refusal)) from None
            raise refusal.of_write(is_custom(served.name)) from None
        return self._live(served, made)

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        api, stored = self.connection.api, as_stored(live).document
        served = served_as_declared(self.connection, desired.key)
        body = body_to_send(self.connection, served, desired, stored)
        body["metadata"]["uid"] = live.outputs["uid"]
        try:
            applied = api.apply(live.id, served.path(desired.key), body)
        except Refusal as refusal:
            raise refusal.of_write(is_custom(served.name)) from None
        try:
            if steps := takeover_patch(applied):
                api.patch(live.id, served.path(desired.key), steps)
        except Refusal as refusal:  # a failed `test` step, since somebody else's write moved the records
            raise (NotYet(str(refusal), patience=2) if refusal.status == 422 else refusal.of_write()) from None
        if served.name == CRD:
            self.connection.catalog.forget()

    def mark(self, live: Live, owner: str | None) -> None:
        marks = {MARK: owner, CREATOR: owner and live.creator}
        patch = {"metadata": {**_preconditions(live), "annotations": marks}}
        try:
            self.connection.api.patch(live.id, _path(live), patch)
        except Refusal as refusal:
            raise refusal.of_write() from None

    def delete(self, live: Live, force: bool) -> None:
        """A workload goes only after its pods, so that what they use outlasts them."""
        policy = "Foreground" if as_stored(live).served.name in WORKLOADS else "Background"
        options = {"preconditions": _preconditions(live), "propagationPolicy": policy}
        try:
            self.connection.api.delete(live.id, _path(live), options)
        except Refusal as refusal:
            if refusal.status != 404:
                raise refusal.of_write() from None

    def contents(self, live: Live) -> str | None:
        found = list(losses(as_stored(live).served.name, as_stored(live).document, live))
        more = f" and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else ""
        return ", ".join(found[:_MOST_NAMED]) + more or None

    def parts(self, live: Live) -> dict[str, str]:
        kind, document = as_stored(live).served.name, as_stored(live).document
        if kind == "namespace":
            ids = list(listing.in_namespace(self.connection, document["metadata"]["name"]))
        elif kind == CRD:
            ids = listing.of_definition(self.connection, document)
        else:
            ids = listing.stateful_of(self.connection, document, live.is_new) if is_custom(kind) else []
        return {id: id for id in ids}

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        if live.id in _PERMANENT:
            return "Kubernetes never deletes this namespace", "Release it instead, with `keep` under `removed`."
        if isinstance(live, Stored) and (others := self._ids[live.outputs["uid"]] - {live.id}):
            return f"it is the same object as {min(others)}", "Name its old address under `removed`, with `forget`."
        return None

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        return allocations(values) if kind_of(values) == "service" else ()

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        return links_of(key, properties)

    @classmethod
    def check(cls, key: Values, properties: Values) -> Iterator[tuple[str, str]]:
        kind, metadata = kind_of(key), properties.get("metadata")
        if is_global(kind) and "namespace" in key:
            yield "namespace", f"a {key['kind']} has no `namespace`"
        for name in metadata.keys() & NOT_DECLARED if isinstance(metadata, dict) else ():
            yield "metadata", f"`{name}` " + ("belongs in the key" if name in cls.key else "is set by the server")
        notes = metadata.get("annotations", {}) if isinstance(metadata, dict) else {}
        if not isinstance(notes, dict) and notes is not UNKNOWN:
            yield "metadata", "`annotations` must be a mapping"
        for name in notes if isinstance(notes, dict) else ():
            if name.startswith("gitstate/"):
                yield "metadata", f"the annotation `{name}` is for manifests; a resource has fields for that"
        for name in SECRET_PARTS if kind == "secret" else ():
            yield from ((name, complaint) for complaint in _secret_faults(name, properties.get(name, {})))

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return without_assigned(kind_of(key), properties)

    @classmethod
    def hidden(cls, properties: Values) -> Iterable[str]:
        """In a Secret, a misspelled `stringData` too, and whatever its API version says."""
        if (kind := kind_of(properties)).partition(".")[0] == "secret":
            return {*SECRET_PARTS, *properties} - {*_OPEN_IN_A_SECRET, *cls.key}
        return ("stringData",) if kind else SECRET_PARTS

    def _live(self, served: Served, document: Values) -> Stored:
        key = key_of(document)
        namespace = served.namespace(key)
        within = [namespace and path_of("namespace", None, namespace), served.definition]
        state, progress = state_of(served.name, document, self.connection.waits_for_rollouts)
        if uid := document["metadata"].get("uid"):
            self._ids[uid].add(served.id(key))
        return Stored(
            served.id(key),
            owner_of(document),
            live_properties(document),
            {
                "uid": uid,
                "status": document.get("status"),
                "within": [*filter(None, within)],
            },
            state,
            managed_by=listing.other_tool(document),
            progress=progress,
            creator=creator_of(document),
            served=served,
            document=document,
        )


def as_stored(live: Live) -> Stored:
    assert isinstance(live, Stored)
    return live


def _path(live: Live) -> str:
    return as_stored(live).served.path(key_of(as_stored(live).document))


def _preconditions(live: Live) -> Values:
    """The write then reaches only the very object whose mark was just checked."""
    metadata = as_stored(live).document["metadata"]
    return {"uid": metadata.get("uid"), "resourceVersion": metadata.get("resourceVersion")}


def _secret_faults(part: str, entries: Any) -> Iterator[str]:
    """The server would say the same, but would quote the value."""
    if not isinstance(entries, dict) and entries is not UNKNOWN:
        yield "it must be a mapping"
    for name, value in entries.items() if isinstance(entries, dict) else ():
        if not isinstance(value, str) and value is not UNKNOWN:
            yield f"the entry `{name}` must be text, so quote it"
        elif part == "data" and isinstance(value, str):
            try:
                base64.b64decode(value.replace("\n", "").replace("\r", ""), validate=True)
            except ValueError:
                yield f"the entry `{name}` is not base64; plain text goes in `stringData`"
