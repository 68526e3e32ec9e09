key: {name: It}
emulators: [moto, ministack]
base: {family: aurora-mysql5.7}
reads:
  it: [describe_db_cluster_parameter_groups, {DBClusterParameterGroupName: it}]
  values: [describe_db_cluster_parameters, {DBClusterParameterGroupName: it}, rds, layer]
  labels: [list_tags_for_resource, {ResourceName: "=it.DBClusterParameterGroups[0].DBClusterParameterGroupArn"}]
exists: it.DBClusterParameterGroups
tags: labels.TagList
steps:
  - set: {family: aurora-mysql8.0, description: Tuned, parameter: [{name: max_connections, value: "10"}, {name: wait_timeout, value: "20", apply_method: pending-reboot}]}
    replace: true
    see: {"it.DBClusterParameterGroups[].Description": [Tuned]}
  - set: {parameter: [{name: max_connections, value: "30"}]}
    see: {"values.Parameters[?Source == 'user'].[ParameterName, ParameterValue]": [[max_connections, "30"]]}
dropped:
  "values.Parameters[?Source == 'user']": []
