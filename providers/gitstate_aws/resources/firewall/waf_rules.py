"""The rules of web ACLs and rule groups."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from gitstate.sdk import UNKNOWN, Live, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Converted, Items, Nested, Record, Scalar, member
from gitstate_aws.declared.members import members_of
from gitstate_aws.declared.shapes import Shape
from gitstate_aws.fields import TEXT, list_of, matching, one_of, record
from gitstate_aws.resource import Problems
from gitstate_aws.resources.edge.exactly import EXACTLY
from gitstate_aws.resources.firewall.waf import WafType, member_of, undeclared

LOWER_CASE = Scalar({**TEXT, "minLength": 1}, spell=str.lower)  # as WAF stores it

_CHOICES = ("statement", "scope_down_statement", "field_to_match", "action", "action_to_use", "override_action")
_GROUPS = {"managed_rule_group_statement", "rule_group_reference_statement"}
_PUBLIC_HEADERS = ("host", "user-agent", "content-type", "origin", "accept", "accept-language")
_KINDS = {"string": (str, "text, so quote it"), "integer": (int, "a whole number"), "boolean": (bool, "true or false")}


def _mappings(value: Any) -> Iterator[Values]:
    """At any depth."""
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _mappings(item)


def passwords(value: Any) -> list[Any]:
    """What may be a shared secret: a header that WAF adds, and what it looks for outside the path and usual headers."""
    found = []
    for each in _mappings(value):
        field = each.get("field_to_match", {})
        if not (field.keys() & {"uri_path", "method"} or field.get("single_header", {}).get("name") in _PUBLIC_HEADERS):
            found += [each[name] for name in ("search_string", "regex_string") if field and name in each]
        found += [header.get("value") for header in each.get("insert_header", ())]
    return found


def _bodies_to_api(bodies: list[Values]) -> Reply:
    if len({body["key"] for body in bodies}) < len(bodies):
        raise ValueError("two have the same `key`")
    return {body["key"]: {"ContentType": body["content_type"], "Content": body["content"]} for body in bodies}


def _bodies_from_api(bodies: Values) -> list[Values]:
    return [
        {"key": key, "content_type": body["ContentType"], "content": body["Content"]}
        for key, body in sorted(bodies.items())
    ]


_BODY = record(
    "key",
    "content_type",
    "content",
    key=matching(r"^[\w-]{1,128}$"),
    content_type=one_of("TEXT_PLAIN", "TEXT_HTML", "APPLICATION_JSON"),
    content={**TEXT, "minLength": 1},
)

PROPERTIES = {
    "visibility_config": member("VisibilityConfig", "Its metrics and sampled requests.", required=True),
    "rule": member(
        "Rules",
        "The rules, which WAF tries from the lowest `priority` up.",
        default=[],
        guarded=passwords,
        holds="aws.wafv2_ip_set aws.wafv2_regex_pattern_set aws.wafv2_rule_group",
        **EXACTLY,
    ),
    "custom_response_body": member(
        "CustomResponseBodies",
        "Bodies that a `custom_response` can name by their `key`.",
        shape=Converted(list_of(_BODY), _bodies_to_api, _bodies_from_api),
        default=[],
    ),
}

NESTED = {
    "Statements": Nested(name="statement", ordered=True),
    "CustomKeys": Nested(name="custom_key", ordered=True),
    "TextTransformations": Nested(name="text_transformation"),
    "PreParseTextTransformations": Nested(name="pre_parse_text_transformation"),
    "SingleHeader.Name": Nested(shape=LOWER_CASE),
    "SingleQueryArgument.Name": Nested(shape=LOWER_CASE),
    "AggregateKeyType": Nested(default="IP"),
    "EvaluationWindowSec": Nested(default=300),
    "SensitivityLevel": Nested(default="LOW"),
    "Body.OversizeHandling": Nested(default="CONTINUE"),
    "JsonBody.OversizeHandling": Nested(default="CONTINUE"),
}


class WithRules(WafType):
    plain = "rule visibility_config custom_response_body"

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        """WAF refuses an empty list inside a rule, and an empty mapping of bodies."""
        kept = {name: value for name, value in request.items() if name != "CustomResponseBodies" or value}
        return kept | ({"Rules": _without_empty_lists(request["Rules"])} if "Rules" in request else {})

    def parts(self, live: Live) -> dict[str, str]:
        added = undeclared(live, "rule", member_of("name"))
        return super().parts(live) | {f"{live.id}/rule/{name}": f"the rule {name}" for name in added}

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        rules = sorted(properties.get("rule", ()), key=lambda rule: rule.get("priority", 0))
        return super().declarable(key, {**properties, "rule": rules})

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        listed, shape = properties.get("rule"), members_of(cls.properties)["rule"].shape
        rules = [rule for rule in listed if isinstance(rule, dict)] if isinstance(listed, list) else []
        assert isinstance(shape, Items)
        for name in ("name", "priority"):
            values = [rule[name] for rule in rules if rule[name] is not UNKNOWN]
            if len(set(values)) < len(values):
                yield "rule", f"two have the same `{name}`"
        for position, rule in enumerate(rules):
            faults = [*_faults(shape.item, rule, ())] or [*_wrong_action(rule)]
            yield from (("rule", f"in the rule at position {position + 1}, {fault}") for fault in faults)


def _wrong_action(rule: Values) -> Iterator[str]:
    if isinstance(statement := rule["statement"], dict):
        right = "override_action" if statement.keys() & _GROUPS else "action"
        if rule.keys() & {"action", "override_action"} != {right}:
            yield f"a `{next(iter(statement))}` goes with `{right}` alone"


def _faults(shape: Shape, value: Any, path: tuple[str, ...]) -> Iterator[str]:
    """The schema stops at a statement within a statement, and `normalize` sees no rule that refers to a new set."""
    place = f"`{'.'.join(path)}`"
    if value is UNKNOWN:
        return
    if isinstance(shape, Record):
        if not isinstance(value, dict):
            yield f"{place} must be a mapping"
            return
        given = {name: item for name, item in value.items() if item is not None}
        for name in given.keys() - shape.slots.keys():
            yield f"{place} has `{name}`, which is not one of `{'`, `'.join(shape.slots)}`"
        for name, slot in shape.slots.items():
            if name in given:
                yield from _faults(slot.shape, given[name], (*path, name))
            elif slot.required and slot.default is None:
                yield f"{place} needs `{name}`"
        if path and path[-1].partition("[")[0] in _CHOICES and len(given) != 1:
            yield f"{place} must have exactly one member"
    elif isinstance(shape, Items):
        if not isinstance(value, list):
            yield f"{place} must be a list"
            return
        for index, item in enumerate(value):
            yield from _faults(shape.item, item, (*path[:-1], f"{path[-1]}[{index}]"))
    elif isinstance(shape, Scalar):
        kind, words = _KINDS.get(shape.schema["type"], (object, ""))
        if not isinstance(value if kind is str else shape.read(value), kind):
            yield f"{place} must be {words}"
        elif value not in shape.schema.get("enum", [value]):
            yield f"{place} must be one of {', '.join(shape.schema['enum'])}"


def _without_empty_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_empty_lists(item) for name, item in value.items() if item != []}
    return [_without_empty_lists(item) for item in value] if isinstance(value, list) else value
