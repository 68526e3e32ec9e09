"""What a delete would lose, and what only one Service can have."""

import base64

from tests.providers.kubernetes.manifests import apply, config_map, definition, deployment, manifest, messages, short

KEPT = config_map("kept")


def service(name, **spec):
    return manifest("v1", "Service", name, spec={"ports": [{"port": 53}]} | spec)


def binding(*users):
    subjects = [{"kind": "User", "name": name} for name in users]
    role = {"kind": "Role", "name": "reader"}
    return manifest("rbac.authorization.k8s.io/v1", "RoleBinding", "readers", roleRef=role, subjects=subjects)


def test_values_members_and_addresses_that_no_commit_has_need_force(project, cluster):
    space = {"namespace": cluster.namespace("by-hand")}
    secret = manifest("v1", "Secret", "access", stringData={"user": "shop", "token": "fill me in"})
    stack = [secret, config_map("settings"), binding("ann"), service("edge", type="LoadBalancer")]
    apply(project, KEPT, *stack, **space)
    apply(project, KEPT, **space)
    apply(project, KEPT, *stack, **space)
    hidden = base64.b64encode(b"hunter2").decode()
    cluster.patch("secrets/by-hand/access", {"data": {"token": hidden, "key": hidden}})
    cluster.patch("configmaps/by-hand/settings", {"data": {"a": "drift", "theirs": "1"}})
    cluster.patch("rolebindings/by-hand/readers", {"subjects": binding("ann", "bob")["subjects"]})
    cluster.patch("services/by-hand/edge/status", {"status": {"loadBalancer": {"ingress": [{"ip": "192.0.2.7"}]}}})
    refused = apply(project, KEPT, status=1, **space)
    assert {each["message"].partition("and holds ")[2] for each in refused.document["diagnostics"]} == {
        "a generated or hand-set value of `key`, a generated or hand-set value of `token`.",
        "the entry `theirs`.",
        "the member bob.",
        "the address 192.0.2.7.",
    }
    assert len(apply(project, KEPT, top="removed: {'*': force}", **space).changes) == 4


def test_a_stateful_set_is_replaced_only_while_it_has_no_pods(project, cluster):
    def database(name, replicas):
        stateful = deployment("db", replicas) | {"kind": "StatefulSet"}
        return stateful | {"spec": stateful["spec"] | {"serviceName": name}}

    settings = {"namespace": cluster.namespace("stateful"), "wait_for_rollout": False}
    apply(project, KEPT, database("first", 0), **settings)
    assert short(apply(project, KEPT, database("second", 1), **settings)) == ["replace statefulset.apps/db"]
    assert "holds 1 running pod." in messages(apply(project, KEPT, database("third", 1), status=1, **settings))


def test_a_custom_object_with_a_finalizer_may_hold_anything(project, cluster):
    space, kind = {"namespace": cluster.namespace("finalized")}, definition("finalized.example.com")
    apply(project, kind, manifest("finalized.example.com/v1", "Widget", "bucket"), **space)
    path = "/apis/finalized.example.com/v1/namespaces/finalized/widgets/bucket"
    cluster.patch(path, {"metadata": {"finalizers": ["example.com/bucket"]}})
    assert "(finalizers: example.com/bucket)" in messages(apply(project, kind, status=1, **space))


def test_a_renamed_service_frees_its_port_and_address_first(project, cluster):
    space = {"namespace": cluster.namespace("renamed")}
    apply(project, KEPT, service("old", type="NodePort"), **space)
    given = cluster.get("services/renamed/old")["spec"]
    apply(project, KEPT, service("port", type="NodePort", ports=given["ports"]), **space)
    address = cluster.get("services/renamed/port")["spec"]["clusterIP"]
    apply(project, KEPT, service("address", clusterIP=address), **space)
    assert cluster.names("services/renamed") == ["address"]


def test_an_object_is_not_deleted_under_its_other_api_group(project, cluster):
    space = {"namespace": cluster.namespace("two-groups")}
    apply(project, KEPT, manifest("v1", "Event", "it", involvedObject=space), **space)
    moved = manifest("events.k8s.io/v1", "Event", "it", regarding=space)
    assert "the same object as event.events.k8s.io/" in messages(apply(project, KEPT, moved, status=1, **space))


def test_what_we_create_under_adopt_follows_a_stated_deletion_after_an_update(project, cluster):
    options = {"namespace": cluster.namespace("created"), "top": "adopt: true\ndeletion: force"}
    apply(project, KEPT, config_map("made"), **options)
    apply(project, KEPT, config_map("made", {"a": "2"}), **options)
    assert [change.split()[0] for change in apply(project, KEPT, **options).changes] == ["delete"]


def standard_kind(group, kind):
    """A stand-in for a definition that a cluster's add-ons install."""
    plural, approval = f"{kind.lower()}s", {"api-approved.kubernetes.io": "unapproved, for tests"}
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    document = definition(group)
    document["metadata"] = {"name": f"{plural}.{group}", "annotations": approval}
    document["spec"]["names"] = {"kind": kind, "plural": plural}
    document["spec"]["versions"][0]["schema"] = schema
    return document


def test_snapshots_and_the_addresses_of_gateways_and_ingresses_need_force(project, cluster):
    space, gateways, snapshots = cluster.namespace("edges"), "gateway.networking.k8s.io", "snapshot.storage.k8s.io"
    kinds = [standard_kind(gateways, "Gateway"), standard_kind(snapshots, "VolumeSnapshot")]
    backend = {"defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}}
    objects = [
        manifest(f"{snapshots}/v1", "VolumeSnapshot", "nightly"),
        manifest(f"{gateways}/v1", "Gateway", "given"),
        manifest(f"{gateways}/v1", "Gateway", "pinned", spec={"addresses": [{"value": "192.0.2.2"}]}),
        *(manifest("networking.k8s.io/v1", "Ingress", name, spec=backend) for name in ("own", "shared")),
    ]
    apply(project, *kinds, *objects, namespace=space)
    for name, address in (("given", "192.0.2.1"), ("pinned", "192.0.2.2")):
        path = f"/apis/{gateways}/v1/namespaces/edges/gateways/{name}"
        cluster.patch(path, {"status": {"addresses": [{"value": address}]}})
    ingresses = "/apis/networking.k8s.io/v1/namespaces/edges/ingresses"
    for name, address in (("own", "192.0.2.3"), ("shared", "192.0.2.4")):
        cluster.patch(f"{ingresses}/{name}/status", {"status": {"loadBalancer": {"ingress": [{"ip": address}]}}})
    cluster.patch(f"{ingresses}/own", {"metadata": {"finalizers": ["example.com/balancer"]}})
    refused = apply(project, *kinds, status=1, namespace=space)
    assert sorted(each["message"].partition("and holds ")[2] for each in refused.document["diagnostics"]) == [
        "a snapshot's data.",
        "the address 192.0.2.1.",
        "the address 192.0.2.3.",
    ]
