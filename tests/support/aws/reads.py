"""A case's `reads`: what a client that is separate from gitstate sees."""

import json

import jmespath
from botocore.exceptions import ClientError
from botocore.response import StreamingBody
from jmespath.functions import Functions, signature

from tests.support.aws.conduct import NOT_EMULATED


class _Functions(Functions):
    @signature({"types": ["string", "null"]})
    def _func_from_json(self, text):
        return text and json.loads(text)


_OPTIONS = jmespath.Options(custom_functions=_Functions())


class Reads:
    """Each is made once, when an expression first names it. What is listed in the replies of `before` is left out."""

    def __init__(self, reads, client, service, before=None):
        self._reads, self._client, self._service, self._before = reads, client, service, before or {}
        self._replies = {}

    def search(self, expression):
        return jmespath.search(expression, self, _OPTIONS)

    def resolve(self, value):
        """Text that starts with `=` is an expression."""
        if isinstance(value, dict):
            return {name: self.resolve(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.resolve(item) for item in value]
        return self.search(value[1:]) if isinstance(value, str) and value.startswith("=") else value

    def get(self, name):
        """What JMESPath calls for a field."""
        assert name in self._reads, f"The case has no read named `{name}`."
        if name not in self._replies:
            self._replies[name] = _without(self._read(*self._reads[name]), self._before.get(name))
        return self._replies[name]

    def _read(self, method, params, service=None, through=None):
        params = self.resolve(params)
        if _has_null(params):
            return None
        client = self._client(service or self._service, layer=through == "layer")
        try:
            if not client.can_paginate(method):
                return _parsed(getattr(client, method)(**params))
            paginate = client.get_paginator(method).paginate
            first, *others = paginate(**params)
            return _parsed(paginate(**params).build_full_result() if others else first)
        except ClientError as error:
            if error.response["Error"]["Code"] == NOT_EMULATED:
                raise
            return {"error": error.response["Error"]["Code"]}


def tags_from(value):
    """From a map, or from lists of Key and Value, key and value, or TagKey and TagValue."""
    if isinstance(value, list):
        return {name: text for item in value for name, text in tags_from(item).items()}
    for key, text in (("Key", "Value"), ("key", "value"), ("TagKey", "TagValue")):
        if key in (value or {}):
            return {value[key]: value.get(text) or ""}
    return {name: text for name, text in (value or {}).items() if text is not None}


def _without(value, before):
    if isinstance(value, dict) and isinstance(before, dict):
        return {name: _without(item, before.get(name)) for name, item in value.items()}
    if isinstance(value, list) and isinstance(before, list):
        return [item for item in value if item not in before]
    return value


def _has_null(value):
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is None or any(map(_has_null, items))


def _parsed(value):
    """With the JSON text inside it read too, but for that in lists."""
    if isinstance(value, StreamingBody):
        value = value.read().decode()
    if isinstance(value, dict):
        return {name: _parsed(item) for name, item in value.items()}
    return json.loads(value) if isinstance(value, str) and value.startswith("{") else value
