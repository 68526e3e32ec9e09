"""Against a real API server, etcd and controller manager. One file, so that one process starts them."""

import base64
import json
import socket
import sys
from pathlib import Path

import pytest
import yaml

from tests.providers.kubernetes.manifests import (
    apply,
    commit,
    config_map,
    definition,
    deployment,
    header,
    manifest,
    messages,
    namespace,
    short,
)
from tests.support.kubernetes.cluster import HEADER, MARK

KUBECTL = "kubectl-client-side-apply"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
CRD = "customresourcedefinition.apiextensions.k8s.io"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def as_kubectl_applies(cluster, collection, document):
    metadata = document["metadata"] | {"annotations": {LAST_APPLIED: json.dumps(document)}}
    return cluster.create(collection, document | {"metadata": metadata}, KUBECTL)


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """A busy machine's API server can take seconds to serve a new kind."""
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "10")


@pytest.fixture
def before(monkeypatch):
    """Run an action just before the provider's next call of one of its methods."""
    from gitstate_kubernetes.object import Object

    def arrange(method, action):
        real, actions = getattr(Object, method), [action]

        def interrupted(*arguments):
            while actions:
                actions.pop()()
            return real(*arguments)

        monkeypatch.setattr(Object, method, interrupted)

    return arrange


def test_a_folder_goes_up_in_order_changes_and_comes_down_in_reverse(project, cluster):
    web = """
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web, creationTimestamp: null}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              serviceAccountName: web
              volumes: [{name: settings, configMap: {name: settings, defaultMode: 0644}}]
              containers:
                - name: main
                  image: example.invalid/app:1
                  ports: [{containerPort: 80}]
                  volumeMounts: [{name: settings, mountPath: /etc/app, readOnly: yes}]
                  resources: {limits: {cpu: 0.5, memory: 1024Mi}}
                  livenessProbe: {tcpSocket: {port: 80}}
        status: {}
    """
    data = {"script": "echo ${{ github.sha }}", "text": "caf\u00e9 \U0001f680 \u2028 \x85", "old": "1"}
    widget = manifest("life.example.com/v1", "Widget", "first", spec={"size": 1}, colour="red")
    rest = [widget, manifest("v1", "ServiceAccount", "web"), definition("life.example.com"), namespace("life")]
    project.write({"k8s/a.yaml": web})
    with cluster.kubelet("life"):
        made = short(apply(project, config_map("settings", data), *rest, namespace="life"))
        assert cluster.get("deployments/life/web")["status"]["availableReplicas"] == 1
        pairs = [
            ("namespace/life", "configmap/settings"),
            ("configmap/settings", "deployment.apps/web"),
            ("serviceaccount/web", "deployment.apps/web"),
            (f"{CRD}/widgets.life.example.com", "widget.life.example.com/first"),
        ]
        assert all(made.index(f"create {first}") < made.index(f"create {second}") for first, second in pairs)
        pod = cluster.get("deployments/life/web")["spec"]["template"]["spec"]
        assert pod["volumes"][0]["configMap"]["defaultMode"] == 0o644
        assert pod["containers"][0]["volumeMounts"][0]["readOnly"] is True
        assert pod["containers"][0]["resources"]["limits"] == {"cpu": "500m", "memory": "1Gi"}
        assert cluster.get("configmaps/life/settings")["data"] == data
        assert cluster.owner("namespaces/-/life") == "shop/default"

        cluster.patch("deployments/life/web/scale", {"spec": {"replicas": 2}})
        cluster.patch("configmaps/life/settings", {"data": {"theirs": "1"}})
        assert project.plan("HEAD..HEAD").changes == []
        (replica_set,) = cluster.names("replicasets/life")
        assert cluster.owner(f"replicasets/life/{replica_set}") == "shop/default"
        undeclared = project.run("orphans", "--format", "json").document["undeclared"]
        assert [each for each in undeclared if each["key"].get("namespace") == "life"] == []

        project.write({"k8s/a.yaml": web.replace("livenessProbe: {tcpSocket: {port: 80}}", "")})
        del data["old"], widget["colour"]
        commit(project, config_map("settings", data), *rest, namespace="life")
        assert "- old: " in project.run("plan", "HEAD~1..HEAD").stdout
        changed = project.reconcile()
    assert changed.change("update", "kubernetes[widget.life.example.com/first]")["diff"] == {
        "colour": {"before": "red", "after": None}
    }
    spec = cluster.get("deployments/life/web")["spec"]
    assert spec["replicas"] == 2 and "livenessProbe" not in spec["template"]["spec"]["containers"][0]
    assert cluster.get("configmaps/life/settings")["data"] == data | {"theirs": "1"}
    assert "colour" not in cluster.get("/apis/life.example.com/v1/namespaces/life/widgets/first")

    cluster.patch("configmaps/life/settings", {"data": {"script": "edited"}})
    (drift,) = project.run("drift", "--format", "json").document["changes"]
    assert (drift["reason"], drift["diff"]["data"]["after"]["script"]) == ("drift", data["script"])

    project.write({"k8s/a.yaml": None, "k8s/all.yaml": None})
    cluster.patch("configmaps/life/settings", {"data": {"theirs": None}})
    project.commit(header=HEADER)
    gone = short(project.reconcile("--allow-mass-delete"))
    assert all(gone.index(f"delete {first}") > gone.index(f"delete {second}") for first, second in pairs)
    assert cluster.get("namespaces/-/life") is None
    assert cluster.get("customresourcedefinitions/-/widgets.life.example.com") is None


def test_the_usual_kinds_are_made_and_then_show_no_difference(project, cluster):
    usual = Path(__file__).with_name("usual.yaml").read_text()
    settings = header(manifests="usual.yaml", namespace="usual", wait_for_rollout=False)
    project.write({"usual.yaml": usual})
    assert len(project.apply(header=settings).changes) == usual.count("\n---\n") + 1
    cluster.patch("clusterroles/-/usual", {"rules": [{"nonResourceURLs": ["/version"], "verbs": ["get"]}]})
    assert project.plan("HEAD..HEAD").changes == []

    for old, new in {"app:1": "app:2", "value: 10": "value: 20", "tier: slow": "tier: fast", "1Gi": "2Gi"}.items():
        usual = usual.replace(old, new)
    project.write({"usual.yaml": usual})
    assert project.apply(header=settings, status=1).codes() == ["holds_data"]
    forced = "kind: StatefulSet\nmetadata: {name: db, annotations: {gitstate/deletion: force}}"
    project.write({"usual.yaml": usual.replace("kind: StatefulSet\nmetadata: {name: db}", forced)})
    assert sorted(short(project.apply(header=settings))) == [
        "replace priorityclass.scheduling.k8s.io/usual",
        "replace statefulset.apps/db",
        "replace storageclass.storage.k8s.io/usual",
        "update cronjob.batch/nightly",
        "update daemonset.apps/agent",
        "update pod/single",
        "update resourcequota/limits",
    ]
    assert project.plan("HEAD..HEAD").changes == []


def test_a_folder_that_kubectl_applied_is_adopted_unchanged_and_then_pruned(project, cluster):
    cluster.namespace("legacy")
    probe = {"livenessProbe": {"tcpSocket": {"port": 80}}, "env": [{"name": "A", "value": "1"}]}
    web, old = deployment("web", container=probe), config_map("old")
    service = manifest("v1", "Service", "web", spec={"selector": {"app": "web"}, "ports": [{"port": 80}]})
    was = as_kubectl_applies(cluster, "deployments/legacy", web)
    as_kubectl_applies(cluster, "services/legacy", service)
    as_kubectl_applies(cluster, "configmaps/legacy", old)
    as_kubectl_applies(cluster, "configmaps/legacy", config_map("partly", {"a": "1", "b": "2"}))

    refused = apply(project, web, service, old, namespace="legacy", status=1)
    assert refused.codes() == ["conflict"] * 3 and "`gitstate/adopt`" in messages(refused)
    source = [{"path": "k8s/*.yaml", "adopt": True, "deletion": "if_empty"}]
    adopted = apply(project, web, service, old, config_map("partly"), namespace="legacy", manifests=source)
    assert [(change["action"], change["diff"]) for change in adopted.document["changes"]] == [("adopt", {})] * 4
    now = cluster.get("deployments/legacy/web")
    assert (now["metadata"]["uid"], now["spec"]) == (was["metadata"]["uid"], was["spec"])
    assert project.plan("HEAD..HEAD").changes == []

    kept = config_map("partly", annotations={"gitstate/deletion": "keep"})
    commit(project, deployment("web"), service, kept, namespace="legacy", manifests=source)
    project.commit_files({"notes.txt": "the run for the commit before this one never happened"})
    pruned = project.reconcile()
    assert short(pruned) == ["update deployment.apps/web", "delete configmap/old"]
    (container,) = cluster.get("deployments/legacy/web")["spec"]["template"]["spec"]["containers"]
    assert not container.keys() & probe.keys()
    assert cluster.get("configmaps/legacy/old") is None

    assert short(apply(project, deployment("web"), service, namespace="legacy")) == ["release configmap/partly"]
    released = cluster.get("configmaps/legacy/partly")
    assert released["data"] == {"a": "1", "b": "2"} and "annotations" not in released["metadata"]


def test_only_an_immutable_field_replaces_and_every_other_rejection_stops_the_plan(project, cluster):
    def service(**spec):
        return manifest("v1", "Service", "web", spec={"ports": [{"port": 80}], **spec})

    def binding(role):
        reference = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role}
        return manifest("rbac.authorization.k8s.io/v1", "RoleBinding", "web", roleRef=reference)

    def job(image):
        pod = {"restartPolicy": "Never", "containers": [{"name": "main", "image": image}]}
        return manifest("batch/v1", "Job", "migrate", spec={"template": {"spec": pod}})

    misspelled = deployment("web", container={"imagePulPolicy": "Always"})
    refused = apply(project, namespace("strict"), misspelled, namespace="strict", status=1)
    (problem,) = refused.document["diagnostics"]
    assert (problem["code"], problem["file"], problem["line"]) == ("rejected", "k8s/all.yaml", 6)
    assert "imagePulPolicy" in problem["message"] and cluster.get("namespaces/-/strict") is None

    first = [deployment("web"), config_map("fixed", immutable=True), service(), binding("view"), job("a")]
    apply(project, namespace("strict"), *first, namespace="strict")
    uid = cluster.get("deployments/strict/web")["metadata"]["uid"]
    bad = [
        deployment("web", replicas=-1, app="other"),
        config_map("fixed", immutable=True, dta={}),
        service(type="immutable"),
        manifest("apps/v1", "Deploymnt", "typo"),
        manifest("apps/v1beta1", "Deployment", "dated"),
        config_map("lost", namespace="nowhere"),
    ]
    refused = apply(project, namespace("strict"), *bad, *first[3:], namespace="strict", status=1)
    assert refused.codes() == ["rejected"] * 6
    for text in ("spec.replicas", ".dta", "spec.type", "Did you mean `Deployment`", "It serves apps/v1", '"nowhere"'):
        assert text in messages(refused)
    assert cluster.get("deployments/strict/web")["metadata"]["uid"] == uid

    second = [
        deployment("web", app="other"),
        config_map("fixed", {"a": "2"}, immutable=True),
        service(clusterIP="None"),
        binding("edit"),
        job("b"),
    ]
    replaced = apply(project, namespace("strict"), *second, namespace="strict")
    assert [change["action"] for change in replaced.document["changes"]] == ["replace"] * 5
    assert replaced.change("replace", "kubernetes[configmap/fixed]")["diff"] == {
        "data": {"before": {"a": "1"}, "after": {"a": "2"}, "forces_replace": True}
    }
    assert cluster.get("deployments/strict/web")["metadata"]["uid"] != uid
    assert cluster.get("services/strict/web")["spec"]["clusterIP"] == "None"
    assert project.plan("HEAD..HEAD").changes == []


def test_nothing_is_deleted_for_a_replacement_that_the_credentials_could_not_create(project, cluster):
    def commit_as(context, app, data):
        web = deployment("web", app=app, container={"envFrom": [{"configMapRef": {"name": "web"}}]})
        commit(project, web, config_map("web", data), namespace="rights", context=context, cluster_id=cluster.id)

    cluster.namespace("rights")
    commit_as("admin", "old", {"a": "1"})
    project.reconcile()
    rules = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "patch", "delete"]}]
    theirs = {"name": "rights", "annotations": {MARK: "tests/access"}}  # so that no test of `discover` finds it
    cluster.create("clusterroles", {"metadata": theirs, "rules": rules})
    grant = {"roleRef": {"kind": "ClusterRole", "name": "rights"}, "subjects": [{"kind": "User", "name": "guest"}]}
    cluster.create("clusterrolebindings", {"metadata": {"name": "rights"}, **grant})
    try:
        commit_as("guest", "new", {"a": "2"})
        assert 'cannot create resource "deployments"' in messages(project.reconcile(status=1))
    finally:
        cluster.delete("clusterrolebindings/-/rights")
    assert cluster.get("deployments/rights/web")["spec"]["selector"] == {"matchLabels": {"app": "old"}}
    assert cluster.get("configmaps/rights/web")["data"] == {"a": "1"}


def test_a_value_that_is_still_unknown_excuses_no_invalid_replacement(project, cluster):
    def resource(name, **properties):
        key = {"api_version": "v1", "kind": "ConfigMap", "name": name}
        return {"type": "kubernetes.object", "key": key, "properties": properties}

    project.apply({"sealed": resource("sealed", immutable=True, data={"a": "1"})}, header=HEADER)
    data = {"a": "${{ resources.source.uid }}", "no spaces": "1"}
    project.commit(
        {"sealed": resource("sealed", immutable=True, data=data), "source": resource("source")}, header=HEADER
    )
    refused = project.reconcile(status=1)
    assert cluster.get("configmaps/default/sealed")["data"] == {"a": "1"} and refused.codes() == ["rejected"]


def test_no_default_shows_as_a_change_beside_an_unknown_or_a_secret(project, cluster, monkeypatch):
    def resources(source, image):
        uid = "${{ resources.source.uid }}"
        env = [{"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}, {"name": "ID", "value": uid}]
        container = {
            "image": image,
            "env": env,
            "args": ["--key", "${{ secrets.KEY }}"],
            "ports": [{"containerPort": 80}],
        }
        rule = {"ports": [{"port": 80}], "from": [{"podSelector": {"matchLabels": {"id": uid}}}]}
        policy = manifest("networking.k8s.io/v1", "NetworkPolicy", "shown", spec={"podSelector": {}, "ingress": [rule]})
        documents = {"source": config_map(source), "app": deployment("shown", container=container), "policy": policy}
        return {
            address: {
                "type": "kubernetes.object",
                "key": {"api_version": each["apiVersion"], "kind": each["kind"], "name": each["metadata"]["name"]},
                "properties": {name: each[name] for name in ("spec", "data") if name in each},
            }
            for address, each in documents.items()
        }

    monkeypatch.setenv("GITSTATE_SECRET_KEY", "hunter-one")
    project.apply(resources("shown-a", "example.invalid/app:1"), header=HEADER)
    uid = cluster.get("configmaps/default/shown-a")["metadata"]["uid"]
    project.commit(resources("shown-b", "example.invalid/app:2"), header=HEADER)
    monkeypatch.setenv("GITSTATE_SECRET_KEY", "hunter-two")
    file = project.path.parent / "plan.json"
    shown = project.run("plan", "HEAD~1..HEAD", "--out", file).stdout
    lines = [line.strip() for line in shown.splitlines() if line.startswith(" " * 8)]
    assert sorted(line for line in lines if line[0] in "+-" or "->" in line) == [
        "+ (sensitive)",
        "+ {podSelector: {matchLabels: {id: (known after apply)}}}",
        "- (sensitive)",
        f'- {{podSelector: {{matchLabels: {{id: "{uid}"}}}}}}',
        '~ image: "example.invalid/app:1" -> "example.invalid/app:2"',
        f'~ value: "{uid}" -> (known after apply)',
    ], shown
    assert "hunter" not in shown + file.read_text()
    project.run("apply", file, "--yes")


def test_a_new_api_version_is_the_same_object_and_one_no_longer_served_still_finds_it(project, cluster):
    group, widgets = "versions.example.com", "/apis/versions.example.com/v2/widgets"

    def widget(name, version, **spec):
        return manifest(f"{group}/{version}", "Widget", name, spec=spec)

    old = widget("old", "v1", size=1)
    apply(project, widget("kept", "v1", size=1), old, definition(group, scope="Cluster"))
    uid = cluster.get(f"/apis/{group}/v1/widgets/kept")["metadata"]["uid"]
    wider = definition(group, ("v1", "v2"), ("size", "depth"), scope="Cluster")
    moved = apply(project, widget("kept", "v2", depth=2), old, wider)
    assert short(moved) == [f"update {CRD}/widgets.{group}", f"update widget.{group}/kept"]
    kept = cluster.get(f"{widgets}/kept")
    assert (kept["metadata"]["uid"], kept["spec"]) == (uid, {"depth": 2})

    narrower = definition(group, ("v1", "v2"), ("size", "depth"), unserved=["v1"], scope="Cluster")
    cluster.patch(f"customresourcedefinitions/-/widgets.{group}", {"spec": narrower["spec"]})
    cluster.until(lambda: cluster.get(f"/apis/{group}/v1") is None)
    assert short(apply(project, widget("kept", "v2", depth=2), narrower))[1:] == [f"delete widget.{group}/old"]
    assert cluster.names(widgets) == ["kept"]

    cluster.create(widgets, widget("theirs", "v2"))
    refused = apply(project, config_map("versions"), status=1)
    assert f"holds widget.{group}/theirs." in messages(refused)


def test_what_holds_data_or_declared_objects_is_not_deleted(project, cluster):
    storage = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claim, stays = (
        manifest("v1", "PersistentVolumeClaim", "disk", spec=storage),
        config_map("stays", namespace="default"),
    )
    apply(project, namespace("data"), claim, config_map("ours"), stays, namespace="data")
    cluster.create("secrets/data", {"metadata": {"name": "theirs"}})

    refused = apply(project, config_map("ours"), stays, namespace="data", status=1)
    assert sorted(refused.codes()) == ["holds_data", "holds_data", "in_use"]
    assert "a volume's data" in messages(refused) and "secret/data/theirs" in messages(refused)

    removed = "removed:\n  kubernetes[persistentvolumeclaim/disk]: force\n"
    refused = apply(project, stays, top=removed, status=1)
    assert refused.codes() == ["holds_data"] and "holds secret/data/theirs." in messages(refused)
    assert cluster.names("persistentvolumeclaims/data") == ["disk"]

    commit(project, stays, top=removed + "  kubernetes[namespace/data]: force")
    assert short(project.reconcile("--exclude", "kubernetes[configmap/ours]")) == ["delete persistentvolumeclaim/disk"]
    assert cluster.names("persistentvolumeclaims/data") == []


def test_data_that_no_manifest_declares_is_not_lost_with_its_owner(project, cluster):
    def owned(document, owner):
        reference = {name: owner[name] for name in ("apiVersion", "kind")}
        reference |= {name: owner["metadata"][name] for name in ("name", "uid")}
        return document | {"metadata": document["metadata"] | {"ownerReferences": [reference]}}

    cluster.namespace("owners")
    kind, login = definition("owners.example.com"), manifest("v1", "Secret", "login")
    apply(project, kind, login, manifest("owners.example.com/v1", "Widget", "db"), namespace="owners")
    cluster.patch("secrets/owners/login", {"stringData": {"a": "by hand"}})
    widget = cluster.get("/apis/owners.example.com/v1/namespaces/owners/widgets/db")
    pods = cluster.create("statefulsets/owners", owned(deployment("db") | {"kind": "StatefulSet"}, widget))
    storage = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    for name, owner in {"direct": widget, "indirect": pods}.items():
        claim = manifest("v1", "PersistentVolumeClaim", name, spec=storage)
        cluster.create("persistentvolumeclaims/owners", owned(claim, owner))

    refused = messages(apply(project, kind, login | {"type": "example.com/login"}, namespace="owners", status=1))
    assert "would lose values that it doesn't declare" in refused
    claims = "persistentvolumeclaim/owners/direct, persistentvolumeclaim/owners/indirect"
    assert f"holds {claims}, statefulset.apps/owners/db." in refused


def test_waits_end_at_the_timeout_and_a_stuck_rollout_can_be_fixed(project, cluster):
    cluster.namespace("waits")
    brief = {"gitstate/timeout": "2s"}
    held = config_map("held", annotations=brief)
    stuck = apply(project, deployment("web", 1, annotations=brief), held, namespace="waits", status=1)
    assert "timed out after 2 s: waiting for deployment.apps/waits/web to be ready (" in messages(stuck)
    assert "timed out after 2 s" in messages(project.reconcile(status=1))

    cluster.patch("configmaps/waits/held", {"metadata": {"finalizers": ["example.com/hold"]}})
    lingering = apply(project, deployment("web", 0), namespace="waits", status=1)
    assert [change["status"] for change in lingering.document["changes"]] == ["done", "failed"]
    assert "to go (finalizers: example.com/hold)" in messages(lingering)
    assert "still being deleted after 2 s (finalizers: example.com/hold)" in messages(project.reconcile(status=1))

    cluster.patch("configmaps/waits/held", {"metadata": {"finalizers": None}})
    commit(project, deployment("web", 1, annotations=brief), namespace="waits")
    project.reconcile("--rollback", status=1)
    assert cluster.get("deployments/waits/web")["spec"]["replicas"] == 0
    unwaited = apply(project, deployment("web", 1), namespace="waits", wait_for_rollout=False)
    assert short(unwaited) == ["update deployment.apps/web"]


def test_an_ignored_part_of_an_unnamed_item_is_kept_though_the_server_adds_defaults(project, cluster):
    cluster.namespace("ports")
    ignoring = {"gitstate/ignore": "spec.ports[0].targetPort"}
    service = manifest("v1", "Service", "web", annotations=ignoring, spec={"ports": [{"port": 80, "targetPort": 8000}]})
    apply(project, service, namespace="ports")
    cluster.patch("services/ports/web", {"spec": {"ports": [{"port": 80, "targetPort": 9000}]}})
    service["metadata"]["labels"] = {"new": "label"}
    apply(project, service, namespace="ports")
    assert cluster.get("services/ports/web")["spec"]["ports"][0]["targetPort"] == 9000


def test_an_autoscalers_replicas_and_ignored_fields_are_no_diff_but_a_persons_are(project, cluster):
    cluster.namespace("scale")
    settings = {"namespace": "scale", "wait_for_rollout": False}
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "auto"}
    scaler = manifest(
        "autoscaling/v2", "HorizontalPodAutoscaler", "auto", spec={"scaleTargetRef": target, "maxReplicas": 5}
    )
    ignoring = deployment("ignoring", 1, annotations={"gitstate/ignore": "spec.replicas"})
    seeded = config_map("seeded", {"a": "1", "b": "1"}, annotations={"gitstate/ignore": "data"})
    others = [scaler, deployment("manual", 1), ignoring]
    apply(project, deployment("auto", 1), seeded, *others, **settings)
    for name in ("auto", "manual", "ignoring"):
        cluster.patch(f"deployments/scale/{name}/scale", {"spec": {"replicas": 2}})
    cluster.patch("configmaps/scale/seeded", {"data": {"a": "2"}})
    assert short(project.plan("HEAD..HEAD")) == ["update deployment.apps/manual"]

    seeded["metadata"]["labels"] = {"new": "label"}
    apply(project, deployment("auto", 1, labels={"new": "label"}), seeded, *others, **settings)
    replicas = {
        each["metadata"]["name"]: each["spec"]["replicas"] for each in cluster.get("deployments/scale")["items"]
    }
    assert replicas == {"auto": 2, "manual": 1, "ignoring": 2}
    assert cluster.get("configmaps/scale/seeded")["data"] == {"a": "2", "b": "1"}


def test_a_fix_by_hand_that_is_then_committed_is_removed_when_it_is_dropped(project, cluster):
    apply(project, config_map("hotfix"))
    cluster.patch("configmaps/default/hotfix", {"data": {"fix": "1"}}, "kubectl-edit")
    commit(project, config_map("hotfix", {"a": "1", "fix": "1"}))
    assert project.plan().change("update", "kubernetes[configmap/hotfix]")["reason"] == "config"
    assert "taken over from kubectl-edit" in project.run("reconcile", "--yes").stdout
    apply(project, config_map("hotfix"))
    assert cluster.get("configmaps/default/hotfix")["data"] == {"a": "1"}


def test_an_object_that_appears_or_is_swapped_during_the_run_is_left_alone(project, cluster, before):
    cluster.namespace("races")
    before("create", lambda: cluster.create("configmaps/races", config_map("taken", {"theirs": "1"})))
    assert "already exists" in messages(apply(project, config_map("taken"), namespace="races", status=1))
    assert cluster.get("configmaps/races/taken")["data"] == {"theirs": "1"}
    assert cluster.owner("configmaps/races/taken") is None

    def swap(name):
        cluster.delete(f"configmaps/races/{name}")
        cluster.create("configmaps/races", config_map(name, {"theirs": "1"}))

    apply(project, config_map("deleted"), config_map("updated"), namespace="races")
    before("delete", lambda: swap("deleted"))
    assert "left alone" in messages(apply(project, config_map("updated"), namespace="races", status=1))
    before("update", lambda: swap("updated"))
    apply(project, config_map("updated", {"a": "2"}), namespace="races", status=1)
    assert [cluster.get(f"configmaps/races/{name}")["data"] for name in ("deleted", "updated")] == [{"theirs": "1"}] * 2


def test_a_secrets_values_are_in_no_output(project, cluster):
    cluster.namespace("hush")
    values = ["first-s3cret", "second-s3cret", "third-s3cret", "theirs-s3cret"]
    shown = []

    def run(*arguments, status=0):
        for form in ("text", "json"):
            result = project.run(*arguments, "--format", form, status=status)
            shown.append(result.stdout + result.stderr)
        return result

    def secret(**rest):
        return manifest("v1", "Secret", "login", annotations={"gitstate/adopt": "true"}, **rest)

    as_kubectl_applies(cluster, "secrets/hush", secret(stringData={"a": values[0], "b": values[0]}))
    cluster.patch("secrets/hush/login", {"metadata": {"annotations": {"example.com/copy": values[0]}}})
    as_kubectl_applies(cluster, "secrets/hush", manifest("v1", "Secret", "theirs", stringData={"a": values[3]}))
    commit(project, secret(stringData={"a": values[1], "b": values[0]}, labels={"new": "label"}), namespace="hush")
    (change,) = run("plan", "HEAD~1..HEAD").document["changes"]
    assert change["diff"]["stringData"] == {"before": None, "after": None, "sensitive": True}
    run("reconcile", "--yes")
    assert LAST_APPLIED not in cluster.get("secrets/hush/login")["metadata"]["annotations"]

    commit(project, secret(data={"a": encoded(values[2])}), namespace="hush")
    assert run("diff", "HEAD~1..HEAD").changes == ["update kubernetes[secret/login]"]
    run("reconcile", "--yes")
    assert cluster.get("secrets/hush/login")["data"] == {"a": encoded(values[2])}
    cluster.patch("secrets/hush/login", {"stringData": {"a": values[3]}})
    assert run("drift").changes == ["update kubernetes[secret/login]"]
    run("log", "kubernetes[secret/login]")
    assert "theirs" in run("discover").stdout
    cluster.patch("secrets/hush/login", {"stringData": {"a": values[2]}})
    project.reconcile()
    assert apply(project, secret(), namespace="hush").changes == []

    commit(project, secret(stringdata={"a": values[1]}), namespace="hush")
    run("diff", "HEAD~1..HEAD")
    assert ".stringdata: field not declared" in messages(run("plan", "HEAD~1..HEAD", status=1))
    docker = {"type": "kubernetes.io/dockerconfigjson", "stringData": {".dockerconfigjson": values[1]}}
    commit(project, secret(immutable=values[1]), manifest("v1", "Secret", "pull", **docker), namespace="hush")
    assert run("plan", "HEAD~1..HEAD", status=1).codes() == ["rejected"] * 2
    commit(project, secret(data={"a": values[1]}), namespace="hush")
    assert "not base64" in messages(run("plan", "HEAD~1..HEAD", status=1))
    assert not [form for value in values for form in (value, encoded(value)) if form in "".join(shown)]


def test_resources_take_references_secrets_parameters_and_lookups(project, cluster, monkeypatch):
    resources = """
        web:
          type: kubernetes.object
          key: {api_version: v1, kind: ConfigMap, namespace: inline, name: web}
          properties:
            metadata: {labels: {version: 1.10}}
            data:
              port: 80
              image: app:${{ parameters.tag }}
              space: ${{ resources.space.uid }}
              api: ${{ resources.api.spec.clusterIP }}
              cluster: ${{ providers.kubernetes.cluster_id }}
        login:
          type: kubernetes.object
          key: {api_version: v1, kind: Secret, namespace: inline, name: login}
          properties: {type: Opaque, stringData: {password: "${{ secrets.PASSWORD }}"}}
        api: {type: kubernetes.object, lookup: true, key: {api_version: v1, kind: Service, name: kubernetes}}
        space: {type: kubernetes.object, key: {api_version: v1, kind: Namespace, name: inline}}
    """
    monkeypatch.setenv("GITSTATE_SECRET_PASSWORD", "inline-s3cret")
    project.commit(resources, "parameters: [tag]", header=HEADER)
    made = project.reconcile("--set", "tag=1")
    assert made.changes == ["create space", "create web", "create login"] and "s3cret" not in made.stdout
    web = cluster.get("configmaps/inline/web")
    uid = cluster.get("namespaces/-/inline")["metadata"]["uid"]
    assert web["data"] == {"port": "80", "image": "app:1", "space": uid, "api": "10.96.0.1", "cluster": cluster.id}
    assert web["metadata"]["labels"] == {"version": "1.10"}
    assert cluster.get("secrets/inline/login")["data"] == {"password": encoded("inline-s3cret")}
    assert project.plan("HEAD..HEAD").changes == []

    monkeypatch.delenv("GITSTATE_SECRET_PASSWORD")
    assert project.run("drift", "--format", "json").changes == []
    assert project.plan("HEAD..HEAD").change("update", "login")["diff"]["stringData"]["unknown"]

    monkeypatch.setenv("GITSTATE_SECRET_PASSWORD", "inline-s3cret")
    project.commit(resources.replace("port: 80", "port: 81"), "parameters: [tag]", header=HEADER)
    project.run("plan", "HEAD~1..HEAD", "--out", saved := project.path.parent / "plan.json")
    project.run("apply", saved, "--yes")
    assert cluster.get("configmaps/inline/web")["data"] == web["data"] | {"port": "81"}


def test_discovered_config_plans_adoptions_and_nothing_else(project, cluster):
    cluster.namespace("found")
    rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]
    pod = {"volumes": [{"name": "scratch", "emptyDir": {}}]}
    web = deployment("web", pod=pod, container={"env": [{"name": "TOKEN", "value": "found-s3cret"}]})
    for collection, document in {
        "deployments/found": web,
        "roles/found": manifest("rbac.authorization.k8s.io/v1", "Role", "reader", rules=rules),
        "services/found": manifest("v1", "Service", "web", spec={"ports": [{"port": 80}]}),
        "secrets/found": manifest("v1", "Secret", "login", stringData={"a": "found-s3cret"}),
        "configmaps/found": config_map("script", {"run": "echo ${{ x }}", "port": "80"}),
    }.items():
        as_kubectl_applies(cluster, collection, document)
    cluster.create("configmaps/found", config_map("chart", annotations={"meta.helm.sh/release-name": "chart"}))
    cluster.create("configmaps/found", config_map("stray", annotations={MARK: "found/default"}))
    cluster.until(lambda: cluster.names("replicasets/found"))
    own = HEADER.replace("shop", "found")
    project.commit(header=own)

    printed = project.run("discover").stdout
    resources = yaml.safe_load(printed)["resources"]
    assert "s3cret" not in printed and "clusterIP" not in printed
    places = {each["key"].get("namespace", each["key"]["kind"]) for each in resources.values()}
    assert not places & {"kube-system", "ClusterRole", "APIService", "FlowSchema", "IPAddress", "PriorityClass"}
    assert not [each for each in resources.values() if each["key"]["name"] in ("kubernetes", "default")]
    ours = {a: each for a, each in resources.items() if "found" in (each["key"].get("namespace"), each["key"]["name"])}
    kinds = ["ConfigMap", "Deployment", "Namespace", "Role", "Secret", "Service"]
    assert sorted(each["key"]["kind"] for each in ours.values()) == kinds
    adopted = project.apply(ours, header=own).document["changes"]
    assert [(change["action"], change["diff"]) for change in adopted] == [("adopt", {})] * 6
    assert cluster.get("secrets/found/login")["data"] == {"a": encoded("found-s3cret")}
    assert project.plan("HEAD..HEAD").changes == []
    (stray,) = project.run("orphans", "--format", "json").document["undeclared"]
    assert stray["object_id"] == "configmap/found/stray"


def test_a_custom_object_keeps_its_nulls_and_discover_leaves_its_text_out(project, cluster):
    group, widgets = "nulls.example.com", "/apis/nulls.example.com/v1/widgets"
    kind = definition(group, scope="Cluster")
    free = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    spec = {"type": "object", "properties": {"size": {"type": "integer"}, "values": free}}
    kind["spec"]["versions"][0]["schema"] = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    values = {"limits": None, "word": "nulls-s3cret"}
    widget = manifest(f"{group}/v1", "Widget", "ours", spec={"size": 1, "values": values})
    settings = config_map("nulls", {"a": "1", "b": None})
    apply(project, kind, widget, settings)
    assert cluster.get(f"{widgets}/ours")["spec"]["values"] == values
    assert cluster.get("configmaps/default/nulls")["data"] == {"a": "1"}
    assert project.plan("HEAD..HEAD").changes == []
    widget["spec"]["size"] = None
    apply(project, kind, widget, settings)
    assert cluster.get(f"{widgets}/ours")["spec"] == {"values": values}
    assert project.plan("HEAD..HEAD").changes == []

    as_kubectl_applies(cluster, widgets, manifest(f"{group}/v1", "Widget", "found", spec={"size": 2, "values": values}))
    finder = type(project).init(project.path.parent / "finder")
    own = HEADER.replace("shop", "finder")
    finder.commit(header=own)
    printed = finder.run("discover").stdout
    assert "nulls-s3cret" not in printed
    found = {a: each for a, each in yaml.safe_load(printed)["resources"].items() if group in each["key"]["api_version"]}
    assert [(c["action"], c["diff"]) for c in finder.apply(found, header=own).document["changes"]] == [("adopt", {})]
    next(iter(found.values()))["properties"] = {"metadata": {"labels": {"a": "b"}}}
    for _ in range(2):
        finder.apply(found, header=own)
    assert cluster.get(f"{widgets}/found")["spec"] == {"size": 2, "values": values}


def test_credentials_come_from_a_context_the_settings_or_the_pod(project, cluster, monkeypatch, tmp_path):
    def plan(status=0, **settings):
        commit(project, config_map("credentials"), **settings)
        result = project.plan("HEAD..HEAD", "--lookback", "0", status=status)
        return messages(result) if status else result.document["changes"][0]["scope"]

    assert plan(cluster_id=cluster.id) == cluster.id
    assert f"is the cluster {cluster.id}, and `cluster_id` pins other" in plan(1, cluster_id="other")
    assert "one of: admin, guest" in plan(1, context="admn")
    assert "allows `get` on the namespace kube-system" in plan(1, context="guest")
    (guest := tmp_path / "guest").write_text(json.dumps(cluster.config("guest")))
    monkeypatch.setenv("KUBECONFIG", f"{cluster.kubeconfig}:{guest}")
    assert plan() == cluster.id
    monkeypatch.setenv("KUBECONFIG", str(guest))
    assert plan(context="admin") == cluster.id
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential"}
    login = plugin | {"command": "echo", "args": [json.dumps(plugin | {"status": {"token": cluster.token}})]}
    guest.write_text(json.dumps(cluster.config() | {"users": [{"name": "admin", "user": {"exec": login}}]}))
    assert plan() == cluster.id
    guest.write_text("users: [{token: t0ken-text\n")
    assert "not a valid kubeconfig" in (said := plan(1)) and "t0ken" not in said

    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", cluster.token)
    direct = {"token": "${{ secrets.TOKEN }}", "cluster_ca_certificate": cluster.servers.authority.read_text()}
    assert plan(host=cluster.url, **direct) == cluster.id
    assert "renew the token" in plan(1, host=cluster.url, **direct | {"token": "expired"})
    assert "CERTIFICATE_VERIFY_FAILED" in plan(1, host=cluster.url, token=direct["token"])
    with socket.socket() as closed:  # ours, and never listening
        closed.bind(("127.0.0.1", 0))
        assert "Check that the cluster is up" in plan(1, host=f"127.0.0.1:{closed.getsockname()[1]}", **direct)

    (token := tmp_path / "token").write_text(cluster.token)
    monkeypatch.setattr("kubernetes.config.incluster_config.SERVICE_TOKEN_FILENAME", str(token))
    monkeypatch.setattr("kubernetes.config.incluster_config.SERVICE_CERT_FILENAME", str(cluster.servers.authority))
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(cluster.servers.port))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "missing"))
    assert "there is no kubeconfig at" in plan(1)
    monkeypatch.delenv("KUBECONFIG")
    assert plan() == cluster.id

    monkeypatch.delitem(sys.modules, "gitstate_kubernetes.api")
    monkeypatch.setitem(sys.modules, "kubernetes.client", None)  # as when `kubernetes` is only a folder of manifests
    assert 'pip install ".[kubernetes]"' in plan(1)
