key: {name: It}
emulators: [ministack]
base: {family: redis6.x}
reads:
  it: [describe_cache_parameter_groups, {CacheParameterGroupName: it}]
  values: [describe_cache_parameters, {CacheParameterGroupName: it}]
  labels: [list_tags_for_resource, {ResourceName: "=it.CacheParameterGroups[0].ARN"}]
exists: it.CacheParameterGroups
tags: labels.TagList
steps:
  - set: {family: redis7, description: Tuned, parameter: [{name: timeout, value: "10"}, {name: tcp-keepalive, value: "20"}]}
    replace: true
    see: {"it.CacheParameterGroups[].Description": [Tuned]}
  - set: {parameter: [{name: timeout, value: "30"}]}
    see: {"values.Parameters[?Source == 'user'].[ParameterName, ParameterValue]": [[timeout, "30"]]}
dropped:
  "values.Parameters[?Source == 'user']": []
