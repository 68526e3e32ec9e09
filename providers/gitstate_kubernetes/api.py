"""Calls to one API server, through the official client's dynamic interface."""

# mypy: allow-untyped-calls
from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from kubernetes.client import ApiClient, ApiException
from kubernetes.dynamic import DynamicClient
from urllib3.exceptions import HTTPError

from gitstate.sdk import Runtime
from gitstate_kubernetes.names import MANAGER
from gitstate_kubernetes.refusals import Refusal

_TIMEOUTS = (10, 70)  # to connect, and to answer; the server gives up after 60 s
_PAGE = 500
_ONLY_METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
_SECRETS = re.compile(r"/api/v1/(?:namespaces/[^/]+/)?secrets(?:/|$)")
_UNREACHABLE = "Check that the cluster is up, and that the kubeconfig's context or `host` names the right one."


class Api:
    def __init__(self, configuration: Any, runtime: Runtime) -> None:
        configuration.retries = False  # urllib3 would resend a delete
        configuration.connection_pool_maxsize = 4 * runtime.parallelism
        self.host, self.runtime = configuration.host, runtime
        # The library's discovery keeps a cache in /tmp, and takes a group that is down for an empty one.
        self._client = DynamicClient(ApiClient(configuration), discoverer=lambda *_: None)

    def read(self, what: str, path: str, **options: Any) -> Any:
        return self._repeated(f"reading {what}", "get", path, None, **options)

    def items(self, what: str, path: str, *, only_metadata: bool = True, **options: Any) -> Iterator[Any]:
        token, accept = None, _ONLY_METADATA if only_metadata else "application/json"
        while True:
            page = self.read(what, path, limit=_PAGE, _continue=token, header_params={"Accept": accept}, **options)
            yield from page.get("items") or ()
            if not (token := page["metadata"].get("continue")):
                return

    def create(self, what: str, path: str, body: Any, *, dry_run: bool = False) -> Any:
        return self._write("creating", what, "post", path, body, dry_run)

    def apply(self, what: str, path: str, body: Any, *, dry_run: bool = False) -> Any:
        options = {"content_type": "application/apply-patch+yaml", "force_conflicts": True}
        return self._write("applying", what, "patch", path, _as_yaml(body), dry_run, **options)

    def patch(self, what: str, path: str, body: Any) -> Any:
        form = "json-patch" if isinstance(body, list) else "merge-patch"
        return self._write("patching", what, "patch", path, body, False, content_type=f"application/{form}+json")

    def delete(self, what: str, path: str, body: Any) -> None:
        self.runtime.before_write()
        self._send(f"deleting {what}", "delete", path, body)

    def _write(self, verb: str, what: str, method: str, path: str, body: Any, dry_run: bool, **options: Any) -> Any:
        query = [("fieldManager", MANAGER), ("fieldValidation", "Strict")]
        if dry_run:
            return self._repeated(f"the dry run of {what}", method, path, body, query, dry_run="All", **options)
        self.runtime.before_write()
        return self._send(f"{verb} {what}", method, path, body, query, **options)

    def _repeated(self, *request: Any, **options: Any) -> Any:
        """For a call that changes nothing."""
        for _ in self.runtime.attempts(self.runtime.lag / 6):
            try:
                return self._send(*request, **options)
            except Refusal as refusal:
                if not (last := refusal).is_passing:
                    raise
        raise last

    def _send(self, call: str, method: str, path: str, body: Any, query: Any = (), **options: Any) -> Any:
        try:
            answer = self._client.request(
                method, path, body, query_params=list(query), serialize=False, _request_timeout=_TIMEOUTS, **options
            )
            return json.loads(answer.data)
        except ApiException as refused:
            if refused.status:
                raise Refusal(call, refused.status, refused.body, secret=bool(_SECRETS.match(path))) from None
            cause = " ".join(str(refused.reason).split())
        except HTTPError as lost:
            cause = re.sub(r"^(?:<.*?>|\w+\(.*?\)): ", "", str(lost))
        except ValueError:
            cause = "the request can't be sent, or its answer is not JSON"
        raise Refusal(call, 0, f"no answer from {self.host}: {cause}", remedy=_UNREACHABLE)


def _as_yaml(body: Any) -> bytes:
    """JSON, but for its surrogate pairs, which the server's YAML parser refuses."""
    text = json.dumps(body, ensure_ascii=False)
    return re.sub(r"[\x7f-\uffff]", lambda found: f"\\u{ord(found[0]):04x}", text).encode()
