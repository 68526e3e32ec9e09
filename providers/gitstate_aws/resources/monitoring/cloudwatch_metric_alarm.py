from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from gitstate.sdk import Desired, Field, Live, Output, Permissions, Query, Values, holds_nothing
from gitstate_aws import tags
from gitstate_aws.casing import pascal
from gitstate_aws.client import Reply
from gitstate_aws.errors import Absent
from gitstate_aws.fields import (
    BOOLEAN,
    TEXT,
    TEXTS,
    allow,
    flag,
    integer,
    list_of,
    number,
    one_of,
    present,
    record,
    text,
    unordered,
)
from gitstate_aws.resource import AwsResource, Problems
from gitstate_aws.tags import Tagging

_MOST_NAMES = 100  # in one DescribeAlarms
_DIMENSIONS: Values = {"type": "object", "additionalProperties": TEXT, "maxProperties": 30}
_METRIC = record(
    "metric_name",
    "period",
    "stat",
    metric_name=TEXT,
    namespace=TEXT,
    dimensions=_DIMENSIONS,
    period=number(1),
    stat=TEXT,
    unit=TEXT,
)
_QUERY = record(
    "id", id=TEXT, expression=TEXT, metric=_METRIC, label=TEXT, period=number(1), return_data=BOOLEAN, account_id=TEXT
)
_OPERATORS = (
    "GreaterThanOrEqualToThreshold GreaterThanThreshold LessThanThreshold LessThanOrEqualToThreshold"
    " LessThanLowerOrGreaterThanUpperThreshold LessThanLowerThreshold GreaterThanUpperThreshold"
)
_ONE_METRIC = ("metric_name", "namespace", "dimensions", "period", "statistic", "extended_statistic", "unit")
_API_NAMES = {"ok_actions": "OKActions", "metric_query": "Metrics"}
# What an adopted alarm may have, and AWS refuses beside the member that config sets.
_RULED_OUT = {
    "Metrics": tuple(map(pascal, _ONE_METRIC)),
    "MetricName": ("Metrics",),
    "Statistic": ("ExtendedStatistic", "EvaluateLowSampleCountPercentile"),
    "ExtendedStatistic": ("Statistic",),
    "Threshold": ("ThresholdMetricId",),
    "ThresholdMetricId": ("Threshold",),
}


def _actions(state: str) -> Field:
    return Field({**TEXTS, "maxItems": 5}, f"ARNs to act on when {state}.", default=[], normalize=unordered)


def _queries_to_api(queries: Sequence[Values]) -> list[Values]:
    """Also how they are compared. As in Terraform, a query gives the alarm's value only if it says so."""

    def stat(metric: Values) -> Values:
        named = {"MetricName": metric["metric_name"], "Namespace": metric.get("namespace")}
        named["Dimensions"] = _dimensions_to_api(metric.get("dimensions", {}))
        return present({"Metric": present(named), **{pascal(n): metric.get(n) for n in ("period", "stat", "unit")}})

    return [
        {"ReturnData": False}
        | {pascal(name): value for name, value in present(query).items() if name != "metric"}
        | ({"MetricStat": stat(query["metric"])} if "metric" in query else {})
        for query in sorted(queries, key=lambda query: query["id"])
    ]


def _query_from_api(item: Reply) -> Values:
    stat = item.get("MetricStat", {})
    flat = stat | stat.get("Metric", {})
    metric = {name: flat.get(pascal(name)) for name in _METRIC["properties"]}
    metric["dimensions"] = _dimensions_from_api(flat.get("Dimensions", ()))
    query = {name: item.get(pascal(name)) for name in _QUERY["properties"]}
    return present(query | {"metric": present(metric), "return_data": item.get("ReturnData", True) or None})


def _dimensions_to_api(dimensions: Values) -> list[Values]:
    return [{"Name": name, "Value": value} for name, value in sorted(dimensions.items())]


def _dimensions_from_api(items: Iterable[Reply]) -> Values:
    return {item["Name"]: item["Value"] for item in items}


class Alarm(AwsResource):
    name = "aws.cloudwatch_metric_alarm"
    doc = "An alarm on one metric, or on a calculation over several. Its `id` is its name."
    example = """\
backlog:
  type: aws.cloudwatch_metric_alarm
  key: {name: shop-backlog}
  properties:
    namespace: AWS/SQS
    metric_name: ApproximateNumberOfMessagesVisible
    dimensions: {QueueName: shop-orders}
    statistic: Maximum
    period: 300
    evaluation_periods: 2
    comparison_operator: GreaterThanThreshold
    threshold: 100
"""
    notes = """\
AWS replaces an alarm's whole configuration at each change, so gitstate reads it first and sends back what config
doesn't declare. `discover` leaves out the alarms of target tracking policies, and those on PromQL queries.
"""
    key = {"name": text("The name.", r"^[^\x00-\x1f\x7f]{1,255}$", required=True)}
    properties = {
        "comparison_operator": Field(one_of(*_OPERATORS.split()), "How the value is compared.", required=True),
        "evaluation_periods": integer("How many periods are looked at.", 1, required=True),
        "datapoints_to_alarm": integer("How many of them must breach; by default, all.", 1, default=None),
        "threshold": Field({"type": "number"}, "What the value is compared with.", default=None),
        "threshold_metric_id": text("Or the `id` of the query with an anomaly band.", default=None),
        "namespace": text("The metric's namespace.", default=None),
        "metric_name": text("The metric's name.", default=None),
        "dimensions": Field(_DIMENSIONS, "The metric's dimensions.", default={}),
        "period": integer("Seconds in a period: 10, 20, 30 or a multiple of 60.", 10, default=None),
        "statistic": Field(
            one_of("SampleCount", "Average", "Sum", "Minimum", "Maximum"), "The statistic.", default=None
        ),
        "extended_statistic": text("Or one such as `p99`.", default=None),
        "unit": text("Only data in this unit counts.", default=None),
        "metric_query": Field(
            list_of(_QUERY), "Metrics and expressions, in place of one metric.", default=[], normalize=_queries_to_api
        ),
        "treat_missing_data": Field(
            one_of("missing", "ignore", "breaching", "notBreaching"),
            "What a period without data is.",
            default="missing",
        ),
        "alarm_description": text("A description.", default=""),
        "actions_enabled": flag("Whether the actions run.", default=True),
        "alarm_actions": _actions("the alarm goes off"),
        "ok_actions": _actions("it ends"),
        "insufficient_data_actions": _actions("data is lacking"),
        "tags": tags.PROPERTY,
    }
    outputs = {"arn": Output("The alarm's ARN.", identifies=True, from_key=True)}
    permissions = allow(
        "cloudwatch",
        read="DescribeAlarms ListTagsForResource",
        write="PutMetricAlarm DeleteAlarms TagResource UntagResource",
        also=Permissions(write=("iam:CreateServiceLinkedRole",)),  # for actions on instances and in Systems Manager
    )
    create_overwrites = True
    contents = holds_nothing

    service = "cloudwatch"
    tagging = Tagging("TagResource", "UntagResource", "ResourceARN", by_arn=True)
    absent = ("ResourceNotFound", "ResourceNotFoundException")
    passing = {"ConcurrentModificationException": 1, "ConflictException": 1}

    def predict(self, key: Values) -> Values:
        return {"id": key["name"], "arn": self.connection.arn("cloudwatch", f"alarm:{key['name']}")}

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        return self.find_in_batches([query.key["name"] for query in queries], _MOST_NAMES, self._named, self._read)

    def _named(self, names: Sequence[str] | None) -> dict[str, Reply]:
        return {item["AlarmName"]: item for item in self.api.items("DescribeAlarms", "MetricAlarms", AlarmNames=names)}

    def _read(self, item: Reply) -> Live:
        known = self.predict({"name": item["AlarmName"]})
        read = present({name: item.get(_API_NAMES.get(name, pascal(name))) for name in self.properties})
        read["dimensions"] = _dimensions_from_api(read.get("dimensions", ()))
        read["metric_query"] = [_query_from_api(query) for query in read.get("metric_query", ())]
        tagged = tags.from_pairs(self.api.read("ListTagsForResource", ResourceARN=known["arn"]).get("Tags"))
        return self.live(known["id"], tagged, self.defaults() | read, known)

    def scan(self) -> Iterable[Query]:
        return [
            Query({"name": name})
            for name, item in self._named(None).items()
            if not name.startswith("TargetTracking-") and "ComparisonOperator" in item
        ]

    def create(self, desired: Desired) -> Live:
        tagged, known = tags.at_creation(desired), self.predict(desired.key)
        self._put({"AlarmName": known["id"], "Tags": tags.to_pairs(tagged)}, desired.properties)
        return self.live(known["id"], tagged, self.defaults() | dict(desired.properties), known)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        item = self._named([live.id]).get(live.id)
        if item is None:  # the call would make a new alarm, without our mark
            raise Absent(f"cloudwatch:DescribeAlarms does not list {live.id}")
        self._put(self.api.accepted("PutMetricAlarm", item), changes)

    def _put(self, current: Values, properties: Values) -> None:
        shapes: dict[str, Callable[[Any], Any]] = {"dimensions": _dimensions_to_api, "metric_query": _queries_to_api}
        sent = {
            _API_NAMES.get(name, pascal(name)): shapes[name](value) if name in shapes else value
            for name, value in properties.items()
            if name != "tags"
        }
        ruled_out = dict.fromkeys(other for member in present(sent) for other in _RULED_OUT.get(member, ()))
        self.api.write("PutMetricAlarm", **present({**current, **ruled_out, **sent}))

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteAlarms", AlarmNames=[live.id])

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if properties.get("metric_query"):
            yield from ((name, "it belongs inside `metric_query`") for name in _ONE_METRIC if properties.get(name))
        elif missing := [name for name in ("metric_name", "namespace", "period") if name not in properties]:
            yield missing[0], "an alarm needs it, or a `metric_query`"
        elif ("statistic" in properties) == ("extended_statistic" in properties):
            yield "statistic", "an alarm needs either it or `extended_statistic`"
        if ("threshold" in properties) == ("threshold_metric_id" in properties):
            yield "threshold", "an alarm needs either it or `threshold_metric_id`"
