"""Serves each list that has a token in small pages, so that code which reads only the first is caught."""

from dataclasses import replace
from functools import cache, reduce

import botocore.session
import jmespath
from botocore.exceptions import DataNotFoundError

from tests.support.aws.emulator import parsed, serialized


class Pages:
    def __init__(self):
        self._rest = {}  # token -> the reply with the items that are left

    def request(self, call, request, size):
        if size and call.operation == "ListObjectVersions" and "MaxKeys" not in call.params:
            return replace(request, url=f"{request.url}&max-keys={size * 4}")
        return request

    def later(self, call, size):
        """The page that the call's token asks for, if the token is ours."""
        paging = _paging(call)
        rest = paging and self._rest.get(call.params.get(paging["input_token"]))
        return rest and self.first(call, rest, size)

    def first(self, call, reply, size):
        paging = _paging(call)
        if not (size and paging):
            return reply
        document = parsed(call, reply)
        found = {path: jmespath.search(path, document) for path in paging["result_key"]}
        lists = {path: items for path, items in found.items() if isinstance(items, list)}
        if all(len(items) <= size for items in lists.values()):
            return reply
        token = f"page{len(self._rest):036}"  # long and plain enough for every service's pattern
        self._rest[token] = serialized(call, _with(document, {path: items[size:] for path, items in lists.items()}))
        more = {paging["more_results"]: True} if "more_results" in paging else {}
        page = {path: items[:size] for path, items in lists.items()}
        return serialized(call, _with(document, page | more | {paging["output_token"]: token}))


def _with(document, values):
    for path, value in values.items():
        *parents, name = path.split(".")
        reduce(dict.__getitem__, parents, document)[name] = value
    return document


def _paging(call):
    """None for a list with several tokens, which needs a hook of its own."""
    try:
        paging = _model(call.model.service_model.service_name).get_paginator(call.operation)
    except (DataNotFoundError, ValueError):
        return _paging_by_shape(call)
    keys = paging.get("result_key", [])
    simple = isinstance(paging["input_token"], str) and " " not in paging["output_token"]
    return paging | {"result_key": [keys] if isinstance(keys, str) else keys} if simple else None


def _paging_by_shape(call):
    """botocore has no paginator for some lists, such as all of WAF's."""
    given, answered = (getattr(shape, "members", {}) for shape in (call.model.input_shape, call.model.output_shape))
    tokens = [name for name in ("NextToken", "nextToken", "NextMarker") if name in given and name in answered]
    lists = [name for name, shape in answered.items() if shape.type_name == "list"]
    if call.write or len(tokens) != 1 or len(lists) != 1:
        return None
    return {"input_token": tokens[0], "output_token": tokens[0], "result_key": lists}


@cache
def _model(service):
    return botocore.session.get_session().get_paginator_model(service)
