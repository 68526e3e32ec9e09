"""Which requests a listener rule applies to."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import Any

from gitstate.sdk import Field, Values
from gitstate_aws.casing import from_api, pascal, to_api
from gitstate_aws.client import Reply
from gitstate_aws.fields import TEXT, TEXTS, list_of, present, record, unordered

_PATTERNS = {"values": TEXTS, "regex_values": TEXTS}
_KINDS = {
    "host_header": record(**_PATTERNS),
    "path_pattern": record(**_PATTERNS),
    "http_header": record("http_header_name", http_header_name=TEXT, **_PATTERNS),
    "http_request_method": record("values", values=TEXTS),
    "source_ip": record(values=TEXTS, ip_address_type=TEXT),
    "query_string": list_of(record("value", key=TEXT, value=TEXT)),
}


def _normalize(conditions: Sequence[Values]) -> list[Values]:
    tests = [{kind: _test(kind, test)} for condition in conditions for kind, test in condition.items()]
    return sorted(tests, key=_text)


def _test(kind: str, test: Any) -> Any:
    if kind == "query_string":
        return sorted(({**present(pair), "value": pair["value"]} for pair in test), key=_text)
    if kind == "host_header":
        test = {**test, "values": [host.lower() for host in test.get("values", ())]}
    test = present({name: unordered(value) if name in _PATTERNS else value for name, value in test.items()})
    if not test.keys() - {"http_header_name"}:
        raise ValueError(f"`{kind}` needs `values`")
    return test


def _text(value: Values) -> str:
    return json.dumps(value, sort_keys=True)


FIELD = Field(
    {**list_of({**record(**_KINDS), "minProperties": 1}), "minItems": 1},
    "What a request must all match. Within one condition, any value will do.",
    required=True,
    normalize=_normalize,
)


def parse(items: Iterable[Reply]) -> list[Values]:
    conditions = []
    for item in items:
        kind = item["Field"].replace("-", "_")
        # Hosts and paths also have an older form, with the values in the condition itself.
        test = from_api(item.get(f"{pascal(kind)}Config") or {name: item.get(name) for name in map(pascal, _PATTERNS)})
        conditions.append({kind: test["values"] if kind == "query_string" else test})
    return _normalize(conditions)


def render(conditions: Sequence[Values]) -> list[Reply]:
    return [
        {
            "Field": kind.replace("_", "-"),
            f"{pascal(kind)}Config": to_api({"values": test} if kind == "query_string" else test),
        }
        for condition in _normalize(conditions)
        for kind, test in condition.items()
    ]
