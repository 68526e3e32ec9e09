"""The tests' own view of the cluster: plain HTTP, sharing no code with the provider."""

import contextlib
import json
import threading
import time

import urllib3

from tests.support.kubernetes.servers import Servers

HEADER = "version: 1\nproject: shop\nproviders:\n  kubernetes: {}\n"
MARK = "gitstate/owner"

ROOTS = {
    "/api/v1": "namespaces configmaps secrets services serviceaccounts persistentvolumeclaims pods",
    "/apis/apps/v1": "deployments replicasets statefulsets",
    "/apis/batch/v1": "jobs",
    "/apis/autoscaling/v2": "horizontalpodautoscalers",
    "/apis/rbac.authorization.k8s.io/v1": "roles rolebindings clusterroles clusterrolebindings",
    "/apis/apiextensions.k8s.io/v1": "customresourcedefinitions",
}


def path_of(name):
    """From `PLURAL[/NAMESPACE[/NAME[/SUBRESOURCE]]]`, with `-` for no namespace. A whole path stays as it is."""
    if name.startswith("/"):
        return name
    plural, namespace, *rest = [*name.split("/"), "-"] if "/" not in name else name.split("/")
    (root,) = [root for root, plurals in ROOTS.items() if plural in plurals.split()]
    return "/".join([root, *([] if namespace == "-" else ["namespaces", namespace]), plural, *rest])


class Cluster:
    """Tests share it and nothing resets it, so each keeps to namespaces and names of its own."""

    def __init__(self, folder):
        self.servers = Servers(folder)
        self.url, self.token = self.servers.url, self.servers.tokens["admin"]
        self.kubeconfig = folder / "kubeconfig"
        self._http = urllib3.PoolManager(ca_certs=str(self.servers.authority), retries=False, timeout=60, maxsize=4)

    def start(self):
        self.servers.start_api()
        self.kubeconfig.write_text(json.dumps(self.config()))
        self.until(self._is_ready)
        self.servers.start_controllers(self.kubeconfig)
        self.until(lambda: self.get("serviceaccounts/default/default"))
        self.id = self.get("namespaces/-/kube-system")["metadata"]["uid"]

    def config(self, current="admin"):
        """A kubeconfig with the contexts `admin`, and `guest`, who has no rights."""
        server = {"server": self.url, "certificate-authority": str(self.servers.authority)}
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": current,
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": name, "user": {"token": token}} for name, token in self.servers.tokens.items()],
            "contexts": [{"name": name, "context": {"cluster": "test", "user": name}} for name in self.servers.tokens],
        }

    def call(self, method, name, body=None, manager="tests", form="json"):
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": f"application/{form}",
            "User-Agent": manager,
        }
        answer = self._http.request(method, self.url + path_of(name), body=body and json.dumps(body), headers=headers)
        if method == "GET" and answer.status == 404:
            return None
        assert answer.status < 300, answer.data
        return answer.json()

    def get(self, name):
        return self.call("GET", name)

    def names(self, name):
        return sorted(item["metadata"]["name"] for item in self.get(name)["items"])

    def owner(self, name):
        return self.get(name)["metadata"].get("annotations", {}).get(MARK)

    def create(self, collection, body, manager="tests"):
        return self.call("POST", collection, body, manager)

    def patch(self, name, body, manager="tests"):
        return self.call("PATCH", name, body, manager, "merge-patch+json")

    def delete(self, name):
        return self.call("DELETE", name)

    def namespace(self, name):
        self.create("namespaces", {"metadata": {"name": name}})
        return name

    def until(self, condition):
        deadline = time.monotonic() + 300
        while not (result := condition()):
            self.servers.check()
            assert time.monotonic() < deadline, "the cluster never got there"
            time.sleep(0.1)
        return result

    @contextlib.contextmanager
    def kubelet(self, namespace):
        """Report a namespace's pods as ready meanwhile, so that rollouts finish."""
        done = threading.Event()
        ready = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}

        def report():
            while not done.wait(0.2):
                for pod in self.get(f"pods/{namespace}")["items"]:
                    if pod["status"]["phase"] == "Pending":
                        with contextlib.suppress(AssertionError):  # it may have just been deleted
                            self.patch(f"pods/{namespace}/{pod['metadata']['name']}/status", ready, "kubelet")

        thread = threading.Thread(target=report)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def _is_ready(self):
        with contextlib.suppress(urllib3.exceptions.HTTPError):
            headers = {"Authorization": f"Bearer {self.token}"}
            return self._http.request("GET", f"{self.url}/readyz", headers=headers).status == 200
