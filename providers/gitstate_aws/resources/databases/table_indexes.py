"""A DynamoDB table's keys and secondary indexes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from gitstate.sdk import Values
from gitstate_aws.fields import TEXT, TEXTS, list_of, matching, number, one_of, present, record, unordered

NAME = r"^[a-zA-Z0-9_.-]{3,255}$"
CAPACITY = {"read_capacity": "ReadCapacityUnits", "write_capacity": "WriteCapacityUnits"}

_KEYS = {"hash_key": "HASH", "range_key": "RANGE"}
_COMMON = {
    "name": matching(NAME),
    "range_key": TEXT,
    "projection_type": one_of("ALL", "KEYS_ONLY", "INCLUDE"),
    "non_key_attributes": TEXTS,
}
LOCAL = list_of(record("name", "range_key", **_COMMON))
_KEY_SCHEMA = list_of(record("attribute_name", "key_type", attribute_name=TEXT, key_type=one_of(*_KEYS.values())))
GLOBAL = list_of(
    record("name", hash_key=TEXT, **_COMMON, key_schema=_KEY_SCHEMA, read_capacity=number(1), write_capacity=number(1))
)
_SHAPE = (*_KEYS, "key_schema", *_COMMON)


def normalize(indexes: Iterable[Values]) -> list[dict[str, Any]]:
    result = {}
    for index in indexes:
        filled = {
            "projection_type": "ALL",
            **index,
            **_spelled(_keys(index)),
            "non_key_attributes": unordered(index.get("non_key_attributes", ())),
        }
        if (filled["projection_type"] == "INCLUDE") != bool(filled["non_key_attributes"]):
            raise ValueError("`projection_type: INCLUDE` and `non_key_attributes` go together")
        if index.get("key_schema") and any(map(index.get, _KEYS)):
            raise ValueError("`key_schema` takes the place of `hash_key` and `range_key`")
        if index["name"] in result:
            raise ValueError("two indexes have the same name")
        result[index["name"]] = present({name: filled.get(name) for name in ("name", *_SHAPE, *CAPACITY)})
    return [result[name] for name in sorted(result)]


def normalize_global(indexes: Iterable[Values]) -> list[dict[str, Any]]:
    result = normalize(indexes)
    if not all(any(kind == "HASH" for _, kind in _keys(index)) for index in result):
        raise ValueError("an index needs `hash_key`, or a `HASH` attribute in `key_schema`")
    return result


def _keys(values: Values) -> list[tuple[str, str]]:
    """Each attribute of a table's or an index's key, with its kind. Within a kind, their order counts."""
    listed = [(each["attribute_name"], each["key_type"]) for each in values.get("key_schema") or ()]
    plain = [(values[name], kind) for name, kind in _KEYS.items() if values.get(name)]
    return sorted(listed, key=lambda key: key[1]) or plain


def _spelled(keys: list[tuple[str, str]]) -> dict[str, Any]:
    """`key_schema` only where `hash_key` and `range_key` can't say it."""
    by_kind = {kind: attribute for attribute, kind in keys}
    if len(by_kind) == len(keys):
        return {name: by_kind.get(kind) for name, kind in _KEYS.items()} | {"key_schema": None}
    return {"key_schema": [{"attribute_name": attribute, "key_type": kind} for attribute, kind in keys]}


def key_names(table: Values) -> set[str]:
    """The attributes that the table's and its indexes' keys use."""
    parts = [table, *table.get("global_secondary_index", ()), *table.get("local_secondary_index", ())]
    return {attribute for part in parts for attribute, _ in _keys(part)}


def parse_keys(described: Values) -> dict[str, Any]:
    """A table that is being deleted has none."""
    spelled = _spelled([(key["AttributeName"], key["KeyType"]) for key in described.get("KeySchema", ())])
    return spelled if spelled["key_schema"] else {name: spelled[name] for name in _KEYS}


def parse_capacity(described: Values, provisioned: bool) -> dict[str, Any]:
    throughput = described.get("ProvisionedThroughput", {}) if provisioned else {}
    return {name: throughput.get(member) or None for name, member in CAPACITY.items()}


def parse(indexes: Iterable[Values], *, local: bool, provisioned: bool) -> list[dict[str, Any]]:
    return normalize(
        {
            "name": index["IndexName"],
            **parse_keys(index),
            **({"hash_key": None} if local else parse_capacity(index, provisioned)),
            "projection_type": index["Projection"]["ProjectionType"],
            "non_key_attributes": index["Projection"].get("NonKeyAttributes", ()),
        }
        for index in indexes
        if "KeySchema" in index and "Projection" in index  # or it is being deleted
    )


def render_keys(values: Values) -> list[Values]:
    return [{"AttributeName": attribute, "KeyType": kind} for attribute, kind in _keys(values)]


def render_attributes(attributes: Values, names: Iterable[str]) -> list[Values]:
    return [{"AttributeName": name, "AttributeType": attributes[name]} for name in sorted(names)]


def render_capacity(values: Values) -> Values | None:
    return present({member: values.get(name) for name, member in CAPACITY.items()}) or None


def render(index: Values) -> Values:
    projection = {"ProjectionType": index["projection_type"], "NonKeyAttributes": index.get("non_key_attributes")}
    return present(
        {
            "IndexName": index["name"],
            "KeySchema": render_keys(index),
            "Projection": present(projection),
            "ProvisionedThroughput": render_capacity(index),
        }
    )


def same_shape(one: Values, other: Values) -> bool:
    """Whether two indexes differ at most in capacity, the only thing that can change in place."""
    return all(one.get(name) == other.get(name) for name in _SHAPE)
