"""The provider's settings. The client library is imported only to connect."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitstate.sdk import (
    Declared,
    Field,
    Files,
    Mistake,
    Provider,
    ResourceType,
    Runtime,
    TerraformProvider,
    Values,
)
from gitstate_kubernetes import manifests, plain, terraform_names
from gitstate_kubernetes.connection import Cluster
from gitstate_kubernetes.library import require_library
from gitstate_kubernetes.object import NAMESPACE, Object

_TEXT = {"type": "string", "minLength": 1}


class KubernetesProvider(Provider):
    name = "kubernetes"
    types = (Object,)
    attributes = ("cluster_id",)
    endpoints = ("host",)
    not_scanned = "what the control plane or a controller makes, and the `kube-*` namespaces"
    settings = {
        "manifests": Field(manifests.SCHEMA, "Globs or folders of manifests, each by itself or as a mapping's `path`."),
        "namespace": Field(NAMESPACE, "The namespace of manifests that name none. Without it, `default`."),
        "kubeconfig": Field(_TEXT, "The path of a kubeconfig. Without it, KUBECONFIG or `~/.kube/config`."),
        "context": Field(_TEXT, "A context of the kubeconfig. Without it, the current one."),
        "cluster_id": Field(_TEXT, "Refuse any cluster but the one whose `kube-system` namespace has this UID."),
        "wait_for_rollout": Field({"type": "boolean"}, "With `false`, don't wait for the pods of changed workloads."),
        "host": Field(_TEXT, "The API server's URL, in place of a kubeconfig."),
        "token": Field(_TEXT, "A bearer token for `host`.", sensitive=True),
        "cluster_ca_certificate": Field(_TEXT, "The authority that signed `host`, as PEM or base64.", sensitive=True),
    }

    @classmethod
    def connect(cls, settings: Values, runtime: Runtime) -> Cluster:
        require_library()
        from gitstate_kubernetes.api import Api
        from gitstate_kubernetes.credentials import configuration_for

        return Cluster(Api(configuration_for(settings), runtime), settings)

    @classmethod
    def instead_of(cls, name: str) -> str | None:
        return terraform_names.instead_of(name)

    @classmethod
    def is_plain(cls, kind: type[ResourceType], key: Values, path: Sequence[str]) -> bool:
        return plain.is_plain(key, path)

    @classmethod
    def pinned_scope(cls, settings: Values, kind: type[ResourceType]) -> str | None:
        return settings.get("cluster_id")

    @classmethod
    def declared(cls, settings: Values, files: Files) -> Iterable[Declared | Mistake]:
        return manifests.manifests(settings, files)

    @classmethod
    def terraform(cls) -> TerraformProvider:
        from gitstate_kubernetes.terraform import PROVIDER

        return PROVIDER
