"""`kubernetes.object` through `gitstate.sdk.testing`, as an account that has only the type's `permissions`.

Each case in sweep/ is named after its kind's plural. `see` maps a JMESPath expression over the object to its value.
"""

import contextlib
import json
from pathlib import Path

import jmespath
import pytest
import yaml

from gitstate.sdk.testing import Sweep
from gitstate_kubernetes import KubernetesProvider
from gitstate_kubernetes.object import Object

CASES = sorted((Path(__file__).parent / "sweep").iterdir())
VERBS = sorted({*Object.permissions.read, *Object.permissions.write, *Object.permissions.scan})


class KubernetesSweep(Sweep):
    def __init__(self, file, cluster, namespace):
        case = yaml.safe_load(file.read_text())
        case["key"] |= {"namespace": namespace, "name": "it"}
        self.cluster, self.namespace, self.path = cluster, namespace, f"{file.stem}/{namespace}/it"
        super().__init__(KubernetesProvider, Object, case)

    def kubeconfig(self):
        cluster, named = self.cluster, {"metadata": {"name": self.namespace}}
        cluster.create(f"serviceaccounts/{cluster.namespace(self.namespace)}", named)
        theirs = {"metadata": {"name": self.namespace, "annotations": {"gitstate/owner": "tests/access"}}}
        cluster.create("clusterroles", theirs | {"rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": VERBS}]})
        self.let_in()
        token = cluster.create(f"serviceaccounts/{self.namespace}/{self.namespace}/token", {"spec": {}})
        return cluster.config() | {"users": [{"name": "admin", "user": {"token": token["status"]["token"]}}]}

    def let_in(self):
        name = self.namespace
        subjects = [{"kind": "ServiceAccount", "namespace": name, "name": name}]
        binding = {"metadata": {"name": name}, "roleRef": {"kind": "ClusterRole", "name": name}, "subjects": subjects}
        self.cluster.create("clusterrolebindings", binding)
        self.cluster.until(self.is_let_in)

    def is_let_in(self):
        user = f"system:serviceaccount:{self.namespace}:{self.namespace}"
        question = {"spec": {"user": user, "resourceAttributes": {"verb": "get", "resource": "configmaps"}}}
        return self.cluster.create("/apis/authorization.k8s.io/v1/subjectaccessreviews", question)["status"]["allowed"]

    def owners(self):
        return [self.cluster.owner(self.path)] if self.cluster.get(self.path) else []

    def see(self, expected):
        stored = self.cluster.get(self.path)
        assert {expression: jmespath.search(expression, stored) for expression in expected} == expected

    @contextlib.contextmanager
    def outage(self):
        self.cluster.delete(f"clusterrolebindings/-/{self.namespace}")
        self.cluster.until(lambda: not self.is_let_in())
        yield
        self.let_in()


@pytest.mark.parametrize(
    ("file", "check"),
    [(file, check) for file in CASES for check in Sweep.CHECKS if check != "examples" or file == CASES[0]],
    ids=lambda part: getattr(part, "stem", part),
)
def test_sweep(file, check, cluster, tmp_path, monkeypatch):
    sweep = KubernetesSweep(file, cluster, f"sweep-{file.stem}-{check}")
    (tmp_path / "kubeconfig").write_text(json.dumps(sweep.kubeconfig()))
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "kubeconfig"))
    # Other tests leave objects in this cluster, which the sweep would take for a fault.
    scan, ours = Object.scan, {"namespace": sweep.namespace, "kind": sweep.case["key"]["kind"]}
    monkeypatch.setattr(Object, "scan", lambda self: [each for each in scan(self) if ours.items() <= each.key.items()])
    try:
        sweep.run(check)
    finally:
        outside = [f"{kind}/-/{sweep.namespace}" for kind in ("clusterroles", "clusterrolebindings")]
        for path in filter(cluster.get, [*outside, "configmaps/default/shop-settings"]):
            cluster.delete(path)
