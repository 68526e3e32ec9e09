"""A database instance's settings: their fields, and the names that RDS's calls give them."""

from __future__ import annotations

import operator
import re
from typing import Any

from gitstate.sdk import Field, Values
from gitstate_aws.client import Reply
from gitstate_aws.fields import TEXTS, flag, integer, key_id, one_of, present, text, unordered

_LOGS = "enabled_cloudwatch_logs_exports"
_STORAGE = {"allocated_storage", "storage_type", "iops", "storage_throughput"}
_MONITORING = {"monitoring_interval", "monitoring_role_arn"}
_GP3_SMALL = {"iops": 3000, "storage_throughput": 125}  # which RDS reports of a small volume, and refuses to be told
_GP3_STRIPED = {"iops": 12000, "storage_throughput": 500}
_DAY, _TIME = "[a-zA-Z]{3}", r"\d\d:\d\d"


def _is_at_least(running: str, declared: str) -> bool:
    """Within one major version, which is the first number of `16.4` or `11.22-rds.1`, and two of `8.0.39`."""
    have, want = ([int(part) for part in re.findall(r"\d+", version)] for version in (running, declared))
    major = min(len(want), 1 if running.partition("-")[0].count(".") < 2 else 2)
    return bool(major) and have[:major] == want[:major] and have >= want


# Each property with its member of CreateDBInstance.
_TABLE: dict[str, tuple[str, Field]] = {
    "engine": (
        "Engine",
        text("Such as `postgres`, `mysql` or `mariadb`.", required=True, immutable=True, normalize=str.lower),
    ),
    "engine_version": (
        "EngineVersion",
        text(
            "The least version, such as `16` or `16.4`. A later minor version meets it.",
            satisfies=_is_at_least,
            open_ended=True,
        ),
    ),
    "instance_class": ("DBInstanceClass", text("Such as `db.t4g.micro`.", r"^db\.", required=True)),
    "allocated_storage": (
        "AllocatedStorage",
        integer("The least storage, in GiB. It never shrinks.", 5, required=True, satisfies=operator.ge),
    ),
    "max_allocated_storage": (
        "MaxAllocatedStorage",
        integer("The size in GiB to which storage may grow by itself; 0 turns that off.", 0, default=0),
    ),
    "storage_type": ("StorageType", Field(one_of("gp2", "gp3", "io1", "io2", "standard"), "The kind of volume.")),
    "iops": ("Iops", integer("Provisioned operations a second, for `io1`, `io2` and large `gp3` volumes.", 1)),
    "storage_throughput": ("StorageThroughput", integer("MiB a second, for large `gp3` volumes.", 1)),
    "storage_encrypted": (
        "StorageEncrypted",
        flag("Without it, a new database is encrypted.", immutable=True),
    ),
    "kms_key_id": (
        "KmsKeyId",
        text("The storage's key, by ARN or id.", immutable=True, normalize=key_id, holds=True),
    ),
    "db_name": ("DBName", text("A database to make inside the instance.", immutable=True, normalize=str.lower)),
    "username": ("MasterUsername", text("The master user.", required=True, immutable=True)),
    "manage_master_user_password": (
        "ManageMasterUserPassword",
        flag("Whether RDS keeps and rotates the password in Secrets Manager. It does if there is no `password_wo`."),
    ),
    "master_user_secret_kms_key_id": (
        "MasterUserSecretKmsKeyId",
        text("That secret's key, by ARN or id. It is fixed while the secret exists.", normalize=key_id, holds=True),
    ),
    "iam_database_authentication_enabled": (
        "EnableIAMDatabaseAuthentication",
        flag("Whether users can log in with IAM credentials.", default=False),
    ),
    "db_subnet_group_name": (
        "DBSubnetGroupName",
        text("Its subnets. AWS changes it only to another VPC's.", normalize=str.lower, holds="aws.db_subnet_group"),
    ),
    "vpc_security_group_ids": (
        "VpcSecurityGroupIds",
        Field({**TEXTS, "minItems": 1}, "Its security groups.", normalize=unordered, holds=True),
    ),
    "port": ("Port", integer("Changing it restarts the database at once.", 1150, 65535)),
    "publicly_accessible": ("PubliclyAccessible", flag("Whether it has a public address.", default=False)),
    "multi_az": ("MultiAZ", flag("Whether it has a standby in another zone.", default=False)),
    "availability_zone": ("AvailabilityZone", text("Where it starts, without `multi_az`.", create_only=True)),
    "parameter_group_name": (
        "DBParameterGroupName",
        text(
            "Its parameters. It takes up another group when it next restarts.",
            normalize=str.lower,
            holds="aws.db_parameter_group",
        ),
    ),
    "option_group_name": ("OptionGroupName", text("Its options.", normalize=str.lower, holds="aws.db_option_group")),
    "license_model": ("LicenseModel", text("For Oracle, SQL Server and Db2.")),
    "ca_cert_identifier": ("CACertificateIdentifier", text("The authority that signs its certificate.")),
    "backup_retention_period": ("BackupRetentionPeriod", integer("Days to keep backups; 0 deletes them all.", 0, 35)),
    "backup_window": ("PreferredBackupWindow", text("In UTC, such as `03:00-04:00`.", f"^{_TIME}-{_TIME}$")),
    "maintenance_window": (
        "PreferredMaintenanceWindow",
        text("In UTC, such as `sun:04:00-sun:05:00`.", f"^{_DAY}:{_TIME}-{_DAY}:{_TIME}$", normalize=str.lower),
    ),
    "auto_minor_version_upgrade": ("AutoMinorVersionUpgrade", flag("Whether AWS installs them.", default=True)),
    "copy_tags_to_snapshot": ("CopyTagsToSnapshot", flag("Whether snapshots get its tags.", default=False)),
    "deletion_protection": ("DeletionProtection", flag("Whether AWS refuses to delete it.", default=False)),
    _LOGS: (
        "EnableCloudwatchLogsExports",
        Field(TEXTS, "The logs to send to CloudWatch, such as `postgresql`.", default=[], normalize=unordered),
    ),
    "monitoring_interval": (
        "MonitoringInterval",
        Field({"type": "integer", "enum": [0, 1, 5, 10, 15, 30, 60]}, "Enhanced monitoring's, in seconds.", default=0),
    ),
    "monitoring_role_arn": ("MonitoringRoleArn", text("The role with which enhanced monitoring writes.", default=None)),
    "performance_insights_enabled": ("EnablePerformanceInsights", flag("Whether load is recorded.", default=False)),
}
FIELDS = {name: spec for name, (_, spec) in _TABLE.items()}


def parse(item: Reply) -> dict[str, Any]:
    """As the settings will be once the changes that wait for the maintenance window are made."""
    pending = item.get("PendingModifiedValues", {})
    item, logs = item | pending, pending.get("PendingCloudwatchLogsExports", {})
    exported = {*item.get("EnabledCloudwatchLogsExports", ()), *logs.get("LogTypesToEnable", ())}
    groups = (group for group in item.get("VpcSecurityGroups", ()) if group.get("Status") != "removing")
    options = (each for each in item.get("OptionGroupMemberships", ()) if "remov" not in each.get("Status", ""))
    return {name: item.get(member) for name, (member, spec) in _TABLE.items() if not spec.create_only} | {
        "max_allocated_storage": item.get("MaxAllocatedStorage", 0),
        "manage_master_user_password": "MasterUserSecret" in item,
        "master_user_secret_kms_key_id": item.get("MasterUserSecret", {}).get("KmsKeyId"),
        "iam_database_authentication_enabled": item.get("IAMDatabaseAuthenticationEnabled", False),
        "db_subnet_group_name": item.get("DBSubnetGroupName", item.get("DBSubnetGroup", {}).get("DBSubnetGroupName")),
        "vpc_security_group_ids": unordered(group["VpcSecurityGroupId"] for group in groups),
        "port": item.get("Port", item.get("Endpoint", {}).get("Port")),
        "parameter_group_name": next((g["DBParameterGroupName"] for g in item.get("DBParameterGroups", ())), None),
        "option_group_name": next((each.get("OptionGroupName") for each in options), None),
        _LOGS: unordered(exported.difference(logs.get("LogTypesToDisable", ()))),
        "monitoring_interval": item.get("MonitoringInterval", 0),
        "monitoring_role_arn": item.get("MonitoringRoleArn") if item.get("MonitoringInterval") else None,
        "performance_insights_enabled": item.get("PerformanceInsightsEnabled", False),
    }


def creation(declared: Values) -> dict[str, Any]:
    # Without a subnet group, AWS's own default is a public address.
    safe = {"storage_encrypted": True, "publicly_accessible": False}
    values = safe | {"manage_master_user_password": "password_wo" not in declared} | dict(declared)
    values |= dict.fromkeys(_implied_rates(values))
    return _members(values | {"max_allocated_storage": values.get("max_allocated_storage") or None})


def modification(current: Values, declared: Values, changes: Values) -> dict[str, Any]:
    """The changes, with the unchanged settings that RDS wants beside them."""
    values, wanted = dict(changes), {**current, **changes}
    if changes.keys() & _STORAGE:
        values |= {"allocated_storage": wanted["allocated_storage"], **_rates(wanted, declared)}
    if changes.get("max_allocated_storage") == 0:
        values["max_allocated_storage"] = wanted["allocated_storage"]
    if changes.keys() & _MONITORING:
        values |= {name: wanted[name] for name in _MONITORING}
    if "master_user_secret_kms_key_id" in changes:
        values["manage_master_user_password"] = True
    elif "password_wo" in declared and "password_wo_version" in changes and current["manage_master_user_password"]:
        values["manage_master_user_password"] = False
    request: dict[str, Any] = {"DBPortNumber": values.pop("port", None)}
    if values.pop(_LOGS, None) is not None:
        old, new = set(current[_LOGS]), set(changes[_LOGS])
        edits = {"EnableLogTypes": sorted(new - old), "DisableLogTypes": sorted(old - new)}
        request["CloudwatchLogsExportConfiguration"] = present(edits)
    return present(request) | _members(values)


def declarable(properties: Values) -> dict[str, Any]:
    """Without what RDS reports and a create call may not repeat."""
    implied = {
        "manage_master_user_password": not properties.get("manage_master_user_password"),
        "parameter_group_name": str(properties.get("parameter_group_name")).startswith("default."),
        "option_group_name": str(properties.get("option_group_name")).startswith(("default:", "default.")),
        "vpc_security_group_ids": not properties.get("vpc_security_group_ids"),
        **{name: name in _implied_rates(properties) or not properties.get(name) for name in _GP3_SMALL},
    }
    return {name: value for name, value in properties.items() if not implied.get(name)}


def _gp3_baseline(values: Values) -> Values | None:
    """The least that a volume of this size has. `None` for a small one, whose rates can't be set."""
    engine = values["engine"].lower()
    if "sqlserver" in engine:
        return _GP3_SMALL
    return _GP3_STRIPED if values["allocated_storage"] >= (200 if "oracle" in engine else 400) else None


def _implied_rates(values: Values) -> list[str]:
    small = values.get("storage_type") == "gp3" and not _gp3_baseline(values)
    return [name for name, rate in _GP3_SMALL.items() if small and values.get(name) == rate]


def _rates(wanted: Values, declared: Values) -> Values:
    """What RDS must be told at each change to the volume, though config may leave it out."""
    rates = {name: declared.get(name) for name in _GP3_SMALL}
    if wanted["storage_type"] in ("io1", "io2"):
        return rates | {"iops": wanted["iops"]}
    if wanted["storage_type"] == "gp3" and (baseline := _gp3_baseline(wanted)):
        return {name: rates[name] or max(wanted[name] or 0, least) for name, least in baseline.items()}
    return rates | dict.fromkeys(_implied_rates({**wanted, **rates}))


def _members(values: Values) -> dict[str, Any]:
    names = values.keys() & {"engine", "db_subnet_group_name", "parameter_group_name", "option_group_name"}
    values = {**values, **{name: FIELDS[name].canonical(values[name]) for name in names}}
    return present({member: values.get(name) for name, (member, _) in _TABLE.items()})
