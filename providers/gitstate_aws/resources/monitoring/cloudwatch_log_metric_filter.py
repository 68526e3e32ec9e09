from __future__ import annotations

from gitstate_aws.declared import Call, Create, DeclaredType, InTerraform, Nested, Nothing, Put, Read, keyed, member


class MetricFilter(DeclaredType):
    name = "aws.cloudwatch_log_metric_filter"
    doc = "Turns a log group's matching events into a metric."
    given = "aws.cloudwatch_log_group"
    example = """\
errors:
  type: aws.cloudwatch_log_metric_filter
  key: {log_group_name: "${{ resources.logs.name }}", name: errors}
  properties:
    pattern: ERROR
    metric_transformation: {namespace: Shop, name: Errors, value: "1"}
"""
    key = {
        "log_group_name": keyed("logGroupName", "The log group.", parent="aws.cloudwatch_log_group"),
        "name": keyed("filterName", "The filter's name."),
    }
    properties = {
        "pattern": member("filterPattern", "Which events count. Empty text matches all.", default=""),
        "metric_transformation": member("metricTransformations", "The metric.", required=True, single=True),
    }
    nested = {
        "metricName": Nested(name="name"),
        "metricNamespace": Nested(name="namespace"),
        "metricValue": Nested(name="value"),
    }
    plain = "pattern metric_transformation"

    service = "logs"
    id = "{log_group_name}:metric:{name}"
    finds = Read("DescribeMetricFilters", "metricFilters", logGroupName="{log_group_name}")
    creates = Create("PutMetricFilter")
    updates = [Put("PutMetricFilter")]
    deletes = Call("DeleteMetricFilter")
    data = [Nothing("the metric keeps its past values")]
    terraform = InTerraform(id="{name}")
    absent = ("ResourceNotFoundException",)
    passing = {"OperationAbortedException": 1}
