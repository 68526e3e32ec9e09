"""A `provider "kubernetes"` or `"helm"` block, as a kubeconfig that leads where the block does."""

from __future__ import annotations

import base64
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from gitstate.sdk import BlockFiles, ProviderError, Values
from gitstate_kubernetes.library import require_library

_VARIABLES = {
    "host": "KUBE_HOST",
    "insecure": "KUBE_INSECURE",
    "tls_server_name": "KUBE_TLS_SERVER_NAME",
    "proxy_url": "KUBE_PROXY_URL",
    "cluster_ca_certificate": "KUBE_CLUSTER_CA_CERT_DATA",
    "client_certificate": "KUBE_CLIENT_CERT_DATA",
    "client_key": "KUBE_CLIENT_KEY_DATA",
    "username": "KUBE_USER",
    "password": "KUBE_PASSWORD",
    "token": "KUBE_TOKEN",
    "config_path": "KUBE_CONFIG_PATH",
    "config_context": "KUBE_CTX",
    "config_context_auth_info": "KUBE_CTX_AUTH_INFO",
    "config_context_cluster": "KUBE_CTX_CLUSTER",
}
ARGUMENTS = (*_VARIABLES, "config_paths", "exec")
ENDPOINTS = ("host", "config_path", "config_paths", "config_context")

_OF_CLUSTER = {"host": "server", "tls_server_name": "tls-server-name"}
_OF_USER = ("username", "password", "token")
_PEM = {
    "cluster_ca_certificate": "certificate-authority",
    "client_certificate": "client-certificate",
    "client_key": "client-key",
}
_IN_POD = Path("/var/run/secrets/kubernetes.io/serviceaccount")


def check(block: Values) -> None:
    require_library()


def check_helm(block: Values) -> None:
    require_library()
    driver = block.get("helm_driver") or os.environ.get("HELM_DRIVER") or "secret"
    if isinstance(driver, str) and driver.lower() not in ("secret", "secrets"):
        raise ProviderError(f"gitstate can't read releases from the driver {driver}", "Use the default, `secret`.")


def helm_settings(block: Values) -> Values:
    return _settings(_only(block.get("kubernetes")), BlockFiles(block))


def settings(block: Values) -> Values:
    return _settings(block, BlockFiles(block))


def _settings(block: Values, files: BlockFiles) -> Values:
    given = {name: os.environ[env] for name, env in _VARIABLES.items() if env in os.environ}
    given = {name: value for name, value in (given | _present(block)).items() if value not in ("", [])}
    paths = [given["config_path"]] if "config_path" in given else given.get("config_paths")
    paths = paths or list(filter(None, os.environ.get("KUBE_CONFIG_PATHS", "").split(os.pathsep)))
    cluster, user = _chosen([files.path(os.path.expanduser(each)) for each in paths], given, files)
    cluster |= {ours: given[name] for name, ours in _OF_CLUSTER.items() if name in given}
    user |= {name: given[name] for name in _OF_USER if name in given}
    for name in _PEM.keys() & given.keys():
        (cluster if name.startswith("cluster") else user)[_PEM[name]] = files.keep(given[name])
    if str(given.get("insecure")).lower() in ("true", "1"):
        cluster["insecure-skip-tls-verify"] = True
    if "proxy_url" in given:
        cluster.setdefault("proxy-url", given["proxy_url"])
    if plugin := _only(given.get("exec")):
        user["exec"] = _plugin(plugin, files)
    if "server" not in cluster:
        cluster, user = _own_cluster()
    if "://" not in cluster["server"]:
        cluster["server"] = f"https://{cluster['server']}"
    config = {
        "current-context": "block",
        "contexts": [{"name": "block", "context": {"cluster": "block", "user": "block"}}],
        "clusters": [{"name": "block", "cluster": cluster}],
        "users": [{"name": "block", "user": user}],
    }
    return {"kubeconfig": files.keep(json.dumps(config, sort_keys=True, default=str))}


def _chosen(paths: Sequence[Path], given: Values, files: BlockFiles) -> tuple[dict[str, Any], dict[str, Any]]:
    """The cluster and the user that the kubeconfigs give. The first file with a name wins."""
    if not paths:
        return {}, {}
    try:
        configs = [(path.parent, yaml.safe_load(path.read_bytes()) or {}) for path in paths if path.exists()]

        def named(kind: str, name: str | None) -> dict[str, Any]:
            entries = ((folder, each) for folder, config in configs for each in config.get(f"{kind}s") or ())
            return next((_anchored(each[kind], folder, files) for folder, each in entries if each["name"] == name), {})

        current = next(filter(None, (config.get("current-context") for _, config in configs)), None)
        context = named("context", given.get("config_context", current))
        cluster = named("cluster", given.get("config_context_cluster", context.get("cluster")))
        user = named("user", given.get("config_context_auth_info", context.get("user")))
    except OSError as problem:
        raise ProviderError(f"{problem.filename} can't be read: {problem.strerror}", "Correct the path.") from None
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError):  # their text may quote a token
        raise ProviderError(f"{paths[0].name} is not a valid kubeconfig", "Check it with kubectl.") from None
    if not cluster and "host" not in given:
        context_name = given.get("config_context", current)
        why = f"has no cluster for the context {context_name}" if configs else "does not exist"
        remedy = "Correct `config_path` or `config_context`. A relative path must lead to a file that git has."
        raise ProviderError(f"the kubeconfig {paths[0].name} {why}", remedy)
    return cluster, user


def _anchored(entry: Values | None, folder: Path, files: BlockFiles) -> dict[str, Any]:
    """With whole paths, and files in place of inline keys, which the client library would copy to /tmp."""
    result = _present(entry or {})
    for name in (*_PEM.values(), "tokenFile"):
        if data := result.pop(f"{name}-data", None):
            result[name] = files.keep(base64.b64decode(data))
        elif result.get(name):
            result[name] = files.copy(folder / result[name])
    if "/" in (command := result.get("exec", {}).get("command", "")):
        result["exec"] = {**result["exec"], "command": str(folder / command)}
    return result


def _plugin(plugin: Values, files: BlockFiles) -> Values:
    """Terraform runs it in the root module's folder, and the client library in the kubeconfig's."""
    command = [str(each) for each in (plugin["command"], *(plugin.get("args") or ()))]
    return {
        "apiVersion": plugin["api_version"],
        "command": "sh",
        "args": ["-c", 'cd "$0" && exec "$@"', str(files.path(".")), *command],
        "env": [{"name": name, "value": str(value)} for name, value in (plugin.get("env") or {}).items()],
    }


def _own_cluster() -> tuple[dict[str, Any], dict[str, Any]]:
    host, port = (os.environ.get(f"KUBERNETES_SERVICE_{name}") for name in ("HOST", "PORT"))
    if not (host and port):
        remedy = "Give it a `config_path` or a `host`, or set KUBE_CONFIG_PATH. Terraform doesn't read KUBECONFIG."
        raise ProviderError("it names no cluster", remedy)
    server = f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
    return {"server": server, "certificate-authority": str(_IN_POD / "ca.crt")}, {"tokenFile": str(_IN_POD / "token")}


def _only(value: Any) -> Values:
    """A setting that is a nested block in some versions of a provider, and a mapping in others."""
    return next(iter(value), {}) if isinstance(value, list) else value or {}


def _present(values: Values) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
