"""What the declared types of RDS share."""

from __future__ import annotations

from gitstate.sdk import Live, ProviderError, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Status, TagCalls, member
from gitstate_aws.fields import key_id
from gitstate_aws.resource import Problems
from gitstate_aws.resources.databases.deferred import needs, pending_in

TAG_CALLS = TagCalls("AddTagsToResource", "RemoveTagsFromResource", "ListTagsForResource", ResourceName="{arn}")
TAGS_IN_DOCUMENT = TagCalls("AddTagsToResource", "RemoveTagsFromResource", ResourceName="{arn}")

AURORA = ("aurora-mysql", "aurora-postgresql")
IS_RDS = "Engine != 'docdb' && Engine != 'neptune'"  # those services' clusters are listed too
IS_AURORA = f"contains({list(AURORA)}, Engine)"

STATUS = Status(
    "Phase",
    going="deleting delete-precheck",
    failed="*failed incompatible-* inaccessible-* insufficient-capacity restore-error",
    ready="available stopped storage-*",  # it is in use while its storage is optimized, which can take a day
)
PASSING: dict[str, float] = {
    "InvalidDBClusterStateFault": 20,  # a cluster and its instances are busy with each other's changes
    "InvalidDBInstanceState": 20,
    "DBSubnetGroupNotFoundFault": 1,
    "KMSKeyNotAccessibleFault": 1,
    "InvalidParameterValue:IAM role ARN value is invalid": 4,
    "InvalidParameterValue:ENHANCED_MONITORING": 4,
}

MONITORING = {
    "monitoring_interval": member(
        "MonitoringInterval",
        "Enhanced monitoring's, in seconds.",
        schema={"type": "integer", "enum": [0, 1, 5, 10, 15, 30, 60]},
        default=0,
    ),
    "monitoring_role_arn": member(
        "MonitoringRoleArn",
        "The role with which enhanced monitoring writes.",
        read="MonitoringInterval != `0` && MonitoringRoleArn || null",
        default=None,
    ),
    "performance_insights_enabled": member(
        "EnablePerformanceInsights", "Whether load is recorded.", read="PerformanceInsightsEnabled", default=False
    ),
    "performance_insights_kms_key_id": member(
        "PerformanceInsightsKMSKeyId",
        "The key for those records, by ARN or id. AWS refuses to change it.",
        read="PerformanceInsightsEnabled && PerformanceInsightsKMSKeyId || null",
        normalize=key_id,
        open_ended=True,
        holds=True,
    ),
    "performance_insights_retention_period": member(
        "PerformanceInsightsRetentionPeriod",
        "Days to keep them: 7, 731 or a multiple of 31.",
        read="PerformanceInsightsEnabled && PerformanceInsightsRetentionPeriod || null",
        default=7,
    ),
}
INSIGHTS = "performance_insights_enabled performance_insights_kms_key_id performance_insights_retention_period"
ENHANCED = "monitoring_interval monitoring_role_arn"


def monitoring_conflicts(properties: Values) -> Problems:
    unusual = {name: value for name, value in properties.items() if value != 7}
    yield from needs(unusual, *INSIGHTS.split())
    yield from needs(properties, "monitoring_interval", "monitoring_role_arn")
    yield from needs(properties, "monitoring_role_arn", "monitoring_interval")


def without_idle_settings(request: Reply) -> Reply:
    """RDS refuses the settings of a feature that is being turned off."""
    idle = set() if request.get("MonitoringInterval") else {"MonitoringRoleArn"}
    if not request.get("EnablePerformanceInsights"):
        idle |= {"PerformanceInsightsKMSKeyId", "PerformanceInsightsRetentionPeriod"}
    return {name: value for name, value in request.items() if name not in idle}


def as_it_will_be(document: Reply, status: str) -> Reply:
    renames = ("DBClusterIdentifier", "DBInstanceIdentifier")  # until the window, calls need the old name
    pending = {name: value for name, value in pending_in(document).items() if name not in renames}
    logs = pending.get("PendingCloudwatchLogsExports", {})
    exported = {*document.get("EnabledCloudwatchLogsExports", ()), *logs.get("LogTypesToEnable", ())}
    # Dependents need the secret, and a security group can't be deleted until it is off.
    parts = {document.get("MasterUserSecret", {}).get("SecretStatus")}
    parts |= {group.get("Status") for group in document.get("VpcSecurityGroups", ())}
    is_settling = document.get(status) == "available" and parts & {"creating", "adding", "removing"}
    return (document | pending) | {
        "Pending": pending,
        "Phase": "modifying" if is_settling else document.get(status),
        "RunningVersion": document.get("EngineVersion"),
        "EnabledCloudwatchLogsExports": sorted(exported.difference(logs.get("LogTypesToDisable", ()))),
    }


def is_stopped(live: Live) -> bool:
    return bool(live.outputs["status"] == "stopped")


def how_to_start(cluster: str) -> str:
    return f"Start it with `aws rds start-db-cluster --db-cluster-identifier {cluster}`, and run again."


def require_running(live: Live, cluster: str) -> None:
    if is_stopped(live):
        raise ProviderError("the cluster is stopped, and RDS changes only one that runs", how_to_start(cluster))
