from __future__ import annotations

from collections.abc import Sequence

from gitstate.sdk import Desired, Live, Values
from gitstate_aws.casing import pascal
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Batch,
    Call,
    Converted,
    Create,
    DeclaredType,
    Entries,
    InTerraform,
    Nothing,
    Read,
    TagCalls,
    arn,
    keyed,
    member,
    paths,
)
from gitstate_aws.declared.members import Member, members_of
from gitstate_aws.errors import Absent
from gitstate_aws.fields import BOOLEAN, TEXT, allow, list_of, number, one_of, present, record, unordered
from gitstate_aws.resource import Problems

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
_ONE_METRIC = ("metric_name", "namespace", "dimensions", "period", "statistic", "extended_statistic", "unit")
# What an adopted alarm may have, and AWS refuses beside the member that config sets.
_RULED_OUT = {
    "Metrics": tuple(map(pascal, _ONE_METRIC)),
    "MetricName": ("Metrics",),
    "Statistic": ("ExtendedStatistic", "EvaluateLowSampleCountPercentile"),
    "ExtendedStatistic": ("Statistic",),
    "Threshold": ("ThresholdMetricId",),
    "ThresholdMetricId": ("Threshold",),
}


def _sorted(dimensions: Values) -> Values:
    return dict(sorted(dimensions.items()))


def _actions(path: str, state: str) -> Member:
    return member(path, f"ARNs to act on when {state}.", default=[], ordered=True, normalize=unordered)


def _queries_to_api(queries: Sequence[Values]) -> list[Values]:
    """Also how they are compared. As in Terraform, a query gives the alarm's value only if it says so."""

    def stat(metric: Values) -> Values:
        named = {"MetricName": metric["metric_name"], "Namespace": metric.get("namespace")}
        named["Dimensions"] = [{"Name": n, "Value": v} for n, v in sorted(metric.get("dimensions", {}).items())]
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
    metric["dimensions"] = paths.mapping(flat.get("Dimensions"))
    query = {name: item.get(pascal(name)) for name in _QUERY["properties"]}
    return present(query | {"metric": present(metric), "return_data": item.get("ReturnData", True) or None})


_QUERIES = Converted(list_of(_QUERY), _queries_to_api, lambda items: [*map(_query_from_api, items)], _queries_to_api)


class Alarm(DeclaredType):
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
    key = {"name": keyed("AlarmName", "The name.", pattern=r"^[^\x00-\x1f\x7f]{1,255}$")}
    properties = {
        "comparison_operator": member("ComparisonOperator", "How the value is compared.", required=True),
        "evaluation_periods": member("EvaluationPeriods", "How many periods are looked at.", required=True),
        "datapoints_to_alarm": member(
            "DatapointsToAlarm", "How many of them must breach; by default, all.", default=None
        ),
        "threshold": member("Threshold", "What the value is compared with.", default=None),
        "threshold_metric_id": member(
            "ThresholdMetricId", "Or the `id` of the query with an anomaly band.", default=None
        ),
        "namespace": member("Namespace", "The metric's namespace.", default=None),
        "metric_name": member("MetricName", "The metric's name.", default=None),
        "dimensions": member(
            "Dimensions", "The metric's dimensions.", shape=Entries(), schema=_DIMENSIONS, default={}, spell=_sorted
        ),
        "period": member(
            "Period", "Seconds in a period: 10, 20, 30 or a multiple of 60.", schema=number(10), default=None
        ),
        "statistic": member("Statistic", "The statistic.", default=None),
        "extended_statistic": member("ExtendedStatistic", "Or one such as `p99`.", default=None),
        "unit": member("Unit", "Only data in this unit counts.", schema=TEXT, default=None),
        "metric_query": member(
            "Metrics", "Metrics and expressions, in place of one metric.", shape=_QUERIES, default=[]
        ),
        "treat_missing_data": member(
            "TreatMissingData",
            "What a period without data is.",
            schema=one_of("missing", "ignore", "breaching", "notBreaching"),
            default="missing",
        ),
        "alarm_description": member("AlarmDescription", "A description.", default=""),
        "actions_enabled": member("ActionsEnabled", "Whether the actions run.", default=True),
        "alarm_actions": _actions("AlarmActions", "the alarm goes off"),
        "ok_actions": _actions("OKActions", "it ends"),
        "insufficient_data_actions": _actions("InsufficientDataActions", "data is lacking"),
    }
    outputs = {"arn": arn("cloudwatch:alarm:{name}", "The alarm's ARN.")}
    permissions = allow("iam", write="CreateServiceLinkedRole")  # for actions on instances and in Systems Manager
    plain = "namespace dimensions extended_statistic unit metric_query alarm_description *_actions"
    terraform = InTerraform(key={"name": "alarm_name"})

    service = "cloudwatch"
    finds = Read("DescribeAlarms", "MetricAlarms", AlarmNames=Batch("{name}", 100))
    scans = Read("DescribeAlarms", "MetricAlarms[?ComparisonOperator && !starts_with(AlarmName, 'TargetTracking-')]")
    creates = Create("PutMetricAlarm")
    deletes = Call("DeleteAlarms", AlarmNames=["{name}"])
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", ResourceARN="{arn}")
    data = [Nothing()]
    absent = ("ResourceNotFound", "ResourceNotFoundException")
    passing = {"ConcurrentModificationException": 1, "ConflictException": 1}

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        item = next((each for each in self.items(self.finds, desired.key) if each["AlarmName"] == live.id), None)
        if item is None:  # the call would make a new alarm, without our mark
            raise Absent(f"cloudwatch:DescribeAlarms does not list {live.id}")
        sent = {spec.path: spec.to_api(changes[n]) for n, spec in members_of(self.properties).items() if n in changes}
        ruled_out = dict.fromkeys(other for path in present(sent) for other in _RULED_OUT.get(path, ()))
        self.send(self.creates, desired.key, present(self.api.accepted("PutMetricAlarm", item) | ruled_out | sent))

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
