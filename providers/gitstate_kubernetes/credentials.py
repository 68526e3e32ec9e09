"""Where the server and the credentials come from: the settings, else a kubeconfig, else the pod that this runs in."""

# mypy: allow-untyped-calls
from __future__ import annotations

import base64
import os
from typing import Any

import yaml
from kubernetes import client, config
from kubernetes.config.kube_config import KubeConfigMerger

from gitstate.sdk import ProviderError, Values

_REMEDY = "Point KUBECONFIG at a kubeconfig that kubectl can use, or give the provider a `host` and a `token`."


def configuration_for(settings: Values) -> Any:
    configuration = client.Configuration()
    paths = settings.get("kubeconfig") or os.environ.get("KUBECONFIG") or os.path.expanduser("~/.kube/config")
    try:
        if "host" in settings:
            config.load_kube_config_from_dict(_as_kubeconfig(settings), client_configuration=configuration)
        elif unused := {"token", "cluster_ca_certificate"} & settings.keys():
            raise ProviderError(f"`{min(unused)}` is set, and `host` is not", "Set both, or neither.")
        elif _is_in_pod(paths) and settings.keys().isdisjoint({"context", "kubeconfig"}):
            config.load_incluster_config(configuration)
        else:
            config.load_kube_config(paths, _context(paths, settings), configuration, persist_config=False)
    except (config.ConfigException, OSError) as cause:
        raise ProviderError(f"the credentials can't be loaded: {cause}", _REMEDY) from None
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError):  # their text may quote a token
        raise ProviderError(f"{paths} is not a valid kubeconfig", _REMEDY) from None
    return configuration


def _is_in_pod(paths: str) -> bool:
    """A KUBECONFIG that names a missing file is a mistake, and must not lead to the CI runner's own cluster."""
    return "KUBERNETES_SERVICE_HOST" in os.environ and not os.environ.get("KUBECONFIG") and not os.path.exists(paths)


def _context(paths: str, settings: Values) -> str:
    merger = KubeConfigMerger(paths)
    if merger.config is None:
        raise ProviderError(f"there is no kubeconfig at {paths}", _REMEDY)
    known = [context["name"] for context in merger.config.value["contexts"]]
    # The client library takes the last file's current context, and kubectl the first's.
    current = (file.get("current-context") for file in merger.config_files.values())
    name = settings.get("context") or next(filter(None, current), None)
    if name not in known:
        message = f"{paths} has no context `{name}`" if name else f"{paths} has no current context"
        raise ProviderError(message, f"Set the provider's `context` to one of: {', '.join(known) or 'none'}.")
    return str(name)


def _as_kubeconfig(settings: Values) -> Values:
    if others := {"context", "kubeconfig"} & settings.keys():
        raise ProviderError(f"both `host` and `{min(others)}` are set", "Keep one of them.")
    host = settings["host"]
    cluster = {"server": host if "://" in host else f"https://{host}"}
    if certificate := settings.get("cluster_ca_certificate"):
        is_pem = "-----BEGIN" in certificate
        cluster["certificate-authority-data"] = (
            base64.b64encode(certificate.encode()).decode() if is_pem else certificate
        )
    return {
        "current-context": "settings",
        "contexts": [{"name": "settings", "context": {"cluster": "settings", "user": "settings"}}],
        "clusters": [{"name": "settings", "cluster": cluster}],
        "users": [{"name": "settings", "user": {"token": settings.get("token", "").strip()}}],
    }
