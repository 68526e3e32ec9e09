"""RDS: its refusals, its states in between, changes that wait for the maintenance window, and what moto forgets."""

from dataclasses import dataclass, field

from tests.support.aws.conduct import Refused, edit, lister, rule, stand_in
from tests.support.aws.inventory import every, tags_of

_DEFERRED = {"DBInstanceClass", "AllocatedStorage", "EngineVersion", "MultiAZ", "StorageType"}
_FORGOTTEN = {"DBPortNumber": "Port", "EnablePerformanceInsights": "PerformanceInsightsEnabled"}


@dataclass
class Database:
    """What moto doesn't know of an instance. Tests may set `status`."""

    status: str | None = None
    coming: list = field(default_factory=list)  # the status of each next read
    before: dict = field(default_factory=dict)  # what still holds, of the settings that moto has already changed
    extra: dict = field(default_factory=dict)
    last: dict | None = None  # a deleted one, which shows once more


def database(memory, name):
    return memory.setdefault("rds", {}).setdefault(name.lower(), Database())


def _instances(view):
    return view.client("rds").describe_db_instances()["DBInstances"] if "rds" in view.memory else []


def _instance(params, view):
    name = params["DBInstanceIdentifier"].lower()
    return next((item for item in _instances(view) if item["DBInstanceIdentifier"] == name), {})


@lister("rds")
def databases_and_subnet_groups(client):
    rds = client("rds")
    for item in every(rds, "describe_db_instances", "DBInstances"):
        kind = "aws.rds_cluster_instance" if "DBClusterIdentifier" in item else "aws.db_instance"
        yield kind, item["DBInstanceIdentifier"], tags_of(item.get("TagList"))
    for group in every(rds, "describe_db_subnet_groups", "DBSubnetGroups"):
        pairs = rds.list_tags_for_resource(ResourceName=group["DBSubnetGroupArn"])["TagList"]
        yield "aws.db_subnet_group", group["DBSubnetGroupName"], tags_of(pairs)


@rule("rds:CreateDBSubnetGroup", "rds:ModifyDBSubnetGroup")
def group_spans_two_zones_of_one_vpc(params, view):
    subnets = [subnet for subnet in view.ec2("subnets") if subnet["SubnetId"] in params["SubnetIds"]]
    if len(subnets) != len(params["SubnetIds"]) or len({subnet["VpcId"] for subnet in subnets}) != 1:
        raise Refused("InvalidSubnet", "The subnets must exist, in one VPC.")
    if len({subnet["AvailabilityZone"] for subnet in subnets}) < 2:
        raise Refused("DBSubnetGroupDoesNotCoverEnoughAZs", "Add subnets to cover at least 2 AZs.")


@rule("rds:DeleteDBSubnetGroup", "ec2:DeleteSubnet", "ec2:DeleteSecurityGroup")
def a_database_holds_its_network(params, view):
    going = [each.last for each in view.memory.get("rds", {}).values() if each.last]
    for item in _instances(view) + going:
        group = item.get("DBSubnetGroup", {})
        if params.get("DBSubnetGroupName", "") == group.get("DBSubnetGroupName"):
            raise Refused("InvalidDBSubnetGroupStateFault", "A database instance is still using it.")
        used = [each["VpcSecurityGroupId"] for each in item["VpcSecurityGroups"]]
        used += [subnet["SubnetIdentifier"] for subnet in group.get("Subnets", ())[:1]]
        if params.get("GroupId", params.get("SubnetId")) in used:
            raise Refused("DependencyViolation", "A database's network interface uses it.")


@rule("rds:CreateDBInstance", "rds:ModifyDBInstance")
def settings_must_agree(params, view):
    now = _instance(params, view)
    after, managed = now | params, params.get("ManageMasterUserPassword", "MasterUserSecret" in now)
    has_password, small = "MasterUserPassword" in params, after.get("AllocatedStorage", 0) < 400
    needs_password = not (managed or "DBClusterIdentifier" in after) and (
        "Engine" in params or "MasterUserSecret" in now
    )
    gp3 = after.get("StorageType") == "gp3"
    provisioned = after.get("StorageType", "").startswith("io") or (gp3 and bool(now) and not small)
    majors = {each["EngineVersion"].split(".")[0] for each in (now, params) if "EngineVersion" in each}
    faults = {
        "Give either a password or ManageMasterUserPassword.": managed if has_password else needs_password,
        "The secret's key can't change.": "MasterUserSecretKmsKeyId" in params and "MasterUserSecret" in now,
        "Storage can't shrink.": after.get("AllocatedStorage", 0) < now.get("AllocatedStorage", 0),
        "A small gp3 volume takes no IOPS.": gp3 and small and params.keys() & {"Iops", "StorageThroughput"},
        "A large gp3 volume has 12,000 IOPS or more.": gp3 and not small and params.get("Iops", 12000) < 12000,
        "Give both size and IOPS.": provisioned and len(params.keys() & {"AllocatedStorage", "Iops"}) == 1,
        "Allow the major version upgrade.": len(majors) > 1 and not params.get("AllowMajorVersionUpgrade"),
        "Monitoring needs its role.": bool(params.get("MonitoringInterval")) != ("MonitoringRoleArn" in params),
    }
    for message in filter(faults.get, faults):
        raise Refused("InvalidParameterCombination", message)
    for id in params.get("VpcSecurityGroupIds", ()):
        if not view.ec2("security_groups", group_id=id):
            raise Refused("InvalidParameterValue", f"Invalid security group, groupId= {id}")


@rule("rds:ModifyDBInstance", "rds:DeleteDBInstance")
def database_must_be_at_rest(params, view):
    known = database(view.memory, params["DBInstanceIdentifier"])
    stopped = known.status == "stopped" and "ApplyImmediately" in params
    no_snapshot = known.status in ("failed", "incompatible-network") and "FinalDBSnapshotIdentifier" in params
    if known.coming or known.last or stopped or no_snapshot:
        raise Refused("InvalidDBInstanceState", "The instance is not in the available state.")


@rule("rds:DeleteDBInstance")
def delete_takes_or_skips_a_snapshot(params, view):
    skips = params.get("SkipFinalSnapshot", "DBClusterIdentifier" in _instance(params, view))
    if _instance(params, view) and skips == ("FinalDBSnapshotIdentifier" in params):
        raise Refused("InvalidParameterCombination", "Give either FinalDBSnapshotIdentifier or SkipFinalSnapshot.")
    if _instance(params, view).get("DeletionProtection"):
        raise Refused("InvalidParameterCombination", "Cannot delete protected DB Instance.")


@edit("rds:CreateDBInstance")
def creating(params, reply, view):
    database(view.memory, params["DBInstanceIdentifier"]).coming = ["creating", "backing-up"]
    reply["DBInstance"]["DBInstanceStatus"] = "creating"
    del reply["DBInstance"]["Endpoint"]


@stand_in("rds:ModifyDBInstance")
def modifying(params, view):
    known, now = database(view.memory, params["DBInstanceIdentifier"]), _instance(params, view)
    known.before = {name: now[name] for name in params.keys() & _DEFERRED & now.keys()} | known.before
    known.extra |= {_FORGOTTEN[name]: params[name] for name in params.keys() & _FORGOTTEN.keys()}
    if known.before and params.get("ApplyImmediately"):
        known.coming = ["available", "modifying"]


@edit("rds:DeleteDBInstance")
def deleting(params, reply, view):
    view.memory["rds"][params["DBInstanceIdentifier"].lower()] = Database(last=reply["DBInstance"])


@stand_in("rds:DescribeDBInstances")
def a_deleted_database_lingers(params, view):
    known = view.memory.get("rds", {}).get(params.get("DBInstanceIdentifier"))
    if known and known.last:
        last, known.last = known.last, None
        return {"DBInstances": [last]}
    return None


@edit("rds:DescribeDBInstances")
def as_rds_tells_it(params, reply, view):
    for item in reply["DBInstances"]:
        known = database(view.memory, item["DBInstanceIdentifier"])
        status = known.coming.pop(0) if known.coming else known.status or item["DBInstanceStatus"]
        if "." not in item["EngineVersion"]:
            item["EngineVersion"] += ".4"
        if item["StorageType"] == "gp3" and item["AllocatedStorage"] < 400:
            item |= {"Iops": 3000, "StorageThroughput": 125}
        if item.get("KmsKeyId") and not item["KmsKeyId"].startswith("arn:"):
            item["KmsKeyId"] = (
                f"{item['DBInstanceArn'].replace(':rds:', ':kms:').split(':db:')[0]}:key/{item['KmsKeyId']}"
            )
        item["Endpoint"]["Port"] = known.extra.get("Port", item["Endpoint"]["Port"])
        item |= known.extra | {"DBInstanceStatus": status}
        item["PendingModifiedValues"] = {name: item[name] for name in known.before}
        item |= known.before
        if status == "modifying":
            known.before = {}
        if status in ("creating", "incompatible-network"):
            del item["Endpoint"]
