"""Stands between Terraform and a provider, so that the many small commands of a run are cheap.

Every command starts the provider and decodes the schemas of all its types, which takes seconds for a large one. The
relay keeps it running, and passes on the schemas of only the types that the code names. Other calls go through as is.
"""

from __future__ import annotations

import os
import socket
import subprocess
import threading
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from gitstate.diagnostics import Failure, error
from gitstate.terraform.process.scratch import Scratch

# Read once, on import. Otherwise gRPC logs to standard error at each new process and each closed connection.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
import grpc

_HANDSHAKE = {
    "TF_PLUGIN_MAGIC_COOKIE": "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    "PLUGIN_PROTOCOL_VERSIONS": "5,6",
}
_LOGS = [f"TF_LOG_SDK{part}" for part in ("", "_PROTO", "_FRAMEWORK", "_MUX", "_HELPER_SCHEMA")]
_OPTIONS = (("grpc.max_receive_message_length", -1), ("grpc.max_send_message_length", -1))
_SCHEMA = {5: "/tfplugin5.Provider/GetSchema", 6: "/tfplugin6.Provider/GetProviderSchema"}
_CONFIGURE = ("/tfplugin5.Provider/Configure", "/tfplugin6.Provider/ConfigureProvider")
# Field numbers in the schema's message, which are the same in both protocols.
_TYPES, _CAPABILITIES, _SCHEMA_OPTIONAL = (2, 3), 6, 2
_CALLS = 300  # more than Terraform makes at once, so that its request to stop never waits

Schema = list[tuple[int, bytes, bytes]]


class _Process:
    def __init__(self, binary: Path, scratch: Scratch, folder: Path, environment: Mapping[str, str]) -> None:
        self._name = binary.name
        # Unless told otherwise, a provider writes a trace of every call, for Terraform to filter.
        own_log = f"TF_LOG_PROVIDER_{binary.name.removeprefix('terraform-provider-').partition('_')[0].upper()}"
        environment = {**environment, **_HANDSHAKE, **dict.fromkeys((*_LOGS, own_log), "off")}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = scratch.spawn([binary], cwd=folder, env=environment, **pipes)
        assert self._process.stdout
        parts = self._process.stdout.readline().decode(errors="replace").split("|")
        if len(parts) < 5 or parts[2] != "unix":
            raise Failure(error("terraform_failed", f"The provider {self._name} did not start."))
        self.protocol = int(parts[1])
        self.channel: Any = grpc.insecure_channel(f"unix:{parts[3]}", _OPTIONS)

    def schema(self) -> Schema:
        try:
            return list(fields_of(self.channel.unary_unary(_SCHEMA[self.protocol])(b"")))
        except grpc.RpcError:
            raise Failure(error("terraform_failed", f"The provider {self._name} gave no schema.")) from None

    def close(self) -> None:
        self.channel.close()
        self._process.kill()
        self._process.communicate()


@dataclass
class Plugin:
    """An installed provider."""

    binary: Path
    schema: Schema | None = None


class Relay:
    """One provider in one folder. Each distinct configuration gets a process of its own, which later commands reuse."""

    def __init__(self, plugin: Plugin, scratch: Scratch, folder: Path, environment: Mapping[str, str]) -> None:
        self._scratch = scratch
        self._start = partial(_Process, plugin.binary, scratch, folder, environment)
        self.processes = [self._start()]
        self._schema = plugin.schema = plugin.schema or self.processes[0].schema()
        capabilities = b"".join(body for number, body, _ in self._schema if number == _CAPABILITIES)
        self._needs_schema_call = all(number != _SCHEMA_OPTIONAL for number, _, _ in fields_of(capabilities))
        if self._needs_schema_call:
            self.processes[0].schema()
        self._configured: dict[bytes, tuple[_Process, bytes]] = {}
        self._configuring = threading.Lock()

    @contextmanager
    def serving(self, names: Collection[str]) -> Iterator[dict[str, Any]]:
        """For one command, which sees only these types. Gives the provider's entry in TF_REATTACH_PROVIDERS."""
        kept = (
            whole for n, body, whole in self._schema if n not in _TYPES or next(fields_of(body))[1].decode() in names
        )
        path, sessions = str(self._scratch.fresh()), list[_Session]()
        with socket.create_server(path, family=socket.AF_UNIX) as listener:
            threading.Thread(target=self._accept, args=(listener, b"".join(kept), sessions), daemon=True).start()
            try:
                yield {
                    "Protocol": "grpc",
                    "ProtocolVersion": self.processes[0].protocol,
                    "Pid": os.getpid(),
                    "Test": True,  # or Terraform would end that process when it is done
                    "Addr": {"Network": "unix", "String": path},
                }
            finally:
                with suppress(OSError):
                    listener.shutdown(socket.SHUT_RDWR)
                for session in sessions:
                    session.server.stop(None)

    def configure(self, method: str, request: bytes) -> tuple[_Process, bytes]:
        """Configuring a process again would send another alias's calls to this one's account."""
        with self._configuring:
            if request not in self._configured:
                if len(self._configured) == len(self.processes):
                    self.processes.append(self._start())
                    if self._needs_schema_call:
                        self.processes[-1].schema()
                process = self.processes[-1]
                self._configured[request] = process, process.channel.unary_unary(method)(request)
            return self._configured[request]

    def close(self) -> None:
        for process in self.processes:
            process.close()

    def _accept(self, listener: socket.socket, schema: bytes, sessions: list[_Session]) -> None:
        """A gRPC server can't tell the clients of a Unix socket apart, so each is joined to a server of its own."""
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                path = str(self._scratch.fresh())
                sessions.append(_Session(self, schema, path))
                server = socket.socket(socket.AF_UNIX)
                server.connect(path)
                for ends in ((client, server), (server, client)):
                    threading.Thread(target=_copy, args=ends, daemon=True).start()


class _Session(grpc.GenericRpcHandler):
    """One connection, which Terraform takes for one process."""

    def __init__(self, relay: Relay, schema: bytes, path: str) -> None:
        self._relay, self._schema = relay, schema
        self._process = relay.processes[0]  # any can validate
        self.server = grpc.server(ThreadPoolExecutor(_CALLS), [self], options=_OPTIONS)
        self.server.add_insecure_port(f"unix:{path}")
        self.server.start()

    def service(self, handler_call_details: Any) -> Any:
        method = handler_call_details.method
        # One reply and a stream of one reply are the same on the wire.
        handler: Any = grpc.unary_stream_rpc_method_handler(partial(self._answer, method))
        return handler if method.startswith("/tfplugin") else None

    def _answer(self, method: str, request: bytes, context: grpc.ServicerContext) -> Iterator[bytes]:
        try:
            if method in _SCHEMA.values():
                yield self._schema
            elif method in _CONFIGURE:
                self._process, reply = self._relay.configure(method, request)
                yield reply
            else:
                yield from self._process.channel.unary_stream(method)(request)
        except grpc.RpcError as problem:
            context.abort(problem.code(), problem.details() or "")


def _copy(source: socket.socket, target: socket.socket) -> None:
    with source, suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_RDWR)


def fields_of(message: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Of a protocol buffer that holds only messages, text and flags: each field's number, content and encoding."""
    position = 0
    while position < len(message):
        start = position
        tag, position = _varint(message, position)
        value, position = _varint(message, position)
        end = position + (value if tag & 7 == 2 else 0)
        yield tag >> 3, message[position:end], message[start:end]
        position = end


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = shift = 0
    while data[position] & 0x80:
        value |= (data[position] & 0x7F) << shift
        position, shift = position + 1, shift + 7
    return value | data[position] << shift, position + 1
