"""The kinds that a server serves, and where."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from gitstate.sdk import Values
from gitstate_kubernetes.names import CRD, DEFAULT_NAMESPACE, group_of, is_custom, kind_of, path_of
from gitstate_kubernetes.refusals import Refusal

if TYPE_CHECKING:
    from gitstate_kubernetes.api import Api


@dataclass(frozen=True)
class Served:
    """One kind at one version."""

    api_version: str
    kind: str
    plural: str
    namespaced: bool
    verbs: frozenset[str]

    @property
    def name(self) -> str:
        return kind_of({"api_version": self.api_version, "kind": self.kind})

    @property
    def definition(self) -> str | None:
        """The id of its custom resource definition."""
        return path_of(CRD, None, f"{self.plural}.{group_of(self.api_version)}") if is_custom(self.name) else None

    def namespace(self, key: Values) -> str | None:
        """As kubectl does, this ignores a namespace that a kind has no use for."""
        return key.get("namespace", DEFAULT_NAMESPACE) if self.namespaced else None

    def id(self, key: Values) -> str:
        return path_of(self.name, self.namespace(key), key["name"])

    def collection(self, namespace: str | None) -> str:
        inside = f"/namespaces/{quote(namespace, safe='')}" if namespace else ""
        return f"{_root(self.api_version)}{inside}/{self.plural}"

    def path(self, key: Values) -> str:
        return f"{self.collection(self.namespace(key))}/{quote(key['name'], safe='')}"


class Catalog:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._known: dict[str, Mapping[str, Served]] = {}

    def exactly(self, api_version: str, kind: str) -> Served | None:
        """That a kind is missing is not remembered, since this run may bring its definition."""
        return self._known.get(api_version, {}).get(kind) or self.kinds(api_version).get(kind)

    def at_any_version(self, api_version: str, kind: str) -> Served | None:
        if served := self.exactly(api_version, kind):
            return served
        group = group_of(api_version)
        versions = _versions(self._optional(group, f"/apis/{group}")) if group else ["v1"]
        return next(filter(None, (self.exactly(version, kind) for version in versions if version != api_version)), None)

    def everything(self) -> list[Served]:
        """Each kind whose objects are stored, at its best version."""
        groups = self._api.read("the API's groups", "/apis")["groups"]
        versions = ["v1", *(version for group in groups for version in _versions(group))]
        best: dict[str, Served] = {}
        for kinds in self._api.runtime.map(self.kinds, versions):
            for served in kinds.values():
                if served.verbs >= {"list", "delete"}:
                    best.setdefault(served.name, served)
        return list(best.values())

    def kinds(self, api_version: str) -> Mapping[str, Served]:
        self._known[api_version] = kinds = {
            each["kind"]: Served(
                api_version, each["kind"], each["name"], each["namespaced"], frozenset(each["verbs"] or ())
            )
            for each in self._optional(api_version, _root(api_version)).get("resources") or ()
            if "/" not in each["name"]
        }
        return kinds

    def schema(self, served: Served) -> Values:
        """As the server publishes it, which needs no permission. Empty for a moment after a definition is made."""
        published = self._optional(served.api_version, f"/openapi/v3{_root(served.api_version)}")
        group, _, version = served.api_version.rpartition("/")
        name = {"group": group, "version": version, "kind": served.kind}
        schemas = published.get("components", {}).get("schemas", {}).values()
        return next((each for each in schemas if name in each.get("x-kubernetes-group-version-kind", ())), {})

    def forget(self) -> None:
        self._known.clear()

    def _optional(self, name: str, path: str) -> Any:
        try:
            return self._api.read(f"the API {name}", path)
        except Refusal as refusal:
            if refusal.status == 404:
                return {}
            raise


def _versions(group: Values) -> Iterator[str]:
    """The server lists them in its order of preference."""
    return (version["groupVersion"] for version in group.get("versions", ()))


def _root(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
