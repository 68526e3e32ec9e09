"""Starts etcd, the API server and the controller manager. There is no scheduler and no kubelet."""

import secrets
import socket
import subprocess

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.programs import require

CONTROLLERS = "namespace,garbagecollector,serviceaccount,deployment,replicaset,pvc-protection,root-ca-cert-publisher"


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


class Servers:
    def __init__(self, folder):
        self.folder, self._processes = folder, []
        self._programs = {name: require(name) for name in ("etcd", "kube-apiserver", "kube-controller-manager")}
        self._store, self._peer, self.port = free_ports(3)
        self.url = f"https://127.0.0.1:{self.port}"
        self.authority = folder / "certs" / "apiserver.crt"
        self.tokens = {"admin": secrets.token_hex(16), "guest": secrets.token_hex(16)}

    def start_api(self):
        store, peer, key = (
            f"http://127.0.0.1:{self._store}",
            f"http://127.0.0.1:{self._peer}",
            self.folder / "accounts.key",
        )
        form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        key.write_bytes(ec.generate_private_key(ec.SECP256R1()).private_bytes(*form))
        users = self.folder / "tokens.csv"
        users.write_text("{admin},admin,1,system:masters\n{guest},guest,2\n".format(**self.tokens))
        self._start(
            "etcd",
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
            "--unsafe-no-fsync",
        )
        self._start(
            "kube-apiserver",
            f"--etcd-servers={store}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self.port}",
            f"--cert-dir={self.authority.parent}",
            f"--token-auth-file={users}",
            "--authorization-mode=RBAC",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            f"--service-account-issuer={self.url}",
            "--service-cluster-ip-range=10.96.0.0/24",
            "--enable-priority-and-fairness=false",
        )

    def start_controllers(self, kubeconfig):
        self._start(
            "kube-controller-manager",
            f"--kubeconfig={kubeconfig}",
            "--secure-port=0",
            "--leader-elect=false",
            f"--controllers={CONTROLLERS}",
            f"--root-ca-file={self.authority}",
            "--kube-api-qps=500",
        )

    def check(self):
        for name, process in self._processes:
            assert process.poll() is None, (self.folder / f"{name}.log").read_text()[-3000:]

    def stop(self):
        for _, process in reversed(self._processes):
            process.kill()
            process.wait()

    def _start(self, name, *flags):
        with (self.folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen([self._programs[name], *flags], stdout=log, stderr=log, env={"GOGC": "400"})
        self._processes.append((name, process))
