"""A Helm release, as Helm keeps it: one Secret for each revision.

Helm rewrites those Secrets, and carries only their labels on to the next revision. So the marks are labels.
"""

from __future__ import annotations

import base64
import gzip
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from textwrap import wrap
from typing import Any

from gitstate.sdk import Desired, Live, Marking, ProviderError, Query, ResourceType, Values
from gitstate_kubernetes.catalog import Served
from gitstate_kubernetes.connection import Cluster
from gitstate_kubernetes.documents import Malformed, documents_in
from gitstate_kubernetes.names import CREATOR, DEFAULT_NAMESPACE, MARK, at, key_of, kind_of, path_of
from gitstate_kubernetes.object import Object, as_stored
from gitstate_kubernetes.refusals import Refusal
from gitstate_kubernetes.shapes import properties_of
from gitstate_kubernetes.terraform.helm_values import leaves_of

_SECRETS = Served("v1", "Secret", "secrets", True, frozenset())
_KIND = "release.helm.sh"
_POLICY = "helm.sh/resource-policy"
_SPELLING = {"/": ".", "+": "P"}  # a label's value can't have these, and an owner has neither a dot nor capitals
_PIECE = 61  # and an `X` at each end that is no letter or digit: a label has at most 63 characters


@dataclass(frozen=True, kw_only=True)
class Installed(Live):
    release: Values = field(repr=False)  # the newest revision
    secrets: Sequence[Values] = field(repr=False)  # the metadata of each revision's


def installed(live: Live) -> Installed:
    assert isinstance(live, Installed)
    return live


def release_of(document: Values) -> str | None:
    """The id of the release whose uninstall deletes an object."""
    labels, notes = (at(document, f"metadata.{name}", {}) for name in ("labels", "annotations"))
    if document["kind"] == "Secret" and labels.get("owner") == "helm" and "name" in labels:
        return path_of(_KIND, document["metadata"]["namespace"], labels["name"])
    name, namespace = (notes.get(f"meta.helm.sh/release-{part}") for part in ("name", "namespace"))
    return path_of(_KIND, namespace, name) if name and notes.get(_POLICY) != "keep" else None


class Release(ResourceType):
    name = Object.name  # as the record has it, since the scope is the same
    key = {name: Object.key[name] for name in ("namespace", "name")}
    outputs = {"within": Object.outputs["within"]}
    marking = Marking.AFTER_CREATE

    connection: Cluster

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        return self.connection.api.runtime.map(self._find, [query.key for query in queries])

    def mark(self, live: Live, owner: str | None) -> None:
        for secret in installed(live).secrets:
            old = {name: None for name in secret["labels"] if name.startswith((MARK, CREATOR))}
            labels = old | _labels(MARK, owner) | _labels(CREATOR, owner and live.creator)
            try:
                patch = {"metadata": {"uid": secret["uid"], "labels": labels}}
                self.connection.api.patch(live.id, _SECRETS.path(secret), patch)
            except Refusal as refusal:
                raise refusal.of_write() from None

    def is_blank(self, live: Live) -> bool:
        return bool(installed(live).release["version"] == 1)

    def contents(self, live: Live) -> str | None:
        reader = Object(self.connection)
        found = (f"{loss} in {each.id}" for each in self._objects(live) if (loss := reader.contents(each)))
        return ", ".join(found) or None

    def parts(self, live: Live) -> dict[str, str]:
        reader, objects = Object(self.connection), self._objects(live)
        own = {each.id for each in objects}
        parts = {id: words for each in objects for id, words in reader.parts(each).items()}
        return {id: words for id, words in parts.items() if id not in own}

    def create(self, desired: Desired) -> Live:
        raise NotImplementedError

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        raise NotImplementedError

    def delete(self, live: Live, force: bool) -> None:
        raise NotImplementedError

    def _find(self, key: Values) -> list[Live]:
        api, namespace = self.connection.api, key.get("namespace", DEFAULT_NAMESPACE)
        id, selector = path_of(_KIND, namespace, key["name"]), f"owner=helm,name={key['name']}"
        secrets = [each["metadata"] for each in api.items(id, _SECRETS.collection(namespace), label_selector=selector)]
        if not secrets:
            return []
        try:
            secrets.sort(key=lambda each: int(each["labels"]["version"]), reverse=True)
            packed = base64.b64decode(api.read(id, _SECRETS.path(secrets[0]))["data"]["release"])
            release = json.loads(gzip.decompress(base64.b64decode(packed)))
        except (LookupError, ValueError, OSError, EOFError, zlib.error):
            raise ProviderError(f"Helm's record of {id} can't be read", "Check it with `helm history`.") from None
        # Before version 3.13, Helm gave a new revision no labels of the last.
        labels: Values = next((each["labels"] for each in secrets if MARK in each["labels"]), {})
        outputs = {"within": [path_of("namespace", None, namespace)]}
        owner, creator = _read(MARK, labels), _read(CREATOR, labels)
        return [Installed(id, owner, outputs=outputs, creator=creator, release=release, secrets=secrets)]

    def _objects(self, live: Live) -> list[Live]:
        """Those that an uninstall deletes, each with what the chart declared for it."""
        release = installed(live).release
        try:
            listed = [each.value for each in documents_in(release.get("manifest", "").encode())]
        except Malformed as problem:
            raise ProviderError(f"its manifest can't be read: {problem}", "Delete it with `force`.") from None
        documents = [each for each in _flattened(listed) if at(each, "metadata.annotations", {}).get(_POLICY) != "keep"]
        queries = [Query({"namespace": release["namespace"], **key_of(each)}) for each in documents]
        given = set(map(str, leaves_of([release.get("config"), at(release, "chart.values")]).values()))
        return [
            replace(each, declared=[_declared(document, as_stored(each).document, given)])
            for document, lives in zip(documents, Object(self.connection).find(queries), strict=True)
            for each in lives
        ]


def _flattened(documents: Sequence[Any]) -> Iterator[Values]:
    for each in (each for each in documents if isinstance(each, dict)):
        yield from [each] if at(each, "metadata.name") else _flattened(each.get("items") or ())


def _declared(document: Values, now: Values, given: set[str]) -> Values:
    """A chart may make up a Secret's values as it is installed. Only those among its own values can be made again."""
    if kind_of(key_of(document)) != "secret":
        return properties_of(document)
    data = (now.get("data") or {}).items()
    return {"data": {name: text for name, text in data if base64.b64decode(text).decode(errors="replace") in given}}


def _labels(name: str, mark: str | None) -> dict[str, str]:
    """`shop/prod` is `shop.prod`. A long one goes on in further labels."""
    pieces = wrap((mark or "").translate(str.maketrans(_SPELLING)), _PIECE, break_on_hyphens=False)
    return {
        f"{name}.{number}" if number else name: "X" * (not piece[0].isalnum()) + piece + "X" * (not piece[-1].isalnum())
        for number, piece in enumerate(pieces)
    }


def _read(name: str, labels: Values) -> str | None:
    pieces = (labels.get(f"{name}.{number}" if number else name, "") for number in range(len(labels)))
    return "".join(pieces).translate(str.maketrans({"X": "", **{new: old for old, new in _SPELLING.items()}})) or None
