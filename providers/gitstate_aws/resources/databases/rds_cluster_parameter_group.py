from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import Call, Create, Read, arn
from gitstate_aws.resources.databases import parameter_groups, rds
from gitstate_aws.resources.databases.parameter_groups import ParameterGroup, Parameters


class ClusterParameterGroup(ParameterGroup):
    name = "aws.rds_cluster_parameter_group"
    doc = "Engine settings for a whole Aurora cluster. Its `id` is its name, in lower case."
    example = """\
cluster_tuning:
  type: aws.rds_cluster_parameter_group
  key: {name: orders-postgresql16}
  properties:
    family: aurora-postgresql16
    parameter:
      - {name: rds.force_ssl, value: 1}
"""
    notes = parameter_groups.NOTES
    key = parameter_groups.name_key("DBClusterParameterGroupName")
    properties = parameter_groups.fields("DBParameterGroupFamily", "aurora-postgresql16", has_methods=True)
    outputs = {"arn": arn("rds:cluster-pg:{name}")}
    permissions = Permissions(write=("iam:CreateServiceLinkedRole",))

    service = "rds"
    finds = Read("DescribeDBClusterParameterGroups", "DBClusterParameterGroups")
    details = parameter_groups.reads("DescribeDBClusterParameters")
    built_in = "starts_with(DBClusterParameterGroupName || '', 'default.')"
    creates = Create("CreateDBClusterParameterGroup", "DBClusterParameterGroup", taken="DBParameterGroupAlreadyExists")
    updates = [Parameters("DBClusterParameterGroup")]
    deletes = Call("DeleteDBClusterParameterGroup")
    tag_calls = rds.TAG_CALLS
    data = [parameter_groups.set_by_hand("DescribeDBClusterParameters")]
    absent = (
        "DBParameterGroupNotFound",
        "DBClusterParameterGroupNotFound",
    )
    passing = {"InvalidDBParameterGroupState": 6}  # an earlier change is still being applied, or its last user is going
