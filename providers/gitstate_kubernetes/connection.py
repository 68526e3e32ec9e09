"""One cluster, known by the UID of its `kube-system` namespace."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gitstate.sdk import Connection, ProviderError, ResourceType, Values
from gitstate_kubernetes.catalog import Catalog, Served
from gitstate_kubernetes.names import DEFAULT_NAMESPACE
from gitstate_kubernetes.refusals import Refusal

if TYPE_CHECKING:
    from gitstate_kubernetes.api import Api


class Cluster(Connection):
    def __init__(self, api: Api, settings: Values) -> None:
        self.api, self.catalog = api, Catalog(api)
        self.namespace: str = settings.get("namespace", DEFAULT_NAMESPACE)
        self.waits_for_rollouts: bool = settings.get("wait_for_rollout", True)
        self.id = self._identify()
        if (pin := settings.get("cluster_id", self.id)) != self.id:
            message = f"{api.host} is the cluster {self.id}, and `cluster_id` pins {pin}"
            raise ProviderError(message, "Use the right context or kubeconfig, or correct the pin.")
        self.attributes = {"cluster_id": self.id}

    def scope(self, kind: type[ResourceType]) -> str:
        return self.id

    def read(self, key: Values) -> tuple[Served, Any] | None:
        """At the key's version if that is served, and otherwise at another."""
        for is_last in (False, True):
            if (served := self.catalog.at_any_version(key["api_version"], key["kind"])) is None:
                break
            try:
                return served, self.api.read(served.id(key), served.path(key))
            except Refusal as refusal:
                if refusal.status != 404:
                    raise
                if refusal.about or is_last:
                    break
            self.catalog.forget()  # what is missing is the version, and not the object
        return None

    def _identify(self) -> str:
        try:
            return str(self.api.read("the cluster's id", "/api/v1/namespaces/kube-system")["metadata"]["uid"])
        except Refusal as refusal:
            if refusal.status == 403:
                refusal.remedy = (
                    "Bind these credentials to a ClusterRole that allows `get` on the namespace kube-system."
                )
            raise
        except (KeyError, TypeError):
            raise ProviderError(f"{self.api.host} is not a Kubernetes API server", "Correct the address.") from None
