key: {name: It}
emulators: [ministack]
base: {family: mysql5.7}
reads:
  it: [describe_db_parameter_groups, {DBParameterGroupName: it}]
  values: [describe_db_parameters, {DBParameterGroupName: it}]
  labels: [list_tags_for_resource, {ResourceName: "=it.DBParameterGroups[0].DBParameterGroupArn"}]
exists: it.DBParameterGroups
tags: labels.TagList
steps:
  - set: {family: mysql8.0, description: Tuned, parameter: [{name: max_connections, value: "10"}, {name: wait_timeout, value: "20", apply_method: pending-reboot}]}
    replace: true
    see: {"it.DBParameterGroups[].Description": [Tuned]}
  - set: {parameter: [{name: max_connections, value: "30"}]}
    see: {"values.Parameters[?Source == 'user'].[ParameterName, ParameterValue]": [[max_connections, "30"]]}
dropped:
  "values.Parameters[?Source == 'user']": []
