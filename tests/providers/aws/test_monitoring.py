"""Alarms, whose every change sends them whole."""

from gitstate.sdk import Desired, Live
from gitstate_aws.resources.monitoring.cloudwatch_metric_alarm import Alarm
from tests.providers.aws.scenario import OURS
from tests.providers.aws.test_stubbed import stubbed  # noqa: F401


def test_an_adopted_alarm_keeps_what_config_leaves_out_unless_aws_would_refuse_it(stubbed):  # noqa: F811
    alarms, stub = stubbed(Alarm)
    kept = {"AlarmName": "late", "MetricName": "Lag", "Unit": "Count", "OKActions": ["arn:ok"], "Threshold": 0}
    percentile = {"ExtendedStatistic": "p99", "EvaluateLowSampleCountPercentile": "ignore"}
    stub.add_response("describe_alarms", {"MetricAlarms": [kept | percentile | {"StateValue": "OK"}]})
    stub.add_response("put_metric_alarm", {}, kept | {"Statistic": "Sum"})
    changes = {"statistic": "Sum"}
    alarms.update(Live("late", OURS), Desired({"name": "late"}, changes, OURS), changes)
