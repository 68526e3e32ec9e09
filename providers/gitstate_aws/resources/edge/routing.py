"""Where a record points if it is an alias, and how Route 53 chooses among records of one name and type."""

from __future__ import annotations

import json

from gitstate.sdk import Values, is_known
from gitstate_aws.client import Reply
from gitstate_aws.declared.members import Document
from gitstate_aws.declared.shapes import Scalar, Shape
from gitstate_aws.fields import BOOLEAN, TEXT, number, one_of, record
from gitstate_aws.resources.edge import dns
from gitstate_aws.resources.edge.shapes import Block, whole


class _Only(Shape):
    """A block with one member, which the API has as a bare value."""

    def __init__(self, name: str, schema: Values) -> None:
        self._name, self._schema = name, schema

    def describe(self, above: object = ()) -> Values:
        return record(self._name, **{self._name: self._schema})

    def read(self, found: object) -> Reply | None:
        return None if found is None else {self._name: found}

    def write(self, value: Values | None, old: object) -> object:
        return value and value[self._name]


_ALIAS = Block(
    {
        "name": ("DNSName", Scalar(TEXT, spell=dns.name)),
        "zone_id": ("HostedZoneId", Scalar(TEXT, spell=dns.zone_id)),
        "evaluate_target_health": ("EvaluateTargetHealth", Scalar(BOOLEAN, False)),
    },
    required=("name", "zone_id"),
)
_PLACE = Block({name: (f"{name.title()}Code", Scalar(TEXT)) for name in ("continent", "country", "subdivision")})

MEMBERS = Document(
    alias=whole(
        "AliasTarget", _ALIAS, "In place of `records`: an AWS object or another record, with its own hosted zone."
    ),
    weighted_routing_policy=whole("Weight", _Only("weight", number(0, 255)), "This record's share of the answers."),
    failover_routing_policy=whole("Failover", _Only("type", one_of("PRIMARY", "SECONDARY")), "Its part in a failover."),
    latency_routing_policy=whole("Region", _Only("region", TEXT), "Answer those for whom this region is the fastest."),
    geolocation_routing_policy=whole("GeoLocation", _PLACE, 'Answer those in this place; `country: "*"` is the rest.'),
    multivalue_answer_routing_policy=whole(
        "MultiValueAnswer",
        Scalar({"type": "boolean", "const": True}),
        "Answer with several healthy records.",
    ),
    health_check_id=whole(
        "HealthCheckId",
        Scalar(TEXT),
        "Answer with this record only while that check passes.",
        holds="aws.route53_health_check",
    ),
)
POLICIES = [name for name in MEMBERS.fields if name.endswith("_routing_policy")]
_EXCLUSIVE = ("failover_routing_policy", "latency_routing_policy", "geolocation_routing_policy")


def policy_of(properties: Values) -> str | None:
    """All the records of one name and type have the same."""
    return next((name for name in POLICIES if properties.get(name) is not None), None)


def slot_of(properties: Values) -> str | None:
    """The role, region or place, which only one record of a name and type can have."""
    name = policy_of(properties)
    if name not in _EXCLUSIVE or not is_known(properties[name]):
        return None
    return json.dumps(MEMBERS.fields[name].canonical(properties[name]), sort_keys=True)


def place_of(item: Reply) -> tuple[str | None, str | None]:
    properties = MEMBERS.properties(item)
    return policy_of(properties), slot_of(properties)


def clash(first: Reply, second: Reply) -> bool:
    """Whether Route 53 refuses to have both of these records, which share a name and a type."""
    (policy, slot), (other_policy, other_slot) = place_of(first), place_of(second)
    return policy != other_policy or (slot is not None and slot == other_slot)
