"""Aurora and the groups of RDS: what moto forgets, and a cluster's states and waiting changes."""

from moto.rds.models import rds_backends

from tests.support.aws.conduct import Refused, edit, rule, stand_in

_FORGOTTEN = {
    "EnableIAMDatabaseAuthentication": "IAMDatabaseAuthenticationEnabled",
    "EnablePerformanceInsights": "PerformanceInsightsEnabled",
    **{name: name for name in ("MonitoringInterval", "MonitoringRoleArn", "DatabaseInsightsMode", "StorageType")},
}


def cluster(memory, name):
    """Members to lay over moto's. Tests may set `Status`."""
    return memory.setdefault("aurora", {}).setdefault(name.rpartition(":")[2].lower(), {})


def _described(params, view):
    found = view.client("rds").describe_db_clusters()["DBClusters"]
    return next((each for each in found if each["DBClusterIdentifier"] == params["DBClusterIdentifier"]), {})


@rule("rds:DeleteDBCluster")
def delete_takes_or_skips_a_snapshot(params, view):
    if params.get("SkipFinalSnapshot", False) == ("FinalDBSnapshotIdentifier" in params):
        raise Refused("InvalidParameterCombination", "Give either FinalDBSnapshotIdentifier or SkipFinalSnapshot.")


@stand_in("rds:ModifyDBCluster")
def a_version_waits_for_the_window(params, view):
    known, now = cluster(view.memory, params["DBClusterIdentifier"]), _described(params, view)
    if edits := params.get("CloudwatchLogsExportConfiguration"):
        logs = {*(now | known).get("EnabledCloudwatchLogsExports", ()), *edits.get("EnableLogTypes", ())}
        known["EnabledCloudwatchLogsExports"] = sorted(logs.difference(edits.get("DisableLogTypes", ())))
    if params["ApplyImmediately"]:
        known.pop("EngineVersion", None)
    elif "EngineVersion" in params:
        known.setdefault("EngineVersion", now["EngineVersion"])


@edit("rds:CreateDBCluster", "rds:ModifyDBCluster")
def remember(params, reply, view):
    known = cluster(view.memory, params["DBClusterIdentifier"])
    known |= {shown: params[sent] for sent, shown in _FORGOTTEN.items() if sent in params}
    if "EnableHttpEndpoint" in params and "Engine" in params:
        known["HttpEndpointEnabled"] = params["EnableHttpEndpoint"]


@stand_in("rds:EnableHttpEndpoint")
def enable_http_endpoint(params, view):
    cluster(view.memory, params["ResourceArn"])["HttpEndpointEnabled"] = True
    return {"HttpEndpointEnabled": True}


@stand_in("rds:DisableHttpEndpoint")
def disable_http_endpoint(params, view):
    cluster(view.memory, params["ResourceArn"])["HttpEndpointEnabled"] = False
    return {"HttpEndpointEnabled": False}


@edit("rds:DeleteDBCluster")
def automated_backups_go_too(params, reply, view):
    name, (*_, region, account, _, _) = params["DBClusterIdentifier"], reply["DBCluster"]["DBClusterArn"].split(":")
    view.memory.get("aurora", {}).pop(name, None)
    snapshots = rds_backends[account][region].cluster_snapshots
    for each in [each for each in snapshots if each.startswith(f"rds:{name}-2")]:
        del snapshots[each]


@edit("rds:DescribeDBClusters")
def as_rds_tells_it(params, reply, view):
    for item in reply["DBClusters"]:
        known = cluster(view.memory, item["DBClusterIdentifier"])
        if item["Engine"].startswith("aurora"):
            item.pop("StorageType", None)
        if item.get("KmsKeyId") == "default_kms_key_id":
            del item["KmsKeyId"]
        if "EngineVersion" in known:
            item["PendingModifiedValues"] = {"EngineVersion": item["EngineVersion"]}
        item |= known


@edit("rds:DescribeDBClusterParameters")
def moto_lists_only_the_users(params, reply, view):
    for parameter in reply["Parameters"]:
        parameter["Source"] = "user"


@stand_in("rds:DescribeOptionGroups")
def all_option_groups(params, view):
    """moto needs a name."""
    if "OptionGroupName" in params:
        return None
    rds, account = view.client("rds"), view.client("sts").get_caller_identity()["Account"]
    names = rds_backends[account][rds.meta.region_name].option_groups
    return {
        "OptionGroupsList": [rds.describe_option_groups(OptionGroupName=name)["OptionGroupsList"][0] for name in names]
    }


@stand_in("elasticache:DescribeCacheParameterGroups")
def moto_has_no_cache_parameter_groups(params, view):
    """So that a scan of every type gets through."""
    return {"CacheParameterGroups": []}
