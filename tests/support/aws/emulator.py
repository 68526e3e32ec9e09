"""moto in this process. The only file that knows its insides."""

import re
import threading
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from botocore.awsrequest import HeadersDict
from botocore.parsers import create_parser
from moto.core.base_backend import BackendDict
from moto.core.model_instances import reset_model_data
from moto.core.parse import PROTOCOL_PARSERS
from moto.core.request import Request as MotoRequest
from moto.core.request import determine_request_protocol
from moto.core.routing import get_service_router
from moto.core.serialize import get_serializer_class
from moto.iam.models import get_account_id_from
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from moto.s3.models import s3_backends
from werkzeug.test import EnvironBuilder, run_wsgi_app

from tests.support.aws.server import Reply, Request

ACCOUNT = "123456789012"

_READS = re.compile(r"(Admin|Batch)?(Describe|Get|Head|List|Lookup|Search|Scan|Query|Validate|View)|AssumeRole")
_MODELS = {  # botocore's name for a service, by its signing name and, where several share that, the start of the path
    ("access-analyzer", "/"): "accessanalyzer",
    ("apigateway", "/v2/"): "apigatewayv2",
    ("cloudcontrolapi", "/"): "cloudcontrol",
    ("elasticfilesystem", "/"): "efs",
    ("elasticloadbalancing", "/"): "elbv2",
    ("elasticmapreduce", "/"): "emr",
    ("es", "/2021-01-01/"): "opensearch",
    ("monitoring", "/"): "cloudwatch",
    ("s3", "/v20180820/"): "s3control",
    ("ses", "/v2/"): "sesv2",
    ("states", "/"): "stepfunctions",
    ("tagging", "/"): "resourcegroupstaggingapi",
}


@dataclass(frozen=True)
class Call:
    service: str
    operation: str
    region: str
    account: str
    access_key: str = field(repr=False)
    protocol: str = field(repr=False)
    params: dict = field(repr=False)
    model: object = field(repr=False)  # of the operation

    @property
    def name(self):
        return f"{self.service}:{self.operation}"

    @property
    def write(self):
        return not _READS.match(self.operation)


class Emulator:
    name = "moto"

    def __init__(self):
        self._application = DomainDispatcherApplication(create_backend_app)
        self._lock = threading.RLock()  # moto is not thread-safe

    def close(self):
        pass

    def reset(self):
        with self._lock:
            BackendDict.reset()
            reset_model_data()
            s3_backends.bucket_accounts.clear()

    def answer(self, request: Request) -> Reply:
        with self._lock:
            chunks, status, headers = run_wsgi_app(self._application, _environ(request), buffered=True)
        kept = {name.lower(): value for name, value in headers.items()}
        # The layer rewrites bodies.
        kept.pop("x-amz-crc32", None)
        if request.method != "HEAD":
            kept.pop("content-length", None)
        reply = Reply(int(status.split()[0]), b"".join(chunks), kept)
        if reply.status in (404, 405) and reply.body.startswith(b"<!doctype html>"):
            raise NotImplementedError("It has no route, and that must not pass for a missing object.")
        return reply

    def identify(self, request: Request) -> Call:
        key, region, service = _credential(request)
        seen = MotoRequest(_environ(request))
        seen.get_data()
        models = (model for (name, path), model in _MODELS.items() if name == service and seen.path.startswith(path))
        with self._lock:
            operation, path_params = get_service_router(next(models, service)).match(seen)
            account = get_account_id_from(key)
        protocol = determine_request_protocol(operation.service_model, seen)
        parts = {"method": request.method, "values": seen.values, "headers": seen.headers, "body": request.body}
        params = PROTOCOL_PARSERS[protocol](operation).parse(parts | {"url_path": seen.path, "url_params": path_params})
        return Call(service, operation.name, region, account, key, protocol, params, operation)

    def bucket_account(self, name):
        return s3_backends.bucket_accounts.get(name, (None, None))[1]


def service_of(request):
    return _credential(request)[2]


def _credential(request):
    return re.search(r"Credential=([^/]+)/\d+/([^/]+)/([^/]+)/", request.headers["authorization"]).groups()


def parsed(call, reply):
    """A successful reply, as boto3 would give it."""
    response = {"status_code": reply.status, "headers": HeadersDict(reply.headers), "body": reply.body}
    document = create_parser(call.protocol).parse(response, call.model.output_shape)
    del document["ResponseMetadata"]
    return document


def serialized(call, document):
    response = get_serializer_class(call.model.service_model.service_name, call.protocol)(call.model).serialize(
        document
    )
    body = response["body"].encode() if isinstance(response["body"], str) else response["body"]
    return Reply(response["status_code"], body, {name.lower(): value for name, value in response["headers"].items()})


def _environ(request):
    url = urlsplit(request.url)
    headers = {name: value for name, value in request.headers.items() if name != "content-length"}
    builder = EnvironBuilder(
        url.path, f"http://{url.netloc}", url.query, request.method, headers=headers, data=request.body
    )
    return {"CONTENT_LENGTH": "0"} | builder.get_environ()
