from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import Call, Create, Read, arn
from gitstate_aws.resources.databases import parameter_groups, rds
from gitstate_aws.resources.databases.parameter_groups import ParameterGroup, Parameters


class CacheParameterGroup(ParameterGroup):
    name = "aws.elasticache_parameter_group"
    doc = "Engine settings for caches. Its `id` is its name, in lower case."
    example = """\
cache_tuning:
  type: aws.elasticache_parameter_group
  key: {name: sessions-valkey8}
  properties:
    family: valkey8
    parameter:
      - {name: maxmemory-policy, value: noeviction}
"""
    notes = parameter_groups.NOTES
    key = parameter_groups.name_key("CacheParameterGroupName")
    properties = parameter_groups.fields("CacheParameterGroupFamily", "valkey8", has_methods=False)
    outputs = {"arn": arn("elasticache:parametergroup:{name}")}
    permissions = Permissions(write=("iam:CreateServiceLinkedRole",))

    service = "elasticache"
    finds = Read("DescribeCacheParameterGroups", "CacheParameterGroups")
    details = parameter_groups.reads("DescribeCacheParameters")
    built_in = "starts_with(CacheParameterGroupName || '', 'default.') || IsGlobal"
    creates = Create("CreateCacheParameterGroup", "CacheParameterGroup", taken="CacheParameterGroupAlreadyExists")
    updates = [Parameters("CacheParameterGroup", "ParameterNameValues")]
    deletes = Call("DeleteCacheParameterGroup")
    tag_calls = rds.TAG_CALLS
    data = [parameter_groups.set_by_hand("DescribeCacheParameters")]
    absent = ("CacheParameterGroupNotFound",)
    passing = {
        "InvalidCacheParameterGroupState": 6
    }  # an earlier change is still being applied, or its last user is going
