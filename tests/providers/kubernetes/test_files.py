"""What manifests declare, from git alone."""

import json

import pytest
import yaml

from tests.providers.kubernetes.manifests import (
    commit,
    config_map,
    definition,
    deployment,
    header,
    manifest,
    messages,
    short,
)
from tests.support.memory.cloud import Cloud
from tests.support.memory.provider import MemoryProvider

SETTINGS = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"


def diff(project, *arguments, **options):
    return project.run("diff", "HEAD~1..HEAD", *arguments, "--format", "json", **options)


def test_files_are_read_as_kubectl_reads_them(project):
    scalars = {
        "0644": 420,
        "0o644": 420,
        "0x1F": 31,
        "1_000": 1000,
        "089": 89,
        "1e3": 1000,
        "1.0": 1,
        ".5": 0.5,
        "y": True,
        "yes": True,
        "Off": False,
        "'yes'": "yes",
        "yEs": "yEs",
        "!!str 12": "12",
        "!!int '12'": 12,
        "22:22": "22:22",
        "2012-10-17": "2012-10-17",
        "=": "=",
        "1.2.3": "1.2.3",
        "${{ a }}": "${{ a }}",
    }
    listed = "".join(f"    - {text}\n" for text in scalars)
    keys = "  on: &a {x: 1, z: ~}\n  80: {<<: *a}\n"
    text = f"# only a comment\n---\n---\n{SETTINGS}spec:\n  values:\n{listed}{keys}---\n"
    typed = {"apiVersion": "v1", "kind": "SecretList", "items": [{"metadata": {"name": "typed"}}]}
    exported = config_map("listed", namespace="shop", status={"a": 1}, annotations={"gitstate/owner": "x/y"})
    exported["metadata"] |= {"uid": "1", "resourceVersion": "2"}
    project.write(
        {
            "k8s/windows.yaml": b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
            "k8s/list.yml": yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": [exported, typed]}).encode(
                "utf-16"
            ),
            "k8s/stream.json": (json.dumps(config_map("a"), indent="\t") + json.dumps(config_map("b"))).encode(),
            "k8s/empty.yaml": "",
            "k8s/README.md": "Not a manifest: [",
            "k8s/deeper/skipped.yaml": "[",
        }
    )
    project.commit(header=header(manifests=["k8s", "k8s/*.json"], namespace="web"))
    changes = {change["address"][11:-1]: change for change in diff(project).document["changes"]}
    assert {name: change["key"]["namespace"] for name, change in changes.items()} == {
        "configmap/shop/listed": "shop",
        **dict.fromkeys(["secret/typed", "configmap/a", "configmap/b", "configmap/settings"], "web"),
    }
    spec = changes["configmap/settings"]["diff"]["spec"]["after"]
    assert json.dumps(spec) == json.dumps({"values": list(scalars.values()), "true": {"x": 1}, "80": {"x": 1}})
    assert list(changes["configmap/shop/listed"]["diff"]) == ["data"]


def test_every_mistake_is_reported_at_its_file_and_line(project):
    mistakes = {
        "syntax": (f"{SETTINGS}data:\n  a: [\n", 7, "not valid YAML"),
        "joined": (SETTINGS * 2, 5, "Put `---` between two objects"),
        "template": (f"{SETTINGS}data:\n  a: {{{{ .Values.a }}}}\n", 6, "Render them first"),
        "nameless": ("---\napiVersion: v1\nkind: Pod\nmetadata: {generateName: a-}\n", 2, "Give it a `name`"),
        "kindless": ("replicas: 3\n", 1, "has no `apiVersion`"),
        "numbered": (SETTINGS.replace("settings", "123"), 1, "`metadata.name` must be text"),
        "indented": (f"{SETTINGS}namespace: shop\n", 1, "Check its indentation"),
        "itemless": ("apiVersion: v1\nkind: List\nitmes: [{}]\n", 1, "a list under `items`"),
        "dashless": ("apiVersion: v1\nkind: List\nitems: {kind: Pod}\n", 1, "a list under `items`"),
        "text": ("just words\n", 1, "must be a mapping"),
        "kustomization": ("resources: [a.yaml]\n", 1, "under `render`"),
        "endless": (f"{SETTINGS}data: &a [*a]\n", 5, "too large or too deep"),
        "anchors": (f"{SETTINGS}data:\n  a: &x b\n  c: &x d\n", 7, "name is used twice"),
        "latin": (b"a: 1\nb: caf\xe9\n", 2, "Save it as UTF-8"),
        "twice": (f"{SETTINGS}---\n{SETTINGS}", 6, "is declared twice"),
        "option": (config_map("a", annotations={"gitstate/deletions": "keep"}), 1, "gitstate/deletion,"),
        "policy": (config_map("b", annotations={"gitstate/deletion": "never"}), 1, "must be one of"),
        "needs": (config_map("c", annotations={"gitstate/depends-on": "kubernetes[pod/a]"}), 1, "no file declares"),
        "space": (config_map("d", namespace="Shop"), 1, "`namespace` must match"),
        "secret": (SETTINGS.replace("ConfigMap", "Secret") + "stringData: {pin: 987654}\n", 5, "so quote it"),
    }
    project.write({f"k8s/{name}.yaml": text for name, (text, _, _) in mistakes.items()})
    project.commit(header=header(manifests=["k8s/*.yaml", "missing/*.yaml"]))
    result = diff(project, status=1)
    found = {
        each["file"]: (each["line"], f"{each['message']} {each['remedy']}") for each in result.document["diagnostics"]
    }
    assert "`missing/*.yaml` matches no" in found.pop("gitstate.yaml")[1] and "987654" not in result.stdout
    for name, (_, line, text) in mistakes.items():
        assert found[f"k8s/{name}.yaml"][0] == line and text in found[f"k8s/{name}.yaml"][1], name


def test_a_secret_with_a_wrong_api_version_is_still_hidden(project):
    commit(project, manifest("apps/v1", "Secret", "login", data={"a": "czNjcmV0"}))
    assert diff(project).document["changes"][0]["diff"] == {"data": {"before": None, "after": None, "sensitive": True}}


def test_history_follows_objects_and_not_files(project):
    commit(project, config_map("moved"), config_map("gone"), manifest("example.com/v1", "Widget", "a"))
    project.commit_files({"notes.txt": "nothing that it reads"})
    assert project.run("affected", "HEAD~1..HEAD").document == {"include": []}

    project.commit_files({"k8s/all.yaml": "broken: ["})
    assert "shop" in project.run("affected", "HEAD~1..HEAD").stdout
    moved, widget = config_map("moved", namespace="default"), manifest("example.com/v2", "Widget", "a")
    project.commit_files({"k8s/all.yaml": None, "k8s/other.json": moved, "k8s/widget.json": widget})
    assert short(diff(project)) == ["delete configmap/gone"]

    project.commit_files({"k8s/other.json": moved | {"data": {"a": "2"}}})
    assert "shop" in project.run("affected", "HEAD~1..HEAD").stdout
    events = project.run("log", "kubernetes[configmap/default/moved]").stdout
    assert 'a: "1" -> "2"' in events and "k8s/all.yaml" in events

    inline = {"type": "kubernetes.object", "key": {"api_version": "v1", "kind": "ConfigMap", "name": "moved"}}
    project.write({"k8s/other.json": None})
    project.commit({"moved": inline | {"properties": {"data": {"a": 2}}}}, header=header(manifests="k8s"))
    assert diff(project).changes == []


def test_order_comes_from_what_objects_name_and_gives_way_to_config(project):
    rbac, hooks = "rbac.authorization.k8s.io", "admissionregistration.k8s.io"
    hook = {
        "clientConfig": {"service": {"namespace": "default", "name": "op"}},
        "rules": [{"apiGroups": ["example.com"]}],
    }
    subjects, role = [{"kind": "ServiceAccount", "name": "op"}], {"kind": "ClusterRole", "name": "op"}
    uses = {"envFrom": [{"secretRef": {"name": "op"}}, {"configMapRef": {"name": "last"}}]}
    last = {
        "type": "kubernetes.object",
        "key": {"api_version": "v1", "kind": "ConfigMap", "name": "last"},
        "depends_on": ["kubernetes[deployment.apps/*]"],
    }
    commit(
        project,
        manifest("example.com/v1", "Widget", "a"),
        manifest(f"{hooks}/v1", "ValidatingWebhookConfiguration", "op", webhooks=[hook]),
        deployment("op", container=uses, pod={"serviceAccountName": "op"}),
        manifest(f"{rbac}/v1", "RoleBinding", "op", subjects=subjects, roleRef=role),
        manifest(f"{rbac}/v1", "ClusterRole", "op"),
        *(manifest("v1", kind, "op") for kind in ("ServiceAccount", "Service", "Secret")),
        definition("example.com", scope="Cluster"),
        resources={"last": last},
    )
    changes = diff(project).document["changes"]
    kinds = {change["id"]: change["key"]["kind"] for change in changes}
    assert {kinds[c["id"]]: sorted(map(kinds.get, c["after"])) for c in changes if c["after"]} == {
        "RoleBinding": ["ClusterRole", "ServiceAccount"],
        "Deployment": ["RoleBinding", "Secret", "ServiceAccount"],
        "ConfigMap": ["Deployment"],
        "ValidatingWebhookConfiguration": ["Deployment", "Service"],
        "Widget": ["CustomResourceDefinition", "ValidatingWebhookConfiguration"],
    }
    assert "namespace" not in diff(project).change("create", "kubernetes[widget.example.com/a]")["key"]


def test_a_protected_manifest_stays_until_removed_names_its_address(project):
    commit(project, config_map("a"), config_map("b", annotations={"gitstate/deletion": "protect"}))
    commit(project, config_map("a"))
    refused = diff(project, status=1)
    assert refused.codes() == ["protected"]
    lines = refused.document["diagnostics"][0]["remedy"].split("\n", 1)[1]
    commit(project, config_map("a"), top=lines)
    assert short(diff(project)) == ["delete configmap/b"]


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ({"metadata": {"name": "a"}}, "`name` belongs in the key"),
        ({"kind": "Pod"}, "has no property `kind`"),
        ({"data": {"a": "${{ resources.other.arn }}"}}, "has no attribute `arn`"),
    ],
)
def test_a_resource_takes_any_property_but_not_any_mistake(project, properties, expected):
    def resource(name):
        return {"type": "kubernetes.object", "key": {"api_version": "v1", "kind": "ConfigMap", "name": name}}

    other = resource("other") | {"properties": {"anything": 1}}
    project.commit({"a": resource("a") | {"properties": properties}, "other": other}, header=header())
    refused = diff(project, status=1)
    assert len(refused.codes()) == 1 and expected in messages(refused)


def test_a_cluster_that_this_run_makes_is_planned_for_with_no_call(project, monkeypatch):
    monkeypatch.setattr(MemoryProvider, "cloud", Cloud())
    server = {"type": "memory.box", "key": {"name": "server"}}
    commit(project, config_map("a"), resources={"server": server}, host="${{ resources.server.id }}")
    assert short(project.plan()) == short(diff(project)) == ["create server", "create configmap/a"]
