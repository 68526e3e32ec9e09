"""CloudWatch's log groups and alarms."""

from tests.support.aws.conduct import ACTIONS, Refused, edit, lister, rule, stand_in
from tests.support.aws.inventory import every, tags_of

_ALARM_CALLS = (
    "DescribeAlarms",
    "PutMetricAlarm",
    "DeleteAlarms",
    "ListTagsForResource",
    "TagResource",
    "UntagResource",
)
ACTIONS |= {f"monitoring:{name}": f"cloudwatch:{name}" for name in _ALARM_CALLS}


@lister("logs")
def log_groups(client):
    logs = client("logs")
    for group in every(logs, "describe_log_groups", "logGroups"):
        tags = logs.list_tags_for_resource(resourceArn=group["arn"].removesuffix(":*"))["tags"]
        yield "aws.cloudwatch_log_group", group["logGroupName"], tags


@lister("monitoring")
def alarms(client):
    cloudwatch = client("cloudwatch")
    for alarm in every(cloudwatch, "describe_alarms", "MetricAlarms"):
        pairs = cloudwatch.list_tags_for_resource(ResourceARN=alarm["AlarmArn"])["Tags"]
        yield "aws.cloudwatch_metric_alarm", alarm["AlarmName"], tags_of(pairs)


@rule("logs:DescribeLogGroups", "monitoring:DescribeAlarms")
def names_come_in_batches(params, view):
    if len(params.get("logGroupIdentifiers", ())) > 50 or len(params.get("AlarmNames", ())) > 100:
        raise Refused("ValidationError", "Too many names.")


@edit("logs:CreateLogGroup")
def remember_the_class(params, reply, view):
    view.memory["log group", params["logGroupName"]] = {"logGroupClass": params.get("logGroupClass", "STANDARD")}


@stand_in("logs:AssociateKmsKey", "logs:DisassociateKmsKey")
def change_the_key(params, view):
    view.memory.setdefault(("log group", params["logGroupName"]), {})["kmsKeyId"] = params.get("kmsKeyId")
    return {}


@stand_in("logs:PutLogGroupDeletionProtection")
def change_the_protection(params, view):
    known = view.memory.setdefault(("log group", params["logGroupIdentifier"]), {})
    known["deletionProtectionEnabled"] = params["deletionProtectionEnabled"]
    return {}


@rule("logs:DeleteLogGroup")
def group_must_be_unprotected(params, view):
    if view.memory.get(("log group", params["logGroupName"]), {}).get("deletionProtectionEnabled"):
        raise Refused("ValidationException", "The log group has deletion protection.")


@edit("logs:DescribeLogGroups")
def only_the_named_groups(params, reply, view):
    names = params.get("logGroupIdentifiers")
    groups = [group for group in reply["logGroups"] if not names or group["logGroupName"] in names]
    reply["logGroups"] = [group | view.memory.get(("log group", group["logGroupName"]), {}) for group in groups]


@rule("monitoring:PutMetricAlarm")
def one_metric_or_queries(params, view):
    single = params.keys() & {"MetricName", "Namespace", "Dimensions", "Period", "Statistic", "ExtendedStatistic"}
    if "Metrics" in params and (
        single or sum(q.get("ReturnData", True) for q in params["Metrics"]) != 1 + ("ThresholdMetricId" in params)
    ):
        raise Refused("ValidationError", "Exactly one element of Metrics returns data, and there is no other metric.")
    if "Statistic" in params and "ExtendedStatistic" in params:
        raise Refused("ValidationError", "Statistic and ExtendedStatistic exclude each other.")
