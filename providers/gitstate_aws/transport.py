"""One attempt at one API call, with botocore's exceptions turned into a `Failure`."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from botocore import exceptions, xform_name
from botocore.config import Config
from botocore.paginate import Paginator
from botocore.parsers import ResponseParserError

from gitstate.sdk import Values
from gitstate_aws import loopback
from gitstate_aws.availability import has_no_endpoint, not_offered
from gitstate_aws.errors import Failure, Fault
from gitstate_aws.window import Window

_THROTTLED = {
    "EC2ThrottledException",
    "PriorRequestNotComplete",
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "RequestThrottled",
    "RequestThrottledException",
    "SlowDown",
    "Throttled",
    "ThrottledException",
    "Throttling",
    "ThrottlingException",
    "TooManyRequestsException",
    "TooManyUpdates",
}
_SHORTEST_SECRET = 4  # hiding anything shorter would only garble the message
_CONNECT_SECONDS = 3
_UPLOAD_BYTES, _UPLOAD_SECONDS = 32 * 1024, 1800

building = threading.RLock()  # botocore's sessions and its loader are not thread-safe; its clients are


class Transport:
    def __init__(
        self, session: Any, service: str, region: str, pool: int, slots: threading.Semaphore, url: str | None = None
    ) -> None:
        self.service = service
        self.window = Window(pool)
        self._slots = slots
        self._session, self._region, self._pool, self._url = session, region, pool, url
        self.boto = self._client(_CONNECT_SECONDS)

    @cached_property
    def _uploader(self) -> Any:
        """urllib3 gives a request's whole body only as long as it gives the connection."""
        return self._client(_UPLOAD_SECONDS)

    def _client(self, connect_seconds: float) -> Any:
        # botocore would resend a create whose reply was lost, and most creates take no token to make that safe.
        config = Config(
            retries={"total_max_attempts": 1, "mode": "standard"},
            max_pool_connections=self._pool,
            connect_timeout=connect_seconds,
            read_timeout=60,
            user_agent_extra="gitstate",
        )
        try:
            with building:
                boto = self._session.create_client(
                    self.service, region_name=self._region, endpoint_url=self._url, config=config
                )
        except (exceptions.BotoCoreError, ValueError) as error:
            raise Failure(Fault.SETUP, "", str(error)).error(f"setting up the {self.service} client") from None
        loopback.keep_host(boto)
        return boto

    @property
    def endpoint(self) -> str:
        return str(self.boto.meta.endpoint_url).rstrip("/")

    def send(self, operation: str, parameters: Values) -> dict[str, Any] | Failure:
        boto = self._uploader if _size(parameters) > _UPLOAD_BYTES else self.boto
        try:
            with self._slots:
                reply: dict[str, Any] = getattr(boto, xform_name(operation))(**parameters)
                # A stream is read here, so that one that breaks off counts as a lost reply.
                return reply | {name: part.read() for name, part in reply.items() if hasattr(part, "read")}
        except exceptions.ClientError as error:
            return self._refusal(operation, parameters, error)
        except exceptions.ParamValidationError as error:
            # Its own text quotes the values.
            names = re.findall(r'parameter (?:in [\w.\[\]]+: )?"?([\w.\[\]]+)', str(error))
            return Failure(Fault.REFUSED, "InvalidParameter", f"the SDK refused {', '.join(names) or 'a value'}")
        except (
            exceptions.EndpointConnectionError,
            exceptions.ConnectTimeoutError,
            exceptions.ProxyConnectionError,
        ) as error:
            with building:
                if has_no_endpoint(self._session, boto, error):
                    return Failure(Fault.UNAVAILABLE, "", f"there is no {self.endpoint}", not_offered(boto))
            return Failure(Fault.UNREACHABLE, "", f"can't connect to {self.endpoint}")
        except exceptions.SSLError as error:
            return Failure(Fault.LOST, "", f"TLS failed with {self.endpoint}: {error.kwargs['error']}")
        except (exceptions.HTTPClientError, exceptions.IncompleteReadError, ResponseParserError) as error:
            if loopback.CRASH_PAGE in str(error).replace("\\n", " "):  # botocore quotes a reply that isn't XML
                return Failure(Fault.LOST, "500", loopback.CRASH_PAGE)
            return Failure(Fault.LOST, "", f"no usable reply came from {self.endpoint}")
        except exceptions.BotoCoreError as error:
            return Failure(Fault.SETUP, "", str(error))

    def can_page(self, operation: str) -> bool:
        return bool(self.boto.can_paginate(xform_name(operation)))

    def pages(self, operation: str, read: Callable[..., Any], parameters: Values) -> Iterable[dict[str, Any]]:
        """Page as botocore's model says, but through `read`, so that each page is retried by itself."""
        paging = self._session.get_paginator_model(self.service).get_paginator(operation)
        model = self.boto.meta.service_model.operation_model(operation)
        pages: Iterable[dict[str, Any]] = Paginator(read, paging, model).paginate(**parameters)
        return pages

    def _refusal(self, operation: str, parameters: Values, error: Any) -> Failure:
        answer = error.response.get("Error", {})
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 400)
        code, message = answer.get("Code") or str(status), " ".join((answer.get("Message") or "").split("\n"))
        if error.operation_name != operation:  # botocore's own call for a profile's credentials
            return Failure(Fault.SETUP, code, f"{error.operation_name}: {message}")
        message = message.partition(" String measured:")[0]  # Lambda goes on to quote a function's whole environment
        shape = self.boto.meta.service_model.operation_model(operation).input_shape
        for name, value in parameters.items():
            secret = isinstance(value, str) and shape.members[name].metadata.get("sensitive")
            if secret and len(value) >= _SHORTEST_SECRET:
                message = message.replace(" ".join(value.split("\n")), "(sensitive)")
        # Kinesis and Firehose have one code for quotas and for rates.
        if code in _THROTTLED or status == 429 or (code == "LimitExceededException" and "Rate exceeded" in message):
            return Failure(Fault.THROTTLED, code, message)
        lost = status >= 500 or code in ("RequestTimeout", "RequestTimeoutException")
        return Failure(Fault.LOST if lost else Fault.REFUSED, code, message)


def _size(value: Any) -> int:
    if isinstance(value, dict):
        return sum(len(name) + _size(item) for name, item in value.items())
    if isinstance(value, list):
        return sum(map(_size, value))
    return len(value) if isinstance(value, str | bytes) else 0
