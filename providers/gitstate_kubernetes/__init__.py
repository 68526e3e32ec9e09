"""The Kubernetes provider."""

from gitstate_kubernetes.provider import KubernetesProvider

__all__ = ["KubernetesProvider"]
