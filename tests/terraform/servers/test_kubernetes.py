"""Terraform's Kubernetes and Helm providers, against a real API server."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.programs import require
from tests.terraform.estate import CONFIG, OWNER, apply, plan, problems, resource

EXEC = "client.authentication.k8s.io/v1beta1"
CLAIM = {
    "apiVersion": "v1",
    "kind": "PersistentVolumeClaim",
    "metadata": {"name": "disk"},
    "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
}
CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
    "chart/templates/settings.yaml": (
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: from-chart}\ndata: {all: {{ toJson .Values | quote }} }\n"
    ),
    "chart/templates/claim.yaml": "{{ if .Values.disk }}\n" + yaml.safe_dump(CLAIM) + "{{ end }}",
}


@pytest.fixture
def api(control_plane, tofu):
    """No variable leads to it, so only a `provider` block can."""
    return control_plane


def commit(project, api, *blocks, top="", after='"known"'):
    """The cluster's address and certificate are known once `after` is."""
    host, authority = (f'{after} == "" ? "" : {value}' for value in (json.dumps(api.url), 'file("ca.pem")'))
    place = f"host = {host}\ncluster_ca_certificate = {authority}\n"
    plugin = f'exec {{\napi_version = "{EXEC}"\ncommand = "cat"\nargs = ["token.json"]\n}}\n'
    code = f'provider "kubernetes" {{\n{place}{plugin}}}\n'
    code += f'provider "helm" {{\nkubernetes = {{\n{place}token = "{api.token}"\n}}\n}}\n'
    files = {
        "gitstate.yaml": CONFIG + top,
        "main.tf": code + "".join(blocks),
        "token.json": json.dumps({"apiVersion": EXEC, "kind": "ExecCredential", "status": {"token": api.token}}),
        "ca.pem": api.servers.authority.read_text(),
    }
    project.commit_files(files | CHART)


def namespace(name):
    return resource("kubernetes_namespace", "own", f'metadata {{ name = "{name}" }}')


def inside(kind, name, *lines, more=""):
    metadata = f'metadata {{\nname = "{name}"\nnamespace = kubernetes_namespace.own.id\n{more}\n}}'
    return resource(f"kubernetes_{kind}", name, metadata, *lines)


def manifest(colour):
    metadata = '{ name = "raw", namespace = "typed", labels = tomap({ a = "b" }), creationTimestamp = null }'
    body = f'manifest = {{ apiVersion = "v1", kind = "ConfigMap", metadata = {metadata}, data = {{ c = "{colour}" }} }}'
    return resource("kubernetes_manifest", "raw", body, "depends_on = [kubernetes_namespace.own]")


def release(*lines):
    return resource(
        "helm_release",
        "shop",
        "namespace = kubernetes_namespace.own.id",
        "wait = false",
        *lines,
        name="shop",
        chart="./chart",
    )


def test_objects_are_born_marked_and_a_namespace_holds_what_others_put_there(project, api):
    kept = [
        namespace("typed"),
        inside("secret_v1", "login", 'data = { password = "a secret word" }', more='annotations = { a = "b" }'),
        resource(
            "kubernetes_labels",
            "theirs",
            *('metadata { name = "kube-public" }', 'labels = { tier = "gold" }'),
            *('api_version = "v1"', 'kind = "Namespace"'),
        ),
    ]
    commit(project, api, *kept, inside("config_map", "settings", 'data = { a = "b" }'), manifest("red"))
    made = apply(project)
    assert api.token not in made.stdout and "a secret word" not in made.stdout
    names = "namespaces/-/typed", "secrets/typed/login", "configmaps/typed/settings", "configmaps/typed/raw"
    assert {api.owner(name) for name in names} == {OWNER}
    assert plan(project).changes == []
    commit(project, api, *kept, inside("config_map_v1", "settings", 'data = { a = "b" }'), manifest("blue"))
    assert apply(project).changes == ["update kubernetes_manifest.raw"]
    assert api.get("configmaps/typed/raw")["data"] == {"c": "blue"}
    api.create("configmaps/typed", {"metadata": {"name": "theirs"}})
    commit(project, api, namespace("typed"), inside("config_map", "theirs"))
    assert problems(plan(project, status=1)) == [("conflict", "kubernetes_config_map.theirs")]
    commit(project, api)
    assert ("holds_data", "kubernetes_namespace.own") in problems(apply(project, "--allow-mass-delete", status=1))
    api.delete("configmaps/typed/theirs")
    apply(project, "--allow-mass-delete")
    assert api.get("namespaces/-/typed") is None
    assert "tier" not in api.get("namespaces/-/kube-public")["metadata"]["labels"]


@pytest.mark.long
def test_a_release_follows_its_values_wherever_they_come_from_and_holds_its_claims(project, api, monkeypatch):
    def values():
        return json.loads(api.get("configmaps/charts/from-chart")["data"]["all"])

    shop = release('values = ["disk: yes"]', 'set_sensitive = [{ name = "db.word", value = var.word }]')
    commit(project, api, namespace("charts"), shop, word := 'variable "word" { sensitive = true }\n')
    monkeypatch.setenv("TF_VAR_word", "first word")
    apply(project)
    assert plan(project).changes == []
    monkeypatch.setenv("TF_VAR_word", "second word")
    changed = apply(project)
    assert changed.changes == ["update helm_release.shop"]
    assert "first word" not in changed.stdout and "second word" not in changed.stdout
    assert values() == {"disk": True, "db": {"word": "second word"}}
    commit(project, api, namespace("charts"), word)
    assert problems(apply(project, status=1)) == [("holds_data", "helm_release.shop")]
    commit(project, api, word, top="removed: {helm_release.shop: force}\n")
    apply(project, "--allow-mass-delete")
    assert api.get("namespaces/-/charts") is None


@pytest.mark.long
def test_a_strangers_release_is_a_conflict_and_ours_stays_ours_through_a_rollback(project, api):
    def helm(*arguments):
        place = "--kubeconfig", api.kubeconfig, "--namespace", "default"
        subprocess.run([require("helm"), *place, *arguments], cwd=project.path, check=True)

    shop = resource("helm_release", "shop", 'set = [{ name = "a[1].b", value = "1" }]', name="shop", chart="./chart")
    commit(project, api, shop)
    helm("install", "shop", "./chart", "--server-side=false")
    assert problems(plan(project, status=1)) == [("conflict", "helm_release.shop")]
    commit(project, api, shop, top="adopt: true\n")
    assert apply(project).changes == ["adopt helm_release.shop"]
    commit(project, api, shop)
    assert plan(project).changes == []
    helm("rollback", "shop", "1")
    assert apply(project).changes == ["update helm_release.shop"]
    assert json.loads(api.get("configmaps/default/from-chart")["data"]["all"]) == {"a": [None, {"b": 1}]}


@pytest.mark.long
def test_the_usual_kinds_in_a_cluster_that_the_root_makes(project, api):
    """A namespace that is made through another block stands for the cluster."""
    first = f'provider "kubernetes" {{\nalias = "first"\nconfig_path = "{api.kubeconfig}"\n}}\n'
    first += resource("kubernetes_namespace", "cluster", "provider = kubernetes.first", 'metadata { name = "cluster" }')
    options = {"after": "kubernetes_namespace.cluster.id", "top": "deletion: force\n"}
    kinds = Path(__file__).with_name("kinds.tf").read_text()
    commit(project, api, first, namespace("later"), release(), kinds, **options)
    assert len(apply(project).changes) == 3 + kinds.count("resource ")
    assert {api.owner(f"{plural}/later/web") for plural in ("deployments", "services", "rolebindings")} == {OWNER}
    assert plan(project).changes == []
    commit(project, api, first, namespace("later"), release(), kinds.replace("8080", "9090"), **options)
    assert apply(project).changes == ["update kubernetes_service_v1.web"]
    project.run("tf", "destroy", "--yes")
    assert api.get("namespaces/-/later") is None
