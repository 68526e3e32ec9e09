"""ministack, a second emulator, as a process on loopback. It pins botocore, so it has an environment of its own."""

import socket
import subprocess
import time

import urllib3

from tests.support.aws.emulator import ACCOUNT, Emulator
from tests.support.aws.server import Reply, Request
from tests.support.programs import require

_HOP_BY_HOP = ("connection", "expect", "transfer-encoding")


class Ministack(Emulator):
    """Requests are still identified with moto's routers, which need only botocore's models."""

    name = "ministack"

    def __init__(self, folder):
        super().__init__()
        program = require("ministack")
        self._dead_end = socket.socket()  # bound and never listening, so it refuses every connection
        self._dead_end.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{self._dead_end.getsockname()[1]}"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        environment = {
            "BIND_HOST": "127.0.0.1",  # by default, every address
            "GATEWAY_PORT": str(port),
            "SFTP_ENABLED": "0",
            "IOT_MTLS_ENABLED": "0",
            "MINISTACK_ACCOUNT_ID": ACCOUNT,
            "DOCKER_HOST": f"unix://{folder}/no-docker",  # or it starts containers, and removes those that it knows
            "http_proxy": proxy,  # it calls the URL of a subscription or an identity provider
            "https_proxy": proxy,
            "PATH": str(folder),
            "HOME": str(folder),
            "TMPDIR": str(folder),
            "LOG_LEVEL": "WARNING",
        }
        self._log = folder / "ministack.log"
        with self._log.open("w") as log:
            self._process = subprocess.Popen([program], env=environment, cwd=folder, stdout=log, stderr=log)
        self._pool = urllib3.HTTPConnectionPool("127.0.0.1", port, maxsize=16, retries=False, timeout=60)
        try:
            self._wait()
        except BaseException:
            self.close()
            raise

    def _wait(self):
        deadline = time.monotonic() + 120
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return self._pool.request("GET", "/_ministack/health")
            except urllib3.exceptions.HTTPError:
                time.sleep(0.1)
        raise RuntimeError(f"ministack did not start:\n{self._log.read_text()}")

    def close(self):
        self._process.kill()
        self._process.wait()
        self._pool.close()
        self._dead_end.close()

    def reset(self):
        assert self._pool.request("POST", "/_ministack/reset").status == 200

    def answer(self, request: Request) -> Reply:
        headers = {name: value for name, value in request.headers.items() if name not in _HOP_BY_HOP}
        headers["host"] = f"127.0.0.1:{self._pool.port}"
        target = "/" + request.url.split("/", 3)[3]
        reply = self._pool.urlopen(request.method, target, request.body, headers, redirect=False, decode_content=False)
        dropped = _HOP_BY_HOP if request.method == "HEAD" else (*_HOP_BY_HOP, "content-length")
        kept = {name.lower(): value for name, value in reply.headers.items() if name.lower() not in dropped}
        if reply.status >= 500:
            raise RuntimeError(f"ministack answered {reply.status}: {reply.data.decode()}")
        return Reply(reply.status, reply.data, kept)
