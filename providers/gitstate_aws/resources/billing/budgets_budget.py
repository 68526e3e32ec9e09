from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from gitstate.sdk import Desired, Live, Permissions, ProviderError, Values, is_known
from gitstate_aws import additions
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Converted,
    Create,
    Data,
    DeclaredType,
    InTerraform,
    Items,
    Nested,
    Parts,
    Put,
    Read,
    Record,
    Scalar,
    Slot,
    TagCalls,
    arn,
    described,
    keyed,
    member,
)
from gitstate_aws.fields import TEXT, TEXTS, list_of, matching, one_of, record
from gitstate_aws.resource import Problems

_VIEW, _MODIFY = "ViewBudget", "ModifyBudget"
_ACTIONS = Read("DescribeBudgetActionsForBudget", "Actions[].ActionId")
_TIME = "%Y-%m-%d_%H:%M"
_COMPUTED = ("CalculatedSpend", "LastUpdatedTime", "HealthStatus", "SpendSummary")
_INCLUDED = "credit discount other_subscription recurring refund subscription support tax upfront"
_COST_TYPES = {f"include_{name}": True for name in _INCLUDED.split()} | {"use_amortized": False, "use_blended": False}
_CHANNELS = {"EMAIL": "subscriber_email_addresses", "SNS": "subscriber_sns_topic_arns"}
_CONDITION = ("NotificationType", "ComparisonOperator", "Threshold", "ThresholdType")


def _amount(value: Any) -> str:
    """AWS gives `100` back as `100.0`."""
    try:
        return format(Decimal(str(value)).normalize(), "f")
    except ArithmeticError:
        raise ValueError("expected a number") from None


def _filters(found: Values) -> list[Values]:
    return [{"name": name, "values": sorted(set(values))} for name, values in sorted(found.items())]


def _by_name(filters: list[Values]) -> dict[str, list[str]]:
    if len(named := {each["name"]: each["values"] for each in filters}) < len(filters):
        raise ValueError("two filters have one `name`")
    return named


_AMOUNT = Converted({"type": ["string", "number"], "pattern": r"^\d*\.?\d+$", "minimum": 0}, _amount, _amount)
_FILTERS = Converted(list_of(record("name", "values", name=TEXT, values=TEXTS)), _by_name, _filters)
_MOMENT = Converted(
    matching(r"^\d{4}-\d\d-\d\d_\d\d:\d\d$"),
    lambda text: datetime.strptime(text, _TIME).replace(tzinfo=UTC),
    lambda moment: moment.astimezone(UTC).strftime(_TIME),
)
_NOTIFICATIONS = Items(
    Record(
        {
            "notification_type": Slot("NotificationType", Scalar(one_of("ACTUAL", "FORECASTED")), required=True),
            "comparison_operator": Slot(
                "ComparisonOperator", Scalar(one_of("GREATER_THAN", "LESS_THAN", "EQUAL_TO")), required=True
            ),
            "threshold": Slot("Threshold", Scalar({"type": "number", "minimum": 0}, spell=float), required=True),
            "threshold_type": Slot(
                "ThresholdType", Scalar(one_of("PERCENTAGE", "ABSOLUTE_VALUE")), default="PERCENTAGE"
            ),
            **{name: Slot(channel, Items(Scalar(TEXT)), default=[]) for channel, name in _CHANNELS.items()},
        }
    )
)


def _subscribers(notifications: Any) -> dict[tuple[Any, ...], set[tuple[str, str]]]:
    """By the condition, which is all that names a notification."""
    return {
        tuple(map(each.get, _CONDITION)): {(channel, address) for channel in _CHANNELS for address in each[channel]}
        for each in _NOTIFICATIONS.write(notifications or [], None)
    }


def _subscriber(channel: str, address: str) -> Values:
    return {"SubscriptionType": channel, "Address": address}


def _in_state(attributes: Values, live: Live) -> Values:
    return {"id": f"{live.outputs['arn'].split(':')[4]}:{live.id}", "arn": live.outputs["arn"]}


class Budget(DeclaredType):
    name = "aws.budgets_budget"
    doc = "A limit on the account's costs or usage, and who is told as it nears."
    example = """\
monthly:
  type: aws.budgets_budget
  key: {name: shop}
  properties:
    budget_type: COST
    time_unit: MONTHLY
    limit_amount: 500
    limit_unit: USD
    notification:
      - notification_type: FORECASTED
        comparison_operator: GREATER_THAN
        threshold: 100
        subscriber_email_addresses: [billing@shop.example]
"""
    notes = "Planned limits and a filter expression can't be declared. A budget that has them keeps them."
    key = {"name": keyed("BudgetName", "The name.", pattern=r"^[^:\\]+$")}
    properties = {
        "budget_type": member("BudgetType", "What it measures.", required=True),
        "time_unit": member("TimeUnit", "How often it starts anew.", required=True),
        "limit_amount": member("BudgetLimit.Amount", "The limit.", shape=_AMOUNT, open_ended=True),
        "limit_unit": member("BudgetLimit.Unit", "Its unit, such as `USD` or `GB`.", open_ended=True),
        "auto_adjust_data": member("AutoAdjustData", "Has AWS set the limit.", default=None),
        "time_period_start": member(
            "TimePeriod.Start", "When it starts, in UTC, as in `2030-01-01_00:00`.", shape=_MOMENT, open_ended=True
        ),
        "time_period_end": member("TimePeriod.End", "When AWS deletes it.", shape=_MOMENT, default="2087-06-15_00:00"),
        "cost_filter": member(
            "CostFilters", "What counts, such as some values of `Service`.", shape=_FILTERS, default=[]
        ),
        "cost_types": member("CostTypes", "Which kinds of charge count.", default=_COST_TYPES),
        "billing_view_arn": member("BillingViewArn", "The billing view that it reads.", default=None),
        "notification": member("Notifications", "Who is told, and when.", shape=_NOTIFICATIONS, default=[], exact=True),
    }
    nested = {
        **{name.title().replace("_", ""): Nested(default=value) for name, value in _COST_TYPES.items()},
        "LastAutoAdjustTime": Nested(omit=True),
        "LookBackAvailablePeriods": Nested(omit=True),
    }
    outputs = {"arn": arn("arn:{partition}:budgets::{account}:budget/{name}")}
    plain = "limit_amount limit_unit time_period_* cost_filter notification"
    permissions = Permissions(read=("billing:GetBillingViewData",))

    service = "budgets"
    is_global = True
    target = {"AccountId": "{account}"}
    finds = Read("DescribeBudget", "Budget", needs=_VIEW)
    scans = Read("DescribeBudgets", "Budgets", needs=_VIEW)
    details = [Read("DescribeNotificationsForBudget", "Notifications", into="Notifications", needs=_VIEW)]
    creates = Create("CreateBudget", within="Budget", taken="DuplicateRecordException", needs=_MODIFY)
    updates = [Put(Call("UpdateBudget", within="NewBudget", needs=_MODIFY))]
    deletes = Call("DeleteBudget", needs=_MODIFY)
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", ResourceARN="{arn}")
    data = [
        Data("subscribers that no commit declared"),
        Parts("actions", _ACTIONS, "the action {item}"),
    ]
    terraform = InTerraform(options={"seed": _in_state})
    absent = ("NotFoundException",)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if ("limit_amount" in properties) != ("limit_unit" in properties):
            yield next(iter({"limit_amount", "limit_unit"} & properties.keys())), "a limit needs an amount and a unit"
        notifications = properties.get("notification")
        if isinstance(notifications, list) and is_known(notifications):
            if not all((subscribers := _subscribers(notifications)).values()):
                yield "notification", "each needs a subscriber"
            if len(subscribers) < len(notifications):
                yield "notification", "two have the same condition: list their subscribers in one"

    def tidied(self, document: Reply) -> Reply:
        def with_subscribers(notification: Reply) -> Reply:
            condition = {name: notification[name] for name in _CONDITION if name in notification}
            read = Read("DescribeSubscribersForNotification", "Subscribers", Notification=lambda facts: condition)
            found = list(self.items(read, {**self.place, "name": document["BudgetName"]}))
            return condition | {
                kind: [s["Address"] for s in found if s["SubscriptionType"] == kind] for kind in _CHANNELS
            }

        return document | {"Notifications": list(map(with_subscribers, document.get("Notifications", ())))}

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if rest := {name: value for name, value in changes.items() if name != "notification"}:
            # Only a read that asks for it shows a filter expression, which the update would otherwise drop.
            (whole,) = self.items(Read("DescribeBudget", "Budget", ShowFilterExpression=True), self.facts(live), ())
            document = _repeatable({**whole, **described(live).document}, rest)
            super().change(replace(described(live), document=document), desired, rest)
        if "notification" in changes:
            for operation, body in _steps(live.properties.get("notification"), changes["notification"]):
                self.send(operation, self.facts(live), body)

    def parts(self, live: Live) -> dict[str, str]:
        ours = set().union(*(additions.declared(live, "notification", name) for name in _CHANNELS.values()))
        addresses = {
            address for each in _subscribers(live.properties.get("notification")).values() for _, address in each
        }
        return super().parts(live) | {f"{live.id} tells {each}": f"the subscriber {each}" for each in addresses - ours}


def _repeatable(document: Values, changes: Values) -> Values:
    """Reads have both of two forms, of which an update takes one."""
    is_filtered = not changes.keys().isdisjoint(("cost_filter", "cost_types"))
    is_newer = bool(document.get("FilterExpression") or document.get("Metrics")) and not document.get("CostFilters")
    if is_newer and is_filtered and _says_more_than_cost_types(document.get("FilterExpression") or {}):
        raise ProviderError(
            "it has a filter expression, which would be lost", "Leave out `cost_filter` and `cost_types`."
        )
    left_out = [
        *_COMPUTED,
        *(("CostFilters", "CostTypes") if is_newer and not is_filtered else ("FilterExpression", "Metrics")),
    ]
    if document.get("PlannedBudgetLimits"):
        if not changes.keys().isdisjoint(("limit_amount", "limit_unit")):
            raise ProviderError(
                "it has planned limits, which would be lost", "Leave out `limit_amount` and `limit_unit`."
            )
        left_out.append("BudgetLimit")
    return {name: value for name, value in document.items() if name not in left_out}


def _says_more_than_cost_types(expression: Values) -> bool:
    parts = [*expression.get("And", ()), *expression.get("Or", ()), *filter(None, [expression.get("Not")])]
    if parts:
        return any(map(_says_more_than_cost_types, parts))
    return bool(expression) and expression.get("Dimensions", {}).get("Key") != "RECORD_TYPE"


def _steps(live: Any, wanted: Any) -> Iterator[tuple[str, Values]]:
    """Old notifications go first, since a budget can have only a few. A notification goes with its last subscriber."""
    before, after = _subscribers(live), _subscribers(wanted)
    for condition in sorted(before.keys() | after.keys(), key=lambda each: (each in after, each)):
        body = {"Notification": dict(zip(_CONDITION, condition, strict=True))}
        old, new = before.get(condition, set()), after.get(condition, set())
        if condition not in after:
            yield "DeleteNotification", body
        elif condition not in before:
            yield "CreateNotification", body | {"Subscribers": [_subscriber(*each) for each in sorted(new)]}
        else:
            for channel in _CHANNELS:  # in place where possible, as there can be only one topic
                gone, added = (sorted(each for each in side if each[0] == channel) for side in (old - new, new - old))
                for was, now in zip(gone, added, strict=False):
                    yield (
                        "UpdateSubscriber",
                        body | {"OldSubscriber": _subscriber(*was), "NewSubscriber": _subscriber(*now)},
                    )
                    old = old - {was} | {now}
            yield from (("CreateSubscriber", body | {"Subscriber": _subscriber(*each)}) for each in sorted(new - old))
            yield from (("DeleteSubscriber", body | {"Subscriber": _subscriber(*each)}) for each in sorted(old - new))
