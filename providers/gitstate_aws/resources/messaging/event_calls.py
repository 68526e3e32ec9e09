"""What EventBridge's rules and targets share. A rule goes by its id or ARN."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from gitstate.sdk import NotYet, ProviderError
from gitstate_aws.client import Client, Reply

ABSENT = ("ResourceNotFoundException",)
PASSING = {"ConcurrentModificationException": 2.0, "ValidationException:cannot be assumed": 4.0}
_PASSING_ENTRIES = {"ConcurrentModificationException", "ThrottlingException", "InternalException", "InternalFailure"}


def rule_id(rule: str) -> str:
    return rule.rpartition(":rule/")[2].removeprefix("default/")


def split(rule: str) -> tuple[str, str]:
    """Its bus and its name. A partner's bus has slashes in its own name."""
    bus, _, name = rule_id(rule).rpartition("/")
    return bus or "default", name


def own_rules(api: Client) -> Iterator[str]:
    """The ARNs of the rules on every bus, but for those that AWS's services manage."""
    page: Reply = {}
    while not page or page.get("NextToken"):  # botocore has no paginator for this call
        page = api.read("ListEventBuses", NextToken=page.get("NextToken"))
        for bus in page["EventBuses"]:
            rules = api.items("ListRules", "Rules", unless=ABSENT, EventBusName=bus["Name"])
            yield from (rule["Arn"] for rule in rules if not rule.get("ManagedBy"))


def targets_of(api: Client, rule: str) -> list[Reply]:
    bus, name = split(rule)
    return api.items("ListTargetsByRule", "Targets", unless=ABSENT, Rule=name, EventBusName=bus)


def put_target(api: Client, rule: str, target: Reply) -> None:
    _write_entries(api, "PutTargets", rule, Targets=[target])


def remove_targets(api: Client, rule: str, ids: list[str]) -> None:
    _write_entries(api, "RemoveTargets", rule, Ids=ids)


def _write_entries(api: Client, operation: str, rule: str, **entries: Any) -> None:
    """These calls succeed even when their entries fail."""
    bus, name = split(rule)
    for entry in api.write(operation, Rule=name, EventBusName=bus, **entries).get("FailedEntries") or ():
        code = entry.get("ErrorCode")
        message = f"events:{operation} failed for {entry.get('TargetId')}: {code}: {entry.get('ErrorMessage')}"
        raise NotYet(message, "Run again.", patience=2) if code in _PASSING_ENTRIES else ProviderError(message)
