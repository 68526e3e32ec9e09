from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Desired, Live, Permissions, ProviderError, Span, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    InTerraform,
    Nothing,
    Read,
    Sighting,
    arn,
    described,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import KEY_ACTIONS, number, one_of
from gitstate_aws.resource import Problems
from gitstate_aws.resources.databases import db_settings, deferred, rds
from gitstate_aws.resources.databases.deferred import IDENTIFIER, Deferring, Modify
from gitstate_aws.unshown import unless_shown


class RdsClusterInstance(Deferring):
    name = "aws.rds_cluster_instance"
    doc = "The writer or a reader of an Aurora cluster. Its `id` is its name, in lower case."
    given = "aws.rds_cluster"
    example = """\
aurora_1:
  type: aws.rds_cluster_instance
  key: {cluster_identifier: "${{ resources.aurora.id }}", name: orders-1}
  properties: {engine: aurora-postgresql, instance_class: db.serverless}
"""
    notes = """\
Deleting the writer makes a reader take over. Without any instance, the cluster keeps its data and doesn't answer.

`apply_immediately` is kept in a `gitstate:` tag. Without it, RDS keeps a new class for the maintenance window, and the
change counts as made. Instances that don't depend on each other change at the same time, so chain them with
`depends_on` to keep one up. `discover` passes over the readers that Auto Scaling adds.
"""
    key = {
        "cluster_identifier": keyed(
            "DBClusterIdentifier", "The cluster.", spell=str.lower, parent="aws.rds_cluster", holds="aws.rds_cluster"
        ),
        "name": keyed(
            "DBInstanceIdentifier", "The identifier. RDS ignores its case.", pattern=IDENTIFIER % 63, spell=str.lower
        ),
    }
    properties = {
        "engine": member("Engine", "The cluster's.", schema=one_of(*rds.AURORA), required=True, immutable=True),
        "engine_version": member(
            "EngineVersion",
            "The cluster's, if given. Only the cluster can change it.",
            read="Clusters[0].PendingModifiedValues.EngineVersion || Clusters[0].EngineVersion",
            satisfies=db_settings.FIELDS["engine_version"].satisfies,
            open_ended=True,
        ),
        "instance_class": member(
            "DBInstanceClass", "Such as `db.r7g.large`, or `db.serverless`.", pattern=r"^db\.", required=True
        ),
        "db_subnet_group_name": member(
            "DBSubnetGroupName",
            "The cluster's, if given.",
            read="DBSubnetGroup.DBSubnetGroupName",
            spell=str.lower,
            immutable=True,
            open_ended=True,
            holds="aws.db_subnet_group",
        ),
        "availability_zone": member("AvailabilityZone", "Where it runs.", immutable=True, open_ended=True),
        "publicly_accessible": member(
            "PubliclyAccessible", "Whether it has a public address.", default=False, always=True
        ),
        "promotion_tier": member(
            "PromotionTier", "Readers with lower numbers take over first.", schema=number(0, 15), default=1
        ),
        "db_parameter_group_name": member(
            "DBParameterGroupName",
            "Its parameters. It takes up another group when it next restarts.",
            read="DBParameterGroups[0].DBParameterGroupName",
            spell=str.lower,
            holds="aws.db_parameter_group",
        ),
        "ca_cert_identifier": member(
            "CACertificateIdentifier", "The authority that signs its certificate.", open_ended=True
        ),
        "auto_minor_version_upgrade": member("AutoMinorVersionUpgrade", "Whether AWS installs them.", default=True),
        "copy_tags_to_snapshot": member(
            "CopyTagsToSnapshot", "RDS stores it, but goes by the cluster's.", default=False
        ),
        "preferred_maintenance_window": deferred.MAINTENANCE_WINDOW,
        **rds.MONITORING,
        "apply_immediately": deferred.APPLY_IMMEDIATELY,
    }
    outputs = {
        "arn": arn("rds:db:{name}"),
        "endpoint": output("Endpoint.Address", "Its own host name.", recognizable=True),
        "port": output("Endpoint.Port", "The cluster's port."),
        "dbi_resource_id": output("DbiResourceId", "An id that no later instance has."),
        "engine_version_actual": output(
            "RunningVersion", "The version that runs now.", changes_with=("engine_version",)
        ),
        "status": output("DBInstanceStatus", "Such as `available` or `stopped`."),
    }
    for_keys = ("endpoint",)
    for_endpoints = ("port",)
    permissions = Permissions(write=("iam:CreateServiceLinkedRole", "iam:PassRole", *KEY_ACTIONS))
    plain = "engine instance_class preferred_maintenance_window"
    timeout = 5400

    service = "rds"
    id = "{name}"
    finds = Read("DescribeDBInstances", f"DBInstances[?DBClusterIdentifier && {rds.IS_AURORA}]")
    details = [
        Read(
            "DescribeDBClusters",
            "DBClusters",
            into="Clusters",
            only="engine_version",
            unless=["DBClusterNotFoundFault"],
        )
    ]
    built_in = "TagList[?Key == 'application-autoscaling:resourceId']"
    status = rds.STATUS
    creates = Create("CreateDBInstance", "DBInstance", taken="DBInstanceAlreadyExists", EngineVersion=None)
    updates = [Modify("ModifyDBInstance")]
    together = (rds.ENHANCED, rds.INSIGHTS)
    deletes = Call("DeleteDBInstance")
    tag_calls = rds.TAGS_IN_DOCUMENT
    data = [Nothing("the data is the cluster's")]
    absent = ("DBInstanceNotFound",)
    passing = rds.PASSING
    terraform = InTerraform(key={"name": "identifier"})

    def tidied(self, document: Reply) -> Reply:
        return rds.as_it_will_be(document, "DBInstanceStatus")

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        live = super().parse(sighting, wanted)
        return live and unless_shown(live, "engine", "availability_zone", "db_subnet_group_name")

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        return rds.without_idle_settings(request)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if "engine_version" in changes:
            raise ProviderError(
                "an instance has its cluster's `engine_version`", "Change the cluster's, or drop this one."
            )
        rds.require_running(live, described(live).key["cluster_identifier"])
        super().change(live, desired, changes)

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        if rds.is_stopped(live):
            return "its cluster is stopped", rds.how_to_start(described(live).key["cluster_identifier"])
        return None

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        """Its name is unique in the region, whichever cluster has it."""
        return [Span(f"database instance {name.lower()}")] if isinstance(name := values.get("name"), str) else []

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        implied = {"engine_version", "db_subnet_group_name", "availability_zone"}
        if str(properties.get("db_parameter_group_name")).startswith("default."):
            implied.add("db_parameter_group_name")
        return {name: value for name, value in properties.items() if name not in implied}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        return rds.monitoring_conflicts(properties)
