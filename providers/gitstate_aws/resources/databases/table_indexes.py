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
GLOBAL = list_of(
    record("name", "hash_key", hash_key=TEXT, **_COMMON, read_capacity=number(1), write_capacity=number(1))
)


def normalize(indexes: Iterable[Values]) -> list[dict[str, Any]]:
    result = {}
    for index in indexes:
        filled = {
            "projection_type": "ALL",
            **index,
            "non_key_attributes": unordered(index.get("non_key_attributes", ())),
        }
        if (filled["projection_type"] == "INCLUDE") != bool(filled["non_key_attributes"]):
            raise ValueError("`projection_type: INCLUDE` and `non_key_attributes` go together")
        if index["name"] in result:
            raise ValueError("two indexes have the same name")
        result[index["name"]] = present({name: filled.get(name) for name in ("name", *_KEYS, *_COMMON, *CAPACITY)})
    return [result[name] for name in sorted(result)]


def key_names(table: Values) -> set[str]:
    """The attributes that the table's and its indexes' keys use."""
    parts = [table, *table.get("global_secondary_index", ()), *table.get("local_secondary_index", ())]
    return {part[name] for part in parts for name in _KEYS if part.get(name)}


def parse_keys(described: Values) -> dict[str, Any]:
    by_type = {key["KeyType"]: key["AttributeName"] for key in described["KeySchema"]}
    return {name: by_type.get(kind) for name, kind in _KEYS.items()}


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
    )


def render_keys(values: Values) -> list[Values]:
    return [{"AttributeName": values[name], "KeyType": kind} for name, kind in _KEYS.items() if values.get(name)]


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
    return all(one.get(name) == other.get(name) for name in (*_KEYS, *_COMMON))
