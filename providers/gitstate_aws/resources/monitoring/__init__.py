"""Logs and alarms."""

TYPES = ()
