"""The `aws` fixture."""

import re
import threading
import traceback
from dataclasses import dataclass, replace
from functools import partial

import boto3
from botocore.config import Config

from gitstate_aws.loopback import keep_host
from tests.support.aws import inventory, services, wire  # noqa: F401
from tests.support.aws.conduct import EDITS, MOTO_REFUSALS, NOT_EMULATED, RULES, STAND_INS, Answer, Refused, View
from tests.support.aws.emulator import ACCOUNT, Emulator, parsed, serialized, service_of
from tests.support.aws.lag import Lag
from tests.support.aws.paging import Pages
from tests.support.aws.server import Server
from tests.support.aws.transitions import Transitions

_THROUGH_LAYER = "x-through-layer"


@dataclass
class _Fault:
    operation: str
    times: int | None
    error: tuple | None = None


class Aws:
    """An operation is named as in the API, `CreateVpc`, or with its service, `sns:TagResource`.

    `calls` has every call that came through the layer, including those that failed. `refusals` has a line for each
    that broke a rule. `before` and `after` are hooks that take a call; they run in the layer's thread before it is
    forwarded, and once moto has answered but the client has not heard. `on_call` runs for every call, even one that a
    fault or a rule stops. `page_size` is how many items a list gives at once; with `None`, all.
    """

    def __init__(self, emulator=None):
        self._emulator = emulator or Emulator()
        self.name = self._emulator.name
        self._lock = threading.RLock()
        self._session = boto3.Session(aws_access_key_id="testing", aws_secret_access_key="testing")
        self._clients = {}
        self._direct, self._strict = Server(self._answer_directly), Server(self._answer)
        self.url = self._strict.url
        self.reset()
        assert self.client("sts").get_caller_identity()["Account"] == ACCOUNT

    @property
    def emulator(self):
        return self._emulator

    def close(self):
        self._strict.close()
        self._direct.close()
        self._emulator.close()

    def reset(self):
        self._emulator.reset()
        self._transitions, self._pages, self._tokens, self.memory = Transitions(), Pages(), {}, {}
        self._used = set()
        self.page_size, self.crashes = 3, []
        self.clear()
        self.heal()

    def clear(self):
        """Forget what was recorded."""
        self.calls, self.refusals = [], []

    def heal(self):
        """Remove every fault and hook."""
        self._failures, self._drops, self._lags = [], [], []
        self.on_call = self.before = self.after = None

    def client(self, service, region="us-east-1", account=ACCOUNT, layer=False):
        """A client that goes straight to the emulator, or with `layer` sees the stand-ins too. Neither is recorded."""

        def add_headers(request, **_):
            request.headers["x-moto-account-id"] = account
            if layer:
                request.headers[_THROUGH_LAYER] = "yes"

        place = service, region, account, layer
        with self._lock:
            if place not in self._clients:
                config = Config(retries={"total_max_attempts": 1})
                client = self._session.client(service, region, endpoint_url=self._direct.url, config=config)
                client.meta.events.register("before-send", add_headers)
                keep_host(client)
                self._clients[place] = client
            return self._clients[place]

    @property
    def writes(self):
        return [call.operation for call in self.calls if call.write]

    def fail(self, operation, code="AccessDenied", status=403, times=None, message="A fault that the test asked for."):
        self._failures.append(_Fault(operation, times, (code, message, status)))

    def drop_reply(self, operation, times=1):
        """Carry the call out, then close the connection."""
        self._drops.append(_Fault(operation, times))

    def lag(self, create_operation, reads=3):
        """The next object so created is missing from that many reads that would have shown it."""
        self._lags.append(Lag(create_operation, reads))

    def objects(self, region="us-east-1", account=ACCOUNT):
        """(type, name or Name tag, tags) for each object. Roles are in every region."""
        return list(inventory.objects(partial(self.client, region=region, account=account), self._used))

    def inventory(self, region="us-east-1", account=ACCOUNT):
        """(type, name or Name tag, owner mark) for each object, sorted."""
        found = [(kind, name, tags.get("gitstate:owner")) for kind, name, tags in self.objects(region, account)]
        return sorted(found, key=lambda row: [part or "" for part in row])

    def _answer_directly(self, request):
        """Under the layer's address, so that a queue has one URL."""
        self._used.add(service_of(request))
        headers = request.headers | {"host": self.url.removeprefix("http://")}
        request = replace(request, url=request.url.replace(self._direct.url, self.url), headers=headers)
        try:
            if _THROUGH_LAYER in headers:
                return self._forward(self._emulator.identify(request), request)
            return self._emulator.answer(request)
        except Exception as error:
            call = self._emulator.identify(request)
            return wire.error(call, NOT_EMULATED, self._complaint(call, error))

    def _answer(self, request):
        call = None
        try:
            call = self._emulator.identify(request)
            return self._handle(call, request)
        except Exception as error:
            complaint = self._complaint(call, error) if call else f"The layer can't identify {request.url}"
            self.crashes.append(f"{complaint}\n{traceback.format_exc(-4)}")
            return call and wire.error(call, NOT_EMULATED, complaint)  # a refusal, so that nobody retries

    def _complaint(self, call, error):
        if isinstance(error, NotImplementedError):
            return f"{self.name} lacks {call.name}. {error}"
        return f"{self.name} or the layer failed at {call.name}: {error!r}"

    def _handle(self, call, request):
        self.calls.append(call)
        self._used.add(call.service)
        if self.on_call:
            self.on_call(call)
        if failure := self._take(self._failures, call):
            return wire.error(call, *failure.error)
        if self.before:
            self.before(call)
        with self._lock:
            reply = self._forward(call, request)
        if self.after:
            self.after(call)
        return None if self._take(self._drops, call) else reply

    def _forward(self, call, request):
        expected = call.params.get("ExpectedBucketOwner")
        if expected and self._emulator.bucket_account(call.params["Bucket"]) not in (None, expected):
            return wire.error(call, "AccessDenied", "Access Denied", 403)
        client = partial(self.client, region=call.region, account=call.account)
        view = View(client, self._transitions.states, self.memory)
        try:
            for rule in RULES[call.name]:
                rule(call.params, view)
            return self._pages.later(call, self.page_size) or self._carry_out(call, request, view)
        except Refused as refusal:
            self.refusals.append(f"{call.operation}: {refusal.args[0]}: {refusal.args[1]}")
            return wire.error(call, *refusal.args)
        except Answer as answer:
            return wire.error(call, *answer.args)

    def _carry_out(self, call, request, view):
        token = (call.operation, call.params.get("ClientToken"))
        if token in self._tokens:
            return self._tokens[token]
        answers = (stand_in(call.params, view) for stand_in in STAND_INS[call.name])
        document = next((answer for answer in answers if answer is not None), None)
        if document is None:
            reply = self._emulator.answer(self._pages.request(call, request, self.page_size))
        else:
            reply = serialized(call, document)
        if reply.status >= 300:
            codes = [code for code in MOTO_REFUSALS if re.search(rf'[>"#]{code}[<"]'.encode(), reply.body)]
            self.refusals += [f"{call.operation}: {code}" for code in codes]
            return reply
        if EDITS[call.name]:
            document = parsed(call, reply)
            for edit in EDITS[call.name]:
                edit(call.params, document, view)
            reply = serialized(call, document)
        if token[1]:
            self._tokens[token] = reply
        for lag in self._lags:
            if reply.status < 300:
                reply = lag.apply(call, reply)
        if reply.status >= 300:
            return reply
        return self._pages.first(call, self._transitions.apply(call, reply), self.page_size)

    def _take(self, faults, call):
        with self._lock:
            for fault in faults:
                if fault.operation in (call.operation, call.name) and fault.times != 0:
                    fault.times = fault.times and fault.times - 1
                    return fault
        return None


class PlainAws(Aws):
    """With the record of calls and the faults, but none of the rules, stand-ins or pages that make up for moto."""

    def _forward(self, call, request):
        return self._emulator.answer(request)
