from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gitstate.sdk import Desired, Live, Permissions, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Always,
    Call,
    Create,
    InTerraform,
    Patch,
    Read,
    Scalar,
    Sighting,
    arn,
    described,
    in_tag,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import BOOLEAN, KEY_ACTIONS, TEXT, TEXTS, key_id, number, one_of, present
from gitstate_aws.resource import Problems
from gitstate_aws.resources.databases import db_settings, deferred, rds
from gitstate_aws.resources.databases.deferred import IDENTIFIER, TIME, Deferring, Modify, needs
from gitstate_aws.unshown import unless_shown

_PASSWORD, _VERSION, _MANAGED = "master_password_wo", "master_password_wo_version", "manage_master_user_password"
_SKIP = "gitstate:skip-final-snapshot"
_TAKEN = "DBClusterAlreadyExistsFault"


def _capacity(given: Values) -> Values:
    """Only a cluster that can pause has the delay."""
    rest = {name: value for name, value in given.items() if name != "seconds_until_auto_pause"}
    return {"seconds_until_auto_pause": 300, **given} if given.get("min_capacity") == 0 else rest


class RdsCluster(Deferring):
    name = "aws.rds_cluster"
    doc = "An Aurora cluster: the storage and endpoints of its instances. Its `id` is its name, in lower case."
    example = """\
aurora:
  type: aws.rds_cluster
  key: {name: orders}
  properties:
    engine: aurora-postgresql
    master_username: shop
    database_name: orders
    backup_retention_period: 7
    serverlessv2_scaling_configuration: {min_capacity: 0.5, max_capacity: 4}
"""
    notes = """\
It answers only once it has an `aws.rds_cluster_instance`, so have what logs in depend on an instance.

Even a forced delete takes a final snapshot, which gitstate never deletes; if its name is taken, eight random characters
are added. The automated backups go with the cluster. A new name or a replace gives an empty cluster, or one from
`snapshot_identifier`. gitstate never lifts `deletion_protection`, and refuses to delete a cluster that has instances
which the run leaves, or is in a global database.

`apply_immediately`, `allow_major_version_upgrade`, `skip_final_snapshot`, `final_snapshot_identifier` and
`master_password_wo_version` are kept in `gitstate:` tags. A delete or replace obeys the tags, so apply a change to the
final snapshot in an earlier run. The snapshot is skipped only if the newest declaration agrees, and the plan then shows
`final_snapshot: false`.

Without `apply_immediately`, RDS keeps some changes, such as a new version, for the maintenance window. They count as
made, so a second run does nothing; turning it on makes them at once. A stopped cluster stays stopped, and only its tags
can change.

Multi-AZ clusters of other engines, replicas of clusters, global databases and Serverless v1 are not offered, and
`discover` passes over them.
"""
    key = {
        "name": keyed(
            "DBClusterIdentifier", "The identifier. RDS ignores its case.", pattern=IDENTIFIER % 63, spell=str.lower
        )
    }
    properties = {
        "engine": member("Engine", "The kind of database.", schema=one_of(*rds.AURORA), required=True, immutable=True),
        "engine_mode": member(
            "EngineMode",
            "Serverless v2 has this mode too.",
            schema=one_of("provisioned"),
            default="provisioned",
            immutable=True,
        ),
        "engine_version": member(
            "EngineVersion",
            "The least version, such as `16.6` or `8.0.mysql_aurora.3.08.0`. A later minor version meets it.",
            satisfies=db_settings.FIELDS["engine_version"].satisfies,
            open_ended=True,
        ),
        "database_name": member("DatabaseName", "A database to make inside it.", immutable=True, normalize=str.lower),
        "master_username": member("MasterUsername", "The master user. Required without a snapshot.", immutable=True),
        **deferred.write_only(
            "master_password",
            "MasterUserPassword",
            "The master user's.",
            schema={**TEXT, "minLength": 8, "maxLength": 99},
        ),
        _MANAGED: member(
            "ManageMasterUserPassword",
            f"Whether RDS keeps and rotates the password in Secrets Manager. A new cluster does without `{_PASSWORD}`.",
            read="MasterUserSecret != null",
        ),
        "master_user_secret_kms_key_id": member(
            "MasterUserSecretKmsKeyId",
            "That secret's key, by ARN or id. It is fixed while the secret exists.",
            read="MasterUserSecret.KmsKeyId",
            normalize=key_id,
            holds=True,
        ),
        "iam_database_authentication_enabled": member(
            "EnableIAMDatabaseAuthentication",
            "Whether users can log in with IAM credentials.",
            read="IAMDatabaseAuthenticationEnabled",
            default=False,
        ),
        "snapshot_identifier": member(
            "SnapshotIdentifier",
            "A snapshot to start from. Its master user stays, and so does its password unless config gives another.",
            shape=Scalar(TEXT),
            create_only=True,
        ),
        "serverlessv2_scaling_configuration": member(
            "ServerlessV2ScalingConfiguration",
            "The range of each `db.serverless` instance, in capacity units. With a minimum of 0 it pauses when idle, by"
            " default after 300 seconds. AWS keeps the range once it is set.",
            spell=_capacity,
            exact=True,
            open_ended=True,
        ),
        "storage_type": member(
            "StorageType",
            "`aurora-iopt1` has no charge for I/O.",
            schema=one_of("aurora", "aurora-iopt1"),
            default="aurora",
        ),
        "storage_encrypted": member("StorageEncrypted", "Without it, a new cluster is encrypted.", immutable=True),
        "kms_key_id": member(
            "KmsKeyId", "The storage's key, by ARN or id.", immutable=True, normalize=key_id, holds=True
        ),
        "db_subnet_group_name": member(
            "DBSubnetGroupName",
            "Its subnets.",
            read="DBSubnetGroup",
            spell=str.lower,
            immutable=True,
            holds="aws.db_subnet_group",
        ),
        "vpc_security_group_ids": member(
            "VpcSecurityGroupIds",
            "Its security groups.",
            read="VpcSecurityGroups[?Status != 'removing'].VpcSecurityGroupId",
            schema={**TEXTS, "minItems": 1},
            holds=True,
        ),
        "availability_zones": member(
            "AvailabilityZones", "Zones for its storage. RDS makes them up to three.", create_only=True
        ),
        "port": member("Port", "Changing it restarts the instances.", schema=number(1150, 65535)),
        "enable_http_endpoint": member(
            "EnableHttpEndpoint", "Whether the Data API is on.", read="HttpEndpointEnabled", default=False
        ),
        "db_cluster_parameter_group_name": member(
            "DBClusterParameterGroupName",
            "Its parameters. Instances take up another group when they next restart.",
            read="DBClusterParameterGroup",
            spell=str.lower,
            holds="aws.rds_cluster_parameter_group",
        ),
        "db_instance_parameter_group_name": deferred.instruction(
            "The group that its instances get in a major upgrade.", "DBInstanceParameterGroupName"
        ),
        "backup_retention_period": member("BackupRetentionPeriod", "Days to keep backups.", schema=number(1, 35)),
        "backtrack_window": member(
            "BacktrackWindow", "Seconds by which MySQL can be rewound.", schema=number(0, 259200), default=0
        ),
        "preferred_backup_window": member(
            "PreferredBackupWindow", "In UTC, such as `03:00-04:00`.", pattern=f"^{TIME}-{TIME}$", open_ended=True
        ),
        "preferred_maintenance_window": deferred.MAINTENANCE_WINDOW,
        "copy_tags_to_snapshot": member("CopyTagsToSnapshot", "Whether snapshots get its tags.", default=False),
        "deletion_protection": member("DeletionProtection", "Whether AWS refuses to delete it.", default=False),
        "enabled_cloudwatch_logs_exports": member(
            "EnableCloudwatchLogsExports",
            "The logs to send to CloudWatch, such as `postgresql`.",
            read="EnabledCloudwatchLogsExports",
            default=[],
        ),
        **rds.MONITORING,
        "database_insights_mode": member(
            "DatabaseInsightsMode",
            "`advanced` needs Performance Insights, kept for 465 days or more.",
            default="standard",
        ),
        "apply_immediately": deferred.APPLY_IMMEDIATELY,
        "allow_major_version_upgrade": in_tag(
            "gitstate:allow-major-version-upgrade",
            BOOLEAN,
            "Whether `engine_version` may move to another major one.",
            default=False,
        ),
        "skip_final_snapshot": in_tag(_SKIP, BOOLEAN, "Whether a delete leaves no snapshot.", default=False),
        "final_snapshot_identifier": deferred.final_snapshot("Its name, by default `NAME-final`."),
    }
    outputs = {
        "arn": arn("rds:cluster:{name}"),
        "endpoint": output("Endpoint", "The writer's host name.", recognizable=True),
        "reader_endpoint": output("ReaderEndpoint", "The host name that spreads over the readers.", recognizable=True),
        "hosted_zone_id": output("HostedZoneId", "The zone of those names, for an alias record."),
        "cluster_resource_id": output("DbClusterResourceId", "An id that no later cluster has, for `rds-db:connect`."),
        "master_user_secret_arn": output(
            "MasterUserSecret.SecretArn",
            "The secret with `username` and `password`, while RDS manages it.",
            recognizable=True,
            changes_with=(_MANAGED, _VERSION),
        ),
        "engine_version_actual": output(
            "RunningVersion", "The version that runs now.", changes_with=("engine_version",)
        ),
        "status": output("Status", "Such as `available` or `stopped`."),
    }
    for_keys = ("endpoint", "reader_endpoint", "master_user_secret_arn")
    for_endpoints = ("port",)
    permissions = Permissions(
        write=(
            *("rds:RestoreDBClusterFromSnapshot", "rds:CreateDBClusterSnapshot"),
            *("iam:CreateServiceLinkedRole", "iam:PassRole", *KEY_ACTIONS, "kms:GenerateDataKey"),
            *("secretsmanager:CreateSecret", "secretsmanager:TagResource"),
        )
    )
    plain = "engine* master_username preferred_* enabled_cloudwatch_logs_exports database_insights_mode"
    timeout = 7200

    service = "rds"
    id = "{name}"
    finds = Read("DescribeDBClusters", f"DBClusters[?{rds.IS_RDS}]")
    built_in = (
        f"!{rds.IS_AURORA} || ReplicationSourceIdentifier || GlobalClusterIdentifier"
        " || (EngineMode && EngineMode != 'provisioned')"
    )
    status = rds.STATUS
    creates = Create("CreateDBCluster", "DBCluster", taken=_TAKEN)
    updates = [
        Modify("ModifyDBCluster"),
        # ModifyDBCluster ignores it, but for Serverless v1.
        Patch(
            Call("EnableHttpEndpoint", ResourceArn="{arn}", EnableHttpEndpoint=None),
            "enable_http_endpoint",
            clears=Call("DisableHttpEndpoint", ResourceArn="{arn}"),
        ),
    ]
    together = (rds.ENHANCED, f"{rds.INSIGHTS} database_insights_mode")
    deletes = Call("DeleteDBCluster")
    tag_calls = rds.TAGS_IN_DOCUMENT
    data = [Always("its databases")]
    protection = "deletion_protection"
    absent = ("DBClusterNotFoundFault",)
    passing = {**rds.PASSING, "InvalidResourceStateFault": 4}
    terraform = InTerraform(key={"name": "cluster_identifier"}, options={"write_only": ("master_password",)})

    _saved: frozenset[str] = frozenset()  # those whose newest declaration wants a final snapshot

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        newest = {str(each.key.get("name")).lower(): each.properties for each in reversed([*head, *past])}
        self._saved = frozenset(name for name, wanted in newest.items() if not wanted.get("skip_final_snapshot"))

    def tidied(self, document: Reply) -> Reply:
        return rds.as_it_will_be(document, "Status")

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        if not (live := super().parse(sighting, wanted)):
            return None
        if live.properties["skip_final_snapshot"] and live.id not in self._saved:
            live = replace(live, on_delete={"final_snapshot": False})
        if rds.is_stopped(live):
            live = replace(live, withheld=frozenset({_PASSWORD}))
        return unless_shown(live, "engine", "master_username", "storage_encrypted", "db_subnet_group_name")

    def create(self, desired: Desired) -> Live:
        wanted = dict(desired.properties)
        if "snapshot_identifier" in wanted:
            wanted.pop(_VERSION, None)  # the restore takes no password, so an update must follow
            return _Restored(self.connection).create(replace(desired, properties=wanted))
        safe = {"storage_encrypted": True, **({} if _PASSWORD in wanted else {_MANAGED: True})}
        return super().create(replace(desired, properties=safe | wanted))

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        rds.require_running(live, live.id)
        if _PASSWORD in changes and live.properties[_MANAGED]:
            changes = {**changes, _MANAGED: False}
        super().change(live, desired, changes)

    def sent_beside(self, wanted: Values, changes: Values) -> set[str]:
        names = super().sent_beside(wanted, changes)
        if changes.get(_MANAGED) is False:
            names.add(_PASSWORD)
        return names | ({_MANAGED} if "master_user_secret_kms_key_id" in changes else set())

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        request = rds.without_idle_settings(request)
        if operation != "ModifyDBCluster":
            return request
        if (logs := request.pop("EnableCloudwatchLogsExports", None)) is not None:
            old, new = set(facts["EnabledCloudwatchLogsExports"]), set(logs)
            edits = {"EnableLogTypes": sorted(new - old), "DisableLogTypes": sorted(old - new)}
            request["CloudwatchLogsExportConfiguration"] = present(edits)
        if version := request.get("EngineVersion"):
            request["AllowMajorVersionUpgrade"] = facts["allow_major_version_upgrade"]
            if _major(version) != _major(facts["RunningVersion"]):  # RDS refuses it at any other time
                request["DBInstanceParameterGroupName"] = facts.get("db_instance_parameter_group_name")
        return request

    def mark(self, live: Live, owner: str | None) -> None:
        if owner is None and live.properties["skip_final_snapshot"]:  # or the next owner would inherit it unseen
            self.retag(live, {_SKIP: None})
        super().mark(live, owner)

    def contents(self, live: Live) -> str | None:
        return f"data that {'no' if _skips_snapshot(live) else 'only a'} final snapshot would keep"

    def holders(self, live: Live, force: bool) -> Sequence[tuple[str, str]]:
        members = described(live).document.get("DBClusterMembers", ())
        names = [each["DBInstanceIdentifier"] for each in members if "DBInstanceIdentifier" in each]
        is_aurora = live.properties["engine"] in rds.AURORA  # another's instances go with it
        return [("aws.rds_cluster_instance", name) for name in names if is_aurora]

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        if name := described(live).document.get("GlobalClusterIdentifier"):
            return f"it is in the global database {name}", "First run `aws rds remove-from-global-cluster`."
        if live.failed and not _skips_snapshot(live):
            why = f"its status is {live.outputs['status']}, so RDS can take no final snapshot"
            return why, "To do without one, first apply a commit that gives it `skip_final_snapshot: true`."
        if rds.is_stopped(live) and not _skips_snapshot(live):
            return "it is stopped, and RDS takes a final snapshot only of one that runs", rds.how_to_start(live.id)
        return super().obstacle(live)

    def remove(self, live: Live, force: bool) -> None:
        if _skips_snapshot(live):
            self.send(self.deletes, self.facts(live), {"SkipFinalSnapshot": True})
        else:
            name = live.properties["final_snapshot_identifier"] or f"{live.id}-final"
            self.delete_with_snapshot(live, "FinalDBSnapshotIdentifier", name, "DBClusterSnapshotAlreadyExistsFault")

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        implied = {
            _VERSION: True,
            _MANAGED: not properties.get(_MANAGED),
            "db_cluster_parameter_group_name": str(properties.get("db_cluster_parameter_group_name")).startswith(
                "default."
            ),
            "vpc_security_group_ids": not properties.get("vpc_security_group_ids"),
        }
        return {name: value for name, value in properties.items() if not implied.get(name)}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        yield from deferred.unpaired(properties, _PASSWORD)
        yield from rds.monitoring_conflicts(properties)
        if not properties.keys() & {"master_username", "snapshot_identifier"}:
            yield "master_username", "give `master_username`, or a `snapshot_identifier`"
        if properties.get(_MANAGED) is (_PASSWORD in properties):
            yield _MANAGED, f"it must be true without `{_PASSWORD}`, and false with it"
        if _PASSWORD in properties and "master_user_secret_kms_key_id" in properties:
            yield "master_user_secret_kms_key_id", f"with `{_PASSWORD}` there is no secret to encrypt"
        yield from needs({"storage_encrypted": True, **properties}, "storage_encrypted", "kms_key_id")


class _Restored(RdsCluster):
    creates = Create("RestoreDBClusterFromSnapshot", "DBCluster", taken=_TAKEN, later="database_name")

    def create(self, desired: Desired) -> Live:
        return super(RdsCluster, self).create(desired)


def _major(version: str) -> list[str]:
    return version.split(".")[: 2 if "mysql" in version else 1]


def _skips_snapshot(live: Live) -> bool:
    """Only if the plan said so, and nobody has taken the tag off since."""
    return live.on_delete.get("final_snapshot") is False and bool(live.properties.get("skip_final_snapshot"))
