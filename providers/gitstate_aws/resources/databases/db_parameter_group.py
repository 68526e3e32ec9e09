from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import Call, Create, Read, arn
from gitstate_aws.resources.databases import parameter_groups, rds
from gitstate_aws.resources.databases.parameter_groups import ParameterGroup, Parameters


class DbParameterGroup(ParameterGroup):
    name = "aws.db_parameter_group"
    doc = "Engine settings for database instances. Its `id` is its name, in lower case."
    example = """\
tuning:
  type: aws.db_parameter_group
  key: {name: shop-postgres17}
  properties:
    family: postgres17
    parameter:
      - {name: log_min_duration_statement, value: 500}
"""
    notes = parameter_groups.NOTES
    key = parameter_groups.name_key("DBParameterGroupName")
    properties = parameter_groups.fields("DBParameterGroupFamily", "postgres17", has_methods=True)
    outputs = {"arn": arn("rds:pg:{name}")}
    permissions = Permissions(write=("iam:CreateServiceLinkedRole",))

    service = "rds"
    finds = Read("DescribeDBParameterGroups", "DBParameterGroups")
    details = parameter_groups.reads("DescribeDBParameters")
    built_in = "starts_with(DBParameterGroupName || '', 'default.')"
    creates = Create("CreateDBParameterGroup", "DBParameterGroup", taken="DBParameterGroupAlreadyExists")
    updates = [Parameters("DBParameterGroup")]
    deletes = Call("DeleteDBParameterGroup")
    tag_calls = rds.TAG_CALLS
    data = [parameter_groups.set_by_hand("DescribeDBParameters")]
    absent = ("DBParameterGroupNotFound",)
    passing = {"InvalidDBParameterGroupState": 6}  # an earlier change is still being applied, or its last user is going
