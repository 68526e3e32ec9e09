"""An AWS connection that sends nothing. Its account holds one given object, and whatever else is asked for."""

import os
import threading
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any

import botocore.session
from botocore.handlers import json_decode_policies

from gitstate.sdk import Runtime
from gitstate_aws import models
from gitstate_aws.connection import AwsConnection
from gitstate_aws.errors import Failure
from gitstate_aws.transport import Transport
from tests.replay import shapes
from tests.replay.made_up import ACCOUNT, REGION, USUAL, Maker, is_made_up, names_asked, names_in, plain

_MOST_CALLS = 2000


@dataclass(frozen=True, eq=False)
class Sample:
    """An object, a whole reply or a refusal, for every call that can answer with its shape."""

    service: str
    shape: Any
    value: dict | Failure
    source: str

    operation: str = ""  # that answered with it, if that is known
    year: int = 0  # of its recording, if that is known
    is_summary: bool = False  # it answers only listings, which may give less of an object than other calls
    is_guess: bool = False  # its recording names no call, and it fits the replies of several

    @property
    def state(self):
        return None if isinstance(self.value, Failure) else shapes.state_of(self.shape, self.value)


def _refuse_to_send(**_):
    raise AssertionError("a request went around the transport")


@cache
def session():
    """It reads none of the machine's settings or credentials."""
    made = botocore.session.Session({"profile": (None, None, None, None)})
    made.set_config_variable("config_file", os.devnull)
    made.set_config_variable("credentials_file", os.devnull)
    made.set_config_variable("defaults_mode", "legacy")
    made.set_config_variable("ignore_configured_endpoint_urls", True)  # on loopback, types make up for emulators
    made.set_credentials("replay", "replay")
    made.register_component("data_loader", models.loader(None))
    made.register("before-send", _refuse_to_send)
    return made


@cache
def model(service):
    return session().get_service_model(service)


class _Transport(Transport):
    def __init__(self, account, service):
        super().__init__(session(), service, REGION, 1, threading.Semaphore())
        self._account = account

    def send(self, operation, parameters):
        return self._account.answer(self.service, operation, parameters)


class _Transports(dict):
    """Says that it has every one, so that the connection never builds a real one."""

    def __init__(self, account):
        self._account = account

    def __contains__(self, place):
        return True

    def __missing__(self, place):
        return self.setdefault(place, _Transport(self._account, place[0]))


class _Reading(Runtime):
    def before_write(self):
        raise AssertionError("a read made a call that writes")


class _Connection(AwsConnection):
    def __init__(self, transports):
        self._given = transports
        super().__init__({}, _Reading(parallelism=1, lag=0))

    def _open(self, settings):
        self._session, self.region, self._transports = session(), REGION, self._given


class Account:
    def __init__(self):
        self._transports = _Transports(self)
        self.hold(None)

    def hold(self, sample, style=USUAL):
        """Start afresh, and give a connection that remembers nothing."""
        self._sample, self._style, self._names, self._count = sample, style, {}, 0
        if sample and not isinstance(sample.value, Failure):
            self._names = names_in(sample.shape, sample.value)
        self.asked = {}  # (service, name of a shape) -> the shape, for all that the calls could have answered with
        self.served = 0  # how often the sample was in an answer
        return _Connection(self._transports)

    def answer(self, service, operation, parameters):
        if operation == "GetCallerIdentity":
            return {"Account": ACCOUNT, "Arn": f"arn:aws:iam::{ACCOUNT}:root", "UserId": ACCOUNT}
        self._count += 1
        assert self._count < _MOST_CALLS, f"the calls don't end: the last was {operation}"
        call, sample = model(service).operation_model(operation), self._sample
        reply, output = {}, call.output_shape
        if output is not None:
            places = shapes.places(output)
            self.asked |= {(service, shape.name): shape for shape in (output, *places.values())}
            if (
                sample
                and isinstance(sample.value, Failure)
                and (sample.service, sample.operation) == (service, operation)
            ):
                self.served += 1
                return sample.value
            names = names_asked(parameters)
            reply = Maker(service, self._names | names, self._style).full(output)
            for path, shape in places.items():
                if sample and _answers(sample, service, operation, shape, names):
                    self.served += 1
                    reply = _with(reply, path, _renamed(deepcopy(sample.value), names, 1 if path else 2))
            if service == "iam":
                json_decode_policies(reply, call)
        return reply | {"ResponseMetadata": {"HTTPStatusCode": 200, "HTTPHeaders": {}}}


def _answers(sample, service, operation, shape, names):
    if isinstance(sample.value, Failure) or (sample.service, sample.shape.name) != (service, shape.name):
        return False
    if sample.is_summary and not operation.startswith("List"):
        return False
    chosen = plain(names.get("attribute", ""))  # as in DescribeVpcAttribute
    return chosen not in map(plain, shape.members) or chosen in map(plain, sample.value)


def _renamed(value, names, depth):
    """Asked about a made-up object, such as for its tags, a sample answers under that object's id."""
    if isinstance(value, list):
        return [_renamed(each, names, depth) for each in value]
    for name, each in value.items() if isinstance(value, dict) and depth else ():
        if isinstance(each, list):
            value[name] = _renamed(each, names, depth - 1)
        elif isinstance(each, str) and shapes.IDENTIFIER.search(name) and is_made_up(names.get(plain(name))):
            value[name] = names[plain(name)]
    return value


def _with(value, path, item):
    if isinstance(value, list):
        return [_with(each, path, item) for each in value]
    return value | {path[0]: _with(value.get(path[0], {}), path[1:], item)} if path else item
