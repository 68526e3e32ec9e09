"""Manifests for tests, as data."""

import yaml

from tests.support.kubernetes.cluster import HEADER


def manifest(api_version, kind, name, namespace=None, annotations=None, **rest):
    metadata = {"name": name, "namespace": namespace, "annotations": annotations, "labels": rest.pop("labels", None)}
    return {"apiVersion": api_version, "kind": kind, "metadata": {k: v for k, v in metadata.items() if v}, **rest}


def namespace(name):
    return manifest("v1", "Namespace", name)


def config_map(name, data=None, **rest):
    return manifest("v1", "ConfigMap", name, data=data or {"a": "1"}, **rest)


def deployment(name, replicas=0, app=None, container=None, pod=None, **rest):
    labels = {"app": app or name}
    containers = [{"name": "main", "image": "example.invalid/app:1", **(container or {})}]
    template = {"metadata": {"labels": labels}, "spec": {"containers": containers, **(pod or {})}}
    spec = {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template}
    return manifest("apps/v1", "Deployment", name, spec=spec, **rest)


def definition(group, versions=("v1",), fields=("size",), unserved=(), scope="Namespaced"):
    """Of the kind Widget. The last version is the one that is stored."""
    spec = {"type": "object", "properties": {name: {"type": "integer"} for name in fields}}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec, "colour": {"type": "string"}}}}
    served = [
        {"name": v, "served": v not in unserved, "storage": v == versions[-1], "schema": schema} for v in versions
    ]
    spec = {"group": group, "scope": scope, "names": {"kind": "Widget", "plural": "widgets"}, "versions": served}
    return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"widgets.{group}", spec=spec)


def header(**settings):
    return HEADER.replace("{}", yaml.safe_dump(settings, default_flow_style=True, width=999).strip())


def commit(project, *documents, top="", resources="", **settings):
    """Commit these as k8s/all.yaml, with a config that reads them."""
    project.write({"k8s/all.yaml": yaml.safe_dump_all(documents).encode()})
    return project.commit(resources, top, header=header(**{"manifests": "k8s"} | settings))


def apply(project, *documents, status=0, **options):
    commit(project, *documents, **options)
    return project.reconcile(status=status)


def short(result):
    """Each change without the provider's name around its address."""
    return [change.replace("kubernetes[", "").removesuffix("]") for change in result.changes]


def messages(result):
    return "\n".join(f"{each['message']} {each.get('remedy', '')}" for each in result.document["diagnostics"])
