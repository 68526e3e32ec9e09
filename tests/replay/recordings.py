"""Reads Cloud Custodian's and LocalStack's recordings, and gives their objects as botocore would have."""

import json
import os
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from urllib.parse import unquote

from gitstate_aws.errors import Failure, Fault
from tests.replay import shapes
from tests.replay.account import Sample, model
from tests.replay.made_up import ACCOUNT, MOMENT, REGION, WORD, Maker, text

_PLACEBO = re.compile(r"(.+)\.([A-Z]\w+)_\d+\.json")  # the endpoint's prefix, and the operation
_ACCOUNTS = re.compile(r"(?<![\w.-])\d{12}(?![\w-])")
_REGIONS = re.compile(r"\b(us|eu|ap|sa|ca|me|af)-(gov-)?(north|south|east|west|central){1,2}-\d")
_PLACEHOLDER = re.compile(r"<([\w-]+)(?::(\d+))?>")
_KNOWN = {"partition": "aws", "region": REGION, "account-id": ACCOUNT}
_TYPES = {"boolean": bool, "integer": int, "long": int, "float": int | float, "double": int | float}
_TELLING = 6  # members that must fit, in a snapshot whose path doesn't name the service


class BadRecording(Exception):
    pass


class _Misfit(Exception):
    """A recording is not of this shape."""


class Recordings:
    """A placebo file's name gives its service, so only those of the services that are asked for get opened."""

    def __init__(self, folder):
        self._folder = Path(folder)
        self._placebo, self._snapshot_files, self._objects = defaultdict(list), [], {}
        for parent, folders, names in os.walk(folder):
            folders.sort()
            for name in sorted(names):
                if name.endswith(".snapshot.json"):
                    self._snapshot_files.append(os.path.join(parent, name))
                elif match := _PLACEBO.fullmatch(name):
                    self._placebo[match[1]].append((match[2], os.path.join(parent, name)))

    def __len__(self):
        return len(self._snapshot_files) + sum(map(len, self._placebo.values()))

    def samples(self, service, shape):
        """Each distinct value of that shape, whichever call answered with it."""
        if service not in self._objects:
            self._objects[service] = defaultdict(dict)
            for sample in (*self._from_placebo(service), *self._from_snapshots(service)):
                self._objects[service][sample.shape.name].setdefault(repr(sample.value), sample)
        distinct = {}
        for group in self._objects[service].values():
            for spelled, each in group.items():
                is_refusal = isinstance(each.value, Failure)
                if each.shape.name == shape.name or (not is_refusal and shapes.is_alike(each.shape, shape)):
                    distinct.setdefault(spelled, replace(each, shape=shape))
        return list(distinct.values())

    def _load(self, file):
        try:
            content = json.loads(Path(file).read_bytes())
        except (OSError, ValueError) as error:
            raise BadRecording(f"can't read {file}: {error}") from None
        if not isinstance(content, dict):
            raise BadRecording(f"can't read {file}: it holds no JSON object")
        return content

    def _from_placebo(self, service):
        outputs = _outputs(service)
        for operation, file in self._placebo[model(service).endpoint_prefix]:
            if (output := outputs.get(operation)) is None:
                continue
            content, source = self._load(file), os.path.relpath(file, self._folder)
            data = content.get("data") or {}
            if content.get("status_code", 200) >= 300:
                error = data.get("Error", {})
                refusal = Failure(Fault.REFUSED, str(error.get("Code")), error.get("Message") or "")
                yield Sample(service, output, refusal, source, operation)
                continue
            with suppress(_Misfit):  # two services share the prefix, as the two kinds of load balancer do
                reply = _Conversion(service, is_strict=False).reply(output, data)
                yield from _objects(Sample(service, output, reply, source, operation, _year(data)))

    @cached_property
    def _snapshots(self):
        """By the names at their top."""
        replies = defaultdict(list)
        for file in self._snapshot_files:
            path = os.path.relpath(file, self._folder)
            for test, entry in self._load(file).items():
                year = re.search(r"\d{4}", entry.get("recorded-date", "")) or [0]
                for label, data in entry.get("recorded-content", {}).items():
                    if isinstance(data, dict) and "Error" not in data:
                        source = f"{path}::{test.rpartition('::')[2]}::{label}"
                        replies[frozenset(data) - {"ResponseMetadata"}].append((data, path, source, int(year[0])))
        replies.pop(frozenset(), None)
        return replies

    def _from_snapshots(self, service):
        outputs = {each.name: each for each in _outputs(service).values() if each is not None}
        operations = {each.name: name for name, each in _outputs(service).items() if each is not None}
        # A test may also keep only the object out of a reply.
        inner = {each.name: each for output in outputs.values() for each in shapes.places(output).values()}
        by_member = defaultdict(list)
        for shape in (inner | outputs).values():
            for name in shape.members:
                by_member[name].append(shape)
        is_named = cache(lambda path: service.replace("-", "") in re.split(r"[\\/_.]", path))
        for names, replies in self._snapshots.items():
            candidates = [each for each in by_member.get(min(names), ()) if names <= each.members.keys()]
            for data, path, source, year in replies if candidates else ():
                fitting = []
                for shape in candidates:
                    conversion = _Conversion(service, is_strict=True)
                    with suppress(_Misfit):
                        if shape.name in outputs or "ResponseMetadata" not in data:
                            reply = conversion.reply(shape, data)
                            if is_named(path) or len(conversion.fitted) >= _TELLING:
                                fitting.append((shape, reply))
                for shape, reply in fitting:
                    is_guess = not all(shapes.is_alike(shape, other) for other, _ in fitting)
                    operation = operations.get(shape.name, "")
                    sample = Sample(service, shape, reply, source, operation, year, is_guess=is_guess)
                    if shape.name in outputs:
                        yield from _objects(sample)
                    elif len(names) >= _TELLING:
                        yield sample


@cache
def _outputs(service):
    return {name: model(service).operation_model(name).output_shape for name in model(service).operation_names}


def _objects(reply):
    for path, shape in shapes.places(reply.shape).items():
        for value in shapes.at(reply.value, path):
            yield replace(reply, shape=shape, value=value, is_guess=reply.is_guess and not path)


def _year(data):
    """The latest that a reply mentions: in a header, or else as a time at which something happened."""
    date = (data.get("ResponseMetadata") or {}).get("HTTPHeaders", {}).get("date", "")
    return max(map(int, re.findall(r"\b20\d\d\b", date) or re.findall(r"'year': (\d+)", repr(data))), default=0)


class _Conversion:
    """Undoes what recording did to a value, and moves it into our account and region."""

    def __init__(self, service, is_strict):
        self._service, self._is_strict = service, is_strict
        self.fitted = set()

    def reply(self, shape, data):
        data = {name: each for name, each in data.items() if name != "ResponseMetadata"}
        return self._value(shape, data, "", 0)

    def _value(self, shape, value, name, depth):
        kind = shape.type_name
        if kind == "string":
            return self._text(shape, value, name)
        if kind == "structure" and shape.is_document_type:
            return value
        if kind in ("timestamp", "blob"):
            return MOMENT if kind == "timestamp" else WORD.encode()
        if isinstance(value, _TYPES.get(kind, list if kind == "list" else dict)):
            return value if kind in _TYPES else self._container(shape, value, name, depth)
        if isinstance(value, str) and (kind in _TYPES or _PLACEHOLDER.fullmatch(value)):
            return Maker(self._service).full(shape, name)
        raise _Misfit

    def _container(self, shape, value, name, depth):
        if shape.type_name == "list":
            return [self._value(shape.member, each, name, depth) for each in value if each is not None]
        known = shape.key.enum if shape.type_name == "map" else shape.members
        strange = sum(key not in known for key in value) if known else 0
        if strange and (self._is_strict or (shape.type_name != "map" and strange * 2 >= len(value))):
            raise _Misfit
        given = {key: each for key, each in value.items() if each is not None}
        if shape.type_name == "map":
            return {_spelled(key): self._value(shape.value, each, key, depth + 1) for key, each in given.items()}
        self.fitted.update(given)
        return {
            key: self._value(known[key], each, key, depth + 1)
            for key, each in given.items()
            if key in known and not (depth <= 1 and shapes.PAGING.search(key))
        } | {
            key: False
            for key, each in given.items()
            if depth <= 1 and isinstance(each, bool) and shapes.PAGING.search(key)
        }

    def _text(self, shape, value, name):
        if not isinstance(value, str):  # a snapshot parses whatever text is JSON
            if shape.enum and isinstance(value, dict | list):
                raise _Misfit
            return _spelled(json.dumps(value))
        if shape.name == "policyDocumentType":
            value = unquote(value)
        is_hidden = _PLACEHOLDER.fullmatch(value) and value.strip("<>") not in _KNOWN
        if is_hidden and (shape.enum or text(self._service, name) != WORD):
            return Maker(self._service).full(shape, name)
        return _spelled(value)


def _spelled(value):
    def filled(match):
        return _KNOWN.get(match[1]) or (f"{match[1]}-{match[2]}" if match[2] else match[1])

    return _REGIONS.sub(REGION, _ACCOUNTS.sub(ACCOUNT, _PLACEHOLDER.sub(filled, value)))
