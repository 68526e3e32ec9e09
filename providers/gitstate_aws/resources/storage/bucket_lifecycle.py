"""A bucket's lifecycle rules."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from gitstate.sdk import Values
from gitstate_aws import tags
from gitstate_aws.casing import from_api, to_api
from gitstate_aws.fields import BOOLEAN, TEXT, list_of, matching, number, one_of, present, record

_DATE = matching(r"^\d{4}-\d\d-\d\d$")
_CLASS = one_of("STANDARD_IA", "ONEZONE_IA", "INTELLIGENT_TIERING", "GLACIER_IR", "GLACIER", "DEEP_ARCHIVE")
_NEWER = number(1, 100)
_FILTERS = {
    "prefix": TEXT,
    "tags": tags.SCHEMA,
    "object_size_greater_than": number(0),
    "object_size_less_than": number(1),
}
_ACTIONS = {
    "expiration": record(days=number(1), date=_DATE, expired_object_delete_marker=BOOLEAN),
    "transition": list_of(record("storage_class", days=number(0), date=_DATE, storage_class=_CLASS)),
    "noncurrent_version_expiration": record(
        "noncurrent_days", noncurrent_days=number(1), newer_noncurrent_versions=_NEWER
    ),
    "noncurrent_version_transition": list_of(
        record(
            "noncurrent_days",
            "storage_class",
            noncurrent_days=number(0),
            newer_noncurrent_versions=_NEWER,
            storage_class=_CLASS,
        )
    ),
    "abort_incomplete_multipart_upload": record("days_after_initiation", days_after_initiation=number(1)),
}
_PLURAL = {"transition": "transitions", "noncurrent_version_transition": "noncurrent_version_transitions"}

SCHEMA = list_of(record("id", id={**TEXT, "minLength": 1, "maxLength": 255}, enabled=BOOLEAN, **_FILTERS, **_ACTIONS))


def normalize(rules: Iterable[Values]) -> list[dict[str, Any]]:
    result = {}
    for rule in rules:
        actions = present({name: _action(rule.get(name)) for name in _ACTIONS})
        if not actions:
            raise ValueError(f"a rule needs one of `{'`, `'.join(_ACTIONS)}`")
        if rule["id"] in result:
            raise ValueError("two rules have the same `id`")
        filters = present({name: rule.get(name) for name in _FILTERS})
        result[rule["id"]] = {"id": rule["id"], "enabled": rule.get("enabled", True), **filters, **actions}
    return [result[id] for id in sorted(result)]


def parse(reply: Values) -> list[dict[str, Any]]:
    rules = []
    for rule in from_api(reply.get("Rules", [])):
        chosen = rule.get("filter", {})
        chosen = chosen.get("and", chosen)
        pairs = [chosen["tag"]] if "tag" in chosen else chosen.get("tags", ())
        head = {"id": rule.get("id", ""), "enabled": rule["status"] == "Enabled", "prefix": rule.get("prefix")}
        filters = {name: chosen[name] for name in _FILTERS if name in chosen} | {
            "tags": tags.from_pairs(to_api(pairs or []))
        }
        rules.append(present(head | filters | {name: _action(rule.get(_PLURAL.get(name, name))) for name in _ACTIONS}))
    return rules


def render(rules: Iterable[Values]) -> Values:
    return {"Rules": [_rule(rule) for rule in rules]}


def _rule(rule: Values) -> Values:
    pairs = tags.to_pairs(rule.get("tags", {}))
    chosen = to_api({name: rule.get(name) for name in _FILTERS if name != "tags"})
    if len(chosen) + len(pairs) > 1:  # S3 wants `And` for several conditions, and refuses it for one
        chosen = {"And": chosen | present({"Tags": pairs})}
    elif pairs:
        chosen = {"Tag": pairs[0]}
    return {
        "ID": rule["id"],
        "Status": "Enabled" if rule["enabled"] else "Disabled",
        "Filter": chosen or {"Prefix": ""},
        **to_api({_PLURAL.get(name, name): rule.get(name) for name in _ACTIONS}),
    }


def _action(value: Any) -> Any:
    if isinstance(value, list):
        return sorted(map(_action, value), key=lambda each: each["storage_class"])
    return {
        name: _day(item) if name == "date" else item
        for name, item in sorted((value or {}).items())
        if item is not False
    }


def _day(value: str | datetime) -> str:
    try:
        return (value.date() if isinstance(value, datetime) else date.fromisoformat(value)).isoformat()
    except ValueError:
        raise ValueError("a `date` is not a day of the calendar") from None
