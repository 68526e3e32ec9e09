"""Logs and alarms."""

from gitstate_aws.resources.monitoring.cloudwatch_log_group import LogGroup
from gitstate_aws.resources.monitoring.cloudwatch_metric_alarm import Alarm

TYPES = (LogGroup, Alarm)
