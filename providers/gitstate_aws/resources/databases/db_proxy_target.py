from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Span, Values
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Read, Status, keyed, output
from gitstate_aws.fields import one_of
from gitstate_aws.resource import Problems
from gitstate_aws.resources.databases.db_proxy import TARGETS


class DbProxyTarget(DeclaredType):
    name = "aws.db_proxy_target"
    doc = "The database behind a proxy. A proxy has one at a time."
    given = "aws.db_proxy aws.rds_cluster_instance"
    example = """\
pool_target:
  type: aws.db_proxy_target
  key: {db_proxy_name: "${{ resources.pool.id }}", db_cluster_identifier: "${{ resources.aurora.id }}"}
  depends_on: [aurora_1]
"""
    notes = """\
For a cluster, have it depend on one of the instances. A run waits until the target is registered, and not until the
proxy can log in to it.
"""
    key = {
        "db_proxy_name": keyed("DBProxyName", "The proxy.", parent="aws.db_proxy", spell=str.lower),
        "target_group_name": keyed(
            "TargetGroupName", "The only one there is.", schema=one_of("default"), default="default"
        ),
        "db_instance_identifier": keyed(
            "DBInstanceIdentifiers",
            "An `aws.db_instance`.",
            read="Type != 'TRACKED_CLUSTER' && RdsResourceId || null",
            single=True,
            spell=str.lower,
            default=None,
            within=True,
        ),
        "db_cluster_identifier": keyed(
            "DBClusterIdentifiers",
            "Or an `aws.rds_cluster`.",
            read="Type == 'TRACKED_CLUSTER' && RdsResourceId || null",
            single=True,
            spell=str.lower,
            default=None,
            within=True,
        ),
    }
    outputs = {
        "type": output("Type", "`RDS_INSTANCE` or `TRACKED_CLUSTER`."),
        "port": output("Port", "The database's port."),
    }

    service = "rds"
    id = "{db_proxy_name}/default/{Type}/{RdsResourceId}"
    finds = Read("DescribeDBProxyTargets", TARGETS)
    status = Status("TargetHealth.State", busy="registering")
    creates = Create("RegisterDBProxyTargets", taken="DBProxyTargetAlreadyRegisteredFault")
    deletes = Call("DeregisterDBProxyTargets")
    data = [Nothing()]
    absent = ("DBProxyNotFoundFault", "DBProxyTargetGroupNotFoundFault", "DBProxyTargetNotFoundFault")
    passing = {"InvalidDBProxyStateFault": 4, "InvalidDBInstanceState": 20, "InvalidDBClusterStateFault": 20}
    timeout = 1800

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        return [Span(f"target of {name.lower()}")] if isinstance(name := values.get("db_proxy_name"), str) else []

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if (key.get("db_instance_identifier") is None) == (key.get("db_cluster_identifier") is None):
            yield "db_instance_identifier", "give exactly one of `db_instance_identifier` and `db_cluster_identifier`"
